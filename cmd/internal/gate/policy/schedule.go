package policy

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/usage"
)

// The plugin can hold a thread before each of its steps. It hands over all the
// steps that are pending in a session, and Schedule says what becomes of each.

// Step is the next thing that a thread wants to do: send a request, or start agents.
type Step struct {
	// ID is the plugin's name for the step.
	ID string `json:"id"`
	// Agent is the id of the agent that sends the request, or "" for the session's own conversation.
	Agent string `json:"agent,omitempty"`
	Model string `json:"model,omitempty"`
	// Failed is set for a request that has been sent and got no reply.
	Failed bool `json:"failed,omitempty"`

	// Launch is set for a step that starts agents: a tool call, or one agent of a workflow.
	Launch *Launch `json:"launch,omitempty"`
	Tool   string  `json:"tool,omitempty"`
	// Streaming is set while the reply that makes the call is still coming. Its figures come with its end.
	Streaming bool   `json:"streaming,omitempty"`
	Answer    Answer `json:"answer,omitempty"`

	// Memo is that of the step's last Outcome.
	Memo Memo `json:"memo,omitzero"`
}

// Answer is what the user said to a question.
type Answer string

// The answers.
const (
	AnswerGo   Answer = "go"
	AnswerWait Answer = "wait"
	AnswerNo   Answer = "no"
)

// Memo is what must be remembered of a step from one Schedule to the next.
type Memo struct {
	Verdict Verdict `json:"verdict,omitempty"`
	// Since and Until are the start and the expected end of the present wait.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Reset is the last reset that the step has waited for, or zero if it never has.
	Reset time.Time `json:"reset,omitzero"`
}

// Outcome is what becomes of a step.
type Outcome struct {
	Memo
	// Decision is the gate's, for a step that starts agents.
	Decision Decision
	// Reason says why a request waits or its job stops, as the end of a sentence.
	Reason string
}

// Holds reports whether the step stays pending. A tool call that is to Wait does
// not: its agents start, and wait before their first request, so that the
// conversation that made the call can go on.
func (o Outcome) Holds(step Step) bool {
	if o.Verdict == Wait && step.Launch != nil {
		return step.Launch.InWorkflow()
	}
	return o.Verdict == Wait || o.Verdict == Queue || o.Verdict == Ask
}

// Schedule decides on a session's steps in order, each counting those before
// it, and enters the outcomes in the book.
func (s *State) Schedule(session string, steps []Step) []Outcome {
	s.endDeferrals(session)
	outcomes := make([]Outcome, len(steps))
	for i, step := range steps {
		var o Outcome
		if step.Launch != nil {
			o = s.scheduleLaunch(step)
		} else {
			o = s.scheduleRequest(session, step)
		}
		if o.Reset.IsZero() {
			o.Reset = step.Memo.Reset
		}
		if o.Verdict == Wait {
			o.Since = s.Snapshot.Now.UTC()
			if step.Memo.Verdict == Wait {
				o.Since = step.Memo.Since
			}
		}
		outcomes[i] = o
	}
	return outcomes
}

// WaitingOf counts the steps that wait for a reset, going by their memos.
func WaitingOf(steps []Step) (w usage.Waiting) {
	for _, step := range steps {
		if step.Memo.Verdict == Wait && !step.Memo.Until.IsZero() {
			w.Agents++
			w.Until = latest(w.Until, step.Memo.Until)
		}
	}
	return w
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

func outcome(v Verdict) Outcome { return Outcome{Memo: Memo{Verdict: v}} }

func waitFor(reset time.Time, reason string) Outcome {
	return Outcome{Memo: Memo{Verdict: Wait, Until: reset, Reset: reset}, Reason: reason}
}

// mayWait reports whether the settings and the plan let work wait, apart from a job's own line.
func (s State) mayWait() bool {
	return s.Config.Mode == "enforce" && s.Hold.Enabled && !s.paysWithCredits()
}

func (s State) paysWithCredits() bool { return s.Snapshot.Credits != nil && s.Snapshot.Credits.CanPay }

// resetsInTime reports whether a limit resets soon enough to be waited for.
func (s State) resetsInTime(l usage.Limit) bool {
	if s.Job != nil && !s.Job.Until.IsZero() {
		return l.Started() && l.ResetsAt.Before(s.Job.Until)
	}
	if s.Hold.Max < 0 {
		return l.Started() && l.Left() <= 6*time.Hour
	}
	return l.Started() && l.Left() <= s.Hold.Max
}
