package gate

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/cost"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/theme"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/pace"
)

// Explain says what the gate would answer to a call, with the arithmetic on
// each limit and the last decisions.
func (s State) Explain(call Call, recent []Record, look theme.Look) string {
	var b strings.Builder
	d := s.Decide(call)
	fmt.Fprintln(&b, s.headline(d, look))
	if fit, known := s.Fit(call); known {
		fmt.Fprintln(&b, s.fitting(fit, call))
	} else if d.Cause == causeNoReading && len(s.Snapshot.Limits) == 0 {
		fmt.Fprintln(&b, "How many agents fit is unknown. Run `glidepath install`, then send a prompt in Claude Code.")
	}
	for _, sum := range d.Sums {
		b.WriteString("\n" + s.arithmetic(sum, d.Call, look))
	}
	for _, l := range s.Snapshot.Limits {
		switch {
		case l.Age() > readingLife:
			fmt.Fprintf(&b, "\n%s\n  is not counted: the reading is over 3 hours old\n", l)
		case !l.Key.Counts(d.Call.Model):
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

func (s State) headline(d Decision, look theme.Look) string {
	agents := text.Count(d.Call.Agents, "new agent")
	if d.Call.Model != "" {
		agents += " on " + text.Clean(d.Call.Model)
	}
	line := map[Verdict]string{
		Pass:      "The gate would let " + agents + " pass",
		Tell:      "The gate would let " + agents + " pass, and tell the model the figures",
		Downgrade: "The gate would run " + agents + " on " + d.Model + " instead",
		Ask:       "The gate would ask before " + agents,
		Deny:      "The gate would deny " + agents,
	}[d.Verdict]
	switch d.Cause {
	case "":
	case causeOpen:
		line += ": it is open until " + text.Clock(s.OpenUntil, s.Snapshot.Now)
	default:
		line += ": " + string(d.Cause)
	}
	zone := pace.Unknown
	if len(d.Sums) > 0 {
		zone = d.Sums[0].After().Zone
	}
	return look.Bold(bar.Ink(zone), strings.ToUpper(zone.String())) + "  " + line + "."
}

func (s State) fitting(fit int, call Call) string {
	call.Agents = fit + 1
	until := " before it asks."
	switch d := s.Decide(call); {
	case d.Verdict == Deny:
		until = " before it denies."
	case d.Verdict != Ask: // the settings keep it from asking
		until = " in the budget."
	}
	switch fit {
	case 0:
		return "0 more agents fit."
	case 1:
		return "1 more agent fits" + until
	case MaxAgents:
		return fmt.Sprintf("At least %d more agents fit%s", fit, until)
	}
	return fmt.Sprintf("%d more agents fit%s", fit, until)
}

func (s State) arithmetic(sum Sum, call Call, look theme.Look) string {
	var b strings.Builder
	row := func(label string, figure float64, note string) {
		fmt.Fprintln(&b, strings.TrimRight(fmt.Sprintf("  %-11s%7.2f  %s", label, figure, note), " "))
	}
	l, after := sum.Limit, sum.After()
	fmt.Fprintln(&b, l)
	row("  used", l.Used, "")
	row("+ reserved", sum.Reserved, text.Count(s.reserving(l), "agent")+" that the reading cannot show yet")
	row("+ new", sum.Cost, fmt.Sprintf("%s at %.3g, %s", text.Count(call.Agents, "agent"), sum.Each.Points, s.origin(sum.Each)))
	empty := l.Plus(-l.Used)
	line := func(zone pace.Zone) string { return fmt.Sprintf("%s at %.1f", zone, empty.Room(zone)) }
	row("= sum", after.Used, fmt.Sprintf("is %s (%s, %s, %s)",
		look.Bold(bar.Ink(after.Zone), after.Zone.String()), line(pace.Yellow), line(pace.Orange), line(pace.Red)))
	if a, found := s.Book.approval(l, s.Snapshot.Now); found && l.Used+sum.Reserved < a.Ceiling {
		row("  your yes", a.Ceiling, "holds up to this much used + reserved, until "+text.Clock(a.Until(), s.Snapshot.Now))
	}
	return b.String()
}

func (s State) reserving(l usage.Limit) (agents int) {
	for _, agent := range s.Book.Agents {
		if agent.reserves(l, s.Snapshot.Now) {
			agents++
		}
	}
	return agents
}

func (s State) origin(each cost.Estimate) string {
	if each.Agents > 0 {
		return "learned from " + text.Count(each.Agents, "agent") + " of yours"
	}
	return "the default for " + cmp.Or(string(s.Costs.Plan), "an unknown plan")
}
