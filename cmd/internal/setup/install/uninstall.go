package install

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

// Uninstall removes what Install added, and gives back what it replaced.
func Uninstall(env host.Env, o Options) error {
	files, err := o.files(env)
	if err != nil {
		return err
	}
	out := runner{env: env}
	if !o.DryRun {
		target, _ := filepath.EvalSymlinks(files[0])
		defer out.begin(filepath.Dir(cmp.Or(target, files[0])))()
	}
	settings, doc, err := readSettings(files[0])
	if err != nil {
		return err
	}
	r, before, _ := readRecord(env, settings.Path)
	c := change{file: settings}
	for _, part := range slices.Backward(parts(o, self(env), r, "")) {
		c.apply(doc, part, false, before)
	}
	slices.Reverse(c.rows)
	c.apply(doc, pluginSwitch(), false, before)
	if len(entries(&doc.root)) == 0 && len(entries(&before.root)) == 0 && r.Above != nil {
		c.text, c.delete = r.Before, r.Made
	}

	plugin := planPlugin(settings.Path, program{}, false)
	if o.DryRun {
		out.preview(program{}, plugin, c)
		return out.flush()
	}
	if err := errors.Join(out.commit(c), out.plugin(plugin)); err != nil {
		return errors.Join(err, out.flush())
	}
	if o.Project && c.delete {
		_ = os.Remove(filepath.Dir(settings.Path)) // only if it is empty
	}
	_ = state.Remove(recordFile(env, settings.Path)) // one of a newer version stays, and any other does no harm
	if _, inUse := pluginBeside(settingsFiles(env, "")[0]).stamp(); !inUse {
		removeClientData(env)
		removeCopy(env, settings.Path)
	}
	out.uninstalled(o, c, doc)
	return out.flush()
}

// pluginSwitch is the entry that `claude plugin enable` and `disable` write.
func pluginSwitch() part {
	return part{
		name:    "plugin entry",
		present: func(doc *document) bool { return doc.get("enabledPlugins", pluginID).Exists() },
		remove: func(doc, before *document) {
			doc.remove("enabledPlugins", pluginID)
			doc.removeIfEmpty(before, "enabledPlugins")
		},
	}
}

// removeClientData deletes the folder that the client makes for each plugin that it loads.
func removeClientData(env host.Env) {
	dir := filepath.Join(claudecode.Dir(env), "plugins", "data", "glidepath-skills-dir")
	_ = os.RemoveAll(dir) // glidepath keeps nothing there
	removeEmpty(filepath.Dir(dir), filepath.Dir(filepath.Dir(dir)))
}
