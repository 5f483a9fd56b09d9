package tui

import (
	"context"
	"errors"
	"os/signal"
	"slices"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/theme"
)

const (
	beat = time.Second
	// The history and the spend are asked for when a figure moves, and after this many beats.
	slowBeats = 5
	flashTime = 5 * time.Second
)

// Run shows the dashboard until the user quits or a signal comes. It leaves the terminal as it was.
func Run(env host.Env, source Source, look theme.Look) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	program := tea.NewProgram(newModel(source, look), tea.WithoutSignalHandler(), tea.WithFPS(30),
		tea.WithInput(env.In), tea.WithOutput(env.Out), tea.WithEnvironment(env.Environ()))
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	if errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

// Frame draws one view once. With a height of 0 it is as long as it needs, and has no keys.
func Frame(source Source, look theme.Look, view View, width, height int) string {
	live := source.Live("")
	return screen{
		pen: pen{look}, view: view, width: width, height: height,
		live: live, history: new(source.History(live)), spend: new(source.Spend(live)),
	}.frame()
}

type model struct {
	screen
	source Source
	// account is the one asked for; "" follows the login.
	account string
	beats   int
	// A slow load that is under way is not started again.
	historyBusy, spendBusy bool
	flashes                int
}

type (
	liveLoaded struct {
		asked string
		Live
		onBeat bool
	}
	historyLoaded struct {
		of Live
		History
	}
	spendLoaded struct {
		of Live
		Spend
	}
	acted      string
	flashEnded int
)

func newModel(source Source, look theme.Look) *model {
	return &model{source: source, screen: screen{pen: pen{look}, live: source.Live("")}}
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.loadLive(beat), m.loadHistory(), m.loadSpend()) }

func (m *model) View() tea.View {
	view := tea.View{AltScreen: true, MouseMode: tea.MouseModeCellMotion}
	if m.height > 0 {
		view.Content = m.frame()
	}
	return view
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) { return m, m.update(msg) }

func (m *model) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.ColorProfileMsg:
		// Rounded to 16 colours, orange and red would be the same.
		if msg.Profile == colorprofile.ANSI {
			m.Look = theme.New("terminal", m.ASCII, m.Colored())
		}
	case tea.KeyPressMsg:
		m.flash = ""
		for _, b := range m.bindings() {
			if key := slices.Index(b.keys, msg.String()); key >= 0 {
				return b.do(m, key)
			}
		}
	case tea.MouseWheelMsg:
		return m.scrollBy(map[tea.MouseButton]int{tea.MouseWheelUp: -3, tea.MouseWheelDown: 3}[msg.Button], 0)
	case tea.MouseClickMsg:
		x, y := msg.X-m.margin(), msg.Y-len(m.banner(m.inner()))
		for v, tab := range m.tabs() {
			if y == tab.y && x >= tab.x && x < tab.end {
				return m.show(View(v))
			}
		}
	case liveLoaded:
		return m.takeLive(msg)
	case historyLoaded:
		if m.historyBusy = false; msg.of.Account == m.live.Account {
			m.history = &msg.History
		}
		if moved(msg.of, m.live) {
			return m.loadHistory()
		}
	case spendLoaded:
		if m.spendBusy = false; msg.of.Account == m.live.Account {
			m.spend = &msg.Spend
		}
		if moved(msg.of, m.live) {
			return m.loadSpend()
		}
	case acted:
		return tea.Batch(m.say(string(msg)), m.loadLive(0))
	case flashEnded:
		if int(msg) == m.flashes {
			m.flash = ""
		}
	}
	return nil
}

func (m *model) takeLive(msg liveLoaded) tea.Cmd {
	var next tea.Cmd
	if msg.onBeat {
		m.beats++
		if next = m.loadLive(beat); m.beats == 1 { // Bubble Tea misses a resize that comes while it starts
			next = tea.Batch(next, tea.RequestWindowSize)
		}
	}
	if msg.asked != m.account {
		return next
	}
	before := m.live
	if m.live = msg.Live; before.Account != m.live.Account {
		m.history, m.spend, m.scroll = nil, nil, 0
	}
	if moved(before, m.live) || m.beats%slowBeats == 0 {
		return tea.Batch(next, m.loadHistory(), m.loadSpend())
	}
	return next
}

// moved reports whether the account or one of its figures has changed.
func moved(before, after Live) bool {
	return before.Account != after.Account || !slices.EqualFunc(before.Snapshot.Limits, after.Snapshot.Limits,
		func(a, b usage.Limit) bool { return a.Used == b.Used && a.SameWindow(b.Reading) })
}

// loadLive asks for live data at once, or as the next beat.
func (m *model) loadLive(after time.Duration) tea.Cmd {
	account := m.account
	return tea.Tick(after, func(time.Time) tea.Msg { return liveLoaded{account, m.source.Live(account), after > 0} })
}

func (m *model) loadHistory() tea.Cmd {
	if m.historyBusy {
		return nil
	}
	live := m.live
	m.historyBusy = true
	return func() tea.Msg { return historyLoaded{live, m.source.History(live)} }
}

func (m *model) loadSpend() tea.Cmd {
	if m.spendBusy {
		return nil
	}
	live := m.live
	m.spendBusy = true
	return func() tea.Msg { return spendLoaded{live, m.source.Spend(live)} }
}

// act has the source do something, and shows meanwhile until it has answered.
func (m *model) act(meanwhile string, do func(Live) (string, error)) tea.Cmd {
	live := m.live
	m.flash = meanwhile
	return func() tea.Msg {
		answer, err := do(live)
		if err != nil {
			answer = "error: " + err.Error()
		}
		return acted(answer)
	}
}

func (m *model) say(answer string) tea.Cmd {
	m.flashes++
	m.flash = answer
	ended := flashEnded(m.flashes)
	return tea.Tick(flashTime, func(time.Time) tea.Msg { return ended })
}
