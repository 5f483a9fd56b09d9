package policy

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/glidepath/glidepath/usage"
)

// This file says which lines bind a step, when each is reached, and when it frees.

const (
	// A job or a program waits this long at most, unless the user has said otherwise.
	usualWait = 6 * time.Hour
	// noise is that of floating point, which must not tip a figure on a line.
	noise = 1e-9
)

// A line is the use of one limit that a step must not pass.
type line struct {
	kind  lineKind
	limit usage.Limit
	at    float64
	// unpolled is the use of a cap that its reading does not show.
	unpolled float64
}

type lineKind int

const (
	spentLine    lineKind = iota // the limit itself, past which a request is refused or paid for
	reserveLine                  // 100 − hold.keep
	todayLine                    // the end of today's allowance
	glideLine                    // the glide path
	jobKeepLine                  // a job's --keep
	jobSpendLine                 // a job's --spend
)

func (l line) room() float64 { return l.at - l.limit.Used - l.unpolled }

// lines returns the lines that bind a request, or a workflow's next agent.
func (s State) lines(step Step, agentType string) (lines []line) {
	whose := s.workOf(step)
	if !s.mayWait() || whose == personal || whose == awaited && step.IsMain() {
		return nil
	}
	mayPay := s.overridden() || s.usesCredits()
	// `allow` and gate.exempt lift the lines that come from the config, but not those of a job's flags or of spare work.
	lifted := s.overridden() || s.Job == nil && (s.exempt(agentType) || s.Config.Mode != "enforce" || !s.Hold.Enabled)
	for _, l := range s.limits() {
		if !l.Key.Counts(step.Model) {
			continue
		}
		add := func(kind lineKind, at float64) { lines = append(lines, line{kind, l, at, s.unpolled(l, kind, step)}) }
		// With polling off, credits can be on and not be known of.
		isSpent := l.Used >= 100 && (!l.Stale || step.Verdict == Wait)
		if step.Failed || !mayPay && (s.HasCredits() || isSpent && !s.Hold.Credits) {
			add(spentLine, 100)
		}
		if keep, given := s.Job.keeps(l.Key); given {
			add(jobKeepLine, 100-keep)
		} else if (whose == unattended || step.InWorkflow) && !lifted && !s.usesCredits() {
			add(reserveLine, 100-s.Hold.Keep)
		}
		if whose != unattended {
			continue
		}
		if today := s.Snapshot.Today; s.Hold.Daily && !lifted && today != nil && l.Key == usage.SevenDay {
			add(todayLine, today.Start+today.Allowance)
		}
		if s.isSpare() && l.Started() {
			add(glideLine, s.glidePath(l, s.Snapshot.Now))
		} else if s.isSpare() { // The first request starts the window, and a crowd must not go with it.
			add(glideLine, l.Used+s.stretch(l.Key, step.Model))
		}
		if left, limited := s.Job.mayStillSpend(l.Key, s.leastCost(l.Key)); limited {
			add(jobSpendLine, l.Used+left)
		}
	}
	return lines
}

// limits returns the plan's limits. One that has just reset has no reading, and
// counts as unused, so that a crowd of requests cannot empty it.
func (s State) limits() []usage.Limit {
	limits := slices.Clone(s.Snapshot.Limits)
	for _, key := range [...]usage.Key{usage.FiveHour, usage.SevenDay} {
		_, known := s.Snapshot.Limit(key)
		_, wasKnown := s.Costs[key]
		if !known && (wasKnown || len(s.Snapshot.Limits) == 0 || slices.Contains(s.Snapshot.NotStarted, key)) {
			limits = append(limits, usage.Limit{Reading: usage.Reading{Key: key}})
		}
	}
	return limits
}

// glidePath returns how much of a limit spare work may have used by a time. The
// rest is the cushion that the person's own bursts need, as in package pace.
func (s State) glidePath(l usage.Limit, at time.Time) float64 {
	return (100 - s.Hold.Keep) * (1 - math.Sqrt(1-l.ElapsedAt(at)/100))
}

// stretch returns the room for which it pays to wake spare work, whose prompt cache has gone cold.
func (s State) stretch(key usage.Key, model string) float64 {
	points := 1.0
	if key == usage.FiveHour {
		points = 5
	}
	return max(points, s.mostCost(key, model))
}

// reached reports whether a line leaves no room for a step.
func (s State) reached(l line, step Step) bool {
	needed := s.leastCost(l.limit.Key)
	switch {
	case l.kind == glideLine && step.paused:
		needed = s.stretch(l.limit.Key, step.Model)
	case l.kind == glideLine: // The path moves on, so to stop short of it wastes nothing.
		needed = s.mostCost(l.limit.Key, step.Model)
	case l.at >= 100, !l.limit.Started(): // The plan covers any request that begins below the limit.
		needed = 0
	}
	return l.room() < noise || needed > l.room()+noise
}

// frees returns when a line that is reached will have room again, or zero if it never will.
func (s State) frees(l line, model string) time.Time {
	switch l.kind {
	case jobSpendLine:
		return time.Time{}
	case todayLine:
		return s.Snapshot.Today.Next
	case glideLine:
		start, needed := s.Snapshot.Now.Truncate(time.Second), l.limit.Used+l.unpolled+s.stretch(l.limit.Key, model)
		after := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
		return after(sort.Search(int(math.Ceil(l.limit.ResetsAt.Sub(start).Seconds())), func(seconds int) bool {
			return s.glidePath(l.limit, after(seconds)) >= needed
		})).UTC()
	}
	return l.limit.ResetsAt
}

// mayWaitUntil reports whether a time is near enough for a step to wait for it.
func (s State) mayWaitUntil(step Step, until time.Time) bool {
	longest, isSet := s.Hold.Max, s.Hold.Max >= 0
	switch whose := s.workOf(step); {
	case until.IsZero():
		return false
	case s.Job != nil && !s.Job.Until.IsZero():
		return until.Before(s.Job.Until)
	case whose == unattended && s.isSpare(), !isSet && s.Job == nil && whose != awaited:
		return true
	case !isSet, whose == awaited && longest > usualWait:
		longest = usualWait
	}
	return until.Sub(s.Snapshot.Now) <= longest
}

// ReserveIsReached reports whether unattended work would wait for the reserve now.
// That is not known without a current reading.
func (s State) ReserveIsReached() (reached, known bool) {
	for _, l := range s.Snapshot.Limits {
		if l.Key.Counts(s.Snapshot.Model) {
			reached, known = reached || s.reached(line{kind: reserveLine, limit: l, at: 100 - s.Hold.Keep}, Step{}), known || !l.Stale
		}
	}
	return reached, known || reached
}
