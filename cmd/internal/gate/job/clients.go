package job

import (
	"cmp"
	"maps"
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
	// The client writes its transcript ten times a second. So it can make as many requests as
	// it does in this time before the next write has been read, and a signal has reached it.
	transcriptLag = 250 * time.Millisecond
	// A thread that has had a reply this recently is taken to have another request under way.
	threadLife = time.Minute
)

// A client is a Claude Code process that the job's command has started. Its times are by the real clock, as a transcript's are.
type client struct {
	process.Process
	session, dir string
	// since is when it started, or its mod last spoke. Earlier replies in its session need no counting.
	since time.Time
	// judgedAt is when the run last looked whether it has room.
	judgedAt time.Time

	transcript string
	cursors    map[string]transcript.Cursor
	// replies are those after since, and seen has the ids of all that were read.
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
	// own has the job's clients by the names of their files, and others when each other file was last checked.
	own    map[string]*client
	others map[string]time.Time
}

func newClientWatch(env host.Env, command process.Process) clientWatch {
	return clientWatch{env, command, map[string]*client{}, map[string]time.Time{}}
}

// look returns the job's clients, oldest first. One that has ended is returned once more, for its last replies.
func (w *clientWatch) look() (clients []*client) {
	// A client that was killed leaves its file behind, and a new one can get the same process id.
	const checkAgain = 2 * time.Second
	dir, now := filepath.Join(claudecode.Dir(w.env), "sessions"), w.env.RealNow()
	maps.DeleteFunc(w.others, func(_ string, at time.Time) bool { return now.Sub(at).Abs() > checkAgain })
	entries, _ := os.ReadDir(dir) // it is made by the first client
	for _, entry := range entries {
		name := entry.Name()
		pid, err := strconv.Atoi(strings.TrimSuffix(name, ".json"))
		if _, isOthers := w.others[name]; err != nil || isOthers {
			continue
		}
		c := w.own[name]
		if c == nil {
			c = &client{Process: process.Find(pid), cursors: map[string]transcript.Cursor{}, seen: map[string]bool{}}
			if !descendsFrom(c.Process, w.command) {
				w.others[name] = now
				continue
			}
		}
		data, _ := host.ReadFile(filepath.Join(dir, name), 1<<20)
		file := gjson.ParseBytes(data)
		session, started := file.Get("sessionId").Str, time.UnixMilli(file.Get("startedAt").Int())
		if session == "" || session == c.session || !gjson.ValidBytes(data) || c.session == "" && now.Sub(started) > time.Minute {
			continue
		}
		c.session, c.dir, c.transcript, c.since = session, file.Get("cwd").Str, "", cmp.Or(c.since, started)
		w.own[name] = c
	}
	clients = slices.SortedFunc(maps.Values(w.own), func(a, b *client) int { return cmp.Compare(a.Start, b.Start) })
	maps.DeleteFunc(w.own, func(_ string, c *client) bool { return !c.Running() })
	return clients
}

// readReplies takes in what the client's threads have written since the last call.
func (c *client) readReplies(env host.Env) {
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
		if file.Cursor = c.cursors[file.Path]; file.Size != file.Cursor.Offset && file.ModTime.After(c.since.Add(-time.Minute)) {
			grown = append(grown, file)
		}
	}
	for batch := range transcript.Scan(grown) {
		c.cursors[grown[batch.File].Path] = batch.Cursor
		for _, r := range batch.Requests {
			if r.At.After(c.since) && !c.seen[r.ID] {
				c.seen[r.ID], c.replies = true, append(c.replies, r)
			}
		}
	}
}

// heard notes when the client's mod last spoke.
func (c *client) heard(at time.Time) {
	c.replies = slices.DeleteFunc(c.replies, func(r transcript.Request) bool { return !r.At.After(at) })
	c.since, c.counted = at, 0
}

// hasLostItsMod reports whether a thread has begun a request that the mod would have asked about.
func (c *client) hasLostItsMod() bool {
	late := map[string]int{}
	for _, r := range c.replies {
		// A thread's first late reply can be to a request that began in time.
		if r.At.Sub(c.since) > modSilence && !r.Extra {
			if late[r.AgentID]++; late[r.AgentID] > 1 {
				return true
			}
		}
	}
	return false
}

// underWay returns how many requests the client has made, or is about to, that its transcripts do not show yet.
func (c *client) underWay(now time.Time) int {
	if len(c.replies) == 0 {
		return 0
	}
	threads, recent := map[string]bool{}, 0
	latest := slices.MaxFunc(c.replies, func(a, b transcript.Request) int { return a.At.Compare(b.At) }).At
	for _, r := range c.replies {
		if now.Sub(r.At) < threadLife {
			threads[r.AgentID] = true
		}
		if latest.Sub(r.At) < transcriptLag && now.Sub(latest) < judgeEvery {
			recent++
		}
	}
	return max(len(threads), recent)
}
