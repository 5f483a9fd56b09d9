package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// Item is a job, or a session outside any job whose work waits or was left waiting.
// A session's ID is its own, its start is that of the wait, and it has no points.
type Item struct {
	store.JobSummary
	IsSession bool
	// Agents counts the threads of a session that wait, or did.
	Agents int
	// Firm is set for a wait at a line that the user has set explicitly, which no command ends.
	Firm bool
}

// GoOn returns the command that lets the work go on, or "" if it needs none.
func (i Item) GoOn() string {
	switch {
	case i.State == store.JobWaiting && i.Firm:
		return ""
	case i.State == store.JobWaiting && i.IsSession:
		return wording.GoCommand
	case i.State == store.JobWaiting:
		return "glidepath allow"
	case i.State == store.JobStopped, i.State == store.JobFailed:
		return store.GoOn(i.ID, i.IsSession)
	}
	return ""
}

// List returns the work that runs or waits, then what is unfinished, and then past jobs. Within each the latest is first.
func List(env host.Env, cfg config.Config) []Item {
	jobs, account := store.Jobs(env), usage.Open(env, cfg)
	all := slices.Grow(sessions(env, account), len(jobs))
	// The past jobs are in order already, and can be many.
	for _, job := range jobs {
		if job.IsLive() || job.Unfinished {
			all = append(all, Item{JobSummary: job, Firm: job.State == store.JobWaiting && isFirm(env, account, job)})
		}
	}
	slices.SortStableFunc(all, func(a, b Item) int { return store.CompareJobs(a.JobSummary, b.JobSummary) })
	for _, job := range jobs {
		if !job.IsLive() && !job.Unfinished {
			all = append(all, Item{JobSummary: job})
		}
	}
	return all
}

func sessions(env host.Env, account *usage.Store) (items []Item) {
	for _, c := range store.SessionWaits(env, account) {
		s := store.JobSummary{
			ID: c.Session, Session: c.Session, Dir: c.Dir, StartedAt: c.Since,
			State: store.JobWaiting, Reason: c.Reason, Until: c.Waiting.Until, Waited: max(env.Now().Sub(c.Since), 0),
		}
		if c.Closed {
			s.State, s.Reason, s.Unfinished = store.JobStopped, "it was closed while work waited", true
			s.EndedAt, s.Until, s.Waited = c.SeenAt, time.Time{}, max(c.SeenAt.Sub(c.Since), 0)
		}
		items = append(items, Item{JobSummary: s, IsSession: true, Agents: c.Waiting.Agents, Firm: c.Firm})
	}
	return items
}

// isFirm reports whether `allow` would leave a job waiting, as it does one of another account.
func isFirm(env host.Env, account *usage.Store, job store.JobSummary) bool {
	return !slices.ContainsFunc(store.Waits(env, account), func(c store.Client) bool {
		return c.InJob && !c.Firm && c.Reason == job.Reason && c.Waiting.Until.Equal(job.Until)
	})
}

// Find returns the item with an id, of which the start is enough.
func Find(env host.Env, cfg config.Config, typed string) (Item, error) {
	start := strings.ToLower(strings.TrimSpace(typed))
	found := slices.DeleteFunc(List(env, cfg), func(item Item) bool { return start == "" || !strings.HasPrefix(item.ID, start) })
	switch len(found) {
	case 0:
		// The list leaves out a record that cannot be read.
		if _, err := store.ReadJob(env, start); errors.Is(err, state.ErrDamaged) || state.IsNewer(err) {
			return Item{}, fmt.Errorf("cannot read job %s: %w", start, err)
		}
		return Item{}, host.Hint(fmt.Errorf("there is no job %q", typed), "`glidepath jobs` lists those of the last two weeks")
	case 1:
		return found[0], nil
	}
	return Item{}, host.Hint(fmt.Errorf("%d ids start with %q", len(found), typed), "give more of the id, as `glidepath jobs` shows it")
}

// Dismiss stops showing an item as unfinished.
func Dismiss(env host.Env, cfg config.Config, item Item) error {
	err := state.ErrBusy
	if item.IsSession && !item.IsLive() {
		err = store.Dismiss(env, usage.Open(env, cfg), item.ID)
	} else if !item.IsLive() {
		err = store.DismissJob(env, item.ID)
	}
	if errors.Is(err, state.ErrBusy) {
		return fmt.Errorf("%s is still running, so it cannot be dismissed", item.ID)
	}
	return err
}
