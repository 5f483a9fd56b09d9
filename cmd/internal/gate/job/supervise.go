package job

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"runtime/debug"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/process"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

const (
	// The supervisor looks quickly until a mod speaks for the job's clients, since it alone may then keep the budget.
	quickTick = 40 * time.Millisecond
	slowTick  = 500 * time.Millisecond
	// storeEvery is how much of a job's time is lost from its record if `run` is killed.
	storeEvery = 30 * time.Second
	// The machine is kept awake for a wait that ends sooner than this.
	longWait = 12 * time.Hour
)

// A supervisor looks after a job while its command runs.
type supervisor struct {
	*run
	command process.Process
	clients clientWatch
	awake   wakeLock
	ending  terminator
	// saidWithoutMod is set once the user has been told of a client without the mod.
	saidWithoutMod bool
	// worked is the time that all of the job's runs have spent, other than waiting.
	worked time.Duration
}

func newSupervisor(r *run, command *os.Process) *supervisor {
	s := &supervisor{run: r, command: process.Find(command.Pid), worked: r.job.Worked}
	s.clients, s.ending = newClientWatch(r.env, s.command), terminator{map[process.Process]time.Time{}}
	return s
}

// await returns when the command has ended, and reports whether it was sent a signal to.
func (s *supervisor) await(cmd *exec.Cmd, signals <-chan os.Signal) (interrupted bool) {
	debug.SetGCPercent(10) // It holds little, and may stay for days.
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its ProcessState says how
		close(ended)
	}()
	defer s.awake.set(s.env, false)
	// Times from a timer are monotonic, so setting the clock changes no duration here.
	last := <-time.After(0)
	var read, stored time.Time
	for next := time.After(0); ; {
		select {
		case <-ended:
			s.count(<-time.After(0), &last)
			s.watchClients()
			s.ending.finish()
			return interrupted || len(signals) > 0
		case received := <-signals:
			interrupted = passOn(cmd.Process, received) || interrupted
		case now := <-next:
			s.count(now, &last)
			if now.Sub(read) >= slowTick {
				read = now
				s.readRecord()
			}
			if now.Sub(stored) >= storeEvery {
				stored = now
				s.claim.Touch()
				s.update(s.storeProgress)
			}
			tick := quickTick
			if hasMod := s.watchClients(); hasMod || !s.job.WaitingUntil.IsZero() && !s.job.WithoutMod {
				tick = slowTick
			}
			if s.job.MustBeEnded(s.env.Now()) {
				s.ending.terminate(s.command)
			}
			s.ending.killLate(now)
			s.awake.set(s.env, s.job.WaitingUntil.Sub(s.env.Now()) < longWait)
			next = time.After(tick)
		}
	}
}

func (s *supervisor) count(now time.Time, last *time.Time) {
	if s.job.WaitingUntil.IsZero() {
		s.worked += now.Sub(*last)
	}
	*last = now
}

// readRecord takes in what the job's sessions have stored, and prints their notices.
func (s *supervisor) readRecord() {
	job, err := store.ReadJob(s.env, s.claim.ID)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, state.ErrDamaged):
		// Without a record the sessions would have no budget.
		state.LogFault(s.env, "run", s.claim.Begin(s.job))
	case err != nil: // the end reports it
	case len(job.Notices) > 0:
		var notices []string
		if s.update(func(job *store.JobRecord) { notices, job.Notices = job.Notices, nil }) {
			say(s.env, notices...)
		}
	default:
		s.job = job
	}
}

// update changes the record, and reports whether that was stored. If the record cannot be read, it changes the supervisor's copy.
func (s *supervisor) update(change func(*store.JobRecord)) (stored bool) {
	changed := false
	err := store.UpdateJob(s.env, s.claim.ID, func(job *store.JobRecord) {
		change(job)
		s.job, changed = *job, true
	})
	if !changed {
		change(&s.job)
	}
	return err == nil
}

// storeProgress brings a record's times and points up to date.
func (s *supervisor) storeProgress(job *store.JobRecord) {
	account := usage.Open(s.env, s.cfg)
	snap := account.Snapshot(usage.Query{Passive: job.Ended}) // this also keeps the polls going
	job.CatchUp(account, snap)
	job.EstimateUnread(account, snap)
	job.Process, job.SeenAt, job.Worked = s.command, s.env.Now().UTC(), s.worked
}
