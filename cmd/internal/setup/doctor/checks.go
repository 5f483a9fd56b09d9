package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
)

func (c *checker) checkReadings(recent []recentSession) {
	var ages []string
	result := noted
	for _, source := range []quota.Source{quota.FromSession, quota.FromEndpoint, quota.FromClient} {
		age := "never"
		if at := (*quota.Store)(c.store).Heard(source); !at.IsZero() {
			age, result = c.ago(at), passed
		}
		ages = append(ages, string(source)+" "+age)
	}
	replied := func(s recentSession) bool {
		return s.record.Billing == "" && s.record.APIMillis != nil && *s.record.APIMillis > 0
	}
	if result == noted && slices.ContainsFunc(recent, replied) {
		c.warn("readings", "none, though a session has had replies, so the gate passes every agent",
			"if your plan has usage limits, see the login and poll rows")
		return
	}
	c.add(result, "readings", strings.Join(ages, ", "), "")
}

// checkClock speaks only if a reading was dropped for the clock's sake, and none was kept since.
func (c *checker) checkClock() {
	if skew := (*quota.Store)(c.store).Skew(); !skew.At.IsZero() {
		c.fail("clock", fmt.Sprintf("this machine's clock is at least %s behind, so a reading was dropped %s", text.Span(skew.AtLeast), c.ago(skew.At)),
			"set the clock and its time zone right, and send a prompt")
	}
}

func (c *checker) checkConfig() {
	const most = 5
	path, problems := c.env.ConfigFile(), c.cfg.Problems
	for _, problem := range problems[:min(len(problems), most)] {
		c.fail("config", c.scrub(problem.String()), c.scrub(problem.Hint))
	}
	switch _, err := os.Stat(path); {
	case len(problems) > most:
		c.note("config", fmt.Sprintf("and %d more, which `glidepath config` lists", len(problems)-most))
	case len(problems) > 0:
	case err != nil:
		c.pass("config", "the defaults; there is no "+c.scrub(path))
	default:
		c.pass("config", c.scrub(path))
	}
}

func (c *checker) checkState() {
	dir := c.env.StateDir()
	trial := state.In(c.env).Probe()
	err := state.Write(trial, struct{}{})
	_ = os.Remove(trial.Path) // another doctor may have been quicker
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	var newer []error
	for _, file := range state.In(c.env).Newer() {
		newer = append(newer, file)
	}
	switch {
	case len(newer) > 0:
		what := c.scrub(newer[0].Error())
		if len(newer) > 1 {
			what += " (and " + text.Count(len(newer)-1, "more file") + ")"
		}
		c.fail("state", what, "upgrade glidepath; until then it leaves such files alone, and may neither poll nor store figures")
	case err != nil:
		c.fail("state", c.scrub(dir+" cannot be written: "+err.Error()), "make it writable, see that its disk has room, or set XDG_STATE_HOME")
	default:
		c.pass("state", c.scrub(dir))
	}
}

// checkFaults shows the latest kinds of fault. One fails the check only while it is new,
// since nothing tells doctor that its cause was mended.
func (c *checker) checkFaults() {
	const (
		most   = 4
		fresh  = time.Hour
		recent = 7 * 24 * time.Hour
	)
	faults, err := state.Faults(c.env)
	if err != nil {
		c.note("faults", "the log cannot be read")
		return
	}
	kind := func(f state.Fault) string { return f.Command + ": " + c.scrub(f.Message) }
	var latest []state.Fault
	counts := map[string]int{}
	for _, f := range slices.Backward(faults) {
		if c.env.Now().Sub(f.At).Abs() <= recent {
			counts[kind(f)]++
			if counts[kind(f)] == 1 {
				latest = append(latest, f)
			}
		}
	}
	if latest == nil {
		c.pass("faults", "none in the last week")
	}
	for _, f := range latest[:min(len(latest), most)] {
		what := fmt.Sprintf("%s (%s, last %s)", kind(f), text.Count(counts[kind(f)], "time"), c.ago(f.At))
		if c.env.Now().Sub(f.At).Abs() <= fresh {
			c.fail("faults", what, cmp.Or(c.scrub(f.Hint), "if nothing above explains it and it comes again, report it with this output"))
		} else {
			c.note("faults", what)
		}
	}
}

func (c *checker) ago(t time.Time) string { return text.Span(c.env.Now().Sub(t)) + " ago" }
