package store

import (
	"slices"
	"strconv"
	"time"

	"github.com/glidepath/glidepath/internal/host"
)

// maxClients is how many of a job's clients are kept. A loop can start any number, one after the other.
const maxClients = 64

// JobClient is a Claude Code process under a job.
type JobClient struct {
	// PID is 0 if the client did not say it.
	PID     int    `json:"pid,omitempty"`
	Session string `json:"session"`
	// HeardAt is when its mod last spoke, by the real clock. It is zero while the client works without the mod.
	HeardAt time.Time `json:"heard_at,omitzero"`
	// Steps and Replies count its requests without the mod, as its hooks and as its transcripts show them.
	Steps   int `json:"steps,omitempty"`
	Replies int `json:"replies,omitempty"`
}

// FindClient returns the job's client with a process id, or with a session where an id is unknown. It is nil if there is none.
func (j *JobRecord) FindClient(pid int, session string) *JobClient {
	for i, c := range slices.Backward(j.Clients) {
		if c.PID == pid && pid != 0 || c.Session == session && (c.PID == 0 || pid == 0) {
			return &j.Clients[i]
		}
	}
	return nil
}

// AddClient is FindClient, but adds a client that is new.
func (j *JobRecord) AddClient(pid int, session string) *JobClient {
	c := j.FindClient(pid, session)
	if c == nil {
		j.Clients = append(j.Clients[max(len(j.Clients)-maxClients+1, 0):], JobClient{Session: session})
		c = &j.Clients[len(j.Clients)-1]
	}
	// A client keeps its process when /clear gives it another session.
	if j.Conversation == "" || j.Conversation == c.Session {
		j.Conversation = session
	}
	c.PID, c.Session = max(c.PID, pid), session
	return c
}

// clientPID returns the id of the client process that started this hook, or 0.
func clientPID(env host.Env) int {
	pid, _ := strconv.Atoi(env.Getenv("CLAUDE_PID"))
	return pid
}

// HeardFrom notes that the mod has spoken in a session, and so keeps its client to the budget.
func (j *JobRecord) HeardFrom(env host.Env, session string) {
	j.Heard, j.AddClient(clientPID(env), session).HeardAt = true, env.RealNow().UTC()
}
