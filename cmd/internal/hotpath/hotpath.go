// Package hotpath is the commands that Claude Code starts all day: statusline,
// gate and brief. Both programs run them through it, so they print the same bytes.
//
// Each start pays for everything linked, so nothing that this package imports
// may import net/http, the keyring, SQLite, cobra, Bubble Tea or Lip Gloss.
package hotpath

import (
	"slices"

	"github.com/glidepath/glidepath/cmd/internal/brief"
	"github.com/glidepath/glidepath/cmd/internal/gate"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/cmd/internal/line"
	_ "github.com/glidepath/glidepath/cmd/internal/stack" // for a quicker, smaller start
	"github.com/glidepath/glidepath/internal/host"
)

// Run runs the command that args name, and reports whether it was one of these.
// A request for help is not.
func Run(env host.Env, args []string) bool {
	if len(args) == 0 || slices.Equal(args[1:], []string{"--help"}) || slices.Equal(args[1:], []string{"-h"}) {
		return false
	}
	var command func(hook.Call) error
	switch args[0] {
	case "statusline":
		command = line.Run
	case "gate":
		command = gate.Run
	case "brief":
		command = brief.Run
	default:
		return false
	}
	hook.Run(env, args[0], args[1:], command)
	return true
}
