package policy

import (
	"slices"
	"time"
)

// Step is the next thing that a thread wants to do. It is a request, unless it is
// a spawn: a tool call that starts agents, or a workflow's next agent. The zero
// Step is a request of the session's main turn.
type Step struct {
	// ID is the mod's name for the step.
	ID string `json:"id"`
	// Agent is the id of the agent whose step it is, or "" for the main turn.
	Agent string `json:"agent,omitempty"`
	// Model is that of the request, or of the agents to start. It is "" for the session's.
	Model string `json:"model,omitempty"`

	// Typed is set for two minutes after the person types, and while their prompt is queued.
	// BegunByPerson is set until the turn that they began first tries to end.
	Typed         bool `json:"typed,omitempty"`
	BegunByPerson bool `json:"begun_by_person,omitempty"`
	// Foreground is set for an agent that the main turn waits for, and Untraced
	// for one whose start the mod did not see.
	Foreground bool `json:"foreground,omitempty"`
	Untraced   bool `json:"untraced,omitempty"`

	// Failed is set for a request that has been sent and got no reply.
	Failed bool `json:"failed,omitempty"`
	// FreedAt is when that request's last wait ended, or zero if it has not waited.
	FreedAt time.Time `json:"freed_at,omitzero"`

	// Agents is how many agents a tool call starts, and InWorkflow is set for a workflow's next one.
	Agents     int  `json:"agents,omitempty"`
	InWorkflow bool `json:"in_workflow,omitempty"`
	// Tool and Call name the tool call, which for a workflow's agent is the workflow's.
	Tool string `json:"tool,omitempty"`
	Call string `json:"call_id,omitempty"`
	// Type is the agents' type, and Name what a message can address the agent by.
	Type string `json:"type,omitempty"`
	Name string `json:"name,omitempty"`
	// Pinned is set where the gate cannot choose the agents' model.
	Pinned bool `json:"pinned,omitempty"`
	// Streaming is set while the reply that makes the call is still coming. Its figures come with its end.
	Streaming bool   `json:"streaming,omitempty"`
	Answer    Answer `json:"-"`

	// Verdict, Since and Until are those of the last decision, if that left the step pending.
	Verdict Verdict   `json:"verdict,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	Until   time.Time `json:"until,omitzero"`
	// paused is set if this step, or another of its session, is waiting already.
	paused bool
}

// IsCall reports whether the step is a tool call that starts agents.
func (s Step) IsCall() bool { return s.Agents > 0 }

// IsSpawn reports whether the step starts agents.
func (s Step) IsSpawn() bool { return s.IsCall() || s.InWorkflow }

// IsMain reports whether the step is the main turn's.
func (s Step) IsMain() bool { return s.Agent == "" && !s.InWorkflow }

// work says whose work a step is.
type work int

const (
	// personal work is what the person has typed. It never waits.
	personal work = iota
	// awaited work holds up a program or an editor. It never waits short of the limit.
	awaited
	// unattended work runs by itself. It waits at the lowest of its lines.
	unattended
)

func (s State) workOf(step Step) work {
	switch {
	case s.Job != nil:
		return unattended
	case step.Typed, step.BegunByPerson && s.Session.TypedAtReserve:
		return personal
	case s.Session.Script, s.Session.Editor && (step.IsMain() || step.Foreground):
		return awaited
	case step.Untraced && s.TypeOf(step.Agent) == "": // No hook saw it start either, so a person may be waiting for it.
		return awaited
	}
	return unattended
}

// Answer is what the person said to a question.
type Answer string

// The answers.
const (
	AnswerYes  Answer = "yes"
	AnswerWait Answer = "wait"
	AnswerNo   Answer = "no"
	// AnswerText is a text of the person's own, which the mod hands to the model.
	AnswerText Answer = "text"
	// AfterText marks the call that the model makes once it has read that text.
	AfterText Answer = "after text"
)

// Verdict is what becomes of a step.
type Verdict string

// The verdicts.
const (
	Pass      Verdict = "pass"      // goes on, and nothing is said
	Tell      Verdict = "tell"      // goes on, and the model is given the figures
	Downgrade Verdict = "downgrade" // goes on, on a cheaper model
	Ask       Verdict = "ask"
	Deny      Verdict = "deny" // a spawn is not started; a failed request is not repeated

	// Only the mod can carry these out.
	Queue Verdict = "queue" // waits for a few seconds, as for requests in flight
	Wait  Verdict = "wait"  // waits until a line frees it
	Stop  Verdict = "stop"  // ends the thread
)

func (v Verdict) rank() int { return slices.Index([]Verdict{Pass, Tell, Downgrade, Ask, Deny}, v) }

// Blocks reports whether a spawn does not start by itself.
func (v Verdict) Blocks() bool { return v == Ask || v == Deny }

// IsAtLine reports whether a line has no room for the step.
func (v Verdict) IsAtLine() bool { return v == Wait || v == Stop }

// Decision is the gate's answer to a step.
type Decision struct {
	Step    Step
	Verdict Verdict

	// Cause says why a spawn's verdict is not simply that of its zone.
	Cause Cause
	// Model is the one that the agents run on, which a Downgrade changes.
	Model string
	// Sums are the arithmetic on each limit that counts a spawn, the deciding one first.
	Sums []Sum

	// Until is when the line that the step has met frees it, or zero if it never does.
	Until time.Time
	// Reason says why the step waits or stops, as the end of a sentence.
	Reason string
	// Firm is set for a wait that /glidepath-go does not end.
	Firm bool
}

// IsPending reports whether the step stays with the gate. A tool call that is to
// Wait does not: its agents start, and wait before their first request, so that
// the turn that made the call can go on.
func (d Decision) IsPending() bool {
	return d.Verdict == Queue || d.Verdict == Ask || d.Verdict == Wait && !d.Step.IsCall()
}

// Pending returns the step as the next Decide must be given it.
func (d Decision) Pending(now time.Time) Step {
	step := d.Step
	if step.Verdict != d.Verdict {
		step.Since = now.UTC()
	}
	step.Verdict, step.Until, step.Answer = d.Verdict, d.Until, ""
	return step
}
