package usage

import (
	"time"

	"github.com/glidepath/glidepath/internal/state"
)

const (
	recheckTimeout = 5 * time.Second
	// The endpoint allows about 30 polls an hour. So ahead of the schedule there may be
	// recheckBurst in a row, and from then on one in each recheckInterval.
	recheckBurst    = 4
	recheckInterval = 4 * time.Minute
)

// recheck polls at once, when the stored figure of a cap may be too low, and reads the
// store again. It does so only while polls succeed, so that it never cuts short the wait after a 429.
func (v *view) recheck() {
	s, claimed := v.store, false
	if !s.cfg.Poll.Enabled || !s.env.IsGlidepath || s.login == nil || v.err != nil {
		return
	}
	_, err := s.update(recheckTimeout, func(latest *stored) []Reading {
		claimed = latest.claimRecheck(v.now.UTC())
		return nil
	})
	if claimed && err == nil {
		err = s.env.Detach("refresh")
	}
	state.LogFault(s.env, "refresh", err)
	for deadline := s.env.RealNow().Add(recheckTimeout); err == nil; s.env.Sleep(20 * time.Millisecond) {
		v.now = s.env.Now()
		if v.saved, _, v.err = s.loadAll(v.now); !v.saved.Refresh.Running || s.env.RealNow().After(deadline) {
			return
		}
	}
}

func (s *stored) claimRecheck(now time.Time) bool {
	owed := max(s.RechecksUntil.Sub(now), 0)
	if owed > recheckBurst*recheckInterval { // The clock was set back.
		owed = 0
	}
	isRunning := s.Refresh.Running && now.Sub(s.Refresh.Started).Abs() < pollLifetime
	if s.Poll.State != PollOK || isRunning || owed > (recheckBurst-1)*recheckInterval {
		return false
	}
	s.RechecksUntil, s.Poll.NextAt, s.Refresh = now.Add(owed+recheckInterval), now, refresh{Started: now, Running: true}
	return true
}
