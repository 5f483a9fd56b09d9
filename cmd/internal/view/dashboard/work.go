package dashboard

import (
	"cmp"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/job"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/calendar"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/tui"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// work lists an account's open sessions, its jobs, and the sessions that were
// closed while work waited. A job's sessions are part of its row.
func (s *source) work(live tui.Live, cfg config.Config, store *usage.Store, log decisions) []tui.Work {
	now, waits := live.Snapshot.Now, gatestore.Waits(s.env, store)
	jobs := s.jobs(live, store)
	var rows []tui.Work
	add := func(id, dir string) {
		listed := func(w tui.Work) bool { return w.State < tui.Stopped && slices.Contains(w.Sessions, id) }
		if !slices.ContainsFunc(jobs, listed) && !slices.ContainsFunc(rows, listed) {
			spare := gatestore.ReadSession(s.env, id).IsSpare(s.env, cfg, dir)
			rows = append(rows, tui.Work{ID: id, Project: project.Name(project.Of(dir)), Sessions: []string{id}, Spare: spare})
		}
	}
	for _, session := range live.Sessions {
		add(session.ID, session.Dir)
	}
	var closed []tui.Work
	for _, c := range gatestore.SessionWaits(s.env, store) {
		if !c.Closed {
			add(c.Session, c.Dir)
		} else if !slices.ContainsFunc(rows, func(w tui.Work) bool { return w.ID == c.Session }) {
			closed = append(closed, tui.Work{
				ID: c.Session, Project: project.Name(project.Of(c.Dir)), Sessions: []string{c.Session},
				State: tui.Stopped, Ended: c.SeenAt, Resume: gatestore.GoOn(c.Session, true), Reason: "It was closed while work waited.",
			})
		}
	}
	rows = slices.Concat(rows, jobs, closed)
	// What runs keeps its order whatever it is doing, so that rows do not jump.
	rank := map[tui.WorkState]int{tui.Stopped: 1, tui.Finished: 2, tui.Failed: 2}
	slices.SortStableFunc(rows, func(a, b tui.Work) int {
		return cmp.Compare(rank[a.State], rank[b.State])
	})
	for i := range rows {
		w := &rows[i]
		if len(w.Sessions) > 0 {
			w.Title = s.titles.of(store.Account.ConfigDir, w.Sessions[0], now)
		}
		w.Decisions = log.of(w.Sessions...)
		if w.State < tui.Stopped {
			s.addActivity(w, live, waits)
		}
	}
	return rows
}

// addActivity adds what a row's sessions are doing or waiting for.
func (s *source) addActivity(w *tui.Work, live tui.Live, waits []gatestore.Client) {
	now := live.Snapshot.Now
	for _, id := range w.Sessions {
		if override := gatestore.ReadSession(s.env, id).Override; override.InForce(now) {
			w.FreeUntil = override.Until
		}
	}
	for _, session := range live.Sessions {
		if slices.Contains(w.Sessions, session.ID) && (session.Busy || session.Agents > 0) {
			w.State, w.Agents = max(w.State, tui.Working), w.Agents+session.Agents
		}
	}
	for _, c := range waits {
		if !c.Closed && slices.Contains(w.Sessions, c.Session) {
			w.State, w.Waiting, w.Firm = tui.Waiting, c.Waiting, c.Firm
			w.Reason = c.Waiting.Sentence(now) + ", " + c.Reason + "."
		}
	}
}

// jobs returns the rows of the account's jobs that run, are unfinished or have ended today.
func (s *source) jobs(live tui.Live, store *usage.Store) (rows []tui.Work) {
	const most = 50 // Each costs a read of its record.
	now := live.Snapshot.Now
	states := map[gatestore.JobState]tui.WorkState{
		gatestore.JobRunning: tui.Working, gatestore.JobWaiting: tui.Waiting,
		gatestore.JobStopped: tui.Stopped, gatestore.JobFinished: tui.Finished, gatestore.JobFailed: tui.Failed,
	}
	for _, j := range gatestore.Jobs(s.env) {
		endedToday := j.State != gatestore.JobStopped && !j.EndedAt.Before(calendar.DayStart(now, 0))
		if len(rows) == most || !j.IsLive() && !j.Unfinished && !endedToday {
			continue
		}
		record, _ := gatestore.ReadJob(s.env, j.ID) // Without it, the summary is all that is shown.
		// A job whose account is not listed is shown with every account, so that it is never hidden.
		if slices.ContainsFunc(live.Accounts, func(a usage.Account) bool { return a.Key == record.Account && a.Key != store.Account.Key }) {
			continue
		}
		w := tui.Work{
			ID: j.ID, Job: true, Project: project.Name(project.Of(j.Dir)), State: states[j.State], Spare: j.Spare,
			Waiting: usage.Waiting{Until: j.Until}, Ended: j.EndedAt, Resume: gatestore.GoOn(j.ID, false),
			Reason: "It " + job.Outcome(j, now) + ". It has " + job.Duration(j) + ".",
		}
		for _, client := range append([]gatestore.JobClient{{Session: j.Session}}, record.Clients...) {
			if client.Session != "" && !slices.Contains(w.Sessions, client.Session) {
				w.Sessions = append(w.Sessions, client.Session)
			}
		}
		w.Firm = j.State == gatestore.JobWaiting // unless one of its sessions says otherwise
		rows = append(rows, w)
	}
	return rows
}

// pointsToday returns each session's points of the week since a time. What went
// before the week's first reading is today's only if the week began today.
func pointsToday(view *ledger.View, morning time.Time, beganToday bool) map[string]tui.Share {
	table := view.Table(ledger.Query{By: ledger.BySession, Limit: usage.SevenDay, Since: morning})
	if !beganToday {
		for i := range table.Rows {
			table.Rows[i].Guessed = 0
		}
	}
	today := map[string]tui.Share{}
	for _, share := range shares(table) {
		today[share.ID] = share
	}
	return today
}
