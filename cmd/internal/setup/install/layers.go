package install

import (
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
)

// A layer is one of the settings files that the client merges.
type layer struct {
	name string
	doc  *document
	// managed is set for a file of the user's organisation.
	managed bool
	// origin is a Command without its Text.
	origin Command
}

// layers are settings files, the one that overrides the others first.
type layers []layer

// readLayers reads the settings that apply to sessions in dir. It also returns
// an error for each file of the user's or the project's that does not parse.
func readLayers(env host.Env, dir string) (all layers, broken []error) {
	read := func(path string, l layer) error {
		f, err := userfile.Read(path)
		if err != nil {
			return err
		}
		l.doc, err = parse(l.name, f.Text)
		if err == nil {
			all = append(all, l)
		}
		return err
	}
	for _, path := range claudecode.ManagedFiles(env) {
		_ = read(path, layer{name: env.Tilde(path), managed: true}) // the user cannot mend such a file
	}
	user := settingsFiles(env, "")[0]
	for _, path := range settingsFiles(env, dir) {
		l := layer{name: env.Tilde(path)}
		if path != user {
			l = layer{name: filepath.Join(".claude", filepath.Base(path)), origin: Command{Project: true, Foreign: !installedHere(env, path)}}
		}
		// In the home folder, the project's settings are the user's.
		if path != user && sameFile(path, user) || slices.ContainsFunc(all, func(other layer) bool { return other.name == l.name }) {
			continue
		}
		if err := read(path, l); err != nil {
			broken = append(broken, err)
		}
	}
	return all, broken
}

// get returns a setting from the first file that has it, and that file.
func (ls layers) get(path ...any) (gjson.Result, layer) {
	for _, l := range ls {
		if value := l.doc.get(path...); value.Exists() {
			return value, l
		}
	}
	return gjson.Result{}, layer{}
}

func (ls layers) managed() layers {
	return slices.DeleteFunc(slices.Clone(ls), func(l layer) bool { return !l.managed })
}
