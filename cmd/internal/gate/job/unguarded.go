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
func (s *supervisor) watchClients() (hasMod bool) {
	clients := s.clients.look()
	hasMod = len(clients) > 0
	for _, c := range clients {
		if stored := s.job.FindClient(c.PID, c.session); stored == nil || stored.Session != c.session {
			s.noteClient(c, stored == nil)
		}
		hasMod = s.watchClient(c, s.job.AddClient(c.PID, c.session).HeardAt) && hasMod
		if !c.Running() {
			s.noteEnd(c, clients)
		}
	}
	if s.job.WithoutMod && !s.saidWithoutMod {
		s.saidWithoutMod = true
		say(s.env, "a session of this job works without the plugin's mod. It cannot wait, and is ended at the job's line. `glidepath doctor` may say why")
	}
	return hasMod
}

// watchClient looks after a client whose mod last spoke at a time, which is zero if it never has.
func (s *supervisor) watchClient(c *client, heard time.Time) (hasMod bool) {
	now := s.env.RealNow()
	due := now.Sub(c.judgedAt).Abs() >= judgeEvery
	if !heard.IsZero() {
		if c.heard(heard); now.Sub(heard) <= modSilence || !due {
			return true
		}
		c.judgedAt = now
		if c.readReplies(s.env); !c.hasLostItsMod() {
			return true
		}
	}
	c.readReplies(s.env)
	if len(c.replies) > c.counted || due && (c.counted > 0 || now.Sub(c.since) > modStart) {
		c.judgedAt = now
		s.judge(c, heard)
	}
	return false
}

// noteEnd speaks for the mod of a client that has ended, since one that was killed could not say so.
func (s *supervisor) noteEnd(c *client, clients []*client) {
	sharesSession := func(other *client) bool { return other.session == c.session && other.Running() }
	isOpen := func(session policy.JobSession) bool { return session.ID == c.session && !session.Ended }
	if !slices.ContainsFunc(s.job.Sessions, isOpen) || slices.ContainsFunc(clients, sharesSession) {
		return
	}
	s.update(func(job *store.JobRecord) {
		if i := slices.IndexFunc(job.Sessions, isOpen); i >= 0 {
			process := job.Sessions[i].Process
			job.NoteWait(process, time.Time{}, "", s.env.Now())
			job.Leave(process)
		}
	})
}

// noteClient stores a client or its new session. Once one has worked without the mod, the
// next is judged before its first request, and at the line it ends the command, which is a loop.
func (s *supervisor) noteClient(c *client, isNew bool) {
	mustEnd := false
	s.update(func(job *store.JobRecord) {
		if job.AddClient(c.PID, c.session); !isNew || !job.WithoutMod {
			return
		}
		if g := s.guard(c); !g.Snapshot.OffSubscription {
			g.StopAtLine(job)
		}
		if mustEnd = job.Stopped != ""; mustEnd {
			job.Retried = cmp.Or(job.Retried, s.env.Now().UTC())
		}
	})
	if mustEnd {
		s.ending.terminateAlone(c.Process)
	}
}

func (s *supervisor) guard(c *client) store.Guard {
	account, event := usage.Open(s.env, s.cfg), usage.Event{SessionID: c.session, Dir: c.dir, Transcript: c.transcript}
	return store.Guard{Env: s.env, Config: s.cfg, Account: account, Snapshot: account.Snapshot(usage.Query{Event: &event})}
}

// judge counts the new replies of a client whose mod seems to be silent since a time, and ends it if the job is at its line.
func (s *supervisor) judge(c *client, heard time.Time) {
	g := s.guard(c)
	replies := len(c.replies) - c.counted
	c.counted = len(c.replies)
	mustEnd := false
	s.update(func(job *store.JobRecord) {
		stored := job.AddClient(c.PID, c.session)
		if !stored.HeardAt.Equal(heard) || g.Snapshot.OffSubscription {
			c.replies, c.counted = nil, 0 // its mod has spoken after all, or no limit applies to it
			return
		}
		stored.HeardAt, job.WithoutMod = time.Time{}, true
		state.LogFault(s.env, "run", g.Count(stored, 0, replies))
		// A client's hooks end it between two steps, unless it goes on to requests that they have not counted.
		if hasHooks := stored.Steps > 0; !c.Running() || hasHooks && stored.Replies <= stored.Steps {
			return
		}
		g.UnderWay = c.underWay(s.env.RealNow())
		g.StopAtLine(job)
		mustEnd = job.Stopped != ""
	})
	if mustEnd {
		s.ending.terminateAlone(c.Process)
	}
}
