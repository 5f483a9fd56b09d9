package install

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/setup/upgrade"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
)

// CatchUp brings the plugins and the hook entries that sessions in o.Dir load up to
// this release. It prints nothing. It puts back no part that the user has taken
// out, and leaves alone what belongs to a later release or to another program.
func CatchUp(env host.Env, o Options) (err error) {
	env.Out = io.Discard
	for _, project := range []bool{false, true} {
		o.Project = project
		if project && o.Dir == "" {
			break
		}
		if failed := catchUp(env, o); failed != nil {
			err = errors.Join(err, host.Hint(fmt.Errorf("cannot bring the set-up up to date: %w", failed), "run "+Command{Project: project}.Installer()))
		}
	}
	return err
}

func catchUp(env host.Env, o Options) error {
	files, err := o.files(env)
	if err != nil {
		return err
	}
	folder := pluginBeside(files[0])
	if _, found := folder.stamp(); !found || o.Project && !installedHere(env, files[0]) {
		return nil
	}
	out := runner{env: env}
	defer out.begin()()
	// Another run may have been quicker, and it may have been an uninstall.
	stamp, found := folder.stamp()
	if !found || upgrade.Newer(stamp.Release, host.Version()) {
		return nil
	}
	p, ours, err := heir(env, o.Invoked, stamp)
	if !ours {
		return err
	}
	if p, err = out.installPrograms(p); err != nil {
		return err
	}

	settings, doc, err := readSettings(files[0])
	if err == nil {
		c := change{file: settings}
		above, _ := p.statusLine(doc)
		for _, part := range parts(Options{}, p.asSpelledIn(env, doc), record{}, above) {
			c.apply(doc, part, part.present(doc), new(document))
		}
		if err = doc.err; err == nil {
			err = out.commit(c)
		}
	}
	// The plugin is written also where the settings cannot be, since every entry
	// that a release wrote goes on working, and its mod does not.
	plugin := planPlugin(files[0], p, true)
	defer plugin.removeLeftovers()
	return errors.Join(err, plugin.write())
}

// heir returns this program as a set-up is to name it, if the set-up is its to change.
func heir(env host.Env, invoked string, stamp upgrade.Stamp) (p program, ours bool, err error) {
	p, err = locate(env, invoked)
	if err != nil || p.fromGoRun {
		return p, false, err
	}
	named, me := fullBeside(stamp.Program), self(env).full
	switch {
	case sameFile(named, me) && p.origin == "":
		p.full = named
	case sameFile(named, me), stamp.Gone():
	case stamp.Origin == "" && !versioned(env, named):
		return p, false, nil
	case stamp.Release != "" && !upgrade.Newer(host.Version(), VersionOf(env, named)):
		return p, false, nil
	case stamp.Origin != "":
		p = program{full: named, origin: me}
	}
	p = p.withHook(env)
	// A package manager replaces one program after the other, and may be between the two.
	return p, p.slow == nil || stamp.Gone() || stamp.Program == named, nil
}

// Follow hands over to any later release that has turned up since install made this
// copy of the program. That one then puts itself in the copy's place.
func Follow(env host.Env, dir string) (err error) {
	me := self(env).full
	for _, settings := range upgrade.SettingsFiles(env, dir) {
		stamp, _ := pluginBeside(settings).stamp()
		if !sameFile(fullBeside(stamp.Program), me) || settings != settingsFiles(env, "")[0] && !installedHere(env, settingsFiles(env, dir)[0]) {
			continue
		}
		for _, path := range stamp.Followed(env) {
			if _, missing := os.Stat(path); missing == nil && upgrade.Newer(VersionOf(env, path), host.Version()) {
				if _, err = (shell.Command{Args: []string{path, upgrade.Command, dir}, Timeout: 5 * time.Minute}).Run(env); err == nil {
					return nil
				}
				err = fmt.Errorf("cannot hand over to %s: %w", path, err)
			}
		}
	}
	return err
}

// installedHere reports whether install wrote a project's settings. A repository
// can bring settings and a plugin along, and with them any program.
func installedHere(env host.Env, settings string) bool {
	_, err := os.Stat(recordFile(env, settings).Path)
	return err == nil
}

// fullBeside returns the path of glidepath, given that of either program.
func fullBeside(path string) string {
	if filepath.Base(path) == executable("glidepath-hook") {
		return filepath.Join(filepath.Dir(path), executable("glidepath"))
	}
	return path
}
