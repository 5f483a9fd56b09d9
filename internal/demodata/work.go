package demodata

import (
	"os/exec"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
)

// sessionRow makes a session's row of the Work view.
func sessionRow(session tuidata.Session) tuidata.Work {
	past := pastSessions()
	title := past[slices.IndexFunc(past, func(s pastSession) bool { return s.id == session.ID })].title
	return tuidata.Work{ID: session.ID, Title: title, Project: session.Project, Sessions: []string{session.ID}}
}

// jobRows are a spare job that waits for its glide path, and one that stopped at its budget last night.
func jobRows(clock text.Clock, now time.Time) []tuidata.Work {
	until, stopped := now.Add(2*time.Hour), now.Add(-14*time.Hour)
	return []tuidata.Work{{
		ID: "k3f9", Job: true, Title: "Rotate the TLS keys", Project: "infra", Sessions: []string{"infra"},
		State: tuidata.Waiting, Spare: true, Firm: true, Waiting: quota.Waiting{Until: until},
		Reason: "It waits until " + clock.When(until, now) + ", to use only what would otherwise expire of the 5-hour limit.",
	}, {
		ID: "7q2m", Job: true, Title: "Migrate to Postgres", Project: "api",
		State: tuidata.Stopped, Ended: stopped, Resume: "glidepath resume 7q2m",
		Reason: "It stopped, as it has spent the 7 points of the weekly limit that it may.",
	}}
}

// letGo returns a row as it is while nothing keeps it waiting.
func letGo(w tuidata.Work) tuidata.Work {
	if w.State == tuidata.Waiting {
		w.State, w.Waiting, w.Firm, w.Reason = tuidata.Working, quota.Waiting{}, false, ""
	}
	return w
}

// rows returns the account's work as the user's keys have left it.
func (a *account) rows() (rows []tuidata.Work) {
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
func (s *Source) change(live tuidata.Live, id string, edit func(rows []tuidata.Work, at int) []tuidata.Work) (string, error) {
	a := s.account(live.Account.Key)
	a.mu.Lock()
	defer a.mu.Unlock()
	if at := slices.IndexFunc(a.work, func(w tuidata.Work) bool { return w.ID == id }); at >= 0 {
		a.work = edit(a.work, at)
	}
	return "this is the demo: no real work has changed", nil
}

// GoOn frees one of the demo's rows, or ends that.
func (s *Source) GoOn(live tuidata.Live, w tuidata.Work) (string, error) {
	return s.change(live, w.ID, func(rows []tuidata.Work, at int) []tuidata.Work {
		rows[at].FreeUntil = time.Time{}
		if w.FreeUntil.IsZero() {
			rows[at].FreeUntil = live.Snapshot.Now.Add(30 * time.Minute)
		}
		return rows
	})
}

// ToggleSpare makes one of the demo's rows spare, or ordinary again.
func (s *Source) ToggleSpare(live tuidata.Live, w tuidata.Work) (string, error) {
	return s.change(live, w.ID, func(rows []tuidata.Work, at int) []tuidata.Work {
		rows[at].Spare = !w.Spare
		return rows
	})
}

// Resume shows one of the demo's rows at work again, and has no command to run.
func (s *Source) Resume(live tuidata.Live, w tuidata.Work) (*exec.Cmd, error) {
	_, err := s.change(live, w.ID, func(rows []tuidata.Work, at int) []tuidata.Work {
		rows[at].State, rows[at].Reason = tuidata.Working, ""
		return rows
	})
	return nil, err
}

// Dismiss takes a row off the demo's list.
func (s *Source) Dismiss(live tuidata.Live, w tuidata.Work) (string, error) {
	return s.change(live, w.ID, func(rows []tuidata.Work, at int) []tuidata.Work { return slices.Delete(rows, at, at+1) })
}
