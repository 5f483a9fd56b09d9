// Package doctor checks a set-up from end to end, and says how to mend it.
//
// It makes no request, and what it runs stores nothing in the real state folder.
// Its output gets pasted into bug reports, so all text from outside is scrubbed.
package doctor

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

type verdict int

const (
	passed verdict = iota
	noted          // neither good nor bad
	failed
)

// A finding is one row of the screen. A failed one has a cure.
type finding struct {
	verdict           verdict
	check, what, cure string
}

// An exam is one run of all the checks.
type exam struct {
	env      host.Env
	cfg      config.Config
	store    *usage.Store
	scrub    func(string) string
	findings []finding
}

// Run checks the set-up as it is for the project in dir.
func Run(env host.Env, dir string) error {
	cfg := config.Load(env)
	store := usage.Open(env, cfg)
	e := &exam{env: env, cfg: cfg, store: store, scrub: scrubber(env, store.Account.Key)}
	e.checkWiring(dir)
	e.checkPoll(e.checkLogin())
	e.checkReadings()
	e.checkConfig()
	e.checkState()
	e.checkFaults()

	if _, err := io.WriteString(env.Out, e.screen(cfg.Look(env, host.IsTerminal(env.Out)))); err != nil {
		return err
	}
	if slices.ContainsFunc(e.findings, func(f finding) bool { return f.verdict == failed }) {
		return host.ErrReported
	}
	return nil
}

func (e *exam) pass(check, what string) { e.add(passed, check, what, "") }

func (e *exam) note(check, what string) { e.add(noted, check, what, "") }

func (e *exam) fail(check, what, cure string) { e.add(failed, check, what, cure) }

func (e *exam) add(v verdict, check, what, cure string) {
	e.findings = append(e.findings, finding{v, check, what, cure})
}

func (e *exam) screen(look theme.Look) string {
	const column = len("status line  ")
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s on %s/%s\n\n", look.Bold(theme.Plain, "glidepath"), host.Version(), runtime.GOOS, runtime.GOARCH)
	marks := [...]string{look.Paint(theme.Green, "ok  "), look.Paint(theme.Dim, "-   "), look.Bold(theme.Red, "FAIL")}
	failures := 0
	for _, f := range e.findings {
		fmt.Fprintf(&b, "%s  %s%s\n", marks[f.verdict], text.Pad(f.check, column), f.what)
		if f.verdict == failed {
			failures++
			fmt.Fprintf(&b, "      %s%s %s\n", text.Pad("", column), look.Paint(theme.Accent, "cure:"), f.cure)
		}
	}
	if failures == 0 {
		return b.String() + "\nAll is well.\n"
	}
	return b.String() + "\n" + text.Count(failures, "check") + " failed.\n"
}
