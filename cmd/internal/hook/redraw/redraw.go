// Package redraw is the statusline command: it loads what package statusline draws.
package redraw

import (
	"fmt"
	"io"
	"slices"

	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/statusline"
	"github.com/glidepath/glidepath/transcript"
	"github.com/glidepath/glidepath/usage"
)

// Run draws the status line. With a payload or arguments that it cannot read,
// it still draws what is stored.
func Run(call hook.Invocation) error {
	env, cfg := call.Env, call.Config
	opts, argsErr := parseArgs(call.Args)
	if nested(call) && !opts.embedded {
		return nil // our own rows follow the earlier status line's
	}
	above := startAbove(call, opts.above)
	if opts.embedded {
		cfg.Segments = opts.segments
	}
	status := claudecode.ParseStatus(call.Payload)
	view := load(call, &status, cfg.Segments)
	// The client shows colours although it reads through a pipe.
	look, width := cfg.Look(env, true), claudecode.StatusWidth(env, status.Project)

	rows := above()
	if rows != "" {
		cfg = cfg.BelowOwnStatusLine()
	}
	if opts.embedded || rows != "" && len(cfg.Segments) == 0 {
		rows += statusline.Row(view, opts.segments, cfg, look, width)
	} else {
		rows += statusline.Draw(view, cfg, look, width)
	}
	if _, err := io.WriteString(env.Out, rows); err != nil {
		return err
	}
	if argsErr != nil && opts.embedded { // somebody is trying out a script
		fmt.Fprintln(env.Err, "warning:", argsErr)
	}
	return argsErr
}

// load gathers the view, and reads nothing for a segment that is not shown.
func load(call hook.Invocation, status *claudecode.Status, segments []string) statusline.View {
	env := call.Env
	query := usage.Query{Context: true}
	if call.Payload.Exists() {
		query.Status = status
	} else if id := env.Getenv("CLAUDE_CODE_SESSION_ID"); id != "" {
		// The user's own status line has kept the payload, but the figures must still be this session's.
		query.Event, status.SessionID = &claudecode.Event{SessionID: id}, id
	}
	store := usage.Open(env, call.Config)
	view := statusline.View{
		Snapshot:      store.Snapshot(query),
		Model:         status.ModelName,
		Effort:        status.Effort,
		Session:       status.SessionName,
		Dir:           status.Dir,
		CostUSD:       status.CostUSD,
		CacheExpires:  status.CacheExpires,
		GateOpenUntil: gatestore.ReadOverride(env, store).Until,
	}
	if slices.Contains(segments, "branch") {
		view.Branch = branch(status.Dir)
	}
	if slices.Contains(segments, "agents") && status.SessionID != "" {
		view.Agents = gatestore.Running(env, store, status.SessionID)
	}
	if !view.Snapshot.OffSubscription {
		view.ColdPoints = coldPoints(env, store, status)
		addWork(&view, call, store, status)
		addAccounts(&view, env, store, status.SessionID)
	}
	return view
}

// coldPoints returns what a cold cache adds to the next prompt, or 0.
func coldPoints(env host.Env, store *usage.Store, status *claudecode.Status) float64 {
	now := env.Now()
	if status.SessionID == "" || status.NoReply || status.CacheExpires.After(now) {
		return 0
	}
	// After a resume, only the record knows of the cache.
	record, _ := session.Read(env, status.SessionID)
	if !record.Cache.Cold(now) {
		return 0
	}
	reply, _ := transcript.LastReply(status.Transcript) // without one, the record stands
	return gatestore.ColdCache(store, record, reply, now).Points
}
