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
	"os"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage/config"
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
		hookPart("gate", "asks before a sub-agent in orange, and refuses it in red", "gate", p),
		hookPart("brief", "tells the model the figures", "brief", p),
		hookPart("alerts", "a sound when Claude waits for you", "alert", p).ifWanted(o.Alerts),
		hookPart("journal", "a record of each session", "journal record", p).ifWanted(o.Journal),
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
	return client.SettingsFiles(env, project)
}

// Install adds the status line and the hooks, or brings them up to date.
func Install(env host.Env, o Options) error {
	files, err := o.files(env)
	if err != nil {
		return err
	}
	settings, doc, err := readSettings(files[0])
	if err != nil {
		return err
	}
	p, err := locate(env, o.Invoked)
	if err != nil {
		return err
	}

	r, before := readRecord(env, settings.path)
	users, installed := p.statusLine(doc)
	if !installed {
		r = record{Before: settings.text, Made: !settings.exists}
		users = cmp.Or(users, p.inherited(files[1:]))
	}
	above := users
	if o.Replace {
		above = ""
	}
	c := change{file: settings}
	for _, part := range parts(o, p, r, above) {
		had := part.present(doc)
		c.apply(doc, part, *cmp.Or(part.wanted, new(had || !part.optional)), before)
	}
	if doc.err != nil {
		return host.Hint(doc.err, mendHint)
	}
	polling, err := setPolling(env, o.Poll)
	if err != nil {
		return err
	}

	out, plugin := report{env: env}, planPlugin(settings.path, p, true)
	if o.DryRun {
		out.preview(p, plugin, polling, c)
		return out.flush()
	}
	defer begin(env, filepath.Dir(settings.target), filepath.Dir(polling.file.target), filepath.Dir(p.full))()
	if copied, err := p.settle(); err != nil {
		return err
	} else if copied {
		out.copied(p)
	}
	// Polling goes off before any hook can start a poll.
	err = out.commit(polling)
	if err == nil && (!installed || above != users) {
		if r.Above == nil && installed { // with the record lost, a dropped line is still given back
			r.Before = fmt.Sprintf(`{"statusLine": {"type": "command", "command": %s}}`, []byte(hujson.String(users)))
		}
		r.Above = &above
		err = host.Hint(state.Write(recordFile(env, settings.path), r), stateHint)
	}
	if err == nil {
		err = out.commit(c)
	}
	if err == nil {
		err = out.plugin(plugin)
		out.installed(o, p, c, plugin, above != users)
	}
	return errors.Join(err, out.flush())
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

// Uninstall removes what Install added, and gives back what it replaced.
func Uninstall(env host.Env, o Options) error {
	files, err := o.files(env)
	if err != nil {
		return err
	}
	settings, doc, err := readSettings(files[0])
	if err != nil {
		return err
	}
	r, before := readRecord(env, settings.path)
	c := change{file: settings}
	for _, part := range slices.Backward(parts(o, self(env), r, "")) {
		c.apply(doc, part, false, before)
	}
	slices.Reverse(c.rows)
	if len(entries(&doc.root)) == 0 && len(entries(&before.root)) == 0 && r.Above != nil {
		c.text, c.delete = r.Before, r.Made
	}

	out, plugin := report{env: env}, planPlugin(settings.path, program{}, false)
	if o.DryRun {
		out.preview(program{}, plugin, c)
		return out.flush()
	}
	defer begin(env, filepath.Dir(settings.target))()
	if err := errors.Join(out.commit(c), out.plugin(plugin)); err != nil {
		return errors.Join(err, out.flush())
	}
	if o.Project && c.delete {
		_ = os.Remove(filepath.Dir(settings.path)) // only if it is empty
	}
	_ = os.Remove(recordFile(env, settings.path).Path) // the next install would replace it anyway
	out.uninstalled(o, c, doc)
	return out.flush()
}

// A change is a file's new text, with a row on each thing that differs. One
// without rows changes nothing.
type change struct {
	file   file
	text   string
	delete bool
	rows   []row
}

type row struct{ verb, name, about string }

// apply adds a part to a document or removes it, and notes what that did.
func (c *change) apply(doc *document, p part, wanted bool, before *document) {
	was, did := doc.String(), row{"added", p.name, p.about}
	switch had := p.present(doc); {
	case wanted && had:
		did.verb = "updated"
		fallthrough
	case wanted:
		p.add(doc)
	case had:
		did = row{"removed", p.name, ""}
		p.remove(doc, before)
	}
	if c.text = doc.String(); c.text != was {
		c.rows = append(c.rows, did)
	}
}

// setPolling works out the change to config.toml.
func setPolling(env host.Env, on *bool) (change, error) {
	if on == nil {
		return change{}, nil
	}
	f, err := readFile(env.ConfigFile())
	if err != nil {
		return change{}, err
	}
	c := change{file: f}
	if c.text, err = config.Set(f.text, "poll.enabled", fmt.Sprint(*on)); err != nil {
		return c, host.Hint(err, mendHint)
	}
	if config.Parse([]byte(f.text)).Poll.Enabled != *on {
		c.rows = []row{{"set", "poll.enabled", fmt.Sprint("= ", *on)}}
	}
	return c, nil
}
