// Package explain shows a person what the gate would answer, and why.
package explain

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/machines"
	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

// Text says what the gate would answer to a spawn, with the arithmetic on
// each limit and the last decisions.
func Text(s policy.State, spawn policy.Step, recent []policy.LogEntry, look theme.Look) string {
	var b strings.Builder
	d := s.Preview(spawn)
	fmt.Fprintln(&b, headline(s, d, look))
	if fit, known := s.Fit(spawn); known {
		fmt.Fprintln(&b, fitting(s, fit, spawn))
	} else if d.Cause == policy.CauseNoReading && len(s.Snapshot.Limits) == 0 {
		fmt.Fprintln(&b, "How many agents fit is unknown. Send a prompt in Claude Code; `glidepath doctor` checks the set-up.")
	}
	for _, sentence := range s.Lines(spawn.Model) {
		fmt.Fprintln(&b, sentence)
	}
	if today := s.Snapshot.Today; today != nil {
		fmt.Fprintln(&b, wording.Today(*today)+".")
	}
	if waiting := s.Snapshot.Waiting; waiting.Agents > 0 {
		fmt.Fprintln(&b, waiting.Sentence(s.Snapshot.Now)+". "+s.HowToGoOn())
	}
	if origin := machines.Origin(s.Snapshot); origin != "" {
		fmt.Fprintln(&b, origin)
	}
	for _, sum := range d.Sums {
		b.WriteString("\n" + arithmetic(s, sum, d.Step, look))
	}
	for _, l := range s.Snapshot.Limits {
		switch {
		case l.Age() > policy.MaxReadingAge:
			fmt.Fprintf(&b, "\n%s\n  is not counted: the reading is over 3 hours old\n", l)
		case !l.Key.Counts(d.Step.Model):
			fmt.Fprintf(&b, "\n%s\n  counts only with --model %s\n", l, strings.ToLower(strings.Fields(l.Key.Label())[0]))
		}
	}

	const shown = 5
	if len(recent) > 0 {
		b.WriteString("\nLast decisions\n")
	}
	for _, r := range recent[max(len(recent)-shown, 0):] {
		fmt.Fprintf(&b, "  %s  %s\n", look.Paint(theme.Time, s.Snapshot.When(r.At.Truncate(time.Minute))),
			r.Sentence())
	}
	return b.String()
}

func headline(s policy.State, d policy.Decision, look theme.Look) string {
	agents := text.Count(d.Step.Agents, "new agent")
	if d.Step.Model != "" {
		agents += " on " + text.Clean(d.Step.Model)
	}
	sentence := map[policy.Verdict]string{
		policy.Pass:      "The gate would let " + agents + " pass",
		policy.Tell:      "The gate would let " + agents + " pass, and tell the model the figures",
		policy.Downgrade: "The gate would run " + agents + " on " + d.Model + " instead",
		policy.Ask:       "The gate would ask before " + agents,
		policy.Deny:      "The gate would deny " + agents,
		policy.Wait:      "The gate would have " + agents + " wait for the reset",
	}[d.Verdict]
	switch d.Cause {
	case "":
	case policy.CauseOverride:
		sentence += ": it is open until " + s.Snapshot.When(s.Override.Until)
	default:
		sentence += ": " + string(d.Cause)
	}
	zone := pace.Unknown
	if len(d.Sums) > 0 {
		zone = d.Sums[0].After().Zone
	}
	return draw.Bold(look, draw.Ink(zone), strings.ToUpper(zone.String())) + "  " + sentence + "."
}

func fitting(s policy.State, fit int, spawn policy.Step) string {
	spawn.Agents = fit + 1
	until := " before it asks."
	switch d := s.Preview(spawn); {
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

func arithmetic(s policy.State, sum policy.Sum, spawn policy.Step, look theme.Look) string {
	var b strings.Builder
	row := func(label string, figure float64, note string) {
		fmt.Fprintln(&b, strings.TrimRight(fmt.Sprintf("  %-11s%7.2f  %s", label, figure, note), " "))
	}
	l, after := sum.Limit, sum.After()
	fmt.Fprintln(&b, l)
	row("  used", l.Used, "")
	_, reserving := s.Reserved(l)
	row("+ reserved", sum.Reserved, text.Count(reserving, "agent")+" that the reading cannot show yet")
	row("+ new", sum.Cost, fmt.Sprintf("%s at %.3g, %s", text.Count(spawn.Agents, "agent"), sum.Each.Points, origin(s, sum.Each)))
	empty := l.Plus(-l.Used)
	line := func(zone pace.Zone) string { return fmt.Sprintf("%s at %.1f", zone, empty.Room(zone)) }
	row("= sum", after.Used, fmt.Sprintf("is %s (%s, %s, %s)",
		draw.Bold(look, draw.Ink(after.Zone), after.Zone.String()), line(pace.Yellow), line(pace.Orange), line(pace.Red)))
	if a, found := s.Approval(l, sum.Reserved); found {
		fmt.Fprintln(&b, "  Your yes holds until "+s.Snapshot.When(a.Until())+", unless the limit turns red.")
	}
	return b.String()
}

func origin(s policy.State, each profile.Estimate) string {
	if each.Agents > 0 {
		return "learned from " + text.Count(each.Agents, "agent") + " of yours"
	}
	return "the default for " + cmp.Or(string(s.Profile.Plan), "an unknown plan")
}
