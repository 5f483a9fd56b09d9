// Package gate decides whether the budget can carry another sub-agent.
//
// The meter lags a swarm by minutes, so the gate keeps a Book of what it has
// let through, and judges a spawn at used + reserved + its own cost. That
// judgement, State.Decide, is pure: the hook, explain and the dashboard share it.
//
// A gate that nags gets switched off, so it interrupts as seldom as it can. It
// never answers "allow", which would skip the user's own permission rules. It
// guards a budget and is no security boundary.
package gate

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/cost"
	"github.com/glidepath/glidepath/internal/config"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

const (
	// A reading older than this no longer counts.
	readingLife = 3 * time.Hour
	// MaxAgents is the most agents that are judged at once, or said to fit.
	MaxAgents = 10_000
)

// State is everything that a decision depends on.
type State struct {
	Snapshot usage.Snapshot
	Config   config.Gate
	Costs    cost.Table
	Book     Book
	// OpenUntil is the end of the pause that `allow` began.
	OpenUntil time.Time
}

// Call is a request to start agents. The zero Call is one general-purpose agent
// on the snapshot's model, with somebody there to ask.
type Call struct {
	Type, Model string
	Agents      int
	// Workflow is set for a call that no earlier yes covers.
	Workflow bool
	// Covered is set for an agent that its workflow has already reserved for.
	Covered bool
	// Pinned is set where the gate cannot choose the model.
	Pinned     bool
	Unattended bool
}

// Verdict is what the gate does with a call.
type Verdict string

// The verdicts, mildest first.
const (
	Pass      Verdict = "pass"      // says nothing
	Tell      Verdict = "tell"      // gives the model the figures
	Downgrade Verdict = "downgrade" // runs the agent on a cheaper model
	Ask       Verdict = "ask"
	Deny      Verdict = "deny"
)

func (v Verdict) severity() int { return slices.Index([]Verdict{Pass, Tell, Downgrade, Ask, Deny}, v) }

// Stops reports whether the call does not run by itself.
func (v Verdict) Stops() bool { return v == Ask || v == Deny }

// Cause says why a verdict is not simply that of its zone.
type Cause string

const (
	causeOff        Cause = "the gate is off"
	causeOpen       Cause = "the gate is open"
	causeExempt     Cause = "the agent type is exempt"
	causeNoReading  Cause = "no limit has a current reading"
	causeAdvise     Cause = "the gate only advises"
	causeNeverDeny  Cause = "the gate is set never to deny"
	causeApproved   Cause = "an earlier yes covers it"
	causeCovered    Cause = "its workflow reserved for it"
	causeUnattended Cause = "nobody is there to ask"
	causeStale      Cause = "the reading is stale"
	causeCredits    Cause = "paid credits can cover it"
	causeForeseen   Cause = "the reading itself is not red"
	causeCheap      Cause = "it runs on a cheap model already"
	causeDeclined   Cause = "the user stopped this workflow"
)

// Sum is the arithmetic on one limit.
type Sum struct {
	Limit    usage.Limit
	Reserved float64
	// Each is what one agent is expected to cost, and Cost what the call is.
	Each    cost.Estimate
	Cost    float64
	Verdict Verdict
	Cause   Cause
}

// After returns the limit as it will be when everything has run.
func (s Sum) After() usage.Limit { return s.Limit.Plus(s.Reserved + s.Cost) }

// Decision is the gate's answer, with its arithmetic.
type Decision struct {
	// Call has its defaults filled in.
	Call    Call
	Verdict Verdict
	Cause   Cause
	// Model is the one that the agents run on, which a Downgrade changes.
	Model string
	// Sums are those of the limits that count the call, the deciding one first.
	Sums []Sum
}

// Decide judges a call. It reserves nothing.
func (s State) Decide(call Call) Decision {
	call.Type, call.Model = cmp.Or(call.Type, defaultType), cmp.Or(call.Model, s.Snapshot.Model)
	call.Agents = max(call.Agents, 1)
	d := Decision{Call: call, Verdict: Pass, Model: call.Model, Sums: s.sums(call)}
	switch {
	case s.Config.Mode == "off":
		d.Cause = causeOff
	case s.OpenUntil.After(s.Snapshot.Now):
		d.Cause = causeOpen
	case slices.ContainsFunc(s.Config.Exempt, func(exempt string) bool { return strings.EqualFold(exempt, call.Type) }):
		d.Cause = causeExempt
	case len(d.Sums) == 0:
		d.Cause = causeNoReading
	default:
		d.Verdict, d.Cause = d.Sums[0].Verdict, d.Sums[0].Cause
		return s.downgrade(d)
	}
	return d
}

func (s State) sums(call Call) []Sum {
	var sums []Sum
	for _, l := range s.Snapshot.Limits {
		if !l.Key.Counts(call.Model) || l.Age() > readingLife {
			continue
		}
		sum := Sum{Limit: l, Reserved: s.Reserved(l), Each: s.Costs.Of(l.Key, call.Type, call.Model)}
		sum.Cost = float64(call.Agents) * sum.Each.Points
		sum.Verdict, sum.Cause = s.judge(call, sum)
		sums = append(sums, sum)
	}
	sort.SliceStable(sums, func(i, j int) bool {
		a, b := sums[i], sums[j]
		return a.Verdict.severity() > b.Verdict.severity() || a.Verdict == b.Verdict && a.After().Tighter(b.After())
	})
	return sums
}

// judge is the gate's table, for one limit.
func (s State) judge(call Call, sum Sum) (Verdict, Cause) {
	zone := sum.After().Zone
	switch {
	case zone == pace.Green:
		return Pass, ""
	case zone == pace.Yellow:
		return Tell, ""
	case s.Config.Mode == "advise":
		return Tell, causeAdvise
	}

	var spared Cause // why red does not deny
	switch {
	case zone != pace.Red:
	case s.Config.Mode == "ask":
		spared = causeNeverDeny
	case sum.Limit.Stale:
		spared = causeStale
	case s.Snapshot.Credits != nil && s.Snapshot.Credits.CanPay:
		spared = causeCredits
	case sum.Limit.Zone == pace.Red:
		return Deny, ""
	default:
		spared = causeForeseen
	}

	switch {
	case call.Covered:
		return Tell, causeCovered
	case !call.Workflow && s.Book.approves(sum, s.Snapshot.Now):
		return Tell, causeApproved
	case !call.Unattended:
		return Ask, spared
	case spared == causeForeseen:
		return Deny, causeUnattended
	}
	return Tell, causeUnattended // the client would turn a question into a refusal
}

// downgrade moves a call that would be stopped to the cheaper model, if no limit
// is red there and that model's own cap has room.
func (s State) downgrade(d Decision) Decision {
	if s.Config.Downgrade == "" || d.Call.Pinned ||
		!slices.ContainsFunc(d.Sums, func(sum Sum) bool { return sum.Verdict.Stops() || sum.Cause == causeUnattended }) {
		return d
	}
	cheaper := d.Call
	if price(s.Config.Downgrade) < price(cheaper.Model) {
		cheaper.Model = s.Config.Downgrade
	}
	for _, sum := range s.sums(cheaper) {
		if zone := sum.After().Zone; zone == pace.Red || zone == pace.Orange && sum.Limit.Key.IsCap() {
			return d
		}
	}
	d.Verdict, d.Cause, d.Model = Downgrade, "", cheaper.Model
	if d.Model == d.Call.Model {
		d.Verdict, d.Cause = Tell, causeCheap
	}
	return d
}

// price ranks a model, given by id or alias. One that it does not know is the dearest.
func price(model string) int {
	families := [...]string{"haiku", "sonnet", "opus"}
	for rank, family := range families {
		if strings.Contains(strings.ToLower(model), family) {
			return rank
		}
	}
	return len(families)
}

// Reserved returns the points of a limit that agents are expected to take and
// that its reading cannot show yet.
func (s State) Reserved(l usage.Limit) (points float64) {
	for _, agent := range s.Book.Agents {
		if agent.reserves(l, s.Snapshot.Now) {
			points += s.Costs.Of(l.Key, agent.Type, agent.Model).Points
		}
	}
	return points
}

// Running returns how many agents each session has at work, by session id.
func (s State) Running() map[string]int {
	running := map[string]int{}
	for _, agent := range s.Book.Agents {
		if agent.running() && agent.current(s.Snapshot.Now) {
			running[agent.Session]++
		}
	}
	return running
}

// Fit returns how many more agents like call's the budget carries before an
// enforcing gate asks or denies. Without a reading that is not known.
func (s State) Fit(call Call) (agents int, known bool) {
	s.Config, s.OpenUntil, call.Unattended = config.Gate{}, time.Time{}, false
	agents = sort.Search(MaxAgents, func(fitting int) bool {
		call.Agents = fitting + 1
		return s.Decide(call).Verdict.Stops()
	})
	if len(s.Decide(call).Sums) == 0 {
		return 0, false
	}
	return agents, true
}
