package store

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

// Each job that runs or was left unfinished has a mark: an empty file named
// "ID.running", or "ID." and the Unix time of its stop. So the status line needs
// only the names in one folder, and a job whose `run` was killed keeps its mark.
const runningMark = "running"

// rememberFor is how long past jobs are listed, and unfinished work is shown.
const rememberFor = 14 * 24 * time.Hour

func stoppedMark(at time.Time) string { return strconv.FormatInt(at.Unix(), 10) }

// namesIn returns the names in a folder, unsorted. A folder that cannot be read has none.
func namesIn(dir string) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	return names
}

// readMarks returns the marks by the ids of their jobs.
func readMarks(env host.Env) map[string]string {
	names := namesIn(state.In(env).JobMarks())
	marks := make(map[string]string, len(names))
	for _, name := range names {
		if id, mark, found := strings.Cut(name, "."); found && id != "" && marks[id] != runningMark {
			marks[id] = mark
		}
	}
	return marks
}

// setMark replaces a job's mark, or removes it if mark is "". It also removes those of jobs that are gone.
func setMark(env host.Env, id, mark string) (err error) {
	root := state.In(env)
	dir, wanted := root.JobMarks(), id+"."+mark
	if mark != "" {
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, wanted), nil, 0o600)); err != nil {
			return err
		}
	}
	for _, name := range namesIn(dir) {
		other, otherMark, _ := strings.Cut(name, ".")
		gone := false
		if other != id && !isRecent(stopTime(otherMark), env.Now()) {
			_, statErr := os.Stat(root.Job(other).Path)
			gone = errors.Is(statErr, os.ErrNotExist)
		}
		if gone || other == id && name != wanted {
			if removeErr := os.Remove(filepath.Join(dir, name)); !errors.Is(removeErr, os.ErrNotExist) {
				err = errors.Join(err, removeErr)
			}
		}
	}
	return err
}

// stopTime returns the time in a mark. That of a running job is long ago.
func stopTime(mark string) time.Time {
	seconds, _ := strconv.ParseInt(mark, 10, 64)
	return time.Unix(seconds, 0)
}

func isRecent(at, now time.Time) bool { return now.Sub(at) < rememberFor }

// Unfinished is the work that was cut short within rememberFor, and has been neither resumed nor dismissed.
type Unfinished struct {
	// Count is that of stopped jobs, and of sessions that were closed while work waited.
	Count int
	// The other fields are about the latest. ID is a session's if IsSession is set, and otherwise a job's.
	ID        string
	IsSession bool
	Dir       string
	At        time.Time
}

// GoOn returns the command that goes on with the latest.
func (u Unfinished) GoOn() string { return GoOn(u.ID, u.IsSession) }

// GoOn returns the command that goes on with a stopped job, or with a session that was closed.
func GoOn(id string, isSession bool) string {
	if isSession {
		return shell.Join("claude", "--resume", id)
	}
	return shell.Join("glidepath", "resume", id)
}

func (u *Unfinished) add(one Unfinished, now time.Time) {
	if !isRecent(one.At, now) {
		return
	}
	one.Count = u.Count + 1
	if u.Count = one.Count; cmp.Or(one.At.Compare(u.At), cmp.Compare(one.ID, u.ID)) > 0 {
		*u = one
	}
}

// ReadUnfinished is light enough for the status line: with nothing unfinished, it opens no file.
func ReadUnfinished(env host.Env, account *usage.Store) (u Unfinished) {
	now := env.Now()
	for id, mark := range readMarks(env) {
		if mark != runningMark {
			u.add(Unfinished{ID: id, At: stopTime(mark)}, now)
		} else if !isRunning(env, id) {
			job, _ := ReadJob(env, id) // a job that is gone has no time, and so is not recent
			if !job.Process.Running() && job.endState() == JobStopped {
				u.add(Unfinished{ID: id, At: job.SeenAt}, now)
			}
		}
	}
	for _, c := range SessionWaits(env, account) {
		if c.Closed {
			u.add(Unfinished{ID: c.Session, IsSession: true, Dir: c.Dir, At: c.SeenAt}, now)
		}
	}
	if u.Count > 0 && !u.IsSession {
		job, _ := state.Read[struct {
			Dir Verbatim `json:"dir"`
		}](state.In(env).Job(u.ID))
		u.Dir = string(job.Dir)
	}
	return u
}

// SessionWaits returns the Waits outside jobs, with one for each session. A client that is still there hides one that was closed.
func SessionWaits(env host.Env, account *usage.Store) (waits []Client) {
	for _, c := range Waits(env, account) {
		switch i := slices.IndexFunc(waits, func(other Client) bool { return other.Session == c.Session }); {
		case c.InJob, c.Closed && !isRecent(c.SeenAt, env.Now()):
		case i < 0:
			waits = append(waits, c)
		case !c.Closed:
			waits[i] = c
		}
	}
	return waits
}

// DismissJob stops showing a job as unfinished. It stays listed, and can still be
// resumed by its id. The error is state.ErrBusy if the job is running.
func DismissJob(env host.Env, id string) error {
	run, err := LockJob(env, id)
	if err != nil {
		return err
	}
	defer run.Close()
	job, err := ReadJob(env, id)
	if err == nil && !job.Ended {
		if job.Process.Running() {
			return state.ErrBusy
		}
		_, err = run.End(job, func(ended *JobRecord) { ended.SeenAt = job.SeenAt })
	}
	return errors.Join(err, setMark(env, id, ""))
}
