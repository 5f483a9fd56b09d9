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
	// A run looks quickly until a mod speaks for the job's clients, since it alone may then keep the budget.
	quickTick = 40 * time.Millisecond
	slowTick  = 500 * time.Millisecond
	// storeEvery is how much of a job's time is lost from its record if `run` is killed.
	storeEvery = 30 * time.Second
	// The machine is kept awake for a wait that ends sooner than this.
	longWait = 12 * time.Hour
)

// await returns when the command has ended, and reports whether it was sent a signal to.
func (r *run) await(cmd *exec.Cmd, signals <-chan os.Signal) (interrupted bool) {
	debug.SetGCPercent(10) // It holds little, and may stay for days.
	r.command, r.worked, r.ending = process.Find(cmd.Process.Pid), r.job.Worked, terminator{}
	r.clients = newClientWatch(r.env, r.command)
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its ProcessState says how
		close(ended)
	}()
	defer r.keepAwake(false)
	// Times from a timer are monotonic, so setting the clock changes no duration here.
	last := <-time.After(0)
	var read, stored time.Time
	for next := time.After(0); ; {
		select {
		case <-ended:
			r.count(<-time.After(0), &last)
			r.watchClients()
			r.ending.finish()
			return interrupted || len(signals) > 0
		case received := <-signals:
			interrupted = passOn(cmd.Process, received) || interrupted
		case now := <-next:
			r.count(now, &last)
			if now.Sub(read) >= slowTick {
				read = now
				r.readRecord()
			}
			if now.Sub(stored) >= storeEvery {
				stored = now
				r.lock.Touch()
				r.update(r.storeProgress)
			}
			tick := quickTick
			if hasMod := r.watchClients(); hasMod || !r.job.WaitingUntil.IsZero() && !r.job.WithoutMod {
				tick = slowTick
			}
			if r.job.MustBeEnded(r.env.Now()) {
				r.ending.terminate(r.command)
			}
			r.ending.killLate(now)
			r.keepAwake(r.job.WaitingUntil.Sub(r.env.Now()) < longWait)
			next = time.After(tick)
		}
	}
}

func (r *run) count(now time.Time, last *time.Time) {
	if r.job.WaitingUntil.IsZero() {
		r.worked += now.Sub(*last)
	}
	*last = now
}

// keepAwake keeps the machine from going to sleep by itself, where the system has a way to, or ends that.
func (r *run) keepAwake(awake bool) {
	if awake && r.letSleep == nil {
		r.letSleep = stayAwake(r.env)
	} else if !awake && r.letSleep != nil {
		r.letSleep()
		r.letSleep = nil
	}
}

// readRecord takes in what the job's sessions have stored, and prints their notices.
func (r *run) readRecord() {
	job, err := store.ReadJob(r.env, r.lock.ID)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, state.ErrDamaged):
		// Without a record the sessions would have no budget.
		state.LogFault(r.env, "run", r.lock.Begin(r.job))
	case err != nil: // the end reports it
	case len(job.Notices) > 0:
		var notices []string
		if r.update(func(job *store.JobRecord) { notices, job.Notices = job.Notices, nil }) {
			say(r.env, notices...)
		}
	default:
		r.job = job
	}
}

// update changes the record, and reports whether that was stored. If the record cannot be read, it changes the run's copy.
func (r *run) update(change func(*store.JobRecord)) (stored bool) {
	changed := false
	err := store.UpdateJob(r.env, r.lock.ID, func(job *store.JobRecord) {
		change(job)
		r.job, changed = *job, true
	})
	if !changed {
		change(&r.job)
	}
	return err == nil
}

// storeProgress brings a record's times and points up to date.
func (r *run) storeProgress(job *store.JobRecord) {
	account := usage.Open(r.env, r.cfg)
	snap := account.Snapshot(usage.Query{Passive: job.Ended}) // this also keeps the polls going
	job.CatchUp(account, snap)
	job.EstimateUnread(account, snap)
	job.Process, job.SeenAt, job.Worked = r.command, r.env.Now().UTC(), r.worked
}
