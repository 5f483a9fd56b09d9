package policy

import (
	"cmp"
	"slices"
	"time"
)

// This file decides on requests. Nobody can tell half an hour ahead whether a
// limit will run out, but one request ahead it is certain, so they wait late.

const (
	// The service's clock can be behind ours. A request that fails this soon after
	// its wait has ended is repeated, with a pause in between.
	resetGrace = 2 * time.Minute
	retryPause = 5 * time.Second
)

func (s *State) decideRequest(step Step) Decision {
	step.Model = cmp.Or(step.Model, s.Snapshot.Model)
	agent := s.MarkRunning(step.Agent)
	lines := s.lines(step, agent.Type)
	var d Decision
	switch {
	case step.Failed:
		d = s.afterFailure(step, lines)
	case agent.isDeferred() && !step.Typed:
		d = agent.Deferral.decision()
	default:
		d = s.atLines(step, lines)
		if d.Verdict == Pass && slices.ContainsFunc(lines, func(l line) bool { return !s.reached(l, step) && (s.crowded(l, step.Model) || s.awaitsPoll(l)) }) {
			d.Verdict = Queue
		} else if d.Verdict == Pass {
			s.InFlight++
		}
	}
	agent.Waits = d.Verdict == Wait
	return d
}

// atLines waits until the last of the lines that are reached frees. If one frees
// too late to wait for, the step goes on as in the bare client, unless it is a
// job's, or would be paid for, or is refused anyway. Then it stops.
func (s *State) atLines(step Step, lines []line) Decision {
	d := Decision{Verdict: Pass}
	var tooLate *line
	for _, l := range lines {
		if !s.reached(l, step) {
			continue
		}
		until := s.frees(l, step.Model)
		switch {
		case s.mayWaitUntil(step, until):
			if until.After(d.Until) {
				d = Decision{Verdict: Wait, Until: until, Reason: s.whyWait(l), Firm: d.Firm}
			}
			d.Firm = d.Firm || l.kind == jobKeepLine || l.kind == glideLine && s.Job != nil && s.Job.Spare || l.kind == spentLine && s.overridden()
		case s.Job != nil, l.kind == spentLine && (step.Failed || s.HasCredits()), step.InWorkflow && s.workOf(step) == awaited:
			if tooLate == nil || until.IsZero() || tooLate.kind != jobSpendLine && until.After(s.frees(*tooLate, step.Model)) {
				tooLate = &l
			}
		}
	}
	if tooLate == nil {
		return d
	}
	d = s.stop(s.whyStop(*tooLate, step))
	d.Until = s.frees(*tooLate, step.Model)
	return d
}

// afterFailure decides on a request that got no reply. Pass repeats it, and Deny
// hands the failure to the client. The mod cannot see why a request failed, so it
// counts as refused only where a line is reached.
func (s *State) afterFailure(step Step, lines []line) Decision {
	now, hasWaited := s.Snapshot.Now, step.Verdict == Wait
	// An override cannot make the service answer. It earns one more try, and then the wait goes on.
	if override, found := s.OverrideInForce(); found && hasWaited && override.From.After(step.Since) {
		return Decision{Verdict: Pass}
	}
	d := s.atLines(step, lines)
	switch {
	case d.Verdict == Wait, d.Verdict == Stop && s.Job != nil:
		return d
	case hasWaited: // Send it again, so that the client gets a current error and not the one from before the wait.
		return Decision{Verdict: Pass}
	case d.Verdict == Pass && slices.ContainsFunc(lines, s.awaitsPoll):
		return Decision{Verdict: Queue}
	case d.Verdict == Stop, len(lines) == 0, now.Sub(step.FreedAt).Abs() > resetGrace:
		return Decision{Verdict: Deny}
	case step.Verdict == Queue && now.Sub(step.Since) >= retryPause:
		return Decision{Verdict: Pass}
	}
	return Decision{Verdict: Queue}
}

// IsUnexplained reports whether a step has just failed, could wait, and meets no
// line. Only a new poll can then tell whether a model's cap has refused it.
func (s State) IsUnexplained(step Step) bool {
	step.Model = cmp.Or(step.Model, s.Snapshot.Model)
	lines := s.lines(step, "")
	return step.Failed && step.Verdict == "" && len(lines) > 0 && !slices.ContainsFunc(lines, func(l line) bool { return s.reached(l, step) })
}

// decideWorkflowAgent decides on a workflow's next agent. The workflow is work
// that has started, so its agents go by the lines and are not asked about.
func (s *State) decideWorkflowAgent(step Step) Decision {
	if deferral, found := s.deferralOf(func(r Reservation) bool { return r.Call == step.Call }); found {
		return deferral.decision()
	}
	d := s.judge(step)
	if d.Verdict != Downgrade {
		d = Decision{Verdict: Pass, Model: cmp.Or(step.Model, s.Snapshot.Model)}
	}
	step.Model = d.Model
	if atLine := s.atLines(step, s.lines(step, step.Type)); atLine.Verdict != Pass {
		return atLine
	} else if s.AwaitsPoll(step) {
		return Decision{Verdict: Queue}
	}
	return d
}
