package install

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

// Uninstall removes what Install added, and gives back what it replaced.
func Uninstall(env host.Env, o Options) error {
	files, err := o.files(env)
	if err != nil {
		return err
	}
	if !o.DryRun {
		target, _ := filepath.EvalSymlinks(files[0])
		defer begin(env, filepath.Dir(cmp.Or(target, files[0])))()
	}
	settings, doc, err := readSettings(files[0])
	if err != nil {
		return err
	}
	r, before, _ := readRecord(env, settings.path)
	c := change{file: settings}
	for _, part := range slices.Backward(parts(o, self(env), r, "")) {
		c.apply(doc, part, false, before)
	}
	slices.Reverse(c.rows)
	if len(entries(&doc.root)) == 0 && len(entries(&before.root)) == 0 && r.Above != nil {
		c.text, c.delete = r.Before, r.Made
	}

	out, plugin := runner{env: env}, planPlugin(settings.path, program{}, false)
	if o.DryRun {
		out.preview(program{}, plugin, c)
		return out.flush()
	}
	if err := errors.Join(out.commit(c), out.plugin(plugin)); err != nil {
		return errors.Join(err, out.flush())
	}
	if o.Project && c.delete {
		_ = os.Remove(filepath.Dir(settings.path)) // only if it is empty
	}
	_ = state.Remove(recordFile(env, settings.path)) // one of a newer version stays, and any other does no harm
	out.uninstalled(o, c, doc)
	return out.flush()
}
