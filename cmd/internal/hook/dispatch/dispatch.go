// Package dispatch starts the commands that Claude Code starts all day: statusline,
// gate and brief. Both programs run them through it, so they print the same bytes.
//
// Each start pays for everything linked, so nothing that this package imports
// may import net/http, the keyring, SQLite, cobra, Bubble Tea or Lip Gloss.
package dispatch

import (
	"errors"
	"slices"

	// Code is linked in the order of its imports, and mapped 64 KB at a time. With
	// this one first, the status line maps none of what only the gate needs.
	"github.com/glidepath/glidepath/cmd/internal/hook/redraw"

	gatehook "github.com/glidepath/glidepath/cmd/internal/gate/hook"
	"github.com/glidepath/glidepath/cmd/internal/gate/mod"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/cmd/internal/inventory"
	"github.com/glidepath/glidepath/cmd/internal/setup/upgrade"
	"github.com/glidepath/glidepath/internal/host"
	_ "github.com/glidepath/glidepath/internal/stack" // for a quicker, smaller start
)

// Run runs the command that args name, and reports whether it was one of these.
// A request for help is not.
func Run(env host.Env, args []string) bool {
	if len(args) == 0 || slices.Equal(args[1:], []string{"--help"}) || slices.Equal(args[1:], []string{"-h"}) {
		return false
	}
	var command func(hook.Invocation) error
	switch args[0] {
	case "statusline":
		command = redraw.Run
	case "gate":
		command = gate
	case "brief":
		command = briefOrStop
	case "context": // the mod's report of the opening context
		command = func(c hook.Invocation) error { return inventory.Record(c.Env, c.Payload) }
	default:
		return false
	}
	hook.Run(env, args[0], args[1:], func(call hook.Invocation) error { return errors.Join(command(call), noticeUpgrade(call)) })
	return true
}

// gate hands a payload to the adapter that it is for.
func gate(call hook.Invocation) error {
	if err := call.NoArgs(); err != nil {
		return err
	} else if mod.IsMessage(call.Payload) {
		return mod.Run(call.Env, call.Config, call.Payload)
	}
	return gatehook.Run(call.Env, call.Config, call.Payload)
}

// noticeUpgrade looks at the installed plugin once a prompt, which spares every redraw and step.
func noticeUpgrade(call hook.Invocation) error {
	if event := call.Payload.Get("hook_event_name").Str; event != "SessionStart" && event != "UserPromptSubmit" {
		return nil
	}
	return upgrade.Notice(call.Env, call.Env.Getenv("CLAUDE_PROJECT_DIR"))
}
