package job

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// WaitOptions says what to wait for, and how.
type WaitOptions struct {
	// Zone is the tightest that will do.
	Zone  pace.Zone
	Model string
	// Keep has the points of a limit that must be left over, with room beyond them.
	Keep map[usage.Key]float64
	// Tick brings each further look at the store.
	Tick <-chan time.Time
	// Countdown redraws one row, for a terminal.
	Countdown bool
}

// blocks reports whether a limit is one that has to be waited for.
func (o WaitOptions) blocks(l usage.Limit) bool {
	return l.Key.Counts(o.Model) && l.Zone > o.Zone || o.atLine(l)
}

func (o WaitOptions) atLine(l usage.Limit) bool {
	keep, given := o.Keep[l.Key]
	return given && l.Started() && l.Used >= 100-keep
}

// Wait returns nil once the budget is calm enough or unknown, and an error if ctx ends first.
//
// It reads the store as every view does, so it hears of other sessions' figures
// at once, and asks the endpoint no more often than they would.
func Wait(ctx context.Context, env host.Env, cfg config.Config, o WaitOptions) error {
	look := cfg.Look(env, o.Countdown)
	var lastAccount string
	var lastLimits []usage.Limit
	for waited, said := false, ""; ; waited = true {
		// It is opened anew because the user may log in to another account meanwhile.
		account := usage.Open(env, cfg)
		snap := account.Snapshot(usage.Query{Wait: true}).For(o.Model)
		sameAccount := account.Account.Key == lastAccount && len(lastLimits) > 0
		if sameAccount {
			snap = fillIn(cfg, snap, lastLimits)
		}
		lastAccount, lastLimits = account.Account.Key, snap.Limits
		o.Keep = forAccount(o.Keep, snap)
		last, end, blocked := o.lastToClear(cfg, snap)
		if !waited {
			say(env, bindsNothing("--keep", o.Keep, snap)...)
		} else if o.Countdown {
			fmt.Fprint(env.Err, clearLine)
		}
		switch zone := snap.Zone(); {
		case zone == pace.Unknown && !sameAccount:
			fmt.Fprintln(env.Err, "Usage is unknown, so there is nothing to wait for.")
			return nil
		case zone == pace.Unknown:
			fmt.Fprintln(env.Err, "The limit has reset.")
			return nil
		case !blocked:
			if waited {
				fmt.Fprintf(env.Err, "The zone is %s now.\n", zone)
			}
			return nil
		case ctx.Err() != nil:
			return host.Hint(fmt.Errorf("timed out in %s: %s", last.Zone, last), "with no further use, the wait would end at "+snap.When(end))
		}

		goal := o.Zone.String()
		if o.atLine(last) {
			goal = "more than " + text.Percent(o.Keep[last.Key]) + " to be left"
		}
		state := fmt.Sprintf("%s %s %s, waiting for %s until %s", draw.Bold(look, draw.Ink(last.Zone), strings.ToUpper(last.Zone.String())),
			last.Key.Label(), text.Percent(last.Used), goal, snap.When(end))
		if o.Countdown {
			fmt.Fprint(env.Err, wrapOff, countdown(end.Sub(snap.Now)), "  ", state, wrapOn)
		} else if state != said {
			fmt.Fprintln(env.Err, state)
			said = state
		}
		select {
		case <-o.Tick:
		case <-ctx.Done():
		}
	}
}

// fillIn adds to a snapshot the limits that it has lost before their reset, as
// when the stored readings were emptied. A poll since then knows better.
func fillIn(cfg config.Config, snap usage.Snapshot, lastLimits []usage.Limit) usage.Snapshot {
	for _, earlier := range lastLimits {
		_, present := snap.Limit(earlier.Key)
		polled := slices.ContainsFunc(snap.Limits, func(l usage.Limit) bool { return l.Source == quota.FromEndpoint && l.At.After(earlier.At) })
		if !present && !polled {
			snap.Limits = append(snap.Limits, usage.NewSnapshot(cfg, snap.Now, earlier.Reading).Limits...)
		}
	}
	return snap
}

// A row that wrapped could not be drawn over.
const (
	clearLine = "\r\x1b[K"
	wrapOff   = "\x1b[?7l"
	wrapOn    = "\x1b[?7h"
)

// lastToClear returns the limit that blocks for longest, and when time alone frees
// it. With use standing still, zones only ease, and no reading outlives its reset.
func (o WaitOptions) lastToClear(cfg config.Config, snap usage.Snapshot) (last usage.Limit, end time.Time, blocked bool) {
	start := snap.Now.Truncate(time.Second)
	after := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	for _, l := range snap.Limits {
		if !o.blocks(l) {
			continue
		}
		clears := after(sort.Search(int(l.ResetsAt.Sub(start).Seconds()), func(seconds int) bool {
			later, known := usage.NewSnapshot(cfg, after(seconds), l.Reading).Limit(l.Key)
			return !known || !o.blocks(later)
		}))
		if !blocked || clears.After(end) {
			last, end, blocked = l, clears, true
		}
	}
	return last, end, blocked
}

func countdown(left time.Duration) string {
	s := int(max(left, 0).Round(time.Second).Seconds())
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}
