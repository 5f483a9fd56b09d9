package usage

import (
	"time"

	"github.com/glidepath/glidepath/internal/state"
)

const recheckTimeout = 5 * time.Second

// recheck polls at once, after a refusal that the stored figures do not explain,
// and reads the store again. It does so at most once a minute, and only while
// polls succeed, so that it never cuts short the wait after a 429.
func (v *view) recheck() {
	s, claimed := v.store, false
	if !s.cfg.Poll.Enabled || !s.env.IsGlidepath || s.login == nil || v.err != nil {
		return
	}
	_, err := s.update(recheckTimeout, func(latest *stored) []Reading {
		if claimed = latest.Poll.State == PollOK && v.now.Sub(latest.Rechecked).Abs() >= lookInterval; claimed {
			now := v.now.UTC()
			latest.Rechecked, latest.Poll.NextAt, latest.Refresh = now, now, refresh{Started: now, Running: true}
		}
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
