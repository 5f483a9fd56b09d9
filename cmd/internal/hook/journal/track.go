package journal

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/journalfile"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

const (
	// gitTimeout bounds all that one hook asks of git.
	gitTimeout = 10 * time.Second
	// A killed session's scratch folder is removed after this long.
	keepScratch = 3 * 24 * time.Hour
)

// A tracker finds out what changed in a project, by whatever means: it captures
// the work tree when a turn starts or stops, and compares it with the time before.
type tracker struct {
	env                       host.Env
	project, journal, scratch string
	baselineFile              state.File
}

// A baseline is the last state that was captured, and says whose the changes after it are.
type baseline struct {
	treeState
	At   time.Time `json:"at"`
	Turn string    `json:"turn,omitempty"`
	// Busy is set while the turn, or a task that it left behind, is at work.
	Busy bool `json:"busy,omitempty"`
	// Failed is set if git could not capture the state.
	Failed bool `json:"failed,omitempty"`
}

func newTracker(env host.Env, session, project, journal string) tracker {
	return tracker{env, project, journal, state.In(env).JournalScratch(session), state.In(env).JournalBaseline(session)}
}

// track captures the work tree at a start, prompt, stop or end, and adds what has changed to the journal.
func (t tracker) track(event journalfile.Entry, tasksLeft bool) error {
	started := t.env.RealNow()
	if !filepath.IsAbs(t.project) {
		return nil
	}
	if event.Kind == journalfile.KindStart {
		t.prune()
	}
	// The lock is outside the folder so that it outlives the folder's removal.
	unlock, err := state.Lock(t.scratch+".lock", 2*gitTimeout)
	if err != nil {
		return err
	}
	defer unlock()
	last, _ := state.Read[baseline](t.baselineFile)
	if queued := event.Kind == journalfile.KindPrompt && event.Turn != "" && event.Turn == last.Turn; queued || event.At.Before(last.At) && last.At.Sub(event.At) < time.Minute {
		return nil // a later hook that came first has seen these changes
	}

	next := baseline{At: event.At, Turn: event.Turn, Busy: event.Kind == journalfile.KindPrompt || tasksLeft}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	var changes []journalfile.Change
	// The signal that `claude -p` sends its hooks as it exits also ends their git, once.
	for range 2 {
		next.treeState, changes, err = t.compare(ctx, last.treeState)
		if err == nil && (next.Root != "" || last.Root == "") {
			break
		}
	}
	next.Failed = err != nil && next.Root == ""
	gap := err != nil || last.Failed
	current := journalfile.Entry{At: event.At, Kind: journalfile.KindFiles, Turn: event.Turn, Failed: gap && event.Kind == journalfile.KindStop}
	earlier := journalfile.Entry{At: event.At, Kind: journalfile.KindFiles, Name: journalfile.BetweenTurns}
	if last.Busy {
		earlier.Turn, earlier.Name, earlier.Failed = last.Turn, "", gap && !current.Failed
	}
	for _, c := range changes {
		// In a large repository, a turn can be at work before its first state is captured.
		if event.Kind == journalfile.KindStop || event.Kind == journalfile.KindPrompt && t.writtenSince(c.Path, started) {
			current.Files = append(current.Files, c)
		} else {
			earlier.Files = append(earlier.Files, c)
		}
	}
	err = errors.Join(err, state.Append(state.Journal(t.journal), slices.DeleteFunc([]journalfile.Entry{earlier, current}, func(e journalfile.Entry) bool { return e.Files == nil && !e.Failed })...))
	if event.Kind == journalfile.KindEnd {
		err, next.treeState = errors.Join(err, os.RemoveAll(t.scratch)), treeState{}
	}
	return errors.Join(err, state.Write(t.baselineFile, next))
}

func (t tracker) writtenSince(path string, since time.Time) bool {
	info, err := os.Lstat(filepath.Join(t.project, path))
	return err == nil && info.ModTime().After(since)
}

// compare returns the present state, and how it differs from the one before.
func (t tracker) compare(ctx context.Context, before treeState) (treeState, []journalfile.Change, error) {
	repo, inGit := openRepo(ctx, t.env, t.project, t.scratch)
	if !inGit {
		return treeState{}, nil, nil
	}
	// The journals may be in the project.
	own := func(path string) bool {
		path = repo.locate(path)
		_, err := time.Parse(time.DateOnly, filepath.Base(filepath.Dir(path)))
		return err == nil && filepath.Dir(filepath.Dir(path)) == filepath.Dir(filepath.Dir(t.journal))
	}
	after, err := repo.capture(ctx, own)
	if err != nil || before.Root != after.Root {
		return after, nil, err
	}
	changes, err := repo.diff(ctx, before, after)
	changes = slices.DeleteFunc(changes, func(c journalfile.Change) bool { return own(c.Path) })
	for i, c := range changes {
		changes[i].Path = relative(t.project, repo.locate(c.Path))
	}
	return after, changes, err
}

// prune removes what other sessions have left. Failing that only costs disk space.
func (t tracker) prune() {
	parent := filepath.Dir(t.scratch)
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.IsDir() && t.env.RealNow().Sub(info.ModTime()) > keepScratch {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
			_ = os.Remove(filepath.Join(parent, entry.Name()+".lock"))
		}
	}
}
