// Package wait blocks a script until there is budget.
//
// It reads the store as every view does, so it hears of other sessions' figures
// at once and asks the endpoint no more often than they would. All it says goes
// to stderr: stdout belongs to the commands around it.
package job

import (
	"context"
	"fmt"
	"sort"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// WaitOptions says what to wait for, and how.
type WaitOptions struct {
	// Zone is the tightest that will do.
	Zone  pace.Zone
	Model string
	// Tick brings each further look at the store.
	Tick <-chan time.Time
	// Countdown redraws one line, for a terminal.
	Countdown bool
}

// Wait returns nil once the zone is calm enough or unknown, and an error if ctx ends first.
func Wait(ctx context.Context, env host.Env, cfg config.Config, o WaitOptions) error {
	look := cfg.Look(env, o.Countdown)
	for waited, said := false, ""; ; waited = true {
		// It is opened anew because the user may log in to another account meanwhile.
		snap := usage.Open(env, cfg).Snapshot(usage.Query{Wait: true}).For(o.Model)
		binding, known := snap.Binding()
		if waited && o.Countdown {
			fmt.Fprint(env.Err, clearLine)
		}
		switch {
		case !known && !waited:
			fmt.Fprintln(env.Err, "Usage is unknown, so there is nothing to wait for.")
			return nil
		case !known:
			fmt.Fprintln(env.Err, "The limit has reset.")
			return nil
		case binding.Zone <= o.Zone:
			if waited {
				fmt.Fprintf(env.Err, "The zone is %s now.\n", binding.Zone)
			}
			return nil
		case ctx.Err() != nil:
			return host.Hint(fmt.Errorf("timed out in %s: %s", binding.Zone, binding),
				"with no further use, the wait would end at "+text.Clock(calmAt(cfg, snap, o.Zone), snap.Now))
		}

		end := calmAt(cfg, snap, o.Zone)
		state := fmt.Sprintf("%s %s %s, waiting for %s until %s", look.Bold(bar.Ink(binding.Zone), strings.ToUpper(binding.Zone.String())),
			binding.Key.Label(), text.Percent(binding.Used), o.Zone, text.Clock(end, snap.Now))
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

// A line that wrapped could not be drawn over.
const (
	clearLine = "\r\x1b[K"
	wrapOff   = "\x1b[?7l"
	wrapOn    = "\x1b[?7h"
)

// calmAt returns when time alone brings a zone about. With use standing still,
// zones only ease, and no reading outlives its reset.
func calmAt(cfg config.Config, snap usage.Snapshot, zone pace.Zone) time.Time {
	replay := usage.NewReplay(cfg)
	start, last := snap.Now.Truncate(time.Second), snap.Now
	for _, l := range snap.Limits {
		replay.Add(l.Reading)
		if l.ResetsAt.After(last) {
			last = l.ResetsAt
		}
	}
	after := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	return after(sort.Search(int(last.Sub(start).Seconds()), func(seconds int) bool {
		return replay.Snapshot(after(seconds)).For(snap.Model).Zone() <= zone
	}))
}

func countdown(left time.Duration) string {
	s := int(max(left, 0).Round(time.Second).Seconds())
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}
