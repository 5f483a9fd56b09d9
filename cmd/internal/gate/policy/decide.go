// Package policy decides what the budget can carry: pass, tell, ask, wait or deny.
//
// Readings lag a swarm by minutes, so the gate keeps a Book of what it has let
// through, and judges a spawn at used + reserved + its own cost. Everything here
// is pure, so the hooks, explain and the dashboard cannot disagree.
//
// A gate that nags gets switched off, so it interrupts as seldom as it can. It
// never answers "allow", which would skip the user's own permission rules. It
// guards a budget and is no security boundary.
package policy

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

const (
	// MaxReadingAge is the age at which a reading no longer counts.
	MaxReadingAge = 3 * time.Hour
	// MaxAgents is the most agents that are judged at once, or said to fit.
	MaxAgents = 10_000
)

// State is everything that a decision depends on.
type State struct {
	Snapshot usage.Snapshot
	Config   config.Gate
	Profile  profile.Profile
	Book     Book
	Hold     config.Hold
	Opening  Opening
	// InFlight counts the agents' requests that are under way, in every session of the account.
	InFlight int
	// Job is nil unless the session runs under `glidepath run`, and Process then names its client.
	Job     *Job
	Process string
}

// Opening is the pause of the gate that `allow` begins. The zero Opening is none.
type Opening struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

func (s State) open() bool { return s.Opening.Until.After(s.Snapshot.Now) }

func (s State) exempt(agentType string) bool {
	return slices.ContainsFunc(s.Config.Exempt, func(exempt string) bool { return strings.EqualFold(exempt, agentType) })
}

// Spawn is a request to start agents. The zero Spawn is one general-purpose agent
// on the snapshot's model, with somebody there to ask.
type Spawn struct {
	Type, Model string
	Agents      int
	// Workflow is set for a call that no earlier yes covers.
	Workflow bool
	// Covered is set for an agent that its workflow has already reserved for.
	Covered bool
	// Pinned is set where the gate cannot choose the model.
	Pinned     bool
	Unattended bool
	// Nested is set for a call that an agent makes.
	Nested bool
	// Pending is set for a spawn that is already waiting, which the reading's age does not end.
	Pending bool
}

// Verdict is what the gate does with a spawn.
type Verdict string

// The verdicts. Those of Decide come first, from the mildest on.
const (
	Pass      Verdict = "pass"      // says nothing
	Tell      Verdict = "tell"      // gives the model the figures
	Downgrade Verdict = "downgrade" // runs the agent on a cheaper model
	Ask       Verdict = "ask"
	Deny      Verdict = "deny"

	// Only the plugin can carry these out.
	Queue Verdict = "queue" // waits for requests in flight
	Wait  Verdict = "wait"  // waits for a reset
	Stop  Verdict = "stop"  // ends a job's thread
)

func (v Verdict) severity() int { return slices.Index([]Verdict{Pass, Tell, Downgrade, Ask, Deny}, v) }

// Stops reports whether the call does not run by itself.
func (v Verdict) Stops() bool { return v == Ask || v == Deny }

// Cause says why a verdict is not simply that of its zone.
type Cause string

// The causes.
const (
	CauseOff        Cause = "the gate is off"
	CauseOpen       Cause = "the gate is open"
	CauseExempt     Cause = "the agent type is exempt"
	CauseNoReading  Cause = "no limit has a current reading"
	CauseAdvise     Cause = "the gate only advises"
	CauseNeverDeny  Cause = "the gate is set never to deny"
	CauseApproved   Cause = "an earlier yes covers it"
	CauseCovered    Cause = "its workflow reserved for it"
	CauseUnattended Cause = "nobody is there to ask"
	CauseStale      Cause = "the reading is stale"
	CauseCredits    Cause = "paid credits can cover it"
	CauseForeseen   Cause = "the reading itself is not red"
	CauseCheap      Cause = "it runs on a cheap model already"
	CauseDeclined   Cause = "the user said no"
	CauseYes        Cause = "the user said yes"
	CauseFarReset   Cause = "the reset is too far off to wait for"
)

// Sum is the arithmetic on one limit.
type Sum struct {
	Limit    usage.Limit
	Reserved float64
	// Each is what one agent is expected to cost, and Cost what the call is.
	Each    profile.Estimate
	Cost    float64
	Verdict Verdict
	Cause   Cause
}

// After returns the limit as it will be when everything has run.
func (s Sum) After() usage.Limit { return s.Limit.Plus(s.Reserved + s.Cost) }

// Decision is the gate's answer, with its arithmetic.
type Decision struct {
	// Spawn has its defaults filled in.
	Spawn   Spawn
	Verdict Verdict
	Cause   Cause
	// Model is the one that the agents run on, which a Downgrade changes.
	Model string
	// Sums are those of the limits that count the spawn, the deciding one first.
	Sums []Sum
}

// Decide judges a spawn. It reserves nothing.
func (s State) Decide(spawn Spawn) Decision {
	spawn.Type, spawn.Model = cmp.Or(spawn.Type, DefaultType), cmp.Or(spawn.Model, s.Snapshot.Model)
	spawn.Agents = max(spawn.Agents, 1)
	d := Decision{Spawn: spawn, Verdict: Pass, Model: spawn.Model, Sums: s.sums(spawn)}
	switch {
	case s.Config.Mode == "off":
		d.Cause = CauseOff
	case s.open():
		d.Cause = CauseOpen
	case s.exempt(spawn.Type):
		d.Cause = CauseExempt
	case len(d.Sums) == 0:
		d.Cause = CauseNoReading
	default:
		d.Verdict, d.Cause = d.Sums[0].Verdict, d.Sums[0].Cause
		return s.downgrade(d)
	}
	return d
}

func (s State) sums(spawn Spawn) []Sum {
	var sums []Sum
	for _, l := range s.Snapshot.Limits {
		if !l.Key.Counts(spawn.Model) || l.Age() > MaxReadingAge && !spawn.Pending {
			continue
		}
		sum := Sum{Limit: l, Reserved: s.Reserved(l), Each: s.Profile.Of(l.Key, spawn.Type, spawn.Model)}
		sum.Cost = float64(spawn.Agents) * sum.Each.Points
		sum.Verdict, sum.Cause = s.judge(spawn, sum)
		sums = append(sums, sum)
	}
	sort.SliceStable(sums, func(i, j int) bool {
		a, b := sums[i], sums[j]
		return a.Verdict.severity() > b.Verdict.severity() || a.Verdict == b.Verdict && a.After().Tighter(b.After())
	})
	return sums
}

// judge is the gate's table, for one limit.
func (s State) judge(spawn Spawn, sum Sum) (Verdict, Cause) {
	zone := sum.After().Zone
	switch {
	case zone == pace.Green:
		return Pass, ""
	case zone == pace.Yellow:
		return Tell, ""
	case s.Config.Mode == "advise":
		return Tell, CauseAdvise
	}

	var spared Cause // why red does not deny
	switch {
	case zone != pace.Red:
	case s.Config.Mode == "ask":
		spared = CauseNeverDeny
	case sum.Limit.Stale && !spawn.Pending:
		spared = CauseStale
	case s.paysWithCredits():
		spared = CauseCredits
	case sum.Limit.Zone == pace.Red:
		return Deny, ""
	default:
		spared = CauseForeseen
	}

	switch {
	case spawn.Covered:
		return Tell, CauseCovered
	case !spawn.Workflow && s.Book.approves(sum, s.Snapshot.Now):
		return Tell, CauseApproved
	case !spawn.Unattended:
		return Ask, spared
	case spared == CauseForeseen:
		return Deny, CauseUnattended
	}
	return Tell, CauseUnattended // the client would turn a question into a refusal
}

// downgrade moves a call that would be stopped to the cheaper model, if no limit
// is red there and that model's own cap has room.
func (s State) downgrade(d Decision) Decision {
	if s.Config.Downgrade == "" || d.Spawn.Pinned ||
		!slices.ContainsFunc(d.Sums, func(sum Sum) bool { return sum.Verdict.Stops() || sum.Cause == CauseUnattended }) {
		return d
	}
	cheaper := d.Spawn
	if model.Cheaper(s.Config.Downgrade, cheaper.Model) {
		cheaper.Model = s.Config.Downgrade
	}
	for _, sum := range s.sums(cheaper) {
		if zone := sum.After().Zone; zone == pace.Red || zone == pace.Orange && sum.Limit.Key.IsCap() {
			return d
		}
	}
	d.Verdict, d.Cause, d.Model = Downgrade, "", cheaper.Model
	if d.Model == d.Spawn.Model {
		d.Verdict, d.Cause = Tell, CauseCheap
	}
	return d
}

// Reserved returns the points of a limit that agents are expected to take and
// that its reading cannot show yet.
func (s State) Reserved(l usage.Limit) (points float64) {
	for _, agent := range s.Book.Agents {
		if agent.reserves(l, s.Snapshot.Now) {
			points += s.Profile.Of(l.Key, agent.Type, agent.Model).Points
		}
	}
	return points
}

// Reserving returns how many agents the points of Reserved are for.
func (s State) Reserving(l usage.Limit) (agents int) {
	for _, agent := range s.Book.Agents {
		if agent.reserves(l, s.Snapshot.Now) {
			agents++
		}
	}
	return agents
}

// Running returns how many agents each session has at work, by session id.
func (s State) Running() map[string]int { return s.Book.Running(s.Snapshot.Now) }

// Fit returns how many more agents like call's the budget carries before an
// enforcing gate asks or denies. Without a reading that is not known.
func (s State) Fit(spawn Spawn) (agents int, known bool) {
	s.Config, s.Opening, spawn.Unattended = config.Gate{}, Opening{}, false
	agents = sort.Search(MaxAgents, func(fitting int) bool {
		spawn.Agents = fitting + 1
		return s.Decide(spawn).Verdict.Stops()
	})
	if len(s.Decide(spawn).Sums) == 0 {
		return 0, false
	}
	return agents, true
}
