package store

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

// A JobRun is the right to run a job. One process has it at a time, and the
// system takes it away from a process that dies.
type JobRun struct {
	ID     string
	env    host.Env
	unlock func()
	// finished is set once the job has, and so will never run again.
	finished bool
}

// LockJob takes the right to run a job. The error is state.ErrBusy if another process has it.
func LockJob(env host.Env, id string) (*JobRun, error) {
	// Those who only look whether the job runs hold the lock for a moment.
	const outlastLooks = 100 * time.Millisecond
	unlock, err := state.Lock(state.In(env).JobRunLock(id), outlastLooks)
	if err != nil {
		return nil, err
	}
	run := &JobRun{ID: id, env: env, unlock: unlock}
	run.Touch()
	return run, nil
}

// Close gives up the right.
func (r *JobRun) Close() {
	r.unlock()
	if r.finished {
		// Their names would only slow down each list. What cannot be removed is pruned later.
		_, _ = os.Remove(state.In(r.env).JobRunLock(r.ID)), os.Remove(state.In(r.env).JobLock(r.ID))
	}
}

// Touch keeps the lock's file from being pruned, which goes by its age.
func (r *JobRun) Touch() {
	_ = os.Chtimes(state.In(r.env).JobRunLock(r.ID), time.Time{}, r.env.RealNow()) // the next call tries again
}

// Begin stores the record of a run that is about to start, or stores it again after it was lost.
func (r *JobRun) Begin(job JobRecord) error {
	if err := state.Write(state.In(r.env).Job(r.ID), job); err != nil {
		return err
	}
	return setMark(r.env, r.ID, runningMark)
}

// Remove undoes Begin for a new job whose command could not be started.
func (r *JobRun) Remove() error {
	return errors.Join(state.Remove(state.In(r.env).Job(r.ID)), setMark(r.env, r.ID, ""))
}

// Undo returns a function that undoes the next Begin, by storing the job as it is now.
func (r *JobRun) Undo(job JobRecord) func() error {
	mark := readMarks(r.env)[r.ID]
	return func() error {
		return errors.Join(state.Write(state.In(r.env).Job(r.ID), job), setMark(r.env, r.ID, mark))
	}
}

// Next returns the record of a job's next run, which has a budget of its own.
func (j JobRecord) Next(budget policy.Job) JobRecord {
	return JobRecord{
		Job: budget, LateOffset: j.LateOffset,
		Command: j.Command, Dir: j.Dir, ConfigDir: j.ConfigDir, Conversation: j.Conversation, LastWords: j.LastWords,
		StartedAt: j.StartedAt, Worked: j.Worked, EarlierWaited: j.totalWaited(), EarlierPoints: j.totalPoints(),
	}
}

// End stores how the run ended, and returns the record. last stands in for a record
// that cannot be read. Since the command has ended, End goes on without a lock that stays busy.
func (r *JobRun) End(last JobRecord, change func(*JobRecord)) (JobRecord, error) {
	root := state.In(r.env)
	if unlock, err := state.Lock(root.JobLock(r.ID), jobLockTimeout); err == nil {
		defer unlock()
	}
	job, readErr := ReadJob(r.env, r.ID)
	if readErr != nil {
		job = last
	}
	job.Ended, job.SeenAt = true, r.env.Now().UTC()
	change(&job)
	if err := state.Write(root.Job(r.ID), job); err != nil {
		return job, err
	}
	summary, mark := job.Summary(r.ID), ""
	if r.finished = summary.State == JobFinished; summary.State == JobStopped {
		mark = stoppedMark(job.SeenAt)
	}
	// While the job is marked as running, readers go by its record and not by the index.
	if err := addToIndex(r.env, summary); err != nil {
		return job, err
	}
	return job, cmp.Or(setMark(r.env, r.ID, mark), readErr)
}

// isRunning reports whether a job still has its `run`. Its command can go on without.
func isRunning(env host.Env, id string) bool { return state.IsLocked(state.In(env).JobRunLock(id)) }
