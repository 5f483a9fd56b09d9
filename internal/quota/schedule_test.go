package quota

import (
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/config"
)

func TestWhenARefreshIsDue(t *testing.T) {
	now := testkit.Noon()
	in := func(seconds time.Duration) time.Time { return now.Add(seconds * time.Second) }
	ended := func(seconds time.Duration) refresh { return refresh{Started: in(seconds)} }
	for name, c := range map[string]struct {
		saved    stored
		off, due bool
	}{
		"never before":               {due: true},
		"before the poll's time":     {saved: stored{Refresh: ended(-299), Poll: Poll{State: PollOK, NextAt: in(1)}}},
		"at the poll's time":         {saved: stored{Refresh: ended(-10), Poll: Poll{State: PollOK, NextAt: now}}, due: true},
		"while one runs":             {saved: stored{Refresh: refresh{in(-59), true}}},
		"after one has died":         {saved: stored{Refresh: refresh{in(-60), true}}, due: true},
		"after one achieved nothing": {saved: stored{Refresh: ended(-10), Poll: Poll{NextAt: in(-20)}}},
		"to look for a new token":    {saved: stored{Refresh: ended(-60), Poll: Poll{State: PollRejected, NextAt: in(9999)}}, due: true},
		"for chores during a 429":    {saved: stored{Refresh: ended(-300), Poll: Poll{State: PollRateLimited, NextAt: in(9999)}}, due: true},
		"with polling off":           {saved: stored{Refresh: ended(-299)}, off: true},
		"for chores, polling off":    {saved: stored{Refresh: ended(-300)}, off: true, due: true},
		"after a reset":              {saved: stored{Refresh: ended(-10), merged: merged{Limits: []Reading{{ResetsAt: now}}}}, off: true, due: true},
		"with the clock set back":    {saved: stored{Refresh: ended(3600), Poll: Poll{NextAt: in(3900)}}, due: true},
	} {
		cfg := config.Default()
		cfg.Poll.Enabled = !c.off
		if got := c.saved.claimRefresh(cfg, now); got != c.due {
			t.Errorf("%s: due is %v", name, got)
		}
		if c.saved.claimRefresh(cfg, now) {
			t.Errorf("%s: a second process starts one too", name)
		}
	}
}

func TestWhenAReaderWaitsForTheRefresh(t *testing.T) {
	now := testkit.Noon()
	running := refresh{Started: now, Running: true}
	aged := func(age time.Duration) merged {
		return merged{Limits: []Reading{{Key: SevenDay, ResetsAt: now.Add(time.Hour), At: now.Add(-age)}}}
	}
	for name, c := range map[string]struct {
		saved stored
		waits bool
	}{
		"with no reading":       {stored{Refresh: running}, true},
		"with a stale one":      {stored{Refresh: running, merged: aged(time.Hour), Poll: Poll{State: PollOK}}, true},
		"after a new login":     {stored{Refresh: running, Poll: Poll{State: PollExpired}}, true},
		"with a fresh one":      {stored{Refresh: running, merged: aged(time.Minute)}, false},
		"after a failure":       {stored{Refresh: running, Poll: Poll{State: PollFailed}}, false},
		"after a 429":           {stored{Refresh: running, Poll: Poll{State: PollRateLimited}}, false},
		"after a rejection":     {stored{Refresh: running, Poll: Poll{State: PollRejected}}, false},
		"once the poll ended":   {stored{Refresh: refresh{Started: now}}, false},
		"once the refresh died": {stored{Refresh: refresh{Started: now.Add(-time.Minute), Running: true}}, false},
	} {
		if got := c.saved.worthWaiting(config.Default(), now); got != c.waits {
			t.Errorf("%s: waiting is %v", name, got)
		}
	}
}

func TestNobodyWaitsForARefreshThatCouldNotStart(t *testing.T) {
	m := testkit.NewMachine(t)
	store := Open(m.Env(), config.Default())
	store.Figures(Query{})
	if saved := store.read(); saved.worthWaiting(config.Default(), m.Now) {
		t.Error("the refresh counts as running")
	}
	if faults, _ := state.Faults(m.Env()); len(faults) != 1 {
		t.Errorf("the faults are %v, want one", faults)
	}
}
