package policy

import (
	"cmp"
	"time"

	"github.com/glidepath/glidepath/usage"
)

const (
	// With this many points to a line, the mod need not ask before each request.
	farFromLine = 4
	// A permit applies while a limit rises by at most this many points, and for this long.
	permitPoints = 5
	permitLife   = time.Minute
)

// Permit lets the mod send requests without asking.
type Permit struct {
	// InFlight is how many of the session's requests may be under way at once.
	InFlight int `json:"inFlight"`
	// Requests is how many it may send in all, or 0 if no cap needs them counted.
	Requests int `json:"requests,omitempty"`
	// UpTo has the figure of each limit up to which the permit applies.
	UpTo map[usage.Key]float64 `json:"upTo"`
	// Except lists the families of models that it does not cover, since their caps are near.
	Except []string `json:"except,omitempty"`
	Millis int64    `json:"ms"`
}

// Permit returns the session's permit. Near a line there is none.
func (s State) Permit() *Permit {
	if _, deferred := s.deferralOf(func(Reservation) bool { return true }); deferred || s.Job != nil && s.Job.Stopped != "" {
		return nil
	}
	life, now := permitLife, s.Snapshot.Now
	if override, found := s.OverrideInForce(); found {
		life = min(life, override.Until.Sub(now))
	}
	if s.Job != nil && !s.Job.Until.IsZero() {
		life = min(life, s.Job.Until.Sub(now)-time.Second)
	}
	p := &Permit{InFlight: MaxAgents, UpTo: map[usage.Key]float64{}, Millis: life.Milliseconds()}
	if s.Snapshot.OffSubscription {
		return p
	}
	for _, limit := range s.limits() {
		// A background agent has every line that any request of the session has.
		step := Step{Agent: "any", Model: limit.Key.Family()}
		upTo := min(limit.Used+permitPoints, 100-farFromLine)
		inFlight := float64(MaxAgents)
		if limit.Key.IsCap() && s.isDoubted(limit) && s.HasCredits() {
			inFlight = 0
		}
		for _, l := range s.lines(step, "") {
			if l.limit.Key == limit.Key {
				upTo = min(upTo, l.at-farFromLine)
				l.limit.Used = upTo
				inFlight = min(inFlight, s.fits(l, cmp.Or(step.Model, s.Snapshot.Model))/2) // Half is left to other sessions.
			}
		}
		// Where the glide path and today's line stand is not known before a window's first reading.
		isUnknown := !limit.Started() && (s.isSpare() || s.Hold.Daily && limit.Key == usage.SevenDay)
		switch isNear := isUnknown || limit.Used > upTo || int(inFlight) <= s.InFlight; {
		case isNear && limit.Key.IsCap():
			p.Except = append(p.Except, step.Model)
		case isNear, p.Millis <= 0:
			return nil
		case limit.Key.IsCap():
			p.Requests = min(cmp.Or(p.Requests, MaxAgents), int(inFlight))
		default:
			p.UpTo[limit.Key], p.InFlight = upTo, min(p.InFlight, int(inFlight))
		}
	}
	return p
}
