package tui

import (
	"reflect"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
)

// Loading goes round: awaitChange, loadLive, and then awaitChange again. Each
// Live also starts a load of the history and of the spend.
const (
	checkInterval = time.Second
	// Even with no change, Live is called after this many checks, since the clock has moved on.
	maxQuietChecks = 10
)

type (
	reloadDue  struct{}
	liveLoaded struct {
		account string
		Live
		// periodic is unset for a load that a key asked for.
		periodic bool
	}
	historyLoaded struct {
		of Live
		History
	}
	spendLoaded struct {
		of Live
		Spend
	}
)

// receive takes in what a load has brought, and reports whether the screen may have changed.
func (m *model) receive(msg tea.Msg) (cmd tea.Cmd, changed bool) {
	switch msg := msg.(type) {
	case reloadDue:
		return m.loadLive(true), false
	case liveLoaded:
		if msg.periodic {
			cmd = m.awaitChange()
		}
		if msg.account != m.account {
			return cmd, false
		}
		m.setLive(msg.Live)
		return tea.Batch(cmd, m.loadHistory(), m.loadSpend()), true
	case historyLoaded:
		m.historyLoading = false
		if moved(msg.of, m.live) {
			cmd = m.loadHistory()
		}
		return cmd, msg.of.Account == m.live.Account && replace(&m.history, msg.History)
	case spendLoaded:
		m.spendLoading = false
		if moved(msg.of, m.live) {
			cmd = m.loadSpend()
		}
		return tea.Batch(cmd, m.spendPage.loadProject()), msg.of.Account == m.live.Account && replace(&m.spend, msg.Spend)
	case projectLoaded:
		return nil, m.spendPage.receive(msg)
	}
	return nil, false
}

// replace stores a value, and reports whether it differs from the one before.
func replace[T any](stored **T, value T) bool {
	before := *stored
	*stored = &value
	return !reflect.DeepEqual(before, *stored)
}

func (m *model) setLive(live Live) {
	if live.Account != m.live.Account {
		m.history, m.spend = nil, nil
		*m.spendPage = spendPage{common: m.common}
		m.viewport.GotoTop()
	}
	m.live, m.clock = live, live.Snapshot.Clock
	if m.current >= m.tabCount() {
		m.show(NowView)
	}
}

// moved reports whether the account or one of its figures has changed.
func moved(before, after Live) bool {
	return before.Account != after.Account || !slices.EqualFunc(before.Snapshot.Limits, after.Snapshot.Limits,
		func(a, b usage.Limit) bool { return a.Used == b.Used && a.SameWindow(b.Reading) })
}

// awaitChange checks within one command, because every message wakes the renderer for half a second.
func (m *model) awaitChange() tea.Cmd {
	watcher, watches := m.source.(tuidata.Watcher)
	return func() tea.Msg {
		for range maxQuietChecks {
			<-time.After(checkInterval)
			if !watches || watcher.Changed() {
				break
			}
		}
		return reloadDue{}
	}
}

func (m *model) loadLive(periodic bool) tea.Cmd {
	account := m.account
	return func() tea.Msg { return liveLoaded{account, m.source.Live(account), periodic} }
}

func (m *model) loadHistory() tea.Cmd {
	if m.historyLoading {
		return nil
	}
	live := m.live
	m.historyLoading = true
	return func() tea.Msg { return historyLoaded{live, m.source.History(live)} }
}

func (m *model) loadSpend() tea.Cmd {
	if m.spendLoading {
		return nil
	}
	live := m.live
	m.spendLoading = true
	return func() tea.Msg { return spendLoaded{live, m.source.Spend(live)} }
}
