// Package policy holds the gate's rules. It is pure, so the hook, the mod,
// explain and the dashboard cannot disagree.
//
// Work goes in steps, and [State.Decide] gives each a [Decision]:
//
//   - A request waits at a line. Whose work it is (step.go) says which lines
//     bind it (lines.go), and request.go decides.
//   - A spawn is asked about in orange and denied in red (spawn.go). Readings
//     lag a swarm by minutes, so each agent that passes reserves its cost.
//
// The gate never answers "allow", which would skip the user's own permission
// rules. It guards a budget and is no security boundary.
package policy

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// State is everything that a decision depends on.
type State struct {
	Snapshot usage.Snapshot
	Config   config.Gate
	Hold     config.Hold
	Profile  profile.Profile
	Stored
	// Override is the account's, from `glidepath allow`.
	Override Override
	// InFlight counts the requests that are under way, in every session of the account.
	InFlight int
	Session  Session
	// Job is nil unless the session runs under `glidepath run`.
	Job *Job
}

// Stored is what the gate remembers of one account.
type Stored struct {
	Reservations []Reservation      `json:"reservations,omitempty"`
	Questions    []Question         `json:"questions,omitempty"`
	Approvals    []Approval         `json:"approvals,omitempty"`
	Costs        map[usage.Key]Cost `json:"costs,omitempty"`
	// DoubtedAt is when a reply last showed that a cap may be spent, whatever its reading says.
	DoubtedAt time.Time `json:"doubted_at,omitzero"`
	// Notices has when each session last had cause to be shown a notice of each kind.
	Notices map[string]time.Time `json:"notices,omitempty"`
}

// Clone returns a copy that can be changed on its own.
func (s Stored) Clone() Stored {
	return Stored{slices.Clone(s.Reservations), slices.Clone(s.Questions), slices.Clone(s.Approvals), maps.Clone(s.Costs), s.DoubtedAt, maps.Clone(s.Notices)}
}

// Session is the session whose steps are decided on. The zero Session is a
// terminal with the plugin, and with somebody at the keyboard.
type Session struct {
	ID string
	// Process names the client's process, since two can resume one session.
	Process string
	// Script is set for `claude -p` and the Agent SDK, and Editor for an editor or the desktop app.
	Script, Editor bool
	// HookOnly is set where the settings hook asks, which cannot make work wait.
	HookOnly    bool
	NobodyToAsk bool
	// Spare is set by /glidepath-spare or hold.spare.
	Spare bool
	// Override is the session's own, from /glidepath-go.
	Override Override
	// TypedAtReserve is set if the reserve was reached when the person began the present
	// turn, and TypedWithoutReading while no reading has said whether it was.
	TypedAtReserve, TypedWithoutReading bool
}

// Override is a time in which the person has told the gate to let work through.
// The zero Override is none.
type Override struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

// InForce reports whether the override applies at a time. One that begins in the
// future was given before the clock was set back.
func (o Override) InForce(now time.Time) bool {
	return o.Until.After(now) && o.From.Sub(now) <= time.Minute
}

// Decide decides on a session's steps in order, each counting those before it,
// and enters the decisions in the state.
func (s *State) Decide(steps ...Step) []Decision {
	s.adopt(steps)
	s.endDeferrals()
	paused := slices.ContainsFunc(steps, func(step Step) bool { return step.Verdict == Wait })
	decisions := make([]Decision, len(steps))
	for i, step := range steps {
		step.paused = paused
		d, over := s.jobIsOver(step)
		switch {
		case over:
		case s.Snapshot.OffSubscription && step.Failed:
			d.Verdict = Deny
		case s.Snapshot.OffSubscription:
			d.Verdict = Pass
		case step.IsCall():
			d = s.decideCall(step)
		case step.InWorkflow:
			d = s.decideWorkflowAgent(step)
		default:
			d = s.decideRequest(step)
		}
		d.Step = step
		decisions[i] = d
	}
	return decisions
}

// Preview returns what Decide would answer to a step, and changes nothing.
func (s State) Preview(step Step) Decision {
	s.Stored = s.Clone()
	if s.Job != nil {
		job := *s.Job
		job.Sessions, s.Job = slices.Clone(job.Sessions), &job
	}
	return s.Decide(step)[0]
}

// OverrideInForce returns the later of the session's override and the account's, if either applies.
func (s State) OverrideInForce() (later Override, found bool) {
	for _, o := range [...]Override{s.Override, s.Session.Override} {
		if o.InForce(s.Snapshot.Now) && o.From.After(later.From) {
			later, found = o, true
		}
	}
	return later, found
}

func (s State) overridden() bool {
	_, found := s.OverrideInForce()
	return found
}

func (s State) exempt(agentType string) bool {
	return slices.ContainsFunc(s.Config.Exempt, func(exempt string) bool { return strings.EqualFold(exempt, agentType) })
}

// mayWait reports whether work waits at all. The user turns on a job or spare
// work explicitly, so those wait whatever the config says.
func (s State) mayWait() bool {
	return !s.Session.HookOnly && (s.Job != nil || s.isSpare() || s.Config.Mode == "enforce" && s.Hold.Enabled)
}

// isSpare reports whether the session's unattended work keeps to the glide path.
func (s State) isSpare() bool {
	return s.Job != nil && s.Job.Spare || s.Session.Spare && !s.Session.Override.InForce(s.Snapshot.Now)
}

// HasCredits reports whether a request past a limit would be paid for.
func (s State) HasCredits() bool { return s.Snapshot.Credits != nil && s.Snapshot.Credits.CanPay }

// usesCredits reports whether the person has said that unattended work may be paid for.
func (s State) usesCredits() bool { return s.Hold.Credits && s.HasCredits() }

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
