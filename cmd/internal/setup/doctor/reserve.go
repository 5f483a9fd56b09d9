package doctor

import (
	"fmt"
	"slices"

	"github.com/glidepath/glidepath/internal/text"
)

// checkReserve says where unattended work waits under this config, and names each
// choice that lets it take the person's last points or their money.
func (c *checker) checkReserve() {
	hold := c.cfg.Hold
	unguarded := func(f finding) bool { return f.verdict >= warned && (f.check == "gate" || f.check == "plugin") }
	switch {
	case c.cfg.Gate.Mode != "enforce", slices.ContainsFunc(c.findings, unguarded): // those rows say that nothing waits
		return
	case !hold.Enabled:
		c.note("reserve", "hold.enabled is false, so unattended work can take your last points, and any paid credits")
		return
	}
	what := fmt.Sprintf("unattended work waits at %.4g%% of every limit", 100-hold.Keep)
	if hold.Daily {
		what += ", and at today's allowance"
	}
	switch {
	case hold.Max >= 0:
		c.note("reserve", what+", but only for up to "+text.Span(hold.Max)+" (hold.max); past that it goes on")
	case hold.Credits:
		c.note("reserve", what+", unless there are credits")
	default:
		c.pass("reserve", what+", and uses no paid credits")
	}
	if hold.Credits {
		c.warn("reserve", "hold.credits lets unattended work go on to paid credits, which costs money", "run `glidepath config set hold.credits false`")
	}
}
