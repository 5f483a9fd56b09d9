package store

import (
	"cmp"
	"os"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

// JobVariable holds the id of the job that a process runs under.
const JobVariable = "GLIDEPATH_JOB"

const jobLockTimeout = 2 * time.Second

// Job is a job as `glidepath run` and its sessions share it.
type Job struct {
	policy.Job
	// Heard is set once the plugin has started in one of its sessions.
	Heard bool `json:"heard,omitempty"`
	// Lines are what `run` has yet to print.
	Lines []string `json:"lines,omitempty"`
	// Account is the key of the account whose History is counted up to Offset.
	Account string `json:"account"`
	Offset  int64  `json:"offset"`
}

// NewJob stores a job that begins now, with the readings that its spending counts from.
func NewJob(env host.Env, id string, budget policy.Job, store *usage.Store, snap usage.Snapshot) error {
	job := Job{Job: budget, Account: store.Account.Key}
	if history, err := os.Stat(store.Dir().History().Path); err == nil {
		job.Offset = history.Size()
	}
	for _, l := range snap.Limits {
		if !l.Stale {
			job.Observe(l.Reading, false)
		}
	}
	return state.Write(state.In(env).Job(id), job)
}

// ReadJob returns the job with an id.
func ReadJob(env host.Env, id string) (Job, error) { return state.Read[Job](state.In(env).Job(id)) }

// UpdateJob changes a job under its lock. change is called even without the
// lock, and then nothing is stored. If the job cannot be read, it is not called.
func UpdateJob(env host.Env, id string, change func(*Job)) error {
	unlock, lockErr := state.Lock(state.In(env).JobLock(id), jobLockTimeout)
	if lockErr == nil {
		defer unlock()
	}
	job, err := ReadJob(env, id)
	if err != nil {
		return err
	}
	change(&job)
	if lockErr != nil {
		return lockErr
	}
	return state.Write(state.In(env).Job(id), job)
}

// CatchUp counts what a limit has risen by since the job last looked, whoever caused it.
func (j *Job) CatchUp(store *usage.Store, snap usage.Snapshot) {
	if len(j.Spend) == 0 {
		return
	}
	if store.Account.Key == j.Account {
		// The history has the last readings of a window that has ended since. Any other window in it may be another account's.
		offset, _ := store.History(j.Offset, func(r usage.Reading) {
			if j.Follows(r) {
				j.Observe(r, true)
			}
		})
		j.Offset = cmp.Or(offset, j.Offset)
	}
	for _, l := range snap.Limits {
		if !l.Stale && l.Started() {
			j.Observe(l.Reading, true)
		}
	}
}

// CountLost notes that one more agent of this process's job, if it has one, was refused or cut off.
func CountLost(env host.Env, session string) error {
	if id := env.Getenv(JobVariable); id != "" {
		return UpdateJob(env, id, func(job *Job) { job.Lose(session, 1) })
	}
	return nil
}
