package policy

import (
	"cmp"
	"slices"

	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/usage"
)

// This file keeps work short of a model's cap. No reply has a cap's figure, so the
// requests since the last poll are counted. Once they may have taken the room that
// it showed, the next one queues for another poll.

// isPolled reports whether a limit is a cap of which a new reading can be had.
func (s State) isPolled(l usage.Limit) bool {
	return l.Key.IsCap() && !l.Stale && s.Snapshot.Poll.State == usage.PollOK
}

// countForCap takes in a cap's reading, which includes the requests that were counted
// before it came, and then the replies of some models.
func (c *Cost) countForCap(l usage.Limit, inFlight int, models []string) {
	if !l.At.Equal(c.Last.At) {
		change := c.Last.Add(l.Key.Length(), l.Used, l.ResetsAt, l.At)
		switch {
		case change.Kind == rise.Outdated:
		case c.Unread > 0 && isOwnRise(change, c.Unread+inFlight):
			c.Rise, c.Unread = c.Rise+change.Points, 0
		default:
			c.Requests, c.Unread = max(c.Requests-float64(c.Unread), 0), 0
		}
	}
	for _, model := range models {
		if l.Key.Counts(model) {
			c.Requests, c.Unread = c.Requests+1, c.Unread+1
		}
	}
}

// costOfCap errs higher than mostCost, since no reply will show that it was wrong.
func (c Cost) costOfCap() float64 {
	if read := c.Requests - float64(c.Unread); read >= 1 {
		return (c.Rise + 1) / read
	}
	return maxRequestCost
}

// AwaitsPoll reports whether a request must not be sent, or given up, before the next poll.
func (s State) AwaitsPoll(step Step) bool {
	step.Model = cmp.Or(step.Model, s.Snapshot.Model)
	return !step.IsSpawn() && slices.ContainsFunc(s.lines(step, s.TypeOf(step.Agent)), s.awaitsPoll)
}

func (s State) awaitsPoll(l line) bool {
	switch {
	case !s.isPolled(l.limit), l.room() < noise:
		return false
	case l.kind == spentLine && l.limit.At.Before(s.DoubtedAt):
		return true
	}
	// The other lines move on or are passed at no risk, and the endpoint allows few polls.
	return (l.kind == spentLine || l.kind == reserveLine) && s.Costs[l.limit.Key].Unread > 0 && s.fits(l, "") < 1
}
