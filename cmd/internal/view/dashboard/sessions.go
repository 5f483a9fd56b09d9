package dashboard

import (
	"cmp"
	"slices"
	"sync"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/transcript"
	"github.com/glidepath/glidepath/usage"
)

// sessionList follows the running sessions of a config folder.
type sessionList struct {
	mu     sync.Mutex
	byFile map[string]*followedSession
	window tmuxWindow
}

// A followedSession is a row of the list, with the stamps of the files that it was read from.
type followedSession struct {
	row        tuidata.Session
	process    clientProcess
	transcript string

	processFile stamp
	// contextFiles are the transcript and the session's record.
	contextFiles [2]stamp
}

// load returns the sessions in a steady order, those in the dashboard's tmux window first.
func (l *sessionList) load(env host.Env, store *usage.Store) (list []tuidata.Session) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.byFile
	l.byFile = make(map[string]*followedSession, len(before))
	var running []*followedSession
	for _, path := range processFiles(store.Account.ConfigDir) {
		s := before[path]
		if s == nil {
			s = &followedSession{}
			l.window.expire()
		}
		l.byFile[path] = s
		if s.follow(env, path, store) {
			running = append(running, s)
		}
	}
	for _, s := range running {
		s.row.Neighbor = s.process.pane != "" && l.window.has(env, s.process.pane)
		list = append(list, s.row)
	}
	rank := map[bool]int{true: -1}
	slices.SortStableFunc(list, func(a, b tuidata.Session) int {
		return cmp.Or(rank[a.Neighbor]-rank[b.Neighbor], cmp.Compare(a.Project, b.Project))
	})
	return list
}

// follow reads what has changed, and reports whether the session runs.
func (s *followedSession) follow(env host.Env, path string, store *usage.Store) bool {
	if now := stampOf(path); now != s.processFile {
		process := readProcess(path)
		if process.sessionID != s.process.sessionID {
			*s = followedSession{row: tuidata.Session{ID: process.sessionID, Dir: process.dir, Project: project.Name(project.Of(process.dir))}}
		}
		s.process, s.processFile, s.row.Busy = process, now, process.busy
	}
	if !s.process.running() {
		s.process = clientProcess{} // Its id may go to another program.
		return false
	}
	if s.transcript == "" { // The client writes it with the first prompt.
		s.transcript = transcript.Locate(store.Account.ConfigDir, s.row.ID)
	}
	if now := [2]stamp{stampOf(s.transcript), stampOf(state.In(env).Session(s.row.ID).Path)}; now != s.contextFiles {
		snap := store.Read(usage.Query{Context: true, Transcript: s.transcript})
		s.contextFiles, s.row.Context, s.row.Model = now, snap.Context, snap.Model
		if s.row.Model == "" {
			reply, _ := transcript.LastReply(s.transcript) // There is often none yet.
			s.row.Model = reply.Model
		}
	}
	return true
}
