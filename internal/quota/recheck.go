package quota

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
	if !v.canRecheck() {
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

func (v *view) canRecheck() bool {
	s := v.store
	return s.cfg.Poll.Enabled && s.env.IsGlidepath && s.login != nil && v.err == nil && v.saved.Poll.State == PollOK &&
		(v.saved.isRefreshing(v.now) || v.saved.hasRecheckLeft(v.now))
}

func (s *stored) hasRecheckLeft(now time.Time) bool {
	return s.owed(now) <= (recheckBurst-1)*recheckInterval
}

// owed returns for how long the polls that were made ahead of the schedule still count.
func (s *stored) owed(now time.Time) time.Duration {
	if owed := s.RechecksUntil.Sub(now); owed > 0 && owed <= recheckBurst*recheckInterval { // More means that the clock was set back.
		return owed
	}
	return 0
}

func (s *stored) claimRecheck(now time.Time) bool {
	if s.Poll.State != PollOK || s.isRefreshing(now) || !s.hasRecheckLeft(now) {
		return false
	}
	s.RechecksUntil, s.Poll.NextAt, s.Refresh = now.Add(s.owed(now)+recheckInterval), now, refresh{Started: now, Running: true}
	return true
}
