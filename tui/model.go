package tui

import (
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage/theme"
)

// model is the root model. It loads the data, and draws the current page between a header and a footer.
type model struct {
	*common
	// A height of 0 is a page that is printed: as long as it needs, with no keys.
	width, height int
	// baseLook is the user's theme, before it is fitted to the terminal's background.
	baseLook theme.Look

	pages     [views]page
	spendPage *spendPage
	workPage  *workPage
	current   View
	showHelp  bool

	// account is the one asked for. With none, the dashboard follows the login.
	account string
	// A slow load that is under way is not started again.
	historyLoading, spendLoading bool

	// message answers the last key. messages counts them, so that an old one's timer leaves a new one alone.
	message  string
	messages int

	// content is the last frame. Drawing one is most of what an idle dashboard costs.
	content string
}

type (
	// answered is what the source said to an action.
	answered string
	// messageExpired has the number of a message that has been shown for long enough.
	messageExpired int
)

func newModel(source Source, look theme.Look) *model {
	live := source.Live("")
	c := &common{styles: newStyles(look, live.Snapshot.Clock), source: source, viewport: viewport.New(), live: live}
	c.viewport.KeyMap = scrollKeys()
	c.viewport.SetHorizontalStep(0)
	m := &model{common: c, baseLook: look, spendPage: &spendPage{common: c}, workPage: &workPage{common: c}}
	m.pages = [views]page{nowPage{c}, m.spendPage, historyPage{c}, m.workPage, accountsPage{c}}
	return m
}

func (m *model) Init() tea.Cmd {
	// Bubble Tea misses a resize that comes while it starts.
	askSize := tea.Tick(time.Second, func(time.Time) tea.Msg { return tea.RequestWindowSize() })
	cmds := []tea.Cmd{m.awaitChange(), m.loadHistory(), m.loadSpend(), askSize}
	if draw.HasColor(m.look) {
		// The answer comes as a message, if at all. Until then the colours are those that read on any background.
		cmds = append(cmds, tea.RequestBackgroundColor)
	}
	return tea.Batch(cmds...)
}

func (m *model) View() tea.View {
	return tea.View{Content: m.content, AltScreen: true, MouseMode: tea.MouseModeCellMotion}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd, changed := m.update(msg)
	if changed && m.height > 0 {
		m.layOut()
		m.content = m.frame()
	}
	return m, cmd
}

// update reports whether the screen may have changed.
func (m *model) update(msg tea.Msg) (cmd tea.Cmd, changed bool) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.ColorProfileMsg:
		// Rounded to 16 colours, orange and red would be the same.
		if msg.Profile == colorprofile.ANSI {
			m.baseLook = theme.New("terminal", m.look.ASCII, draw.HasColor(m.look))
			m.styles = newStyles(m.baseLook, m.clock)
		}
	case tea.BackgroundColorMsg:
		m.styles = newStyles(m.baseLook.OnBackground(msg.IsDark()), m.clock)
	case tea.KeyPressMsg:
		m.message = ""
		for _, b := range m.bindings() {
			if key.Matches(msg, b.Binding) {
				return b.do(msg), true
			}
		}
	case tea.MouseWheelMsg:
		cmd = m.scroll(msg)
	case tea.MouseClickMsg:
		if view, found := m.header().tabAt(msg.X-m.margin(), msg.Y); found {
			m.show(view)
		} else if row := msg.Y - heightOf(m.header().view()); m.current == WorkView && !m.showHelp && row >= 0 && row < m.viewport.Height() {
			m.workPage.click(msg.X-m.margin(), row+m.viewport.YOffset())
		}
	case answered:
		cmd = tea.Batch(m.say(string(msg)), m.loadLive(false))
	case messageExpired:
		if int(msg) == m.messages {
			m.message = ""
		}
	default:
		return m.receive(msg)
	}
	return cmd, true
}

func (m *model) page() page {
	if m.showHelp {
		return helpPage{m.styles, slices.Concat(m.workPage.rowBindings(), m.spendPage.projectBindings(), m.bindings())}
	}
	return m.pages[m.current]
}

func (m *model) show(v View) {
	m.current, m.showHelp = v, false
	m.viewport.GotoTop()
}

func (m *model) scroll(msg tea.Msg) (cmd tea.Cmd) {
	m.viewport, cmd = m.viewport.Update(msg)
	return cmd
}

// act has the source do something, and shows a message until it has answered.
func (m *model) act(meanwhile string, do func(Live) (string, error)) tea.Cmd {
	live := m.live
	m.message = meanwhile
	return func() tea.Msg { return answer(do(live)) }
}

func answer(said string, err error) answered {
	if err != nil {
		said = "error: " + err.Error()
		if _, hint := host.Explain(err); hint != "" {
			said += "; " + hint
		}
	}
	return answered(said)
}

func (m *model) say(message string) tea.Cmd {
	const shownFor = 5 * time.Second
	m.messages++
	m.message = message
	expired := messageExpired(m.messages)
	return tea.Tick(shownFor, func(time.Time) tea.Msg { return expired })
}
