package policy

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/usage"
)

// This file keeps work short of a model's cap. No reply has a cap's figure, so the
// requests since the last poll are counted. Once they may have taken the room that
// it showed, the next one queues for another poll. The endpoint allows few of those,
// and while none can be had, the requests count with the cost that polls have shown.

// A change of the account's status casts doubt only on a cap's readings from this long
// before it. Further changes are ignored for as long.
const doubtReach = 30 * time.Minute

// countForCap takes in a cap's reading, which includes the requests that were counted
// before it came, and then the replies of some models.
func (c *Cost) countForCap(l usage.Limit, inFlight int, models []string) {
	if !l.At.Equal(c.Last.At) {
		change, unread := c.Last.Add(l.Key.Length(), l.Used, l.ResetsAt, l.At), float64(c.Unread)
		switch {
		case change.Kind == rise.Outdated:
		case c.Unread == 0 || !isOwnRise(change, c.Unread+inFlight):
			c.Requests, c.Unread = c.read(), 0
		case math.Abs(change.Points-unread*c.polled(0)) > 1: // The cost has changed, or other use was taken for it.
			c.Rise, c.Requests, c.Unread = change.Points, unread, 0
		default:
			c.Rise, c.Unread = c.Rise+change.Points, 0
		}
	}
	for _, model := range models {
		if l.Key.Counts(model) {
			c.Requests, c.Unread = c.Requests+1, c.Unread+1
		}
	}
}

// polled returns the cost of a request that polls have shown, had they shown so many points more.
func (c Cost) polled(more float64) float64 {
	if c.read() >= 1 {
		return (c.Rise + more) / c.read()
	}
	return more * maxRequestCost
}

// fitsUnderCap is fits for a cap. It errs high only where a poll can soon show by how much.
func (s State) fitsUnderCap(l line, model string) float64 {
	c := s.Costs[l.limit.Key]
	if s.Snapshot.CanRecheck { // Readings move in whole points, so one may be under way that none shows yet.
		return (l.at-l.limit.Used+noise)/c.polled(1) - float64(c.Unread)
	}
	return (l.room() + noise) / max(c.polled(0), s.mostCost(usage.SevenDay, model))
}

// unpolled returns the points that a step must add to a cap's reading, for a line of some kind.
func (s State) unpolled(l usage.Limit, kind lineKind, step Step) float64 {
	switch c := s.Costs[l.Key]; {
	case !l.Key.IsCap(), s.Snapshot.CanRecheck && step.Verdict != Wait:
		return 0
	case kind == spentLine && s.isDoubted(l):
		return 100
	default:
		return float64(c.Unread) * c.polled(0)
	}
}

// NoLimitIsSpent reports whether no reading explains that the service has changed the account's status.
func (s State) NoLimitIsSpent() bool {
	return !slices.ContainsFunc(s.Snapshot.Limits, func(l usage.Limit) bool { return l.Used >= 99 })
}

// Doubt notes that a cap may have been spent at a time. A warning changes the
// status too, so one that comes and goes must not hold work again and again.
func (s *Stored) Doubt(at time.Time) {
	if at.Sub(s.DoubtedAt) >= doubtReach {
		s.DoubtedAt = at
	}
}

func (s State) isDoubted(l usage.Limit) bool {
	return l.At.Before(s.DoubtedAt) && s.DoubtedAt.Sub(l.At) < doubtReach
}

// AwaitsPoll reports whether a poll should be made before a step is decided on again.
func (s State) AwaitsPoll(step Step) bool {
	step.Model = cmp.Or(step.Model, s.Snapshot.Model)
	return !step.IsCall() && slices.ContainsFunc(s.lines(step, cmp.Or(step.Type, s.TypeOf(step.Agent))), s.awaitsPoll)
}

func (s State) awaitsPoll(l line) bool {
	if !l.limit.Key.IsCap() || !s.Snapshot.CanRecheck || l.limit.Used >= l.at {
		return false
	}
	return l.kind == spentLine && s.isDoubted(l.limit) || s.Costs[l.limit.Key].Unread > 0 && s.fitsUnderCap(l, "") < 1
}
