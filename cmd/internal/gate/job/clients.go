package job

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/process"
	"github.com/glidepath/glidepath/transcript"
)

const (
	// A mod that runs speaks before each request, unless it was let off that for a minute.
	modSilence = 75 * time.Second
	// The client writes its transcript ten times a second, so as many replies as came in this time may be missing from it.
	transcriptLag = 200 * time.Millisecond
	// A thread that has had a reply this recently is taken to have another request under way.
	threadLife = time.Minute
)

// A client is a Claude Code process that the job's command has started.
type client struct {
	process.Process
	session, dir string
	// foundAt is by the real clock, as the times in a transcript are.
	foundAt time.Time
	// judgedAt is when the supervisor last looked whether it has room.
	judgedAt time.Time

	transcript string
	cursors    map[string]transcript.Cursor
	// replies are those that its mod may not have seen, and seen has the ids of all that were read.
	replies []transcript.Request
	seen    map[string]bool
	// counted is how many of the replies the job's record holds.
	counted int
}

// A clientWatch finds a job's clients by the file in which each running one describes itself.
// That needs neither the mod nor hooks.
type clientWatch struct {
	env     host.Env
	command process.Process
	began   time.Time
	// found has an entry for each such file, which is nil for a client that is not the job's.
	found map[string]*client
}

func newClientWatch(env host.Env, command process.Process) clientWatch {
	return clientWatch{env, command, env.RealNow(), map[string]*client{}}
}

// look returns the job's clients. One that has ended is returned once more, for its last replies.
func (w *clientWatch) look() (clients []*client) {
	dir := filepath.Join(claudecode.Dir(w.env), "sessions")
	entries, _ := os.ReadDir(dir) // it is made by the first client
	for _, entry := range entries {
		pid, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".json"))
		c, known := w.found[entry.Name()]
		if err != nil || known && c == nil {
			continue
		}
		if !known {
			w.found[entry.Name()] = nil
			p := process.Find(pid)
			if !descendsFrom(p, w.command) {
				continue
			}
			c = &client{Process: p, foundAt: w.env.RealNow(), cursors: map[string]transcript.Cursor{}, seen: map[string]bool{}}
			w.found[entry.Name()] = c
		}
		data, _ := host.ReadFile(filepath.Join(dir, entry.Name()), 1<<20)
		if session := gjson.GetBytes(data, "sessionId").Str; session != "" && session != c.session && gjson.ValidBytes(data) {
			c.session, c.dir, c.transcript = session, gjson.GetBytes(data, "cwd").Str, ""
		}
	}
	for name, c := range w.found {
		if c != nil && c.session != "" {
			clients = append(clients, c)
		}
		if c != nil && !c.Running() || !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == name }) {
			delete(w.found, name)
		}
	}
	slices.SortFunc(clients, func(a, b *client) int { return int(a.Start - b.Start) })
	return clients
}

// readReplies takes in what the client's threads have written since the last call, and keeps the replies from after a time.
func (c *client) readReplies(env host.Env, after time.Time) {
	if c.transcript == "" {
		if c.transcript = transcript.Locate(claudecode.Dir(env), c.session); c.transcript == "" {
			return
		}
	}
	// What cannot be listed or read now is tried again at the next call.
	own, _ := transcript.FindUnder(c.transcript)
	agents, _ := transcript.FindUnder(strings.TrimSuffix(c.transcript, ".jsonl"))
	var grown []transcript.File
	for _, file := range slices.Concat(own, agents) {
		if file.Cursor = c.cursors[file.Path]; file.Size != file.Cursor.Offset && file.ModTime.After(after.Add(-time.Minute)) {
			grown = append(grown, file)
		}
	}
	for batch := range transcript.Scan(grown) {
		c.cursors[grown[batch.File].Path] = batch.Cursor
		for _, r := range batch.Requests {
			if r.At.After(after) && !c.seen[r.ID] {
				c.seen[r.ID], c.replies = true, append(c.replies, r)
			}
		}
	}
}

// hasLostItsMod reports whether a thread has begun a request that a mod which was last heard at a time would have asked about.
func (c *client) hasLostItsMod(heard time.Time) bool {
	c.replies = slices.DeleteFunc(c.replies, func(r transcript.Request) bool { return !r.At.After(heard) })
	late := map[string]int{}
	for _, r := range c.replies {
		// A thread's first late reply can be to a request that began in time.
		if r.At.Sub(heard) > modSilence && !r.Extra {
			if late[r.AgentID]++; late[r.AgentID] > 1 {
				return true
			}
		}
	}
	return false
}

// underWay returns how many requests the client has made, or is about to, that its transcripts do not show yet.
func (c *client) underWay(now time.Time) int {
	threads, recent := map[string]bool{}, 0
	for _, r := range c.replies {
		if now.Sub(r.At) < threadLife {
			threads[r.AgentID] = true
		}
		if now.Sub(r.At) < transcriptLag {
			recent++
		}
	}
	return max(len(threads), recent)
}
