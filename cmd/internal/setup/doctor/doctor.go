// Package doctor checks a set-up from end to end, and says how to mend it.
//
// It makes no request, and the hooks that it runs store nothing in the real state folder.
// Its output gets pasted into bug reports, so all text from outside is scrubbed.
package doctor

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"github.com/glidepath/glidepath/cmd/internal/terminal"
	"github.com/glidepath/glidepath/internal/draw"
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
	warned         // nothing is broken, but the user may be unguarded
	failed
)

// A finding is one row of the screen. A failure or a warning has a cure.
type finding struct {
	verdict           verdict
	check, what, cure string
}

// A checker is one run of all the checks.
type checker struct {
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
	c := &checker{env: env, cfg: cfg, store: store, scrub: scrubber(env, store.Account.Key)}
	recent := recentSessions(env)
	if setup := c.checkWiring(dir); len(setup.Commands) > 0 {
		c.checkGateIsOn()
		c.checkHooksAreHeard(setup, recent)
		c.checkPlugin(dir, setup, recent)
		c.checkReserve()
	}
	c.checkPoll(c.checkLogin(dir, recent))
	c.checkReadings(recent)
	c.checkClock()
	c.checkSync()
	c.checkConfig()
	c.checkState()
	c.checkLedger()
	c.checkHistory()
	c.checkFaults()

	columns := 0
	if file, ok := env.Out.(term.File); ok {
		columns, _, _ = term.GetSize(file.Fd())
	}
	if _, err := io.WriteString(env.Out, c.screen(terminal.Look(env, cfg, env.Out), columns)); err != nil {
		return err
	}
	if slices.ContainsFunc(c.findings, func(f finding) bool { return f.verdict == failed }) {
		return host.ErrReported
	}
	return nil
}

func (c *checker) pass(check, what string) { c.add(passed, check, what, "") }

func (c *checker) note(check, what string) { c.add(noted, check, what, "") }

func (c *checker) warn(check, what, cure string) { c.add(warned, check, what, cure) }

func (c *checker) fail(check, what, cure string) { c.add(failed, check, what, cure) }

func (c *checker) add(v verdict, check, what, cure string) {
	c.findings = append(c.findings, finding{v, check, what, cure})
}

// screen draws the findings. columns is 0 where the output is no terminal.
func (c *checker) screen(look theme.Look, columns int) string {
	const column = len("status line  ")
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s on %s/%s\n\n", draw.Bold(look, theme.Plain, "glidepath"), host.Version(), runtime.GOOS, runtime.GOARCH)
	marks := [...]string{look.Paint(theme.Green, "ok  "), look.Paint(theme.Dim, "-   "), draw.Bold(look, theme.Orange, "warn"), draw.Bold(look, theme.Red, "FAIL")}
	// On a terminal a long text is wrapped within its column.
	indent := strings.Repeat(" ", len("FAIL  ")+column)
	wrap := func(s string) string {
		if width := columns - len(indent); width >= 30 {
			s = strings.ReplaceAll(ansi.Wrap(s, width, ""), "\n", "\n"+indent)
		}
		return s
	}
	counts := map[verdict]int{}
	for _, f := range c.findings {
		counts[f.verdict]++
		fmt.Fprintf(&b, "%s  %s%s\n", marks[f.verdict], text.Pad(f.check, column), wrap(f.what))
		if f.verdict >= warned {
			fmt.Fprintf(&b, "%s%s\n", indent, wrap(look.Paint(theme.Accent, "cure:")+" "+f.cure))
		}
	}
	switch {
	case counts[failed] > 0:
		return b.String() + "\n" + text.Count(counts[failed], "check") + " failed.\n"
	case counts[warned] > 0:
		return b.String() + "\nNo check failed, but mind the " + text.Count(counts[warned], "warning") + " above.\n"
	}
	return b.String() + "\nAll is well.\n"
}
