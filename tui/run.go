package tui

import (
	"context"
	"errors"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/theme"
)

// View is one of the dashboard's pages.
type View int

// The views, in the order of their number keys. AccountsView has a tab only when there are several accounts.
const (
	NowView View = iota
	SpendView
	HistoryView
	WorkView
	AccountsView
	views
)

func (v View) title() string { return [...]string{"Now", "Spend", "History", "Work", "Accounts"}[v] }

// Run shows the dashboard until the user quits or a signal comes. It leaves the
// terminal as it was. usage.System gives the env. A config's Look method gives
// the user's own look, and the zero Look draws without colours.
func Run(env usage.Env, source Source, look theme.Look) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	program := tea.NewProgram(newModel(source, look), tea.WithoutSignalHandler(), tea.WithFPS(30),
		tea.WithInput(env.In), tea.WithOutput(env.Out), tea.WithEnvironment(env.Environ()),
		tea.WithColorProfile(colorprofile.Env(env.Environ())))
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	if errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

// Frame draws one view once. With a height of 0 it is as long as it needs, and has no keys.
func Frame(source Source, look theme.Look, view View, width, height int) string {
	m := newModel(source, look)
	m.current, m.width, m.height = view, width, height
	m.history, m.spend = new(source.History(m.live)), new(source.Spend(m.live))
	m.layOut()
	return m.frame()
}
