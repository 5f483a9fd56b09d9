package demo

import (
	"os/exec"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/tui"
	"github.com/glidepath/glidepath/usage"
)

// sessionRow makes a session's row of the Work view.
func sessionRow(session tui.Session) tui.Work {
	past := pastSessions()
	title := past[slices.IndexFunc(past, func(s pastSession) bool { return s.id == session.ID })].title
	return tui.Work{ID: session.ID, Title: title, Project: session.Project, Sessions: []string{session.ID}}
}

// jobRows are a spare job that waits for its glide path, and one that stopped at its budget last night.
func jobRows(now time.Time) []tui.Work {
	until, stopped := now.Add(2*time.Hour), now.Add(-14*time.Hour)
	return []tui.Work{{
		ID: "k3f9", Job: true, Title: "Rotate the TLS keys", Project: "infra", Sessions: []string{"infra"},
		State: tui.Waiting, Spare: true, Firm: true, Waiting: usage.Waiting{Until: until},
		Reason: "It waits until " + text.Clock(until, now) + ", to use only what would otherwise expire of the 5-hour limit.",
	}, {
		ID: "7q2m", Job: true, Title: "Migrate to Postgres", Project: "api",
		State: tui.Stopped, Ended: stopped, Resume: "glidepath resume 7q2m",
		Reason: "It stopped, as it has spent the 7 points of the weekly limit that it may.",
	}}
}

// letGo returns a row as it is while nothing keeps it waiting.
func letGo(w tui.Work) tui.Work {
	if w.State == tui.Waiting {
		w.State, w.Waiting, w.Firm, w.Reason = tui.Working, usage.Waiting{}, false, ""
	}
	return w
}

// rows returns the account's work as the user's keys have left it.
func (a *account) rows() (rows []tui.Work) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, w := range a.work {
		if !w.Firm && (a.open.Load() || !w.FreeUntil.IsZero()) || w.Job && !w.Spare {
			w = letGo(w)
		}
		rows = append(rows, w)
	}
	return rows
}

// change edits the account's list of work at a row.
func (s *Source) change(live tui.Live, id string, edit func(rows []tui.Work, at int) []tui.Work) (string, error) {
	a := s.account(live.Account.Key)
	a.mu.Lock()
	defer a.mu.Unlock()
	if at := slices.IndexFunc(a.work, func(w tui.Work) bool { return w.ID == id }); at >= 0 {
		a.work = edit(a.work, at)
	}
	return "this is the demo: no real work has changed", nil
}

// GoOn frees one of the demo's rows, or ends that.
func (s *Source) GoOn(live tui.Live, w tui.Work) (string, error) {
	return s.change(live, w.ID, func(rows []tui.Work, at int) []tui.Work {
		rows[at].FreeUntil = time.Time{}
		if w.FreeUntil.IsZero() {
			rows[at].FreeUntil = live.Snapshot.Now.Add(30 * time.Minute)
		}
		return rows
	})
}

// ToggleSpare makes one of the demo's rows spare, or ordinary again.
func (s *Source) ToggleSpare(live tui.Live, w tui.Work) (string, error) {
	return s.change(live, w.ID, func(rows []tui.Work, at int) []tui.Work {
		rows[at].Spare = !w.Spare
		return rows
	})
}

// Resume shows one of the demo's rows at work again, and has no command to run.
func (s *Source) Resume(live tui.Live, w tui.Work) (*exec.Cmd, error) {
	_, err := s.change(live, w.ID, func(rows []tui.Work, at int) []tui.Work {
		rows[at].State, rows[at].Reason = tui.Working, ""
		return rows
	})
	return nil, err
}

// Dismiss takes a row off the demo's list.
func (s *Source) Dismiss(live tui.Live, w tui.Work) (string, error) {
	return s.change(live, w.ID, func(rows []tui.Work, at int) []tui.Work { return slices.Delete(rows, at, at+1) })
}
