package brief

import (
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/order"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// The most characters that a brief may add to the model's context.
const (
	maxFull   = 1500
	maxUpdate = 300
)

const rules = `| Zone | What to do |
|---|---|
| green | Work normally and in full. Cut no corners to save budget. |
| yellow | Size the work first. N agents cost N times: spawn only those that pay. |
| orange | Carry on inline where you can, and save as you go. Agents need the user's yes. |
| red | Start no agents. Save as you go, and carry on. |
Never stop for the budget: glidepath pauses work where it must, and resumes it. If the weekly limit binds, a cheaper model makes it last. If one model's limit binds, switch model.
Updates follow when this changes. Quote only these figures; never invent or estimate any.`

// full is the brief that opens a session.
func full(s policy.State) string {
	snap := s.Snapshot
	head := "Usage budget (glidepath, " + snap.Clock.Format(snap.Now.Truncate(time.Minute), "Mon 15:04") + "): "
	if binding, found := snap.Binding(); found {
		head += "zone " + zoneWord(snap) + ", set by the " + binding.Key.Name() + "."
	} else {
		head += "zone unknown, as no limit has a reading. Work normally."
	}
	var tail []string
	if snap.Today != nil {
		tail = append(tail, "- "+wording.Today(*snap.Today))
	}
	if expiring := wording.Expiring(snap); expiring != "" {
		tail = append(tail, "- "+expiring)
	}
	tail = append(tail, "- Context: "+snap.Context.String())
	if snap.Credits != nil {
		tail = append(tail, "- Paid credits spent: "+snap.Credits.String())
	}
	tail = append(tail, rules)
	// The table has the rule for every other case.
	if !slices.Contains([]policy.Advice{policy.WorkNormally, policy.SizeTheWork, policy.WorkInline, policy.CarryOn}, s.Advice(false)) {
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

// update is every later brief: the binding limit, the rule, and what else fits.
func update(s policy.State, agent bool) string {
	snap := s.Snapshot
	limits := byRelevance(snap)
	if snap.Zone() == pace.Unknown {
		return "Usage budget: unknown, as no limit has a current reading. Earlier figures no longer hold. Work normally."
	}
	figures, advice := "Usage budget "+zoneWord(snap)+": "+limits[0].String(), ". "+s.Instruction(agent)
	var others []string
	for _, l := range limits[1:] {
		others = append(others, "; "+l.Key.Label()+" "+text.Percent(l.Used))
	}
	if snap.Today != nil {
		others = append(others, "; today "+snap.Today.String()+" points")
	}
	if expiring := wording.Expiring(snap); expiring != "" {
		others = append(others, ". "+expiring)
	}
	for _, more := range others {
		if len(figures+more+advice) <= maxUpdate {
			figures += more
		}
	}
	return text.Truncate(figures+advice, maxUpdate, "")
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
	limits := slices.Clone(snap.Limits)
	order.Stable(limits, func(a, b usage.Limit) int { return rank(a) - rank(b) })
	return limits
}
