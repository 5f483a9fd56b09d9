// Package demodata makes up the data of `glidepath --demo`. It reads and writes nothing.
//
// The subscriber has two accounts, and it is 12:20 last Friday. The first account
// has had a heavy morning, and on the second some agents wait for a reset. The
// readings go through the same merge, zones and forecast as real ones.
package demodata

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// Source is a tui.Source, with all of its optional interfaces.
type Source struct{ work, home *account }

type account struct {
	tuidata.AccountSummary
	history  tuidata.History
	sessions []tuidata.Session
	gate     tuidata.Gate
	// open is set while the user has the gate open.
	open atomic.Bool

	mu   sync.Mutex
	work []tuidata.Work
}

// New returns the demo, in the week and the time zone of today.
func New(today time.Time, clock text.Clock) *Source {
	year, month, day := today.Date()
	now := time.Date(year, month, day-int(today.Weekday()+7-time.Friday)%7, 12, 20, 0, 0, today.Location())

	work := newAccount("work", "Max 5x", clock, now, weeksOfReadings(now), workSpawns(), []tuidata.Session{
		newSession("api", "claude-opus-5-6", 124_000), newSession("docs", "claude-fable-5-1", 272_000), newSession("web", "claude-sonnet-5-6", 348_000),
	})
	work.sessions[0].Neighbor = true
	work.Snapshot.Credits = &quota.Credits{Used: 18.75, Limit: new(50.0), Currency: "USD", Decimals: 2, CanPay: true, At: now}
	work.work = append(work.work, jobRows(clock, now)...)

	home := newAccount("home", "Pro", clock, now, morningOfReadings(now), homeSpawns(), []tuidata.Session{newSession("api", "claude-opus-5-6", 88_000)})
	short, _ := home.Snapshot.Limit(usage.FiveHour)
	waits := &home.work[0]
	waits.State, waits.Waiting = tuidata.Waiting, quota.Waiting{Agents: waits.Agents, Until: short.ResetsAt}.On(clock)
	waits.Reason = waits.Waiting.Sentence(now) + ", to leave you 3% of the 5-hour limit."
	return &Source{work, home}
}

func newAccount(name, plan string, clock text.Clock, now time.Time, readings []usage.Reading, spawns []spawn, sessions []tuidata.Session) *account {
	a := &account{sessions: sessions, AccountSummary: tuidata.AccountSummary{
		Account: quota.Account{Key: name, Name: name, Label: name + "@example.com"}, Plan: plan,
		Snapshot: usage.NewSnapshot(config.Config{Clock: string(clock)}, now, readings...).For("claude-opus-5-6"),
	}}
	a.Snapshot.Poll.State = quota.PollOK
	var builder tuidata.HistoryBuilder
	for _, r := range readings {
		builder.Add(r, now.Location())
	}
	a.history = builder.History()
	for _, session := range sessions {
		a.work = append(a.work, sessionRow(session))
	}
	a.runGate(readings, spawns)
	return a
}

func newSession(project, model string, tokens int64) tuidata.Session {
	fill := quota.Context{Tokens: &tokens, Percent: new(float64(tokens) / 4000)}
	return tuidata.Session{ID: project, Project: project, Model: model, Context: fill}
}

func (s *Source) account(key string) *account {
	if key == s.home.Account.Key {
		return s.home
	}
	return s.work
}

// Live returns the account with a key, or else the first.
func (s *Source) Live(key string) tuidata.Live {
	a := s.account(key)
	live := tuidata.Live{
		Demo: true, Account: a.Account, Plan: a.Plan, Snapshot: a.summary().Snapshot, Sessions: a.sessions, Work: a.rows(), Gate: a.gate,
		Accounts: []quota.Account{s.work.Account, s.home.Account}, Overview: []tuidata.AccountSummary{s.work.summary(), s.home.summary()},
	}
	if a.open.Load() {
		live.Gate.OpenUntil, live.Gate.Summary = a.Snapshot.Now.Add(30*time.Minute), "gate is open for 30m"
		live.Gate.Next.Verdict = "pass"
	}
	return live
}

func (a *account) summary() tuidata.AccountSummary {
	summary := a.AccountSummary
	for _, w := range a.rows() {
		if w.Waiting.Agents > 0 {
			summary.Snapshot.Waiting = w.Waiting
		}
	}
	return summary
}

// Changed is always false, since the demo's clock stands still.
func (*Source) Changed() bool { return false }

// History returns the account's past windows.
func (s *Source) History(live tuidata.Live) tuidata.History {
	return s.account(live.Account.Key).history
}

// Allow opens or closes the demo's own gate.
func (s *Source) Allow(live tuidata.Live) (string, error) {
	s.account(live.Account.Key).open.Store(live.Gate.OpenUntil.IsZero())
	return "this is the demo: no real gate has changed", nil
}

// Refresh does nothing.
func (*Source) Refresh(tuidata.Live) (string, error) {
	return "this is the demo: nothing to refresh", nil
}
