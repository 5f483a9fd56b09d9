package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/setup/upgrade"
	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
	"github.com/glidepath/glidepath/plugin"
)

// The client loads a plugin that it finds in the skills folder beside a settings
// file. That takes no setting, no marketplace and no network.

const (
	// pluginID is the client's name for the plugin in a skills folder.
	pluginID     = "glidepath@skills-dir"
	manifestFile = ".claude-plugin/plugin.json"
	// programFile marks the folder as ours, so it is written first and removed last.
	programFile = upgrade.StampFile
)

// embedded returns the plugin's files by their paths, as they are before install
// fills in the program's paths.
func embedded() map[string]string {
	files := map[string]string{".gitignore": "# These files name a path on this machine.\n*\n"}
	// Files that are built in can always be read.
	_ = fs.WalkDir(plugin.Files, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			data, _ := plugin.Files.ReadFile(name)
			files[name] = string(data)
		}
		return nil
	})
	return files
}

// pluginFiles returns the plugin with the program's paths filled in.
func pluginFiles(p program, stamp upgrade.Stamp) map[string]string {
	files := embedded()
	for name, text := range files {
		// A skill shows each command that the model is to run as an indented row.
		if path.Base(name) == "SKILL.md" {
			files[name] = strings.ReplaceAll(text, "\n    glidepath ", "\n    "+shell.Join(p.full)+" ")
		}
	}
	stamp.Program, stamp.Release = p.quick, host.Version()
	files[programFile] = stamp.Module()
	return files
}

// A pluginFolder is where the plugin goes, beside a settings file.
type pluginFolder struct{ dir, settings string }

func pluginBeside(settings string) pluginFolder {
	return pluginFolder{upgrade.PluginDir(settings), settings}
}

// read returns a file's text, or "" if there is no such file.
func (f pluginFolder) read(name string) string {
	data, _ := host.ReadFile(filepath.Join(f.dir, name), userfile.MaxSize)
	return string(data)
}

func (f pluginFolder) stamp() (upgrade.Stamp, bool) { return upgrade.ReadStamp(f.dir) }

// surplus lists the modules that another release wrote, and this one does not have.
func (f pluginFolder) surplus() []string {
	files := embedded()
	names, _ := fs.Glob(os.DirFS(f.dir), "hooks/*.js") // the pattern is valid
	return slices.DeleteFunc(names, func(name string) bool { return files[name] != "" })
}

// present lists the files that would be in the plugin's way.
func (f pluginFolder) present() []string {
	return slices.DeleteFunc(append(slices.Collect(maps.Keys(embedded())), "SKILL.md"), func(name string) bool { return f.read(name) == "" })
}

// foreign reports whether the folder is a skill or a plugin of the user's own.
// A folder that has lost its mark is still ours if install wrote all that is left.
func (f pluginFolder) foreign() bool {
	if _, ours := f.stamp(); ours {
		return false
	}
	command, files := regexp.MustCompile(`(?m)^    \S.*glidepath(\.exe)?'? `), embedded()
	return slices.ContainsFunc(f.present(), func(name string) bool {
		text := f.read(name)
		if path.Base(name) == "SKILL.md" {
			text = command.ReplaceAllString(text, "    glidepath ")
		}
		return name == programFile || text != files[name]
	})
}

// A pluginChange brings the plugin's folder up to date, or clears it.
type pluginChange struct {
	pluginFolder
	// files has the text of each that differs, by its path in dir.
	files map[string]string
	// did is zero if there is nothing to do.
	did row
	// taken is set where the plugin is wanted, but the folder is the user's.
	taken bool
}

// planPlugin works out the change to the plugin beside a settings file.
func planPlugin(settings string, p program, wanted bool) pluginChange {
	c, origin := pluginChange{pluginFolder: pluginBeside(settings)}, p.origin
	if was, _ := c.stamp(); p.fromGoRun { // there will be no later release in that place
		origin = ""
	} else if origin == "" && was.Program == p.quick { // the copy itself is running
		origin = was.Origin
	}
	c.files = pluginFiles(p, upgrade.Stamp{Origin: origin})
	switch there := len(c.present()) > 0; {
	case c.foreign():
		c.taken = wanted
	case !wanted && there:
		c.did = row{"removed", "plugin", ""}
	case wanted && !there:
		c.did = row{"added", "plugin", "lets unattended work wait for a reset, short of your last points"}
	case wanted:
		maps.DeleteFunc(c.files, func(name, text string) bool { return c.read(name) == text })
		if len(c.files)+len(c.surplus()) > 0 {
			c.did = row{"updated", "plugin", ""}
		}
	}
	return c
}

// markLast returns the names of the files to change, with the stamp at the end.
func (c pluginChange) markLast() []string {
	names := slices.Sorted(maps.Keys(c.files))
	if i := slices.Index(names, programFile); i >= 0 {
		names = append(slices.Delete(names, i, i+1), programFile)
	}
	return names
}

// write changes no file until the disk has taken them all, and then renames them in one
// go, since an open session loads the plugin again when it changes. The stamp comes
// last, so the next hook finishes the work of a run that was killed in between.
func (c pluginChange) write() error {
	if _, marked := c.stamp(); !marked {
		if err := userfile.Replace(filepath.Join(c.dir, programFile), []byte(upgrade.Stamp{}.Module()), userfile.Private); err != nil {
			return err
		}
	}
	names, staged := c.markLast(), map[string]string{}
	for _, name := range names {
		file, err := userfile.Stage(filepath.Join(c.dir, name), []byte(c.files[name]), userfile.Private)
		if err != nil {
			return err // removeLeftovers takes the others away
		}
		staged[name] = file
	}
	for _, name := range names {
		if err := userfile.Settle(staged[name], filepath.Join(c.dir, name)); err != nil {
			return err
		}
	}
	return c.removeFiles(c.surplus())
}

// remove deletes our files, and those that the client adds to a mod. Anything else is the user's.
func (c pluginChange) remove() error {
	if err := os.RemoveAll(filepath.Join(c.dir, ".claude-plugin", "types")); err != nil {
		return err
	}
	return c.removeFiles(slices.Concat([]string{"tsconfig.json"}, c.surplus(), c.markLast()))
}

func (f pluginFolder) removeFiles(names []string) error {
	for _, name := range names {
		if err := os.Remove(filepath.Join(f.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// removeLeftovers removes the half-written files that a killed run left, and then the
// plugin's folders that are empty.
func (f pluginFolder) removeLeftovers() {
	for name := range embedded() {
		userfile.RemoveUnfinished(filepath.Dir(filepath.Join(f.dir, name)))
	}
	for name := range embedded() {
		removeEmpty(filepath.Dir(filepath.Join(f.dir, name)), filepath.Dir(f.dir))
	}
}

// removeEmpty removes a folder and those above it, up to top, as far as they are empty.
func removeEmpty(dir, top string) {
	for ; len(dir) >= len(top); dir = filepath.Dir(dir) {
		if info, _ := os.Lstat(dir); info != nil && info.IsDir() { // and no link to one
			_ = os.Remove(dir) // it fails unless the folder is empty
		}
	}
}

// plugin carries out the change. All else works without the plugin, so one that
// cannot be written is only reported.
func (r *runner) plugin(c pluginChange) error {
	var err error
	defer c.removeLeftovers()
	switch c.did.verb {
	case "":
		if c.taken {
			r.say("The plugin is left out: %s holds something of yours.", r.env.Tilde(c.dir))
			r.say("")
		}
		return nil
	case "removed":
		if err := c.remove(); err != nil {
			return fmt.Errorf("cannot remove the plugin: %w", err)
		}
	default:
		err = c.write()
	}
	if err != nil {
		r.say("The plugin is left out, and all else works without it: %v", err)
	} else {
		r.say("In %s:", r.env.Tilde(c.dir))
		r.say("  %-8s%-13s%s", c.did.verb, c.did.name, c.did.about)
	}
	r.say("")
	return nil
}
