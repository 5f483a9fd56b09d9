package store

import (
	"cmp"
	"maps"
	"slices"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// Only the mod can make a request wait. A client that works without it is ended at
// the job's line instead: by its own hooks if they run, and otherwise by `run`.

// Guard keeps a job to its budget while one of its clients works without the mod.
type Guard struct {
	Env     host.Env
	Config  config.Config
	Account *usage.Store
	// Snapshot is that client's, and UnderWay counts its requests that no hook or transcript shows yet.
	Snapshot usage.Snapshot
	UnderWay int
}

// Preview returns what would become of a job's next request, once the requests that no
// reading shows yet are counted in. unread is how many those are, whose cost is an estimate.
func (g Guard) Preview(job policy.Job) (d policy.Decision, unread int) {
	snap, unread := estimate(g.Account, g.Snapshot, g.UnderWay)
	job.Spent = maps.Clone(job.Spent)
	if unread > 0 {
		observeStarted(&job, snap)
	}
	if job.Until.IsZero() || job.Until.After(snap.Now) {
		job.Until = snap.Now.AddDate(1, 0, 0) // so that the policy tells of a wait however long it is
	}
	s := Load(g.Env, g.Config, g.Account, snap)
	s.Job = &job
	return s.Preview(policy.Step{}), unread
}

// Count raises the counts of a client's requests.
func (g Guard) Count(c *JobClient, steps, replies int) error {
	before := max(c.Steps, c.Replies)
	c.Steps, c.Replies = c.Steps+steps, c.Replies+replies
	return addUnread(g.Account, g.Snapshot, max(c.Steps, c.Replies)-before)
}

// StopAtLine stops the job if it has no room for a request beyond those under way, or if nothing tells whether it has.
func (g Guard) StopAtLine(job *JobRecord) {
	if job.Stopped != "" {
		return
	}
	snap := g.Snapshot
	job.CatchUp(g.Account, snap)
	hasNoLimits := len(snap.Limits) == 0 && snap.Credits != nil
	switch d, unread := g.Preview(job.Job); {
	case d.Verdict.IsAtLine():
		job.Stopped = d.Reason
		if !d.Until.IsZero() {
			job.Stopped = "it would have to wait, " + d.Reason + ", and cannot without the mod"
		}
		if timeIsUp := !job.Until.IsZero() && !snap.Now.Before(job.Until); unread > 0 && !timeIsUp {
			job.Stopped += " (the cost of its last " + text.Count(unread, "request") + " is an estimate)"
		}
	case !hasNoLimits && !slices.ContainsFunc(snap.Limits, func(l usage.Limit) bool { return !l.Stale }):
		job.Stopped = "it works without the mod, and no poll tells how much is used"
	default:
		return
	}
	job.StoppedAt = snap.Now.UTC()
}

// GuardHook takes an event that a request follows. If the client works under a
// job without the mod, it counts the request, or returns why the job may not make it.
func GuardHook(env host.Env, cfg config.Config, event claudecode.Event) (stopped string, err error) {
	id, pid := env.Getenv(JobVariable), clientPID(env)
	afterRequest := event.Name == "PostToolUse"
	if id == "" || !afterRequest && event.Name != "UserPromptSubmit" && event.Name != "SubagentStart" {
		return "", nil
	}
	hasMod := func(job *JobRecord) bool {
		c := job.FindClient(pid, event.SessionID)
		return c != nil && !c.HeardAt.IsZero()
	}
	// A terminal that a job has left open is the person's again.
	job, readErr := ReadJob(env, id)
	if readErr != nil || hasMod(&job) || job.Ended && claudecode.Attended(env) {
		return "", nil //nolint:nilerr // `run` says so if the record is lost
	}
	g := Guard{Env: env, Config: cfg, Account: usage.Open(env, cfg)}
	g.Snapshot = g.Account.Snapshot(usage.Query{Event: &event, Wait: true})
	// The mod is sure to have spoken only once there has been a request.
	if _, unread := estimate(g.Account, g.Snapshot, 0); g.Snapshot.OffSubscription || !afterRequest && !job.WithoutMod && unread == 0 {
		return "", nil
	}
	var countErr error
	err = UpdateJob(env, id, func(job *JobRecord) {
		if hasMod(job) {
			return
		}
		c := job.AddClient(pid, event.SessionID)
		if afterRequest && c.Steps == 0 {
			countErr = g.Count(c, 1, 0) // the request that called the tool
		}
		job.WithoutMod = job.WithoutMod || afterRequest
		if job.Stopped != "" && event.Name == "UserPromptSubmit" && c.Steps == 0 {
			job.Retried = cmp.Or(job.Retried, g.Snapshot.Now.UTC())
		}
		g.StopAtLine(job)
		if stopped = job.Stopped; stopped == "" {
			countErr = cmp.Or(countErr, g.Count(c, 1, 0))
		}
	})
	return stopped, cmp.Or(err, countErr)
}
