package notify

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

const (
	// A wait whose end moves off by more than this, as from one limit's reset to another's, is news again.
	longerWait = time.Hour
	// Spare work waits many times a day, and is meant to. So its waits are announced this far apart.
	spareWaitEvery = 24 * time.Hour
)

// A wait is what is known of the waiting work, beyond a snapshot's count.
type wait struct {
	// last is the client whose wait ends last.
	last gatestore.Client
	// spare is set if all of the work is spare.
	spare bool
}

func readWait(env host.Env, cfg config.Config, account *usage.Store) (w wait) {
	clients := slices.DeleteFunc(gatestore.Waits(env, account), func(c gatestore.Client) bool { return c.Closed })
	if len(clients) == 0 {
		return w
	}
	w.last = slices.MaxFunc(clients, func(a, b gatestore.Client) int { return a.Waiting.Until.Compare(b.Waiting.Until) })
	w.spare = !slices.ContainsFunc(clients, func(c gatestore.Client) bool {
		return !c.InJob && !gatestore.ReadSession(env, c.Session).IsSpare(env, cfg, c.Dir)
	}) && !slices.ContainsFunc(gatestore.Jobs(env), func(j gatestore.JobSummary) bool { return j.State == gatestore.JobWaiting && !j.Spare })
	return w
}

// announcedWait is the part of alerts.json about waiting work.
type announcedWait struct {
	// Waiting is set from the alert that work waits to the alert that it goes on, and Until is the end that was last given.
	Waiting bool      `json:"waiting,omitempty"`
	Until   time.Time `json:"until,omitzero"`
	// SpareAt is when a wait of spare work was last announced.
	SpareAt time.Time `json:"spare_at,omitzero"`
}

// next returns what has been announced after a snapshot. If that differs, there is news.
func (a announcedWait) next(snap usage.Snapshot, w wait) announcedWait {
	switch {
	case snap.Waiting.Agents == 0:
		return announcedWait{SpareAt: a.SpareAt}
	case a.Waiting && (a.Until.IsZero() || snap.Waiting.Until.Sub(a.Until) <= longerWait):
		return a
	case w.spare && snap.Now.Sub(a.SpareAt).Abs() < spareWaitEvery:
		return a
	case w.spare:
		a.SpareAt = snap.Now.UTC()
	}
	return announcedWait{true, snap.Waiting.Until.UTC(), a.SpareAt}
}

// advice says how long the work waits and why, and how to let it go on where that is possible.
func (w wait) advice(snap usage.Snapshot) string {
	advice := "It waits for " + text.Span(snap.Waiting.Until.Sub(snap.Now))
	if w.last.Reason != "" {
		advice += ", " + text.Clean(w.last.Reason)
	}
	advice += ". It then goes on by itself, if its session is still open."
	switch {
	case w.last.Firm:
		return advice
	case w.last.InJob:
		advice += " To go on now, run `glidepath allow`."
	default:
		advice += " To go on now, type " + wording.GoCommand + " in that session."
	}
	if (policy.State{Snapshot: snap}).HasCredits() {
		advice += " " + policy.CostsMoney
	}
	return advice
}
