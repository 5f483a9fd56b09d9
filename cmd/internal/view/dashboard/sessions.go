package dashboard

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/transcript"
	"github.com/glidepath/glidepath/tui"
	"github.com/glidepath/glidepath/usage"
)

// sessions follows the running sessions of a config folder.
type sessions struct {
	known map[string]*session // by file
	// panes are those of the dashboard's tmux window, as of panesAt.
	panes   []string
	panesAt time.Time
}

type session struct {
	clientProcess
	transcript string
	model      string
	context    usage.Context
	// The stamps of its own file, and of the two that its context comes from.
	file    stamp
	sources [2]stamp
}

// list returns the sessions in a steady order, those in the dashboard's tmux window first.
func (s *sessions) list(env host.Env, store *usage.Store) []tui.Session {
	before := s.known
	s.known = make(map[string]*session, len(before))
	var list []tui.Session
	for _, path := range processFiles(store.Account.ConfigDir) {
		one := before[path]
		if one == nil {
			one, s.panesAt = &session{}, time.Time{}
		}
		if s.known[path] = one; one.follow(env, path, store) {
			list = append(list, tui.Session{
				ID: one.sessionID, Project: projectName(one.dir), Model: one.model, Context: one.context,
				Busy: one.busy, Neighbor: one.pane != "" && slices.Contains(s.window(env), one.pane),
			})
		}
	}
	rank := map[bool]int{true: -1}
	slices.SortStableFunc(list, func(a, b tui.Session) int {
		return cmp.Or(rank[a.Neighbor]-rank[b.Neighbor], cmp.Compare(a.Project, b.Project))
	})
	return list
}

// follow reads what has changed, and reports whether the session runs.
func (s *session) follow(env host.Env, path string, store *usage.Store) bool {
	if now := stampOf(path); now != s.file {
		read := readProcess(path)
		if read.sessionID != "" && (read.sessionID != s.sessionID || s.sources[0] == stamp{}) {
			s.transcript = read.transcriptPath(store.Account.ConfigDir)
		}
		s.clientProcess, s.file = read, now
	}
	if !s.running() {
		s.clientProcess = clientProcess{} // its id may go to another program
		return false
	}
	if now := [2]stamp{stampOf(s.transcript), stampOf(state.In(env).Session(s.sessionID).Path)}; now != s.sources {
		snap := store.Snapshot(usage.Query{Context: true, Transcript: s.transcript, Passive: true})
		if s.sources, s.context, s.model = now, snap.Context, snap.Model; s.model == "" {
			reply, _ := transcript.LastReply(s.transcript) // often not written yet
			s.model = reply.Model
		}
	}
	return true
}

// window returns the panes of the dashboard's tmux window. They seldom move, and asking costs a process.
func (s *sessions) window(env host.Env) []string {
	if pane := env.Getenv("TMUX_PANE"); pane != "" && time.Since(s.panesAt) > time.Minute {
		out, _ := tmux(env, "list-panes", "-t", pane, "-F", "#{pane_id}")
		s.panes, s.panesAt = strings.Fields(out), time.Now()
	}
	return s.panes
}
