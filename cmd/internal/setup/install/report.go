package install

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
)

// A report carries out changes, and tells the user of each.
type report struct {
	env host.Env
	strings.Builder
}

func (r *report) say(format string, args ...any) {
	r.WriteString(strings.TrimRight(text.Clean(fmt.Sprintf(format, args...)), " ") + "\n")
}

func (r *report) warn(what, hint string) {
	fmt.Fprintf(r.env.Err, "warning: %s\nhint: %s\n", text.Clean(what), text.Clean(hint))
}

func (r *report) flush() error {
	_, err := io.WriteString(r.env.Out, r.String())
	return err
}

func (r *report) commit(c change) error {
	if c.rows == nil {
		return nil
	}
	backup, err := c.file.backUp(r.env)
	switch info, _ := os.Lstat(c.file.path); {
	case err != nil:
	case c.delete && info != nil && info.Mode().IsRegular():
		err = os.Remove(c.file.path)
	default:
		err = c.file.write(c.text)
	}
	if err != nil {
		return err
	}
	r.say("In %s:", r.env.Tilde(c.file.path))
	for _, row := range c.rows {
		r.say("  %-8s%-13s%s", row.verb, row.name, row.about)
	}
	if backup != "" {
		r.say("  The file as it was: %s", r.env.Tilde(backup))
	}
	r.say("")
	return nil
}

func (r *report) preview(p program, plugin pluginChange, changes ...change) {
	if p.fleeting != "" {
		r.say("glidepath would be copied to %s.", r.env.Tilde(p.full))
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return c.rows == nil })
	for _, c := range changes {
		r.WriteString(c.file.diff(c.text))
	}
	if plugin.did.verb != "" {
		r.say("The plugin in %s would be %s.", r.env.Tilde(plugin.dir), plugin.did.verb)
	}
	if len(changes) == 0 && plugin.did.verb == "" {
		r.say("There is nothing to change.")
	} else {
		r.say("This was a dry run: nothing was changed.")
	}
}

func (r *report) copied(p program) {
	r.say("Copied glidepath to %s, since `go run` does not keep what it builds.", r.env.Tilde(p.full))
	if dir := filepath.Dir(p.full); !slices.Contains(filepath.SplitList(r.env.Getenv("PATH")), dir) {
		r.say("To start it by name yourself, add %s to your PATH.", r.env.Tilde(dir))
	}
	r.say("")
}

func (r *report) installed(o Options, p program, c change, plugin pluginChange, dropped bool) {
	if c.rows == nil && plugin.did.verb == "" {
		r.say("Already installed: nothing to change in %s.", r.env.Tilde(c.file.path))
	} else {
		r.say("Claude Code will run %s. Restart the sessions that are open.", r.env.Tilde(p.quick))
	}
	if dropped {
		r.say("Your own status line no longer runs; `glidepath uninstall` gives it back.")
	}
	if p.passedOver != "" {
		r.say("%s", p.passedOver)
	}
	troubles := Inspect(r.env, o.Dir).Troubles
	for _, trouble := range troubles {
		r.warn(trouble.What, trouble.Cure)
	}
	_, err := CheckPlugin(r.env, o.Dir)
	if err != nil && !slices.ContainsFunc(troubles, func(t Trouble) bool { return t.What == err.Error() }) {
		_, cure := host.Explain(err)
		r.warn(fmt.Sprintf("%v. Until that is mended, %s; all else works", err, WithoutPlugin), cure)
	}
	r.say("")
	if config.Load(r.env).Poll.Enabled {
		r.say("glidepath reads Claude Code's figures, transcripts and login here, and sends only the login's token, to api.anthropic.com, to ask for your usage.")
		r.say("That endpoint is undocumented, and Anthropic's terms make no exception for monitors; `glidepath install --no-poll` turns the asking off.")
	} else {
		r.say("glidepath reads Claude Code's figures and transcripts here. Polling is off, so it sends nothing, and may miss per-model caps and credits.")
		r.say("`--poll` would send your login's token to api.anthropic.com: that endpoint is undocumented, and Anthropic's terms make no exception for monitors.")
	}
}

func (r *report) uninstalled(o Options, c change, doc *document) {
	defer r.remaining(o)
	if c.rows == nil {
		r.say("glidepath is not in %s: nothing to change.", r.env.Tilde(c.file.path))
		return
	}
	if slices.ContainsFunc(c.rows, func(r row) bool { return r.name == "status line" }) && doc.get("statusLine", "command").Exists() {
		r.say("Your own status line is back.")
	}
	r.say("The program, its config and the history in %s are kept.", r.env.Tilde(r.env.StateDir()))
}

func (r *report) remaining(o Options) {
	switch setup := Inspect(r.env, o.Dir); {
	case o.Project && setup.User:
		r.say("glidepath is still in your own settings; `glidepath uninstall` takes it out of those.")
	case !o.Project && setup.Project:
		r.say("glidepath is still in this project's settings; `glidepath uninstall --project` takes it out of those.")
	}
}
