package dashboard

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
)

// The width of the side pane, and the least that the dashboard is made for.
const (
	PaneWidth    = 36
	minPaneWidth = 28
)

// paneMark is the tmux option that tells glidepath's pane from others.
const paneMark = "@glidepath"

// TogglePane opens the dashboard at the right of the current tmux window, or
// closes the one that it opened there. The focus stays where it is.
func TogglePane(env host.Env, width int, demoOnly bool) error {
	if width < minPaneWidth {
		return host.Usagef("--width is %d, want at least %d", width, minPaneWidth)
	}
	if env.Getenv("TMUX") == "" {
		return host.Hint(errors.New("the side pane needs tmux, and this terminal is not in it"),
			"start `tmux` and run this again, or split your terminal and run `glidepath` there")
	}
	// A key binding's command has no pane of its own, and then tmux takes the current one.
	here := cmp.Or(env.Getenv("TMUX_PANE"), ":")
	panes, err := tmux(env, "list-panes", "-t", here, "-F", "#{?"+paneMark+",#{pane_id},}")
	if err != nil {
		return err
	}
	if open := strings.Fields(panes); len(open) > 0 {
		_, err := tmux(env, "kill-pane", "-t", open[0])
		return err
	}

	program, err := env.Program()
	if err != nil {
		return err
	}
	args := startIn(env, []string{"split-window", "-h", "-f", "-d", "-l", strconv.Itoa(width), "-t", here, "-P", "-F", "#{pane_id}"}, []string{program})
	if demoOnly {
		args = append(args, "--demo")
	}
	pane, err := tmux(env, args...)
	if err != nil {
		return host.Hint(err, "it needs tmux 3.0 or later, and a window with room for it")
	}
	pane = strings.TrimSpace(pane)
	_, err = tmux(env, "set-option", "-p", "-t", pane, paneMark, "1")
	if err == nil {
		_, err = tmux(env, "set-option", "-p", "-t", pane, "remain-on-exit", "off")
	}
	return err
}
