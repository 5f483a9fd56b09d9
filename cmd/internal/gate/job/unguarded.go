package job

import (
	"cmp"
	"time"

	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

const (
	// A client whose mod has not spoken in this time has none, even if it shows no reply.
	modStart = time.Minute
	// judgeEvery is how often a client without the mod is judged while it has no new reply.
	judgeEvery = 2 * time.Second
)

// watchClients keeps the clients that work without the mod to the job's budget. It reports
// whether the job has clients, and a mod speaks for each. last is set once the command has ended.
func (s *supervisor) watchClients(last bool) (hasMod bool) {
	clients, now := s.clients.look(), s.env.RealNow()
	hasMod = len(clients) > 0
	for _, c := range clients {
		stored := s.job.FindClient(c.PID, c.session)
		if stored == nil || stored.Session != c.session {
			s.noteClient(c, stored == nil)
			continue
		}
		if heard := stored.HeardAt; !heard.IsZero() {
			if now.Sub(heard) <= modSilence || !s.job.WaitingUntil.IsZero() && now.Sub(c.judgedAt) < modSilence || now.Sub(c.judgedAt) < judgeEvery {
				continue
			}
			c.judgedAt = now
			if c.readReplies(s.env, heard); !c.hasLostItsMod(heard) {
				continue
			}
		}
		hasMod = false
		c.readReplies(s.env, s.clients.began)
		if len(c.replies) > c.counted || (c.counted > 0 || now.Sub(c.foundAt) > modStart) && now.Sub(c.judgedAt) >= judgeEvery {
			c.judgedAt = now
			s.judge(c, stored.HeardAt, last || !c.Running())
		}
	}
	if s.job.WithoutMod && !s.saidWithoutMod {
		s.saidWithoutMod = true
		say(s.env, "a session of this job works without the plugin's mod. It cannot wait, and is ended at the job's line. `glidepath doctor` may say why")
	}
	return hasMod
}

// noteClient stores a client or its new session. One that starts after a stop which it would not hear of ends the command.
func (s *supervisor) noteClient(c *client, isNew bool) {
	s.update(func(job *gatestore.JobRecord) {
		job.AddClient(c.PID, c.session)
		if isNew && job.WithoutMod && job.Stopped != "" {
			job.Retried = cmp.Or(job.Retried, s.env.Now().UTC())
		}
	})
}

// judge counts the new replies of a client whose mod seems to be silent since a time, and ends it if the job is at its line.
func (s *supervisor) judge(c *client, heard time.Time, ended bool) {
	event := usage.Event{SessionID: c.session, Dir: c.dir, Transcript: c.transcript}
	g := gatestore.Guard{Env: s.env, Config: s.cfg, Store: usage.Open(s.env, s.cfg)}
	g.Snapshot = g.Store.Snapshot(usage.Query{Event: &event})
	replies := len(c.replies) - c.counted
	c.counted = len(c.replies)
	mustEnd := false
	s.update(func(job *gatestore.JobRecord) {
		stored := job.AddClient(c.PID, c.session)
		if !stored.HeardAt.Equal(heard) || g.Snapshot.OffSubscription {
			c.replies, c.counted = nil, 0 // its mod has spoken after all, or no limit applies to it
			return
		}
		stored.HeardAt, job.WithoutMod = time.Time{}, true
		state.LogFault(s.env, "run", g.Count(stored, 0, replies))
		// A client's hooks end it between two steps, unless it goes on to requests that they have not counted.
		if hasHooks := stored.Steps > 0; ended || hasHooks && stored.Replies <= stored.Steps {
			return
		}
		g.StopAtLine(job, c.underWay(s.env.RealNow()))
		mustEnd = job.Stopped != ""
	})
	if mustEnd {
		s.ending.terminateAlone(c.Process)
	}
}
