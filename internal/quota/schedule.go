package quota

import (
	"errors"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage/config"
)

// PollState is how the last look at the login or the endpoint went. It is ""
// before the first.
type PollState string

// The states of polling.
const (
	PollOK          PollState = "ok"
	PollRateLimited PollState = "rate_limited"
	PollRejected    PollState = "rejected"
	PollFailed      PollState = "failed"
	PollNoLogin     PollState = "no_login"
	PollExpired     PollState = "expired"
	PollOff         PollState = "off"
)

// Poll is the stored schedule of requests to the usage endpoint.
type Poll struct {
	State PollState `json:"state,omitempty"`
	// Detail says why, in words that are safe to show and to paste.
	Detail string `json:"detail,omitempty"`
	// LastAt is the time of the last request, and NextAt that of the next attempt.
	LastAt time.Time `json:"last_at,omitzero"`
	NextAt time.Time `json:"next_at,omitzero"`
	// Backoff is the wait after the last of a run of 429s.
	Backoff time.Duration `json:"backoff,omitempty"`
	// Login is a fingerprint of the token that State is about.
	Login string          `json:"login,omitempty"`
	Plan  claudecode.Plan `json:"plan,omitempty"`
}

// Due reports whether the next attempt's time has come, or the clock was set back.
func (p Poll) Due(now time.Time) bool {
	return !now.Before(p.NextAt) || p.LastAt.Sub(now) > clockSlack
}

// Schedule returns the stored schedule.
func (s *Store) Schedule() Poll { return s.read().Poll }

// SetSchedule replaces the stored schedule.
func (s *Store) SetSchedule(next Poll) error {
	_, err := s.update(lockTimeout, func(saved *stored) []Reading {
		saved.Poll = next
		return nil
	})
	return err
}

const (
	// A refresh is started at most this often for a look at the login, and at
	// least this often for its other chores.
	lookInterval  = time.Minute
	choreInterval = 5 * time.Minute
	// A reader with no fresh reading waits this long for a refresh, unless that
	// was started so long ago that it must have died.
	pollTimeout  = 1500 * time.Millisecond
	pollLifetime = 15 * time.Second
)

// refresh is the detached process that polls and does the chores.
type refresh struct {
	Started time.Time `json:"started,omitzero"`
	Running bool      `json:"running,omitempty"`
}

func (s *stored) isRefreshing(now time.Time) bool {
	return s.Refresh.Running && now.Sub(s.Refresh.Started).Abs() < pollLifetime
}

func (s *stored) refreshDue(cfg config.Config, now time.Time) bool {
	since := now.Sub(s.Refresh.Started)
	switch {
	case since >= choreInterval, since < -clockSlack:
		return true
	case slices.ContainsFunc(s.Limits, func(r Reading) bool { return r.ResetsAt.After(s.Refresh.Started) && !r.ResetsAt.After(now) }):
		return true // somebody may want to hear of the reset
	case s.Week.Partial && len(s.Week.Highs) > 0 && since >= lookInterval:
		return true // Today's allowance needs the history.
	case !cfg.Poll.Enabled:
		return false
	case s.Poll.State == PollRejected, s.Refresh.Running:
		return since >= lookInterval
	}
	// A refresh that could not move the schedule on is not started again at once.
	return s.Poll.Due(now) && (since >= lookInterval || s.Poll.NextAt.After(s.Refresh.Started))
}

func (s *stored) claimRefresh(cfg config.Config, now time.Time) bool {
	due := s.refreshDue(cfg, now)
	if due {
		s.Refresh = refresh{Started: now.UTC(), Running: true}
	}
	return due
}

// StartRefresh starts `glidepath refresh` in the background if one is due, and
// does not wait for it. In a program that only imports glidepath it does nothing.
func (s *Store) StartRefresh() { s.load(Query{}).startRefresh() }

func (v *view) startRefresh() {
	s := v.store
	if !s.env.IsGlidepath || s.login == nil || v.err != nil || v.session.Billing != "" || !v.saved.refreshDue(s.cfg, v.now) {
		return
	}
	// The claim is stored first, so that any number of processes start one
	// refresh, and a store that cannot be written starts none.
	claimed := false
	latest, err := s.update(0, func(saved *stored) []Reading {
		claimed = saved.claimRefresh(s.cfg, v.now)
		return nil
	})
	if err != nil {
		if !errors.Is(err, state.ErrBusy) {
			v.err = err
			state.LogFault(s.env, "store", err)
		}
		return
	}
	v.saved.Refresh = latest.Refresh
	if !claimed {
		return
	}
	if err := s.env.Detach("refresh"); err != nil {
		state.LogFault(s.env, "refresh", err)
		v.saved.Refresh.Running = false
		_ = s.endRefresh(0) // failing that, readers wait in vain for pollLifetime
	}
}

// EndRefresh tells waiting readers that the poll is over, however it went.
func (s *Store) EndRefresh() error {
	err := s.endRefresh(lockTimeout)
	saved, _, _ := s.loadAll(s.env.Now())
	s.completeWeek(&saved.merged)
	return err
}

func (s *Store) endRefresh(timeout time.Duration) error {
	_, err := s.update(timeout, func(saved *stored) []Reading {
		saved.Refresh = refresh{Started: s.env.Now().UTC()}
		return nil
	})
	return err
}

// worthWaiting reports whether a refresh is under way that may bring the first fresh reading.
func (s *stored) worthWaiting(cfg config.Config, now time.Time) bool {
	return cfg.Poll.Enabled && s.isRefreshing(now) &&
		!slices.Contains([]PollState{PollFailed, PollRateLimited, PollRejected}, s.Poll.State) &&
		!slices.ContainsFunc(s.Limits, func(r Reading) bool { return fresh(r.At, now) && r.plausible(now) })
}

// awaitPoll reads the store again once the running refresh has polled, or pollTimeout is out.
func (v *view) awaitPoll() {
	env := v.store.env
	deadline := env.RealNow().Add(pollTimeout)
	for v.err == nil && v.saved.worthWaiting(v.store.cfg, v.now) && env.RealNow().Before(deadline) {
		env.Sleep(10 * time.Millisecond)
		v.now = env.Now()
		v.saved, _, v.err = v.store.loadAll(v.now)
	}
}
