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
	// Unread is how many of the requests Last may leave out. The client keeps the figure of one
	// reply only, and that is sure to hold just those which had ended when it was asked for.
	Unread int `json:"unread,omitempty"`
}

// leastCost returns the points that a request has taken of a limit, or 0 before
// any was counted. It errs low, since it can make work wait for hours: the rise
// may already hold the requests in flight.
func (s State) leastCost(key usage.Key) float64 {
	t := s.Book.Traffic[key]
	return t.Rise / max(t.Requests+float64(s.InFlight), 1)
}

// Replied takes in the number of replies that a session has had since it last said so.
// overlap is how many others ended while the latest was under way.
func (s *State) Replied(replies, overlap int) {
	for _, l := range s.Snapshot.Limits {
		if l.Key.IsCap() { // replies do not carry its figure
			continue
		}
		t := s.Book.Traffic[l.Key]
		if replies == 0 && s.InFlight+t.Unread > 0 {
			continue // a rise may be theirs, and is counted with the next reply
		}
		if !t.Last.ResetsAt.IsZero() && !t.Last.ResetsAt.After(s.Snapshot.Now) {
			t.Last.Used, t.Last.ResetsAt = 0, l.ResetsAt // a new window rises from nothing
		}
		rise := l.Used - t.Last.Used
		if replies > 0 && t.Last.SameWindow(l.Reading) && rise >= 0 && rise <= maxRequestCost*float64(replies+s.InFlight+t.Unread) {
			t.Rise, t.Requests = t.Rise+rise, t.Requests+float64(replies)
		}
		if replies > 0 {
			t.Unread = min(t.Unread+replies, overlap)
		}
		// Half of the rise of the requests in flight may go too, so only half of those stay counted.
		if kept := (t.Requests - float64(s.InFlight)) / 2; kept > trafficMemory/2 {
			t.Rise, t.Requests = t.Rise/2, kept
		}
		t.Last = usage.Reading{Key: l.Key, Used: l.Used, ResetsAt: l.ResetsAt}
		if s.Book.Traffic == nil {
			s.Book.Traffic = map[usage.Key]Traffic{}
		}
		s.Book.Traffic[l.Key] = t
	}
}

// fits returns how many requests may be under way at once without passing a line.
// It errs low, which only queues a request behind others for some seconds.
func (s State) fits(l line, model string) float64 {
	t := s.Book.Traffic[l.limit.Key]
	if l.limit.Key.IsCap() {
		t = s.Book.Traffic[usage.SevenDay]
	}
	// Readings move in whole points, so one point may be under way that none shows yet.
	unseen, learned := s.Profile.Request(l.limit.Key, model)
	if !learned {
		unseen = 1
	}
	unread := float64(t.Unread)
	read := max(t.Requests-unread, 0)
	cost := max(t.Rise/max(read, 1), (t.Rise+unseen)/(read+1))
	return (l.at-l.limit.Used+noise)/cost - unread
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
		if l.at-l.limit.Used < farFromLine {
			return p, false
		}
		// Half of the room is left to other sessions.
		p.InFlight = int(min(float64(p.InFlight), s.fits(l, step.Model)/2))
	}
	return p, p.InFlight > s.InFlight && p.For > 0
}
