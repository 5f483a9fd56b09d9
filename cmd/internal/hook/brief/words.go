package brief

import (
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// The most characters that a brief may add to the model's context.
const (
	maxFull = 1500
	maxLine = 300
)

const rules = `| Zone | What to do |
|---|---|
| green | Work normally and in full. Cut no corners to save budget. |
| yellow | Size the work first. N agents cost N times: spawn only those that pay. |
| orange | Work inline, finish what is open, start nothing large. Spawns need the user's yes. |
| red | No agents. Save as you go. An update says whether to carry on or to checkpoint. |
If the 5-hour limit binds, big work can wait for its reset. If the weekly binds, waiting hours won't help: cut scope or use a cheaper model. If one model's limit binds, switch model.
Updates follow when this changes. Quote only these figures; never invent or estimate any.`

// full is the brief that opens a session.
func full(s policy.State) string {
	snap := s.Snapshot
	head := "Usage budget (glidepath, " + text.Format(snap.Now.Truncate(time.Minute), "Mon 15:04") + "): "
	if binding, found := snap.Binding(); found {
		head += "zone " + zoneWord(snap) + ", set by the " + binding.Key.Name() + "."
	} else {
		head += "zone unknown, as no limit has a reading. Work normally."
	}
	tail := []string{"- Context: " + snap.Context.String()}
	if snap.Credits != nil {
		tail = append(tail, "- Paid credits spent: "+snap.Credits.String())
	}
	tail = append(tail, rules)
	// The table has the rule for every other case.
	if !slices.Contains([]policy.Advice{policy.WorkNormally, policy.SizeTheWork, policy.WorkInline}, s.Advice(false)) {
		tail = append(tail, "Now: "+s.Instruction(false))
	}

	room := maxFull - len(head) - len(strings.Join(tail, "\n")) - 1
	rows := []string{head}
	for _, l := range byRelevance(snap) {
		row := "- " + l.String() + forecast(l)
		if room -= len(row) + 1; room >= 0 {
			rows = append(rows, row)
		}
	}
	return strings.Join(append(rows, tail...), "\n")
}

func forecast(l usage.Limit) string {
	if warning := l.Warning(); warning != "" {
		return "; forecast: " + warning
	}
	if !l.Started() || l.Forecast(l.ResetsAt) >= 100 {
		return ""
	}
	return "; forecast " + text.Percent(l.Forecast(l.ResetsAt)) + " at reset"
}

// line is every later brief: the binding limit, the rule, and what else fits.
func line(s policy.State, agent bool) string {
	snap := s.Snapshot
	limits := byRelevance(snap)
	if snap.Zone() == pace.Unknown {
		return "Usage budget: unknown, as no limit has a current reading. Earlier figures no longer hold. Work normally."
	}
	figures, advice := "Usage budget "+zoneWord(snap)+": "+limits[0].String(), ". "+s.Instruction(agent)
	for _, l := range limits[1:] {
		if more := "; " + l.Key.Label() + " " + text.Percent(l.Used); len(figures+more+advice) <= maxLine {
			figures += more
		}
	}
	return text.Truncate(figures+advice, maxLine, "")
}

func zoneWord(snap usage.Snapshot) string { return strings.ToUpper(snap.Zone().String()) }

// byRelevance returns the binding limit, then those that count the model, then the rest.
func byRelevance(snap usage.Snapshot) []usage.Limit {
	binding, _ := snap.Binding()
	rank := func(l usage.Limit) int {
		switch {
		case l.Key == binding.Key:
			return 0
		case l.Key.Counts(snap.Model):
			return 1
		}
		return 2
	}
	return slices.SortedStableFunc(slices.Values(snap.Limits), func(a, b usage.Limit) int { return rank(a) - rank(b) })
}
