package tui

import (
	"slices"
	"strconv"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/usage"
)

// A binding is some keys and what they do. The same bindings drive Update, the help and the footer.
type binding struct {
	key.Binding
	do func(tea.KeyPressMsg) tea.Cmd
	// hint is the binding's word in the footer. Hints of a low priority are the first to give way.
	hint     string
	priority int
}

// bind makes a binding that is not in the help.
func bind(do func(tea.KeyPressMsg) tea.Cmd, keys ...string) binding {
	return binding{Binding: key.NewBinding(key.WithKeys(keys...)), do: do}
}

// just turns a change of state into what a binding does.
func just(change func()) func(tea.KeyPressMsg) tea.Cmd {
	return func(tea.KeyPressMsg) tea.Cmd {
		change()
		return nil
	}
}

// withHelp takes a description of at most 18 cells, which is what the narrowest screen has room for.
func (b binding) withHelp(label, description string) binding {
	b.SetHelp(label, description)
	return b
}

func (b binding) withHint(hint string, priority int) binding {
	b.hint, b.priority = hint, priority
	return b
}

func (b binding) enabledIf(enabled bool) binding {
	b.SetEnabled(enabled)
	return b
}

func scrollKeys() viewport.KeyMap {
	return viewport.KeyMap{
		Up: key.NewBinding(key.WithKeys("up", "k")), Down: key.NewBinding(key.WithKeys("down", "j")),
		PageUp: key.NewBinding(key.WithKeys("pgup")), PageDown: key.NewBinding(key.WithKeys("pgdown")),
	}
}

// bindings returns the keys in the order of the footer. Of two bindings with the same key, the first counts.
func (m *model) bindings() []binding {
	tabs, keys := m.tabCount(), m.viewport.KeyMap
	scroll := func(msg tea.KeyPressMsg) tea.Cmd { return m.scroll(msg) }
	allow, account := "allow", ""
	if m.gateOpen() {
		allow = "close"
	} else if m.live.Snapshot.Waiting.Agents > 0 {
		allow = "let go"
	}
	if len(m.live.Accounts) > 1 {
		account = "account"
	}
	chosen, _ := m.chosenLimit()
	var own []binding
	if !m.showHelp {
		own = m.pages[m.current].bindings()
	}
	return slices.Concat([]binding{
		bind(just(func() { m.show((m.current + 1) % tabs) }), "tab").withHelp("tab", "next view").withHint("views", 7),
		bind(just(func() { m.show((m.current + tabs - 1) % tabs) }), "shift+tab"),
		bind(m.showNumbered, []string{"1", "2", "3", "4", "5"}[:tabs]...).withHelp("1-"+strconv.Itoa(int(tabs)), "that view"),
	}, own, []binding{
		m.limitBinding(m.live.Snapshot.Limits, chosen.Key).withHint("", 0),
		bind(scroll, slices.Concat(keys.Up.Keys(), keys.Down.Keys())...).withHelp(m.glyph("↑↓ j k", "j k"), "scroll or select"),
		bind(scroll, slices.Concat(keys.PageUp.Keys(), keys.PageDown.Keys())...).withHelp("pgup pgdn", "scroll a page"),
		bind(just(func() { m.viewport.GotoTop() }), "home"),
		bind(just(func() { m.viewport.GotoBottom() }), "end"),
		bind(func(tea.KeyPressMsg) tea.Cmd { return m.act("", m.source.Allow) }, "a").withHelp("a", "open or close gate").withHint(allow, 5),
		bind(func(tea.KeyPressMsg) tea.Cmd { return m.act("refreshing", m.source.Refresh) }, "r").withHelp("r", "poll, if it is due").withHint("refresh", 1),
		bind(m.nextAccount, "s").withHelp("s", "switch account").withHint(account, 3),
		bind(just(m.toggleHelp), "?").withHelp("?", "this list").withHint("help", 8),
		bind(just(m.toggleHelp), "esc").enabledIf(m.showHelp),
		bind(func(tea.KeyPressMsg) tea.Cmd { return tea.Quit }, "q", "ctrl+c").withHelp("q", "quit").withHint("quit", 4),
		bind(func(tea.KeyPressMsg) tea.Cmd { return tea.Suspend }, "ctrl+z"),
	})
}

// limitBinding moves from one of some limits to the next or the previous.
func (c *common) limitBinding(limits []usage.Limit, from usage.Key) binding {
	b := bind(func(msg tea.KeyPressMsg) tea.Cmd {
		step := 1
		if name := msg.String(); name == "left" || name == "h" {
			step = len(limits) - 1
		}
		if i := slices.IndexFunc(limits, func(l usage.Limit) bool { return l.Key == from }); i >= 0 {
			c.chosen = limits[(i+step)%len(limits)].Key
		}
		return nil
	}, "left", "right", "h", "l")
	if len(limits) > 1 {
		b = b.withHint("limit", 2)
	}
	return b.withHelp(c.glyph("←→", "h l"), "another limit")
}

func (m *model) showNumbered(msg tea.KeyPressMsg) tea.Cmd {
	m.show(View(msg.String()[0] - '1'))
	return nil
}

func (m *model) toggleHelp() {
	m.showHelp = !m.showHelp
	m.viewport.GotoTop()
}

func (m *model) nextAccount(tea.KeyPressMsg) tea.Cmd {
	accounts := m.live.Accounts
	if len(accounts) < 2 {
		return m.say("there is no other account")
	}
	next := slices.IndexFunc(accounts, func(a quota.Account) bool { return a.Key == m.live.Account.Key }) + 1
	m.account = ""
	if next < len(accounts) {
		m.account = accounts[next].Key
	}
	return m.loadLive(false)
}
