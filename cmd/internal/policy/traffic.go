package policy

import (
	"time"

	"github.com/glidepath/glidepath/usage"
)

const (
	// A rise of more than this for each request was somebody else's.
	maxRequestCost = 5
	// Traffic forgets by halves, from this many requests on.
	trafficMemory = 200

	// With this many points to a line, the plugin need not ask before each request.
	farFromLine = 4
	permitLife  = time.Minute
)

// Traffic is how far one limit has risen over the requests that the plugin has counted.
type Traffic struct {
	// Last is the reading up to which the rise is counted.
	Last     usage.Reading `json:"last"`
	Rise     float64       `json:"rise,omitempty"`
	Requests float64       `json:"requests,omitempty"`
}

// leastCost returns the points that a request has taken of a limit, or 0 before
// any was counted. It errs low, since it can make work wait for hours: the rise
// may already hold the requests in flight.
func (s State) leastCost(key usage.Key) float64 {
	t := s.Book.Traffic[key]
	return t.Rise / max(t.Requests+float64(s.InFlight), 1)
}

// Replied takes in the number of replies that a session has had since it last said so.
func (s *State) Replied(replies int) {
	if replies == 0 && s.InFlight > 0 {
		return // a rise is that of a reply which has not been counted yet
	}
	for _, l := range s.Snapshot.Limits {
		if l.Key.IsCap() { // replies do not carry its figure
			continue
		}
		t := s.Book.Traffic[l.Key]
		if !t.Last.ResetsAt.IsZero() && !t.Last.ResetsAt.After(s.Snapshot.Now) {
			t.Last.Used, t.Last.ResetsAt = 0, l.ResetsAt // a new window rises from nothing
		}
		rise := l.Used - t.Last.Used
		if replies > 0 && t.Last.SameWindow(l.Reading) && rise >= 0 && rise <= maxRequestCost*float64(replies+s.InFlight) {
			t.Rise, t.Requests = t.Rise+rise, t.Requests+float64(replies)
		}
		if t.Requests > trafficMemory {
			t.Rise, t.Requests = t.Rise/2, t.Requests/2
		}
		t.Last = usage.Reading{Key: l.Key, Used: l.Used, ResetsAt: l.ResetsAt}
		if s.Book.Traffic == nil {
			s.Book.Traffic = map[usage.Key]Traffic{}
		}
		s.Book.Traffic[l.Key] = t
	}
}

// requestCost returns what a request in flight may take of a limit. It errs high,
// which only queues a request behind others for some seconds. Readings move in
// whole points, so one point may be under way that none shows yet.
func (s State) requestCost(key usage.Key, model string) float64 {
	t := s.Book.Traffic[key]
	if key.IsCap() {
		t = s.Book.Traffic[usage.SevenDay]
	}
	unseen, learned := s.Profile.Request(key, model)
	if !learned {
		unseen = 1
	}
	return max(t.Rise/max(t.Requests, 1), (t.Rise+unseen)/(t.Requests+1))
}

// Permit lets the plugin send requests like one that has passed without asking,
// as long as the session's figures stay in the same whole points.
type Permit struct {
	// InFlight is how many requests of the session may be under way at once.
	InFlight int
	For      time.Duration
}

// Permit returns the permit for requests like step's. Near a line there is none.
func (s State) Permit(session string, step Step) (p Permit, granted bool) {
	if _, deferred := s.Book.deferral(func(a Agent) bool { return a.Session == session }); deferred {
		return p, false
	}
	p = Permit{InFlight: MaxAgents, For: permitLife}
	if s.open() {
		p.For = min(p.For, s.Opening.Until.Sub(s.Snapshot.Now))
	}
	if s.Job != nil && !s.Job.Until.IsZero() {
		p.For = min(p.For, s.Job.Until.Sub(s.Snapshot.Now)-time.Second)
	}
	// It also covers agents of other types, and a reading that has turned fresh again.
	step.Memo.Reset = s.Snapshot.Now
	for _, l := range s.lines(step, "") {
		room := l.at - l.limit.Used
		if room < farFromLine {
			return p, false
		}
		// Half of the room is left to other sessions.
		p.InFlight = int(min(float64(p.InFlight), room/2/s.requestCost(l.limit.Key, step.Model)))
	}
	return p, p.InFlight > s.InFlight && p.For > 0
}
