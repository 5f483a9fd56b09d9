package job

import (
	"cmp"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

const (
	// A client whose mod has not spoken in this time has none, even if it shows no reply.
	modStart = time.Minute
	// judgeEvery is how often a client without the mod is judged while it has no new reply.
	judgeEvery = 2 * time.Second
)

// watchClients keeps the clients that work without the mod to the job's budget. It
// reports whether the job has clients, and a mod speaks for each.
func (r *run) watchClients() (hasMod bool) {
	clients := r.clients.look()
	hasMod = len(clients) > 0
	for _, c := range clients {
		if stored := r.job.FindClient(c.PID, c.session); stored == nil || stored.Session != c.session {
			r.noteClient(c, stored == nil)
		}
		hasMod = r.watchClient(c, r.job.AddClient(c.PID, c.session).HeardAt) && hasMod
		if !c.Running() {
			r.noteEnd(c, clients)
		}
	}
	if r.job.WithoutMod && !r.saidWithoutMod {
		r.saidWithoutMod = true
		say(r.env, "a session of this job works without the plugin's mod. It cannot wait, and is ended at the job's line. `glidepath doctor` may say why")
	}
	return hasMod
}

// watchClient looks after a client whose mod last spoke at a time, which is zero if it never has.
func (r *run) watchClient(c *client, heard time.Time) (hasMod bool) {
	now := r.env.RealNow()
	due := now.Sub(c.judgedAt).Abs() >= judgeEvery
	if !heard.IsZero() {
		if c.heard(heard); now.Sub(heard) <= modSilence || !due {
			return true
		}
		c.judgedAt = now
		if c.readReplies(r.env); !c.hasLostItsMod() {
			return true
		}
	}
	c.readReplies(r.env)
	if len(c.replies) > c.counted || due && (c.counted > 0 || now.Sub(c.since) > modStart) {
		c.judgedAt = now
		r.judge(c, heard)
	}
	return false
}

// noteEnd speaks for the mod of a client that has ended, since one that was killed could not say so.
func (r *run) noteEnd(c *client, clients []*client) {
	sharesSession := func(other *client) bool { return other.session == c.session && other.Running() }
	isOpen := func(session policy.JobSession) bool { return session.ID == c.session && !session.Ended }
	if !slices.ContainsFunc(r.job.Sessions, isOpen) || slices.ContainsFunc(clients, sharesSession) {
		return
	}
	r.update(func(job *store.JobRecord) {
		if i := slices.IndexFunc(job.Sessions, isOpen); i >= 0 {
			process := job.Sessions[i].Process
			job.NoteWait(process, time.Time{}, "", r.env.Now())
			job.Leave(process)
		}
	})
}

// noteClient stores a client or its new session. Once one has worked without the mod, the
// next is judged before its first request, and at the line it ends the command, which is a loop.
func (r *run) noteClient(c *client, isNew bool) {
	mustEnd := false
	r.update(func(job *store.JobRecord) {
		if job.AddClient(c.PID, c.session); !isNew || !job.WithoutMod {
			return
		}
		if g := r.guard(c); !g.Snapshot.OffSubscription {
			g.StopAtLine(job)
		}
		if mustEnd = job.Stopped != ""; mustEnd {
			job.Retried = cmp.Or(job.Retried, r.env.Now().UTC())
		}
	})
	if mustEnd {
		r.ending.terminateAlone(c.Process)
	}
}

func (r *run) guard(c *client) store.Guard {
	account, event := usage.Open(r.env, r.cfg), usage.Event{SessionID: c.session, Dir: c.dir, Transcript: c.transcript}
	return store.Guard{Env: r.env, Config: r.cfg, Account: account, Snapshot: account.Snapshot(usage.Query{Event: &event})}
}

// judge counts the new replies of a client whose mod seems to be silent since a time, and ends it if the job is at its line.
func (r *run) judge(c *client, heard time.Time) {
	g := r.guard(c)
	replies := len(c.replies) - c.counted
	c.counted = len(c.replies)
	mustEnd := false
	r.update(func(job *store.JobRecord) {
		stored := job.AddClient(c.PID, c.session)
		if !stored.HeardAt.Equal(heard) || g.Snapshot.OffSubscription {
			c.replies, c.counted = nil, 0 // its mod has spoken after all, or no limit applies to it
			return
		}
		stored.HeardAt, job.WithoutMod = time.Time{}, true
		state.LogFault(r.env, "run", g.Count(stored, 0, replies))
		// A client's hooks end it between two steps, unless it goes on to requests that they have not counted.
		if hasHooks := stored.Steps > 0; !c.Running() || hasHooks && stored.Replies <= stored.Steps {
			return
		}
		g.UnderWay = c.underWay(r.env.RealNow())
		g.StopAtLine(job)
		mustEnd = job.Stopped != ""
	})
	if mustEnd {
		r.ending.terminateAlone(c.Process)
	}
}
