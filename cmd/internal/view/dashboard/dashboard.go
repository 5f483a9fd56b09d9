// Package dashboard loads what package tui draws, and opens it in a tmux pane.
//
// It is open all day, so a file is read again only when it has changed, and
// whatever takes memory (a poll, a scan of the transcripts) is left to `glidepath
// refresh`. The demo is just other data, and is never stored.
package dashboard

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/glidepath/glidepath/cmd/internal/terminal"
	"github.com/glidepath/glidepath/internal/demodata"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/tui"
	"github.com/glidepath/glidepath/usage/config"
)

// Run shows the dashboard or, off a terminal, prints one plain frame.
func Run(env host.Env, demoOnly bool) error {
	var from tui.Source = newSource(env)
	cfg := config.Load(env)
	if demoOnly {
		from = demodata.New(env.Now(), text.Clock(cfg.Clock))
	}
	if terminal.Is(env.In) && terminal.Is(env.Out) && env.Getenv("TERM") != "dumb" {
		// The dashboard is open all day, so it trades a little time for memory. With one
		// thread at work, the collector wakes no others that would only spin.
		debug.SetGCPercent(40)
		runtime.GOMAXPROCS(1)
		return tui.Run(env, from, cfg.Look(env, true))
	}
	const usual, widest = 80, 400
	_, err := fmt.Fprintln(env.Out, tui.Frame(from, cfg.Look(env, false), tui.NowView, min(cmp.Or(env.Columns(), usual), widest), 0))
	return err
}
