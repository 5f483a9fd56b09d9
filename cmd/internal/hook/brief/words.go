package brief

import (
	"slices"
	"strings"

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
| red | No agents. Checkpoint: save the work, note what is left, tell the user, stop. |
If the 5-hour limit binds, big work can wait for its reset. If the weekly binds, waiting hours won't help: cut scope or use a cheaper model. If one model's limit binds, switch model.
Updates follow when this changes. Quote only these figures; never invent or estimate any.`

// full is the brief that opens a session.
func full(snap usage.Snapshot) string {
	head := "Usage budget (glidepath, " + snap.Now.Format("Mon 15:04") + "): "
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

	room := maxFull - len(head) - len(strings.Join(tail, "\n")) - 1
	rows := []string{head}
	for _, l := range byRelevance(snap) {
		row := "- " + l.String() + forecast(l, snap)
		if room -= len(row) + 1; room >= 0 {
			rows = append(rows, row)
		}
	}
	return strings.Join(append(rows, tail...), "\n")
}

func forecast(l usage.Limit, snap usage.Snapshot) string {
	if warning := l.Warning(); warning != "" {
		return "; forecast: " + warning
	}
	if !l.Started() || l.Forecast(l.ResetsAt) >= 100 {
		return ""
	}
	return "; forecast " + text.Percent(l.Forecast(l.ResetsAt)) + " at reset"
}

// line is every later brief: the binding limit, the rule, and what else fits.
func line(snap usage.Snapshot, rule func(usage.Limit) string) string {
	limits := byRelevance(snap)
	if snap.Zone() == pace.Unknown {
		return "Usage budget: unknown, as no limit has a current reading. Earlier figures no longer hold. Work normally."
	}
	figures, advice := "Usage budget "+zoneWord(snap)+": "+limits[0].String(), ". "+rule(limits[0])
	for _, l := range limits[1:] {
		if more := "; " + l.Key.Label() + " " + text.Percent(l.Used); len(figures+more+advice) <= maxLine {
			figures += more
		}
	}
	return text.Truncate(figures+advice, maxLine, "")
}

func sessionRule(binding usage.Limit) string {
	if binding.Key.IsCap() && binding.Zone >= pace.Orange {
		return "Only this model is short: save your work and suggest switching model."
	}
	return [...]string{
		pace.Green:  "Work normally and in full.",
		pace.Yellow: "Size the work first; N agents cost N times.",
		pace.Orange: "Work inline, finish and save what is open, start nothing large.",
		pace.Red:    "No agents. Save your work now, note what is left, tell the user and stop.",
	}[binding.Zone]
}

func agentRule(binding usage.Limit) string {
	if binding.Zone == pace.Red {
		return "Spawn no agents. Save your work and report early, before the limit cuts you off."
	}
	return "Keep to your task, and spawn no further agents unless it needs them."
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
