package dashboard

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

// A stamp changes when a file does. That of a missing file is zero.
type stamp struct{ size, modified int64 }

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// watched lists the paths whose change should show at once. State files are
// replaced by a rename, which changes the stamp of their folder. Any other change
// shows with the next periodic load.
func watched(env host.Env, all []*usage.Store, shown *usage.Store) []string {
	root := state.In(env)
	login, _, _ := claudecode.LoginFile(env)
	paths := []string{
		env.ConfigFile(), login, filepath.Join(shown.Account.ConfigDir, "sessions"),
		string(root), root.Sessions(), root.Jobs(), root.JobMarks(), root.Ledger().Path, shown.Dir().Decisions().Path, shown.Dir().Clients(),
	}
	for _, store := range all {
		paths = append(paths, string(store.Dir()), store.Dir().Clients())
	}
	return paths
}

// watchList remembers what the live data was last loaded from.
type watchList struct {
	mu          sync.Mutex
	stamps      map[string]stamp
	tmuxChanges int64
}

func (w *watchList) set(paths []string, tmuxChanges int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stamps, w.tmuxChanges = make(map[string]stamp, len(paths)), tmuxChanges
	for _, path := range paths {
		w.stamps[path] = stampOf(path)
	}
}

// Changed makes the source a tuidata.Watcher.
func (s *source) Changed() bool {
	s.watch.mu.Lock()
	defer s.watch.mu.Unlock()
	for path, before := range s.watch.stamps {
		if stampOf(path) != before {
			return true
		}
	}
	return s.watch.tmuxChanges != s.sessions.window.changes.Load()
}
