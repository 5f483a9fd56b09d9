package dashboard

import (
	"cmp"
	"sync"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/tui"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// catchUp is how far the ledger may fall behind the readings.
const catchUp = time.Minute

// spend holds the ledger's answer until the question or the ledger changes.
type spend struct {
	mu    sync.Mutex
	asked question
	last  tui.Spend
	// history is the history's stamp when a refresh was last started for it, at nudged.
	history stamp
	nudged  time.Time
}

type question struct {
	account string
	ledger  int64
	starts  [2]int64
}

func traced() [2]usage.Key { return [2]usage.Key{usage.FiveHour, usage.SevenDay} }

func (s *spend) load(env host.Env, cfg config.Config, store *usage.Store, snap usage.Snapshot, loggedIn bool) tui.Spend {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch history := stampOf(store.Dir().History().Path); {
	case s.nudged.IsZero():
		s.history, s.nudged = history, snap.Now
	case loggedIn && history != s.history && snap.Now.Sub(s.nudged).Abs() >= catchUp:
		s.history, s.nudged = history, snap.Now
		state.LogFault(env, "refresh", env.Detach("refresh"))
	}

	book := ledger.New(env, cfg, store)
	asked := question{account: store.Account.Key, ledger: book.Modified().UnixNano()}
	for i, key := range traced() {
		if l, found := snap.Limit(key); found && l.Started() {
			asked.starts[i] = l.Start().UnixMilli()
		}
	}
	if asked == s.asked && s.last.Err == nil {
		return s.last
	}
	s.asked, s.last = asked, tui.Spend{Limits: map[usage.Key]tui.Breakdown{}}
	for i, key := range traced() {
		if asked.starts[i] == 0 {
			continue
		}
		var b tui.Breakdown
		for by, list := range map[ledger.By]*[]tui.Share{
			ledger.ByProject: &b.Projects, ledger.BySession: &b.Sessions, ledger.ByModel: &b.Models, ledger.ByAgent: &b.Agents,
		} {
			table, err := book.Stored(ledger.Query{By: by, Limit: key, Since: time.UnixMilli(asked.starts[i])})
			s.last.Err = cmp.Or(s.last.Err, err)
			*list, b.Unseen, b.ByPrice = shares(table, by, snap.Now), table.Before.Used, !table.Metered()
		}
		s.last.Limits[key] = b
	}
	return s.last
}

func shares(table ledger.Table, by ledger.By, now time.Time) []tui.Share {
	var list []tui.Share
	for _, row := range table.Rows {
		share := tui.Share{ID: row.Key, Name: row.Key, Percent: table.Share(row), Elsewhere: row.Requests == 0}
		if row.HasPoints() {
			share.Points = new(row.Points)
		}
		switch {
		case share.Elsewhere:
		case by == ledger.ByProject:
			share.Name = project.Name(row.Key)
		case by == ledger.BySession:
			share.Name = sessionName(project.Name(row.Project), row.First, now)
		}
		list = append(list, share)
	}
	return list
}

// sessionName tells a session by its project and its first request in the window.
func sessionName(project string, first, now time.Time) string {
	return project + " " + text.Clock(first.Truncate(time.Minute), now)
}
