package install

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
)

// A runner carries out changes, and tells the user of each.
type runner struct {
	env host.Env
	strings.Builder
	// warnings go to stderr at the end, where they are seen.
	warnings strings.Builder
}

func (r *runner) say(format string, args ...any) {
	r.WriteString(strings.TrimRight(text.Clean(fmt.Sprintf(format, args...)), " ") + "\n")
}

func (r *runner) warn(what, hint string) {
	fmt.Fprintf(&r.warnings, "warning: %s\nhint: %s\n", text.Clean(what), text.Clean(hint))
}

// waitFor tells the user what is taking so long, unless done is called soon.
func (r *runner) waitFor(what string) (done func()) {
	said := make(chan struct{})
	timer := time.AfterFunc(2*time.Second, func() {
		fmt.Fprintf(r.env.Out, "Waiting for %s...\n", text.Clean(what))
		close(said)
	})
	return func() {
		if !timer.Stop() {
			<-said
		}
	}
}

func (r *runner) warnOfNewerRecord(settings string) {
	if _, _, err := readRecord(r.env, settings); err != nil {
		r.warn(err.Error(), "that file was left alone; upgrade glidepath and run this again")
	}
}

func (r *runner) flush() error {
	_, err := io.WriteString(r.env.Out, r.String())
	fmt.Fprint(r.env.Err, r.warnings.String())
	return err
}

func (r *runner) commit(c change) error {
	if c.rows == nil {
		return nil
	}
	backup, err := backUp(r.env, c.file)
	switch info, _ := os.Lstat(c.file.Path); {
	case err != nil:
	case c.delete && info != nil && info.Mode().IsRegular():
		err = os.Remove(c.file.Path)
	default:
		err = write(c.file, c.text)
	}
	if err != nil {
		return err
	}
	r.say("In %s:", r.env.Tilde(c.file.Path))
	for _, row := range c.rows {
		r.say("  %-8s%-13s%s", row.verb, row.name, row.about)
	}
	if backup != "" {
		r.say("  The file as it was: %s", r.env.Tilde(backup))
	}
	r.say("")
	return nil
}

func (r *runner) preview(p program, plugin pluginChange, changes ...change) {
	if p.origin != "" {
		r.say("glidepath would be copied to %s.", r.env.Tilde(p.full))
	}
	if p.source != nil {
		r.say("%s would be built.", r.env.Tilde(p.quick))
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return c.rows == nil })
	for _, c := range changes {
		r.WriteString(diff(c.file, c.text))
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

// installPrograms copies and builds what the settings are about to name. It
// returns the program as it then is, since all works without glidepath-hook.
func (r *runner) installPrograms(p program) (program, error) {
	said := r.Len()
	if p.origin != "" {
		if err := r.copyPrograms(p); err != nil {
			return p, err
		}
	}
	if p.source != nil {
		done := r.waitFor(fmt.Sprintf("%s to build glidepath-hook, for up to %s", r.env.Tilde(p.source.goTool), text.Span(p.source.timeout)))
		built, err := p.source.build(r.env, p.quick)
		done()
		if err != nil {
			p = p.withoutHook(err)
		} else if built {
			r.say("Built %s, which starts faster than glidepath.", r.env.Tilde(p.quick))
		}
	}
	if r.Len() > said {
		r.say("")
	}
	return p, nil
}

func (r *runner) copyPrograms(p program) error {
	// glidepath comes last, so the copy has its old version until all of it is new.
	if p.quick != p.full && p.source == nil {
		if _, err := copyProgram(filepath.Join(filepath.Dir(p.origin), filepath.Base(p.quick)), p.quick); err != nil {
			return err
		}
	}
	copied, err := copyProgram(p.origin, p.full)
	switch dir := filepath.Dir(p.full); {
	case !copied || err != nil:
	case dir == copyDir(r.env):
		r.say("Copied glidepath to %s for the hooks, since an upgrade may remove its own folder.", r.env.Tilde(dir))
	default:
		r.say("Copied glidepath to %s, since it was started from a cache.", r.env.Tilde(p.full))
		if !slices.Contains(filepath.SplitList(r.env.Getenv("PATH")), dir) {
			r.say("To start it by name yourself, add %s to your PATH.", r.env.Tilde(dir))
		}
	}
	return err
}

func (r *runner) installed(o Options, p program, todo plan) {
	if todo.settings.rows == nil && todo.plugin.did.verb == "" {
		r.say("Already installed: nothing to change in %s.", r.env.Tilde(todo.settings.file.Path))
	} else {
		r.say("Claude Code will run %s. Restart the sessions that are open.", r.env.Tilde(p.quick))
	}
	if todo.dropsOwn {
		r.say("Your own status line no longer runs; `glidepath uninstall` gives it back.")
	}
	if p.slow != nil {
		r.say("The faster glidepath-hook is not used: %v.", p.slow)
		r.say("To get it, put the one from the release archive beside glidepath, or run `go install %s/cmd/...@latest`; then install again.", module)
	}
	r.warnOfNewerRecord(todo.settings.file.Path)
	troubles := Inspect(r.env, o.Dir).Troubles
	for _, trouble := range troubles {
		r.warn(trouble.What, trouble.Cure)
	}
	done := r.waitFor("`claude --version`")
	_, err := CheckPlugin(r.env, o.Dir)
	done()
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

func (r *runner) uninstalled(o Options, c change, doc *document) {
	defer r.remaining(o)
	r.warnOfNewerRecord(c.file.Path)
	if c.rows == nil {
		r.say("glidepath is not in %s: nothing to change.", r.env.Tilde(c.file.Path))
		return
	}
	if slices.ContainsFunc(c.rows, func(r row) bool { return r.name == "status line" }) && doc.get("statusLine", "command").Exists() {
		r.say("Your own status line is back.")
	}
	r.say("The program, its config and the history in %s are kept.", r.env.Tilde(r.env.StateDir()))
}

func (r *runner) remaining(o Options) {
	switch setup := Inspect(r.env, o.Dir); {
	case o.Project && setup.User:
		r.say("glidepath is still in your own settings; `glidepath uninstall` takes it out of those.")
	case !o.Project && setup.Project:
		r.say("glidepath is still in this project's settings; `glidepath uninstall --project` takes it out of those.")
	}
}
