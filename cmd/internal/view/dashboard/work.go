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
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// work lists an account's open sessions, its jobs, and the sessions that were
// closed while work waited. A job's sessions are part of its row.
func (s *source) work(live tuidata.Live, cfg config.Config, store *usage.Store, log decisions) []tuidata.Work {
	now, waits := live.Snapshot.Now, gatestore.Waits(s.env, store)
	jobs := s.jobs(live, store)
	var rows []tuidata.Work
	add := func(id, dir string) {
		listed := func(w tuidata.Work) bool { return w.State < tuidata.Stopped && slices.Contains(w.Sessions, id) }
		if !slices.ContainsFunc(jobs, listed) && !slices.ContainsFunc(rows, listed) {
			spare := gatestore.ReadSession(s.env, id).IsSpare(s.env, cfg, dir)
			rows = append(rows, tuidata.Work{ID: id, Project: project.Name(project.Of(dir)), Sessions: []string{id}, Spare: spare})
		}
	}
	for _, session := range live.Sessions {
		add(session.ID, session.Dir)
	}
	var closed []tuidata.Work
	for _, c := range gatestore.SessionWaits(s.env, store) {
		if !c.Closed {
			add(c.Session, c.Dir)
		} else if !slices.ContainsFunc(rows, func(w tuidata.Work) bool { return w.ID == c.Session }) {
			closed = append(closed, tuidata.Work{
				ID: c.Session, Project: project.Name(project.Of(c.Dir)), Sessions: []string{c.Session},
				State: tuidata.Stopped, Ended: c.SeenAt, Resume: gatestore.GoOn(c.Session, true), Reason: "It was closed while work waited.",
			})
		}
	}
	rows = slices.Concat(rows, jobs, closed)
	// What runs keeps its order whatever it is doing, so that rows do not jump.
	rank := map[tuidata.WorkState]int{tuidata.Stopped: 1, tuidata.Finished: 2, tuidata.Failed: 2}
	slices.SortStableFunc(rows, func(a, b tuidata.Work) int {
		return cmp.Compare(rank[a.State], rank[b.State])
	})
	for i := range rows {
		w := &rows[i]
		if len(w.Sessions) > 0 {
			w.Title = s.titles.of(store.Account.ConfigDir, w.Sessions[0], now)
		}
		w.Decisions = log.of(w.Sessions...)
		if w.State < tuidata.Stopped {
			s.addActivity(w, live, waits)
		}
	}
	return rows
}

// addActivity adds what a row's sessions are doing or waiting for.
func (s *source) addActivity(w *tuidata.Work, live tuidata.Live, waits []gatestore.Client) {
	now := live.Snapshot.Now
	for _, id := range w.Sessions {
		if override := gatestore.ReadSession(s.env, id).Override; override.InForce(now) {
			w.FreeUntil = override.Until
		}
	}
	for _, session := range live.Sessions {
		if slices.Contains(w.Sessions, session.ID) && (session.Busy || session.Agents > 0) {
			w.State, w.Agents = max(w.State, tuidata.Working), w.Agents+session.Agents
		}
	}
	for _, c := range waits {
		if !c.Closed && slices.Contains(w.Sessions, c.Session) {
			w.State, w.Waiting, w.Firm = tuidata.Waiting, c.Waiting, c.Firm
			w.Reason = c.Waiting.On(live.Snapshot.Clock).Sentence(now) + ", " + c.Reason + "."
		}
	}
}

// jobs returns the rows of the account's jobs that run, are unfinished or have ended today.
func (s *source) jobs(live tuidata.Live, store *usage.Store) (rows []tuidata.Work) {
	const most = 50 // Each costs a read of its record.
	now := live.Snapshot.Now
	states := map[gatestore.JobState]tuidata.WorkState{
		gatestore.JobRunning: tuidata.Working, gatestore.JobWaiting: tuidata.Waiting,
		gatestore.JobStopped: tuidata.Stopped, gatestore.JobFinished: tuidata.Finished, gatestore.JobFailed: tuidata.Failed,
	}
	for _, j := range gatestore.Jobs(s.env) {
		endedToday := j.State != gatestore.JobStopped && !j.EndedAt.Before(calendar.DayStart(now, 0))
		if len(rows) == most || !j.IsLive() && !j.Unfinished && !endedToday {
			continue
		}
		record, _ := gatestore.ReadJob(s.env, j.ID) // Without it, the summary is all that is shown.
		// A job whose account is not listed is shown with every account, so that it is never hidden.
		if slices.ContainsFunc(live.Accounts, func(a quota.Account) bool { return a.Key == record.Account && a.Key != store.Account.Key }) {
			continue
		}
		w := tuidata.Work{
			ID: j.ID, Job: true, Project: project.Name(project.Of(j.Dir)), State: states[j.State], Spare: j.Spare,
			Waiting: quota.Waiting{Until: j.Until}, Ended: j.EndedAt, Resume: gatestore.GoOn(j.ID, false),
			Reason: "It " + job.Outcome(j, live.Snapshot.Clock, now) + ". It has " + job.Duration(j) + ".",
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
func pointsToday(view *ledger.View, morning time.Time, beganToday bool) map[string]tuidata.Share {
	table := view.Table(ledger.Query{By: ledger.BySession, Limit: usage.SevenDay, Since: morning})
	if !beganToday {
		for i := range table.Rows {
			table.Rows[i].Guessed = 0
		}
	}
	today := map[string]tuidata.Share{}
	for _, share := range shares(table) {
		today[share.ID] = share
	}
	return today
}
