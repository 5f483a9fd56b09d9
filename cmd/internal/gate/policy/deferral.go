package policy

import (
	"time"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// A spawn waits for the reset without a question if that is this near.
const soon = 5 * time.Minute

// Deferral is the choice to wait for the reset. The agents are launched, and wait
// before their first request.
type Deferral struct {
	// Window is the reading that stood in the way.
	Window usage.Reading `json:"window"`
	// Elapsed and Points are the rest of the sum that the spawn was judged on.
	Elapsed float64 `json:"elapsed"`
	Points  float64 `json:"points"`
}

func (d Deferral) decision() Decision {
	return Decision{Verdict: Wait, Until: d.Window.ResetsAt, Reason: "to start after the " + d.Window.Key.Name() + " resets"}
}

// deferralFor returns the wait that would free every limit that blocks a spawn, if one may begin.
func (s State) deferralFor(d Decision) (deferral Deferral, possible bool) {
	for _, sum := range d.Sums {
		switch l := sum.Limit; {
		case !d.Verdict.Blocks(), !sum.Verdict.Blocks():
		case l.Stale, !s.mayDefer(l):
			return Deferral{}, false
		case l.ResetsAt.After(deferral.Window.ResetsAt):
			deferral = Deferral{l.Reading, l.Elapsed, sum.Reserved + sum.Cost}
		}
	}
	return deferral, deferral != Deferral{}
}

func (s State) mayDefer(l usage.Limit) bool {
	newAgent := Step{Agent: "new"}
	return s.mayWait() && s.workOf(newAgent) == unattended && s.mayWaitUntil(newAgent, l.ResetsAt)
}

// defersUnasked reports whether the reset is near, or other agents of the session wait for it already.
// No event reports an agent that was stopped while it waited, so its deferral alone is not enough.
func (s State) defersUnasked(step Step, d Deferral) bool {
	_, othersDeferred := s.deferralOf(func(Reservation) bool { return true })
	return othersDeferred && step.paused || d.Window.ResetsAt.Sub(s.Snapshot.Now) <= soon
}

// deferralOf returns the deferral of one of the session's agents that matches and has not ended.
func (s State) deferralOf(match func(Reservation) bool) (Deferral, bool) {
	i := s.newest(func(r Reservation) bool {
		return r.Session == s.Session.ID && r.isDeferred() && r.End.IsZero() && match(r)
	})
	if i < 0 {
		return Deferral{}, false
	}
	return s.Reservations[i].Deferral, true
}

// endDeferrals lets the session's agents start whose reason to wait has passed. They reserve from now on.
func (s *State) endDeferrals() {
	for i, r := range s.Reservations {
		if r.Session != s.Session.ID || !r.isDeferred() || s.Session.HookOnly {
			continue
		}
		l, known := s.Snapshot.Limit(r.Deferral.Window.Key)
		// The zone is judged as of then, since a wait for the reset must not end only because that draws near.
		l.Elapsed = r.Deferral.Elapsed
		if known && l.Continues(r.Deferral.Window) && l.Plus(r.Deferral.Points).Zone >= pace.Orange &&
			s.mayDefer(l) && !s.overridden() && !s.exempt(r.Type) {
			s.Reservations[i].Deferral.Window.ResetsAt = l.ResetsAt // It can move.
		} else {
			s.Reservations[i].Deferral, s.Reservations[i].Start = Deferral{}, s.Snapshot.Now.UTC()
		}
	}
}
