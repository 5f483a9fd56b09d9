package redraw

import (
	"fmt"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/shell"
	"github.com/glidepath/glidepath/internal/state"
)

const (
	// nestedVariable is set for the earlier status line, which may itself call glidepath.
	nestedVariable = "GLIDEPATH_ABOVE"

	// Ours waits for it, and the client drops a status line that the next redraw overtakes.
	aboveTimeout = 2 * time.Second
	aboveRows    = 10
)

// nested reports whether the earlier status line started this process.
func nested(call hook.Invocation) bool { return call.Env.Getenv(nestedVariable) != "" }

// startAbove starts the earlier status line, if there is one. The function that
// it returns waits for its rows, which are none if it failed.
func startAbove(call hook.Invocation, command string) func() string {
	if command == "" || nested(call) {
		return func() string { return "" }
	}
	above := shell.Command{
		Text: command, Input: []byte(call.Payload.Raw + "\n"),
		Vars: []string{nestedVariable + "=1"}, Timeout: aboveTimeout,
	}
	env, rows := call.Env, make(chan string, 1)
	go func() {
		output, err := above.Run(env)
		if err != nil {
			state.LogFault(env, "statusline", fmt.Errorf("%s: %w", shell.AboveFault, err))
		}
		rows <- contain(output)
	}()
	return func() string { return <-rows }
}

// contain keeps output from pushing our rows off the screen, or colouring them.
func contain(output string) string {
	var rows []string
	for row := range strings.Lines(output) {
		if strings.TrimSpace(row) != "" && len(rows) < aboveRows {
			rows = append(rows, strings.TrimRight(row, "\r\n"))
		}
	}
	if rows == nil {
		return ""
	}
	kept := strings.Join(rows, "\n")
	if strings.Contains(kept, "\x1b]8;") {
		kept += "\x1b]8;;\a" // ends a link
	}
	if strings.Contains(kept, "\x1b") {
		kept += "\x1b[0m"
	}
	return kept + "\n"
}
