package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/theme"
)

// A binding is keys that belong together. The one list drives Update, the help and the footer.
type binding struct {
	keys  []string
	label string
	// hint is its word in the footer, where those of a higher need stay longer.
	hint string
	need int
	help string
	// do is given the index of the key that was pressed.
	do func(m *model, key int) tea.Cmd
}

func (s screen) bindings() []binding {
	limit, account, allow := "", "", "allow"
	if len(s.live.Snapshot.Limits) > 1 && s.view <= SpendView {
		limit = "limit"
	}
	if len(s.live.Accounts) > 1 {
		account = "account"
	}
	if s.gateOpen() {
		allow = "close"
	}
	return []binding{
		{[]string{"tab", "shift+tab"}, "tab", "views", 6, "next view", func(m *model, key int) tea.Cmd {
			return m.show((m.view + [...]View{1, views - 1}[key]) % views)
		}},
		{[]string{"1", "2", "3", "4"}, "1-4", "", 0, "that view", func(m *model, key int) tea.Cmd { return m.show(View(key)) }},
		{[]string{"left", "right", "h", "l"}, s.Glyph("←→", "h l"), limit, 2, "another limit", func(m *model, key int) tea.Cmd {
			return m.choose(key%2*2 - 1)
		}},
		{[]string{"up", "down", "k", "j"}, s.Glyph("↑↓ j k", "j k"), "", 0, "scroll, as does the wheel", func(m *model, key int) tea.Cmd {
			return m.scrollBy(key%2*2-1, 0)
		}},
		{[]string{"pgup", "pgdown", "home", "end"}, "pgup pgdn", "", 0, "scroll a page", func(m *model, key int) tea.Cmd {
			const all = 1 << 16
			return m.scrollBy(0, [...]int{-1, 1, -all, all}[key])
		}},
		{[]string{"a"}, "a", allow, 5, "allow agents for a while, or end that", func(m *model, _ int) tea.Cmd { return m.act("", m.source.Allow) }},
		{[]string{"r"}, "r", "refresh", 1, "refresh, if a poll is due", func(m *model, _ int) tea.Cmd { return m.act("refreshing", m.source.Refresh) }},
		{[]string{"s"}, "s", account, 4, "switch account", func(m *model, _ int) tea.Cmd { return m.nextAccount() }},
		{[]string{"?", "esc"}, "?", "help", 7, "this list", func(m *model, key int) tea.Cmd {
			m.help, m.scroll = !m.help && key == 0, 0
			return nil
		}},
		{[]string{"q", "ctrl+c", "ctrl+z"}, "q", "quit", 3, "quit", func(_ *model, key int) tea.Cmd {
			return [...]tea.Cmd{tea.Quit, tea.Quit, tea.Suspend}[key]
		}},
	}
}

// hints lists the keys that fit in a row.
func (s screen) hints(width int) string {
	bindings := s.bindings()
	for need := 1; ; need++ {
		var parts []string
		for _, b := range bindings {
			if b.hint != "" && b.need >= need {
				parts = append(parts, b.label+" "+s.dim(b.hint))
			}
		}
		if row := strings.Join(parts, "  "); row == "" || text.Width(row) <= width {
			return row
		}
	}
}

func (s screen) helpView(width, _ int) []string {
	n, each := columns(min(width, 130), 2)
	entry := func(term, meaning string) []string {
		const terms = 10
		rows := indent(terms, s.prose(each-terms, theme.Plain, meaning))
		rows[0] = text.Pad(term, terms) + rows[0][terms:]
		return rows
	}
	keys := []string{s.heading(each, "Keys")}
	for _, b := range s.bindings() {
		keys = append(keys, entry(s.Bold(theme.Accent, b.label), b.help)...)
	}
	return grid(n, each, keys, slices.Concat(
		[]string{s.heading(each, "Marks")},
		entry("used", "the budget that is gone; keep it near the time bar"),
		entry("time", "the part of the window that is gone"),
		entry(s.Glyph("▒▒▒", "+++"), "reserved for agents that no reading shows yet"),
		entry("points", "percent of a limit; who took them is an estimate"),
		entry(s.neighborMark(), "the session in this tmux window"),
		entry(s.busyMark(), "a session at work"),
	))
}

func (m *model) show(v View) tea.Cmd {
	m.view, m.help, m.scroll = v, false, 0
	return nil
}

// choose moves on to another limit, of those that the view has something on.
func (m *model) choose(step int) tea.Cmd {
	limits := m.live.Snapshot.Limits
	at, _ := m.chosenLimit()
	if m.view == SpendView {
		limits, at = m.spendLimits()
	}
	if i := slices.IndexFunc(limits, func(l usage.Limit) bool { return l.Key == at.Key }); i >= 0 {
		m.chosen = limits[(i+step+len(limits))%len(limits)].Key
	}
	return nil
}

func (m *model) scrollBy(rows, pages int) tea.Cmd {
	last, room := m.lastScroll()
	m.scroll = max(min(min(m.scroll, last)+rows+pages*max(room-1, 1), last), 0)
	return nil
}

func (m *model) nextAccount() tea.Cmd {
	accounts := m.live.Accounts
	if len(accounts) < 2 {
		return m.say("there is no other account")
	}
	i := slices.IndexFunc(accounts, func(a usage.Account) bool { return a.Key == m.live.Account.Key })
	if m.account = ""; i+1 < len(accounts) {
		m.account = accounts[i+1].Key
	}
	return m.loadLive(0)
}
