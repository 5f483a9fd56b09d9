// Package install wires glidepath into Claude Code's settings, and takes it out again.
//
// The settings are the user's. Only glidepath's own entries are touched, a file
// that does not parse is left alone, and a backup is kept before each change.
// Nothing is written until every edit has been worked out.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

// Options say what to install, and where. Uninstall reads the first three.
type Options struct {
	// Dir is the working folder. With Project, its settings are edited instead of the user's.
	Dir     string
	Project bool
	DryRun  bool

	// Invoked is the name that the program was started by.
	Invoked string
	// Replace drops the user's own status line.
	Replace bool
	// Alerts, Journal and Poll turn something on or off. Nil leaves it as it is.
	Alerts, Journal, Poll *bool
}

// A part is one thing that glidepath keeps in a settings file.
type part struct {
	name, about string
	present     func(doc *document) bool
	// add changes nothing in a document that has the part as it should be.
	add func(doc *document)
	// remove is also given the document as it was before install.
	remove func(doc, before *document)

	// An optional part stays as it is, unless wanted says otherwise.
	optional bool
	wanted   *bool
}

func (p part) ifWanted(wanted *bool) part {
	p.optional, p.wanted = true, wanted
	return p
}

// parts lists all that install can add. above is the user's own status line.
func parts(o Options, p program, r record, above string) []part {
	return []part{
		statusLinePart(p, above, r.Above),
		hookPart("gate", "asks before a new agent in orange, and refuses it in red", "gate", p),
		hookPart("brief", "tells the model the figures", "brief", p),
		hookPart("alerts", "plays a sound when Claude waits for you", "alert", p).ifWanted(o.Alerts),
		hookPart("journal", "keeps a record of each session", "journal record", p).ifWanted(o.Journal),
	}
}

// files returns the settings file to edit, and then those that it overrides.
func (o Options) files(env host.Env) ([]string, error) {
	if !o.Project {
		o.Dir = ""
	}
	files := settingsFiles(env, o.Dir)
	if !o.Project && env.Home() == "" && env.Getenv("CLAUDE_CONFIG_DIR") == "" {
		return nil, host.Hint(errors.New("cannot tell where Claude Code's settings are"), "set HOME or CLAUDE_CONFIG_DIR")
	}
	return files, nil
}

// settingsFiles gives a file one name however its folder was reached, since
// records go by that name.
func settingsFiles(env host.Env, project string) []string {
	if resolved, err := filepath.EvalSymlinks(project); project != "" && err == nil {
		project = resolved
	}
	return claudecode.SettingsFiles(env, project)
}

// Install adds the status line, the hooks and the plugin, or brings them up to date.
func Install(env host.Env, o Options) error {
	p, err := locate(env, o.Invoked)
	if err != nil {
		return err
	}
	out := runner{env: env}
	done := out.waitFor("glidepath-hook to tell its version")
	p = p.withHook(env)
	done()
	done = out.waitFor("`claude --version`")
	done()
	todo, err := planInstall(env, o, p)
	if err != nil {
		return err
	}
	if o.DryRun {
		out.preview(p, todo.plugin, todo.polling, todo.settings)
		return out.flush()
	}

	defer out.begin(filepath.Dir(todo.settings.file.Target), filepath.Dir(todo.polling.file.Target), filepath.Dir(p.full))()
	p, err = out.installPrograms(p)
	if err == nil {
		// The files may have changed during a build, or during the wait for another install.
		todo, err = planInstall(env, o, p)
	}
	if err == nil {
		err = out.commit(todo.polling) // first, so that polling is off before any hook can start a poll
	}
	if err == nil && todo.record != nil {
		err = host.Hint(state.Write(recordFile(env, todo.settings.file.Path), *todo.record), stateHint)
	}
	if err == nil {
		err = out.commit(todo.settings)
	}
	if err == nil {
		err = out.plugin(todo.plugin)
		out.installed(o, p, todo)
	}
	return errors.Join(err, out.flush())
}

// A plan is all that one install changes in the user's files.
type plan struct {
	settings, polling change
	plugin            pluginChange
	// record is nil if the stored one stays.
	record *record
	// dropsOwn is set if the user's own status line is dropped.
	dropsOwn bool
}

func planInstall(env host.Env, o Options, p program) (plan, error) {
	files, err := o.files(env)
	if err != nil {
		return plan{}, err
	}
	settings, doc, err := readSettings(files[0])
	if err != nil {
		return plan{}, err
	}
	r, before, newer := readRecord(env, settings.Path)
	users, installed := p.statusLine(doc)
	if !installed {
		r = record{Before: settings.Text, Made: !settings.Exists}
		users = cmp.Or(users, p.inherited(files[1:]))
	}
	above := users
	if o.Replace {
		above = ""
	}
	todo := plan{settings: change{file: settings}, plugin: planPlugin(settings.Path, p, true), dropsOwn: above != users}
	for _, part := range parts(o, p.asSpelledIn(env, doc), r, above) {
		had := part.present(doc)
		todo.settings.apply(doc, part, *cmp.Or(part.wanted, new(had || !part.optional)), before)
	}
	if doc.err != nil {
		return plan{}, host.Hint(doc.err, mendHint)
	}

	switch {
	case newer != nil && todo.dropsOwn:
		return plan{}, host.Hint(fmt.Errorf("your status line could not be given back later: %w", newer), "upgrade glidepath, or leave out --replace")
	case newer == nil && (!installed || todo.dropsOwn):
		if r.Above == nil && installed { // even without a record, restore the user's own status line
			r.Before = settingsWith(users)
		}
		r.Above = &above
		todo.record = &r
	}
	todo.polling, err = setPolling(env, o.Poll)
	return todo, err
}

// inherited returns the user's own status line from the first file that has one.
func (p program) inherited(files []string) string {
	for _, path := range files {
		if _, doc, err := readSettings(path); err == nil {
			if users, ours := p.statusLine(doc); ours || users != "" {
				return users
			}
		}
	}
	return ""
}
