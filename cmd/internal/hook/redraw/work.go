package redraw

import (
	"cmp"
	"slices"

	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/statusline"
	"github.com/glidepath/glidepath/usage"
)

// addWork adds what the gate knows of this session's work, and of work that was left unfinished.
func addWork(view *statusline.View, call hook.Invocation, store *usage.Store, status *claudecode.Status) {
	env := call.Env
	if u := gatestore.ReadUnfinished(env, store); u.Count > 0 {
		shown := &view.Unfinished
		shown.Count, shown.IsSession, shown.Dir, shown.Command = u.Count, u.IsSession, u.Dir, u.GoOn()
	}
	if view.Snapshot.Waiting.Agents > 0 {
		view.OthersWait = !slices.ContainsFunc(gatestore.Waits(env, store), func(c gatestore.Client) bool {
			return c.Session == status.SessionID && !c.Closed && !c.Firm
		})
	}
	if status.SessionID == "" {
		return
	}
	session := gatestore.ReadSession(env, status.SessionID)
	view.SpareWork = session.IsSpare(env, call.Config, cmp.Or(status.Project, status.Dir))
	if session.Override.InForce(view.Snapshot.Now) {
		view.FreeUntil = session.Override.Until
	}
	if id := env.Getenv(gatestore.JobVariable); id != "" {
		job, _ := gatestore.ReadJob(env, id) // A job that cannot be read gets no mark.
		view.SpareWork = view.SpareWork || job.Spare
	}
}
