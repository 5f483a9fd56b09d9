package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/internal/shell"
	"github.com/glidepath/glidepath/plugin"
)

// The client loads a plugin that it finds in the skills folder beside a settings
// file. That takes no setting, no marketplace and no network.

const (
	// programFile tells the mod where glidepath is. It also marks the folder as ours.
	programFile = "hooks/program.js"
	programMark = "// Written by `glidepath install`, which replaces this folder's files."
)

// A pluginChange brings the plugin's folder up to date, or clears it.
type pluginChange struct {
	dir string
	// files has the text of each that differs, by its path in dir.
	files map[string]string
	// did is zero if there is nothing to do.
	did row
	// taken is set where the folder holds something of the user's.
	taken bool
}

// pluginFiles returns the plugin with the program's paths filled in.
func pluginFiles(p program) map[string]string {
	path, _ := json.Marshal(p.quick) // a string always marshals
	files := map[string]string{".gitignore": "# These files name a path on this machine.\n*\n"}
	// Files that are built in can always be read.
	_ = fs.WalkDir(plugin.Files, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			data, _ := plugin.Files.ReadFile(name)
			files[name] = strings.ReplaceAll(string(data), "    glidepath explain", "    "+shell.Join(p.full, "explain"))
		}
		return nil
	})
	files[programFile] = fmt.Sprintf("%s\nexport const program = %s\n", programMark, path)
	return files
}

// planPlugin works out the change to the plugin beside a settings file.
func planPlugin(settings string, p program, wanted bool) pluginChange {
	c := pluginChange{dir: filepath.Join(filepath.Dir(settings), "skills", "glidepath"), files: pluginFiles(p)}
	held := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(c.dir, name))
		return string(data)
	}
	ours := strings.HasPrefix(held(programFile), programMark)
	there := slices.ContainsFunc(append(slices.Collect(maps.Keys(c.files)), "SKILL.md"), func(name string) bool { return held(name) != "" })
	switch {
	case !ours:
		if c.taken = wanted && there; wanted && !there {
			c.did = row{"added", "plugin", "gates a workflow's agents, and `claude -p`"}
		}
	case !wanted:
		c.did = row{"removed", "plugin", ""}
	default:
		if maps.DeleteFunc(c.files, func(name, text string) bool { return held(name) == text }); len(c.files) > 0 {
			c.did = row{"updated", "plugin", ""}
		}
	}
	return c
}

// write puts the mark first, so that the next run can finish one that was cut short.
func (c pluginChange) write() error {
	for _, name := range append([]string{programFile}, slices.Sorted(maps.Keys(c.files))...) {
		if text, differs := c.files[name]; differs {
			delete(c.files, name)
			if err := replace(filepath.Join(c.dir, name), strings.NewReader(text)); err != nil {
				return err
			}
		}
	}
	return nil
}

// remove deletes our files, those that the client adds to a mod, and the folders
// that this leaves empty. Anything else is the user's.
func (c pluginChange) remove() error {
	err := os.RemoveAll(filepath.Join(c.dir, ".claude-plugin", "types"))
	for _, name := range append([]string{"tsconfig.json"}, slices.Collect(maps.Keys(c.files))...) {
		path := filepath.Join(c.dir, name)
		if removeErr := os.Remove(path); !errors.Is(removeErr, fs.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
		for dir := filepath.Dir(path); len(dir) >= len(filepath.Dir(c.dir)); dir = filepath.Dir(dir) {
			if info, _ := os.Lstat(dir); info != nil && info.IsDir() { // and no link to one
				_ = os.Remove(dir) // it fails unless the folder is empty
			}
		}
	}
	return err
}

// plugin carries out the change. All else works without the plugin, so one that
// cannot be written is only reported.
func (r *report) plugin(c pluginChange) error {
	var err error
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
