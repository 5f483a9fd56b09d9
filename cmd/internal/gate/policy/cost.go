package policy

import (
	"time"

	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/usage"
)

// This file measures what a request costs, and so how many may be in flight at once.

const (
	// A rise of more than this many points for each request was somebody else's.
	maxRequestCost = 5
	// Both totals are halved after this many requests, so that recent ones weigh more.
	halveAfter = 200

	// A cost is forgotten once its limit has had no reading for this long, as when the plan has lost that limit.
	costLife = 14 * 24 * time.Hour
)

// Cost is how far one limit has risen over the requests that the mod has counted.
type Cost struct {
	Last     rise.Counter `json:"last"`
	Rise     float64      `json:"rise,omitempty"`
	Requests float64      `json:"requests,omitempty"`
	// Unread is how many of the requests Last may leave out. The client keeps the figure of one
	// reply only, and that is sure to include just those which had ended when it was asked for.
	Unread int `json:"unread,omitempty"`
}

// read returns how many of the requests Last is sure to include.
func (c Cost) read() float64 { return max(c.Requests-float64(c.Unread), 0) }

// Replied takes in the replies that a session has had since it last said so, each by its
// model. overlap is how many others ended while the latest was under way.
func (s *State) Replied(models []string, overlap int) {
	replies := len(models)
	for _, l := range s.Snapshot.Limits {
		c := s.Costs[l.Key]
		switch {
		case l.Key.IsCap():
			c.countForCap(l, s.InFlight, models)
		case replies > 0:
			if change := c.Last.Add(l.Key.Length(), l.Used, l.ResetsAt, l.At); isOwnRise(change, replies+s.InFlight+c.Unread) {
				c.Rise, c.Requests = c.Rise+change.Points, c.Requests+float64(replies)
			}
			c.Unread = min(c.Unread+replies, overlap)
		case s.InFlight+c.Unread == 0: // Otherwise a rise may be that of the requests under way, and is counted with the next reply.
			c.Last.Add(l.Key.Length(), l.Used, l.ResetsAt, l.At)
		}
		// Half of the rise of the requests in flight may go too, so only half of those stay counted.
		if kept := (c.Requests - float64(s.InFlight)) / 2; kept > halveAfter/2 && (!l.Key.IsCap() || c.Unread == 0) {
			c.Rise, c.Requests = c.Rise/2, kept
		}
		if s.Costs == nil {
			s.Costs = map[usage.Key]Cost{}
		}
		s.Costs[l.Key] = c
	}
}

// isOwnRise reports whether so many requests can have caused a change.
func isOwnRise(change rise.Change, requests int) bool {
	return (change.Kind == rise.Same || change.Kind == rise.NewWindow) && change.Points <= maxRequestCost*float64(requests)
}

// leastCost returns the points that a request has taken of a limit, or 0 before
// any was counted. It errs low, since it can make work wait for days: the rise
// may already include the requests in flight.
func (s State) leastCost(key usage.Key) float64 {
	c := s.Costs[key]
	if key.IsCap() { // Between two polls, much of the rise over a few requests can be somebody else's.
		return c.Rise / max(c.read(), 10)
	}
	return c.Rise / max(c.Requests+float64(s.InFlight), 1)
}

// mostCost is leastCost for a caller that would rather err high.
func (s State) mostCost(key usage.Key, model string) float64 {
	// Readings move in whole points, so one point may be under way that none shows yet.
	unseen, learned := s.Profile.Request(key, model)
	if !learned {
		unseen = 1
	}
	c := s.Costs[key]
	if key.IsCap() { // It is a part of the week.
		c = s.Costs[usage.SevenDay]
	}
	return max(c.Rise/max(c.read(), 1), (c.Rise+unseen)/(c.read()+1))
}

// fits returns how many requests may be in flight at once without passing a line.
// It errs low, which only queues a request behind others for some seconds.
func (s State) fits(l line, model string) float64 {
	if l.limit.Key.IsCap() {
		return s.fitsUnderCap(l, model)
	}
	return (l.room()+noise)/s.mostCost(l.limit.Key, model) - float64(s.Costs[l.limit.Key].Unread)
}

// crowded reports whether the requests in flight may take the room that is left.
// Room is kept for one request to go alone, whose reply gives an exact figure, and
// for a tenth more, since an error in the cost grows with the number of requests.
func (s State) crowded(l line, model string) bool {
	return s.InFlight > 0 && float64(s.InFlight+s.InFlight/10+2) > s.fits(l, model)
}
