// Package explain shows a person what the gate would answer, and why.
package explain

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

// Text says what the gate would answer to a spawn, with the arithmetic on
// each limit and the last decisions.
func Text(s policy.State, spawn policy.Spawn, recent []policy.Record, look theme.Look) string {
	var b strings.Builder
	d := s.Decide(spawn)
	fmt.Fprintln(&b, headline(s, d, look))
	if fit, known := s.Fit(spawn); known {
		fmt.Fprintln(&b, fitting(s, fit, spawn))
	} else if d.Cause == policy.CauseNoReading && len(s.Snapshot.Limits) == 0 {
		fmt.Fprintln(&b, "How many agents fit is unknown. Run `glidepath install`, then send a prompt in Claude Code.")
	}
	if waiting := s.Snapshot.Waiting; waiting.Agents > 0 {
		fmt.Fprintln(&b, waiting.Sentence(s.Snapshot.Now)+". `glidepath allow` lets them go.")
	}
	for _, sum := range d.Sums {
		b.WriteString("\n" + arithmetic(s, sum, d.Spawn, look))
	}
	for _, l := range s.Snapshot.Limits {
		switch {
		case l.Age() > policy.MaxReadingAge:
			fmt.Fprintf(&b, "\n%s\n  is not counted: the reading is over 3 hours old\n", l)
		case !l.Key.Counts(d.Spawn.Model):
			fmt.Fprintf(&b, "\n%s\n  counts only with --model %s\n", l, strings.ToLower(strings.Fields(l.Key.Label())[0]))
		}
	}

	const shown = 5
	if len(recent) > 0 {
		b.WriteString("\nLast decisions\n")
	}
	for _, r := range recent[max(len(recent)-shown, 0):] {
		fmt.Fprintf(&b, "  %s  %s\n", look.Paint(theme.Time, text.Clock(r.At.Truncate(time.Minute), s.Snapshot.Now)),
			text.Clean(fmt.Sprintf("%-4s  %s: %s", r.Verdict, r.Subject(), r.Reason)))
	}
	return b.String()
}

func headline(s policy.State, d policy.Decision, look theme.Look) string {
	agents := text.Count(d.Spawn.Agents, "new agent")
	if d.Spawn.Model != "" {
		agents += " on " + text.Clean(d.Spawn.Model)
	}
	line := map[policy.Verdict]string{
		policy.Pass:      "The gate would let " + agents + " pass",
		policy.Tell:      "The gate would let " + agents + " pass, and tell the model the figures",
		policy.Downgrade: "The gate would run " + agents + " on " + d.Model + " instead",
		policy.Ask:       "The gate would ask before " + agents,
		policy.Deny:      "The gate would deny " + agents,
	}[d.Verdict]
	switch d.Cause {
	case "":
	case policy.CauseOpen:
		line += ": it is open until " + text.Clock(s.Opening.Until, s.Snapshot.Now)
	default:
		line += ": " + string(d.Cause)
	}
	zone := pace.Unknown
	if len(d.Sums) > 0 {
		zone = d.Sums[0].After().Zone
	}
	return look.Bold(bar.Ink(zone), strings.ToUpper(zone.String())) + "  " + line + "."
}

func fitting(s policy.State, fit int, spawn policy.Spawn) string {
	spawn.Agents = fit + 1
	until := " before it asks."
	switch d := s.Decide(spawn); {
	case d.Verdict == policy.Deny:
		until = " before it denies."
	case d.Verdict != policy.Ask: // the settings keep it from asking
		until = " in the budget."
	}
	switch fit {
	case 0:
		return "0 more agents fit."
	case 1:
		return "1 more agent fits" + until
	case policy.MaxAgents:
		return fmt.Sprintf("At least %d more agents fit%s", fit, until)
	}
	return fmt.Sprintf("%d more agents fit%s", fit, until)
}

func arithmetic(s policy.State, sum policy.Sum, spawn policy.Spawn, look theme.Look) string {
	var b strings.Builder
	row := func(label string, figure float64, note string) {
		fmt.Fprintln(&b, strings.TrimRight(fmt.Sprintf("  %-11s%7.2f  %s", label, figure, note), " "))
	}
	l, after := sum.Limit, sum.After()
	fmt.Fprintln(&b, l)
	row("  used", l.Used, "")
	row("+ reserved", sum.Reserved, text.Count(s.Reserving(l), "agent")+" that the reading cannot show yet")
	row("+ new", sum.Cost, fmt.Sprintf("%s at %.3g, %s", text.Count(spawn.Agents, "agent"), sum.Each.Points, origin(s, sum.Each)))
	empty := l.Plus(-l.Used)
	line := func(zone pace.Zone) string { return fmt.Sprintf("%s at %.1f", zone, empty.Room(zone)) }
	row("= sum", after.Used, fmt.Sprintf("is %s (%s, %s, %s)",
		look.Bold(bar.Ink(after.Zone), after.Zone.String()), line(pace.Yellow), line(pace.Orange), line(pace.Red)))
	if a, found := s.Book.Approval(l, s.Snapshot.Now); found && l.Used+sum.Reserved < a.Ceiling {
		row("  your yes", a.Ceiling, "holds up to this much used + reserved, until "+text.Clock(a.Until(), s.Snapshot.Now))
	}
	return b.String()
}

func origin(s policy.State, each profile.Estimate) string {
	if each.Agents > 0 {
		return "learned from " + text.Count(each.Agents, "agent") + " of yours"
	}
	return "the default for " + cmp.Or(string(s.Profile.Plan), "an unknown plan")
}
