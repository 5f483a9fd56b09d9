package store

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// Only the mod can make a request wait. A client that works without it is ended at
// the job's line instead: by its own hooks if they run, and otherwise by `run`.

// NoRoom says why a job cannot make another request now.
type NoRoom struct {
	// Frees is when time makes room, and Reason what the job would wait for. If time never does, Reason is why it stops.
	Frees  time.Time
	Reason string
	// Unread counts the requests whose cost is in that by estimate only.
	Unread int
}

// AtLine reports whether a job is at one of its lines, once the requests that
// no reading shows yet, and those under way, are counted in.
func (j JobRecord) AtLine(env host.Env, cfg config.Config, account *usage.Store, snap usage.Snapshot, underWay int) (NoRoom, bool) {
	snap, unread := estimate(account, snap, underWay)
	job := j.Job
	job.Spent = maps.Clone(job.Spent)
	for _, l := range snap.Limits {
		if unread > 0 && !l.Stale && l.Started() {
			job.Observe(l.Reading, true)
		}
	}
	if job.Until.IsZero() || job.Until.After(snap.Now) {
		job.Until = snap.Now.AddDate(1, 0, 0) // so that the policy tells of a wait however long it is
	}
	s := Load(env, cfg, account, snap)
	s.Job = &job
	d := s.Preview(policy.Step{})
	return NoRoom{d.Until, d.Reason, unread}, d.Verdict == policy.Wait || d.Verdict == policy.Stop
}

// Guard keeps a job to its budget while one of its clients works without the mod.
type Guard struct {
	Env     host.Env
	Config  config.Config
	Account *usage.Store
	// Snapshot is that client's.
	Snapshot usage.Snapshot
}

// Count raises the counts of a client's requests.
func (g Guard) Count(c *JobClient, steps, replies int) error {
	before := max(c.Steps, c.Replies)
	c.Steps, c.Replies = c.Steps+steps, c.Replies+replies
	return addUnread(g.Account, g.Snapshot, max(c.Steps, c.Replies)-before)
}

// StopAtLine stops the job if it has no room for a request beyond those under way, or if nothing tells whether it has.
func (g Guard) StopAtLine(job *JobRecord, underWay int) {
	if job.Stopped != "" {
		return
	}
	snap := g.Snapshot
	job.CatchUp(g.Account, snap)
	hasNoLimits := len(snap.Limits) == 0 && snap.Credits != nil
	switch full, atLine := job.AtLine(g.Env, g.Config, g.Account, snap, underWay); {
	case atLine:
		job.Stopped = full.Reason
		if !full.Frees.IsZero() {
			job.Stopped = "it would have to wait, " + full.Reason + ", and cannot without the mod"
		}
		if timeIsUp := !job.Until.IsZero() && !snap.Now.Before(job.Until); full.Unread > 0 && !timeIsUp {
			job.Stopped += " (the cost of its last " + text.Count(full.Unread, "request") + " is an estimate)"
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
	id, pid := env.Getenv(JobVariable), ClientPID(env)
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
		g.StopAtLine(job, 0)
		if stopped = job.Stopped; stopped == "" {
			countErr = cmp.Or(countErr, g.Count(c, 1, 0))
		}
	})
	return stopped, cmp.Or(err, countErr)
}
