// Package redraw is the statusline command: it loads what package statusline draws.
package redraw

import (
	"io"

	"github.com/glidepath/glidepath/cmd/internal/gatestate"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/statusline"
	"github.com/glidepath/glidepath/usage"
)

// Run draws the status line. With a payload or arguments that it cannot read,
// it still draws what is stored.
func Run(call hook.Invocation) error {
	if nested(call) {
		return nil
	}
	above := startAbove(&call)
	env, cfg := call.Env, call.Config
	status := client.ParseStatus(call.Payload)
	query := usage.Query{Context: true}
	if call.Payload.Exists() {
		query.Status = &status
	}
	view := statusline.View{
		Snapshot:      usage.Open(env, cfg).Snapshot(query),
		Model:         status.ModelName,
		Effort:        status.Effort,
		Dir:           status.Dir,
		Branch:        branch(status.Dir),
		CostUSD:       status.CostUSD,
		CacheExpires:  status.CacheExpires,
		GateOpenUntil: gatestate.OpenUntil(env),
	}
	// The client shows colours although it reads through a pipe.
	rows := statusline.Draw(view, cfg, cfg.Look(env, true), client.StatusWidth(env, status.Project))
	if _, err := io.WriteString(env.Out, above()+rows); err != nil {
		return err
	}
	return call.NoArgs()
}
