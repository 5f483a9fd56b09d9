package policy

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// This file decides on new agents where the plugin runs. It can do two things
// that a hook cannot: wait, and take a question back.

// A spawn waits without a question if the reset is this near.
const soon = 5 * time.Minute

// Deferral says that an agent's first request waits for a reset.
type Deferral struct {
	// Window is the reading that stood in the way.
	Window usage.Reading `json:"window"`
	// Elapsed and Points are the rest of the sum that it was judged on.
	Elapsed float64 `json:"elapsed"`
	Points  float64 `json:"points"`
}

// stands reports whether a deferral's reason is still there. The zone is judged
// as of then, since a wait for the reset must not end only because that draws near.
func (s State) stands(d Deferral) bool {
	l, known := s.Snapshot.Limit(d.Window.Key)
	l.Elapsed = d.Elapsed
	return known && l.SameWindow(d.Window) && s.mayWait() && !s.open() && s.resetsInTime(l) && l.Plus(d.Points).Zone >= pace.Orange
}

// endDeferrals lets a session's agents start whose reason to wait has passed. They reserve from now on.
func (s *State) endDeferrals(session string) {
	for i, a := range s.Book.Agents {
		if a.Session == session && a.deferred() && (!s.stands(a.Deferral) || s.exempt(a.Type)) {
			s.Book.Agents[i].Deferral, s.Book.Agents[i].Start = Deferral{}, s.Snapshot.Now.UTC()
		}
	}
}

// deferralFor returns the wait that would free every limit that stops a decision, if one may begin.
func (s State) deferralFor(d Decision) (deferral Deferral, possible bool) {
	for _, sum := range d.Sums {
		switch l := sum.Limit; {
		case !d.Verdict.Stops(), !sum.Verdict.Stops():
		case !s.mayWait(), !s.resetsInTime(l), l.Stale && !d.Spawn.Pending:
			return Deferral{}, false
		case l.ResetsAt.After(deferral.Window.ResetsAt):
			deferral = Deferral{l.Reading, l.Elapsed, sum.Reserved + sum.Cost}
		}
	}
	return deferral, deferral != Deferral{}
}

func (s *State) scheduleLaunch(step Step) Outcome {
	l := *step.Launch
	l.Pending = step.Memo.Verdict == Wait || step.Memo.Verdict == Ask
	l.Reservation.Cleared = true
	if o, over := s.jobIsOver(step); over {
		return o
	}
	if step.Streaming && !slices.ContainsFunc(s.Snapshot.Limits, func(l usage.Limit) bool { return !l.Stale }) {
		return outcome(Queue) // or a whole swarm would pass for want of a reading
	}
	var o Outcome
	if l.InWorkflow() {
		o = s.scheduleWorkflowAgent(l, step)
	} else {
		o = s.scheduleCall(l, step)
	}
	o.Decision.Verdict = o.Verdict
	return o
}

// scheduleCall decides on a tool call that starts agents.
func (s *State) scheduleCall(l Launch, step Step) Outcome {
	s.Book.release(l.Reservation.Call) // a call that is judged twice counts once
	d := s.Decide(l.Spawn)
	if d.Verdict == Deny && step.Memo.Verdict == Ask {
		d.Verdict = Ask // a question that is on the screen stays the person's to answer
	}
	deferral, possible := s.deferralFor(d)
	_, othersWait := s.Book.deferral(func(a Agent) bool { return a.Session == l.Reservation.Session })
	if possible && (step.Answer == AnswerWait || step.Answer == "" && (othersWait || s.isSoon(deferral))) {
		return s.deferAgents(l, d, deferral)
	}
	return s.conclude(l, d, step.Answer)
}

// scheduleWorkflowAgent decides on a workflow's next agent. A refusal would fail
// the workflow, so the agent waits wherever it can, and is asked about where it cannot.
func (s *State) scheduleWorkflowAgent(l Launch, step Step) Outcome {
	b, call := &s.Book, l.Reservation.Call
	if deferral, found := b.deferral(func(a Agent) bool { return a.Call == call }); found {
		return waitForDeferral(Decision{Spawn: l.Spawn}, deferral)
	}
	// Release this agent's reservation, or one of its workflow's, so that it is not counted twice.
	before := slices.Clone(b.Agents)
	for _, index := range [...]int{l.Reservation.Index, 0} {
		if i := b.latest(func(a Agent) bool { return a.Call == call && a.Index == index && a.Pending() }); i >= 0 && !l.Covered {
			b.Agents, l.Covered = slices.Delete(b.Agents, i, i+1), true
		}
	}
	d := s.Decide(l.Spawn)
	if d.Verdict.Stops() && b.declined(call) {
		return s.conclude(l, d, AnswerNo)
	}

	lines := s.lines(Step{Model: d.Model, Memo: step.Memo}, d.Spawn.Type)
	deferral, possible := s.deferralFor(d)
	o := s.atLines(lines)
	switch decided := step.Answer == AnswerGo || step.Answer == AnswerNo; {
	case !decided && o.Verdict != Pass:
		o.Decision, b.Agents = d, before
		return o
	case possible && step.Answer == AnswerWait:
		return s.deferAgents(l, d, deferral)
	case !decided && possible && (d.Verdict == Deny || step.Memo.Verdict == Wait || s.isSoon(deferral)):
		b.Agents = before
		return waitForDeferral(d, deferral)
	case s.mayWait() && len(d.Sums) > 0 && (d.Verdict == Deny || slices.ContainsFunc(lines, s.reached)):
		d = s.withoutReset(d)
	}
	return s.conclude(l, d, step.Answer)
}

// withoutReset decides on a workflow's agent that would wait, were the reset not too far off.
func (s State) withoutReset(d Decision) Decision {
	d.Sums = slices.Clone(d.Sums)
	switch sum := &d.Sums[0]; {
	case d.Spawn.Unattended:
		d.Verdict, d.Cause = Deny, CauseFarReset
	case s.Book.approves(*sum, s.Snapshot.Now):
		d.Verdict, d.Cause = Tell, CauseApproved
	default:
		d.Verdict, d.Cause, sum.Verdict = Ask, CauseFarReset, Ask
	}
	return d
}

func (s State) isSoon(d Deferral) bool { return d.Window.ResetsAt.Sub(s.Snapshot.Now) <= soon }

// conclude enters a decision in the book, with the user's answer if it was asked about.
func (s *State) conclude(l Launch, d Decision, answer Answer) Outcome {
	switch {
	case answer == AnswerNo:
		d.Verdict, d.Cause = Deny, CauseDeclined
		s.Book.note(Question{Call: l.Reservation.Call, Index: l.Reservation.Index, At: s.Snapshot.Now.UTC(), Declined: true})
	case answer == AnswerGo && d.Verdict.Stops():
		d.Verdict = Ask
		s.admit(l, d)
		s.Book.reserve(s.Reservation(l), d.Spawn.Agents)
		s.approve(l.Reservation.Call, l.Reservation.Index)
		d.Verdict, d.Cause = Pass, CauseYes
	default:
		s.admit(l, d)
	}
	return Outcome{Memo: Memo{Verdict: d.Verdict}, Decision: d}
}

// deferAgents reserves for agents that start after a reset.
func (s *State) deferAgents(l Launch, d Decision, deferral Deferral) Outcome {
	l.Reservation.Deferral = deferral
	s.Book.forget(l.Reservation.Call, l.Reservation.Index) // or its running would pass for a yes
	s.Book.reserve(s.Reservation(l), d.Spawn.Agents)
	return waitForDeferral(d, deferral)
}

func waitForDeferral(d Decision, deferral Deferral) Outcome {
	o := waitFor(deferral.Window.ResetsAt, "to start after the "+deferral.Window.Key.Name()+" resets")
	o.Decision = d
	return o
}

// Dialog is the one question about all the steps that need an answer.
type Dialog struct {
	// Steps are the ids of those that the answer is for.
	Steps []string
	// Decision is on all of their agents together.
	Decision Decision
	// Reset is the one that can be waited for, or zero.
	Reset time.Time
}

// Dialog returns the question to show, if any step needs one. unseen is how many
// more agents the same replies ask for, whose calls have not begun yet.
func (s State) Dialog(steps []Step, outcomes []Outcome, unseen int) (dialog Dialog, needed bool) {
	agents := unseen
	for i, o := range outcomes {
		// A workflow's other agents are judged again once one has its answer.
		if o.Verdict != Ask || needed && (steps[i].Launch.InWorkflow() || dialog.Decision.Spawn.Type == WorkflowType) {
			continue
		}
		if !needed {
			dialog.Decision, needed = o.Decision, true
		}
		dialog.Steps, agents = append(dialog.Steps, steps[i].ID), agents+o.Decision.Spawn.Agents
	}
	if d := &dialog.Decision; needed && d.Spawn.Type != WorkflowType {
		d.Spawn.Agents = agents
		d.Sums = s.sums(d.Spawn)
	}
	if deferral, possible := s.deferralFor(dialog.Decision); possible {
		dialog.Reset = deferral.Window.ResetsAt
	}
	return dialog, needed
}
