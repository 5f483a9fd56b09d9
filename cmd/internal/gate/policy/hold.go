package policy

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// This file decides on requests. Nobody can tell half an hour ahead whether a
// limit will run out, but one request ahead it is certain, so they wait late.

const (
	// The service's clock can be behind ours. A request that fails this soon after
	// the reset that it waited for is repeated, with a pause in between.
	resetGrace = 2 * time.Minute
	retryPause = 5 * time.Second
	// noise is that of floating point, which must not tip a figure on a line.
	noise = 1e-9
)

// A line is the use of one limit that a thread must not pass.
type line struct {
	limit usage.Limit
	at    float64
	// final is set where no reset moves the line: it is the end of what a job may spend.
	final bool
}

// lines returns the lines that bind a request. A limit that has just reset has
// no reading, and counts as unused, so that a crowd of requests cannot empty it.
func (s State) lines(step Step, agentType string) (lines []line) {
	limits := slices.Clone(s.Snapshot.Limits)
	for _, key := range [...]usage.Key{usage.FiveHour, usage.SevenDay} {
		if _, known := s.Snapshot.Limit(key); !known {
			limits = append(limits, usage.Limit{Reading: usage.Reading{Key: key}})
		}
	}
	guarded := s.Job != nil || s.mayWait() && !s.exempt(agentType)
	for _, l := range limits {
		keep, own := s.Job.keeps(l.Key)
		switch {
		case !l.Key.Counts(step.Model):
			continue
		case own: // a budget that the person gave this job is not theirs to lift by accident
			lines = append(lines, line{limit: l, at: 100 - keep})
		case guarded && !s.open() && (s.Job != nil || !l.Stale || !step.Memo.Reset.IsZero()):
			lines = append(lines, line{limit: l, at: 100 - s.Hold.Keep})
		}
		if left, limited := s.Job.mayStillSpend(l.Key, s.leastCost(l.Key)); limited {
			lines = append(lines, line{limit: l, at: l.Used + left, final: true})
		}
	}
	return lines
}

// reached reports whether the line leaves no room for one more request.
func (s State) reached(l line) bool {
	room := l.at - l.limit.Used
	return room < noise || l.limit.Started() && s.leastCost(l.limit.Key) > room+noise
}

// crowded reports whether the requests in flight may take the room that is left.
// They leave room for one more, as only a request that goes alone shows where a crowd has ended.
func (s State) crowded(l line, model string) bool {
	return s.InFlight > 0 && float64(s.InFlight+2) > s.fits(l, model)
}

func (s *State) scheduleRequest(session string, step Step) Outcome {
	if step.Agent == "" && s.Job == nil {
		return outcome(Pass) // the last points are the person's
	}
	agent := s.Book.seen(session, step.Agent, s.Snapshot.Now)
	if o, over := s.jobIsOver(step); over {
		return o
	}
	if step.Failed {
		return s.afterFailure(step, agent.Type)
	}
	if agent.deferred() {
		return waitForDeferral(Decision{}, agent.Deferral)
	}
	lines := s.lines(step, agent.Type)
	o := s.atLines(lines)
	if o.Verdict == Pass && slices.ContainsFunc(lines, func(l line) bool { return !s.reached(l) && s.crowded(l, step.Model) }) {
		return outcome(Queue)
	}
	if o.Verdict == Pass {
		s.InFlight++
	}
	return o
}

// atLines waits for the last of the resets that free the lines which are reached.
// At a line that none frees in time a job stops, while other work goes on, and
// the brief tells it to wrap up.
func (s *State) atLines(lines []line) Outcome {
	o := outcome(Pass)
	for _, l := range lines {
		switch {
		case !s.reached(l):
		case !l.final && s.resetsInTime(l.limit):
			if l.limit.ResetsAt.After(o.Until) {
				o = waitFor(l.limit.ResetsAt, "to leave you "+text.Percent(100-l.at)+" of the "+l.limit.Key.Name())
			}
		case s.Job != nil:
			return s.stopJob(s.whyAt(l))
		}
	}
	return o
}

// afterFailure decides on a request that got no reply. Pass repeats it, and Deny
// hands the failure to the client. The plugin cannot see why a request failed, so
// a limit must be spent for it to count as refused.
func (s *State) afterFailure(step Step, agentType string) Outcome {
	now, memo := s.Snapshot.Now, step.Memo
	waiting, waited := memo.Verdict == Wait, !memo.Reset.IsZero()
	giveUp := outcome(Deny)
	if waiting {
		giveUp = outcome(Pass) // the client needs a failure of its own, not one from hours ago
	}
	if s.Job == nil && (!s.mayWait() || s.exempt(agentType)) {
		return giveUp
	}
	// `allow` cannot make the service answer. It earns one more try, and then the wait goes on.
	if waiting && s.open() && s.Opening.From.After(memo.Since) {
		return outcome(Pass)
	}

	o := giveUp
	for _, l := range s.Snapshot.Limits {
		switch {
		case !l.Key.Counts(step.Model), l.Used < 100, l.Stale && !waited && s.Job == nil:
		case s.resetsInTime(l):
			if l.ResetsAt.After(o.Until) {
				o = waitFor(l.ResetsAt, "as the "+l.Key.Name()+" is spent")
			}
		case s.Job != nil:
			return s.stopJob(s.whyAt(line{limit: l, at: 100}))
		default:
			return giveUp
		}
	}
	if since := now.Sub(memo.Reset); o.Verdict != Wait && since >= 0 && since < resetGrace {
		pause := Outcome{Memo: Memo{Verdict: Wait, Until: now.UTC().Add(retryPause)}, Reason: "as the limit has not reset yet"}
		if !waiting {
			return pause
		} else if now.Before(memo.Until) {
			pause.Until = memo.Until
			return pause
		}
	}
	return o
}
