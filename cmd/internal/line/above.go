package line

import (
	"encoding/base64"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/cmd/internal/shell"
	"github.com/glidepath/glidepath/internal/state"
)

// The user's earlier status line is an argument of ours, so that it lives in the
// settings file it came from, and nothing has to be read to learn that there is none.
const (
	aboveFlag = "--above"
	// PowerShell drops double quotes from a program's arguments, and Git Bash
	// rewrites paths in them, so on Windows the command is encoded.
	encodedFlag = "--above-base64"

	// nestedVariable is set for the earlier status line, which may itself call glidepath.
	nestedVariable = "GLIDEPATH_ABOVE"

	// Ours waits for it, and the client drops a status line that the next redraw overtakes.
	abovePatience = 2 * time.Second
	aboveRows     = 10
)

// AboveFault opens the message of a fault of the earlier status line.
const AboveFault = "your own status line"

// AboveArgs returns the arguments of statusline that show a command's output above its rows.
func AboveArgs(command string) []string {
	switch {
	case command == "":
		return nil
	case runtime.GOOS == "windows":
		return []string{encodedFlag, base64.RawURLEncoding.EncodeToString([]byte(command))}
	}
	return []string{aboveFlag, command}
}

// Above takes apart what AboveArgs made. Other arguments are left in rest.
func Above(args []string) (command string, rest []string) {
	if len(args) >= 2 && args[0] == aboveFlag {
		return args[1], args[2:]
	}
	if len(args) >= 2 && args[0] == encodedFlag {
		if command, err := base64.RawURLEncoding.DecodeString(args[1]); err == nil {
			return string(command), args[2:]
		}
	}
	return "", args
}

// nested reports whether the earlier status line started this process. Our rows
// follow its own anyway.
func nested(call hook.Call) bool { return call.Env.Getenv(nestedVariable) != "" }

// startAbove takes the earlier status line out of the call's arguments and starts
// it. The function that it returns waits for its rows, which are none if it failed.
func startAbove(call *hook.Call) func() string {
	var command string
	if command, call.Args = Above(call.Args); command == "" {
		return func() string { return "" }
	}
	job := shell.Job{
		Line: command, Input: []byte(call.Payload.Raw + "\n"),
		Vars: []string{nestedVariable + "=1"}, Patience: abovePatience,
	}
	env, rows := call.Env, make(chan string, 1)
	go func() {
		output, err := job.Run(env)
		if err != nil {
			state.LogFault(env, "statusline", fmt.Errorf("%s: %w", AboveFault, err))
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
