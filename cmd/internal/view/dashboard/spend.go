package dashboard

import (
	"cmp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/why"
	"github.com/glidepath/glidepath/internal/calendar"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/transcript"
	"github.com/glidepath/glidepath/usage"
)

// ledgerUpdates starts a refresh when the ledger has fallen behind the readings.
type ledgerUpdates struct {
	mu sync.Mutex
	// history is the history's stamp when a refresh was last started for it, at startedAt.
	history   stamp
	startedAt time.Time
}

func (u *ledgerUpdates) startIfDue(env host.Env, store *usage.Store, now time.Time) {
	const interval = time.Minute
	u.mu.Lock()
	defer u.mu.Unlock()
	switch history := stampOf(store.Dir().History().Path); {
	case u.startedAt.IsZero():
		u.history, u.startedAt = history, now
	case history != u.history && now.Sub(u.startedAt).Abs() >= interval:
		u.history, u.startedAt = history, now
		state.LogFault(env, "refresh", env.Detach("refresh"))
	}
}

// spendCache holds the ledger's answer until the question or the ledger changes.
type spendCache struct {
	mu    sync.Mutex
	asked spendQuestion
	last  tuidata.Spend
}

type spendQuestion struct {
	account, project string
	ledgerModified   int64
	// starts has the start of each of the tracedLimits, or 0.
	starts [2]int64
	// morning is the start of the day, or of the week if that is later.
	morning int64
}

// tracedLimits are those whose points the ledger shares out.
func tracedLimits() [2]usage.Key { return [2]usage.Key{usage.FiveHour, usage.SevenDay} }

// load returns the spend of one project, or with "" of all.
func (c *spendCache) load(env host.Env, stored *ledger.Ledger, account quota.Account, snap usage.Snapshot, project string) tuidata.Spend {
	c.mu.Lock()
	defer c.mu.Unlock()
	asked := spendQuestion{account: account.Key, project: project, ledgerModified: stored.Modified().UnixNano()}
	for i, key := range tracedLimits() {
		if l, found := snap.Limit(key); found && l.Started() {
			asked.starts[i] = l.Start().UnixMilli()
		}
	}
	asked.morning = max(calendar.DayStart(snap.Now, 0).UnixMilli(), asked.starts[1])
	if asked == c.asked && c.last.Err == nil {
		return c.last
	}
	c.asked, c.last = asked, tuidata.Spend{Limits: map[usage.Key]tuidata.Breakdown{}}
	c.last.Err = stored.ReadStored(func(view *ledger.View) {
		for i, key := range tracedLimits() {
			if asked.starts[i] != 0 {
				query := ledger.Query{Limit: key, Since: time.UnixMilli(asked.starts[i]), Project: project}
				c.last.Limits[key] = breakdown(env, view, query, account.ConfigDir, snap)
			}
		}
		if asked.starts[1] != 0 && project == "" {
			c.last.Today = pointsToday(view, time.UnixMilli(asked.morning), asked.morning == asked.starts[1])
		}
	})
	// The answer took far more memory than it keeps, and an idle dashboard makes too little garbage to get that collected.
	debug.FreeOSMemory()
	return c.last
}

func breakdown(env host.Env, view *ledger.View, query ledger.Query, configDir string, snap usage.Snapshot) tuidata.Breakdown {
	by := func(by ledger.By) ledger.Table {
		query.By = by
		return view.Table(query)
	}
	findings := view.Findings(query)
	sessions := findings.Table
	b := tuidata.Breakdown{
		Projects: shares(by(ledger.ByProject)), Sessions: shares(sessions), Models: shares(by(ledger.ByModel)), Agents: shares(by(ledger.ByAgent)),
		ByPrice: !sessions.Metered(), Missing: view.Missing(query.Since, query.Until).Sentence(snap.Clock, snap.Now),
	}
	if query.Project == "" && sessions.Total.Guessed == 0 {
		b.Unseen = sessions.Before.Used
	}
	if machines := shares(by(ledger.ByMachine)); len(machines) > 1 && slices.ContainsFunc(machines[1:], isKnown) {
		b.Machines = machines
	}
	for i, share := range b.Projects {
		b.Projects[i].Name = project.Name(share.ID)
	}
	// No list shows more rows than this, and a title costs a read of its transcript.
	const titled = 12
	for i, row := range sessions.Rows {
		if row.Requests == 0 {
			continue
		}
		b.Sessions[i].Name = project.Name(row.Project) + " " + snap.When(row.First.Truncate(time.Minute))
		if i < titled && configDir != "" {
			title, _ := transcript.Title(transcript.Locate(configDir, row.Key)) // Another machine's session has no transcript here.
			b.Sessions[i].Name = cmp.Or(strings.TrimSpace(title), b.Sessions[i].Name)
		}
	}
	for _, a := range why.Advise(env, findings) {
		b.Findings = append(b.Findings, tuidata.Finding{Title: a.Title, Size: a.Size, Saving: a.Saving, Trend: a.Trend, Evidence: a.Evidence, Change: a.Change})
	}
	return b
}

func isKnown(share tuidata.Share) bool { return !share.Elsewhere }

func shares(table ledger.Table) (list []tuidata.Share) {
	for _, row := range table.Rows {
		share := tuidata.Share{ID: row.Key, Name: row.Key, Percent: table.Share(row), Elsewhere: row.Requests == 0, Guessed: row.Guessed > 0}
		if row.HasAnyPoints() {
			share.Points = new(row.AllPoints())
		}
		list = append(list, share)
	}
	return list
}
