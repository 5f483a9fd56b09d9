package store

import (
	"cmp"
	"maps"
	"os"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/process"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

// JobVariable holds the id of the job that a process runs under.
const JobVariable = "GLIDEPATH_JOB"

const jobLockTimeout = 2 * time.Second

// JobRecord is all that is stored of a job. `run`, its sessions and `resume` share it.
type JobRecord struct {
	// Job is the budget, and how the latest run stands against it.
	policy.Job
	// Heard is set once a mod has spoken in the latest run.
	Heard bool `json:"heard,omitempty"`
	// Notices are what `run` has yet to print.
	Notices []string `json:"notices,omitempty"`
	// Account is the key of the account whose History is counted up to Offset.
	Account string `json:"account"`
	Offset  int64  `json:"offset"`
	// LateOffset is how much of the job's log of late stops this record holds.
	LateOffset int64 `json:"late_offset,omitempty"`

	// Command can hold secrets, so it is shown only to a user who asks for it.
	Command []Verbatim `json:"command,omitempty"`
	Dir     Verbatim   `json:"dir,omitempty"`
	// ConfigDir is the value that CLAUDE_CONFIG_DIR had, which chooses the account.
	ConfigDir Verbatim `json:"config_dir,omitempty"`
	// Process is the command's, which goes on if `run` is killed.
	Process process.Process `json:"process,omitzero"`
	// Clients are the Claude Code processes of the latest run, and Conversation is the session of the job's first.
	Clients      []JobClient `json:"clients,omitempty"`
	Conversation string      `json:"conversation,omitempty"`
	// WithoutMod is set once a client of the latest run has made a request without the mod.
	WithoutMod bool `json:"without_mod,omitempty"`

	// StartedAt is the start of the first run. SeenAt is when `run` was last there, and so the end of a job that has ended.
	StartedAt time.Time `json:"started_at,omitzero"`
	SeenAt    time.Time `json:"seen_at,omitzero"`
	// Status is the exit status of the command, once it has ended.
	Status *int `json:"status,omitempty"`
	// Worked is the time that all runs have spent, other than waiting.
	Worked time.Duration `json:"worked,omitempty"`
	// EarlierWaited and EarlierPoints are the totals of the runs before the latest.
	EarlierWaited time.Duration         `json:"earlier_waited,omitempty"`
	EarlierPoints map[usage.Key]float64 `json:"earlier_points,omitempty"`
	// OthersPoints is what each limit rose by while the latest run waited.
	OthersPoints map[usage.Key]float64 `json:"others_points,omitempty"`
	// UnreadPoints is an estimate of what the latest run has taken without the mod, beyond what readings show.
	UnreadPoints map[usage.Key]float64 `json:"unread_points,omitempty"`
	LastWords    string                `json:"last_words,omitempty"`
}

// Words returns the job's command.
func (j JobRecord) Words() (command []string) {
	for _, word := range j.Command {
		command = append(command, string(word))
	}
	return command
}

// A lateStop is what a process had to say of a job's end while it could not get the job's lock.
type lateStop struct {
	Stopped   string    `json:"stopped,omitempty"`
	StoppedAt time.Time `json:"stopped_at,omitzero"`
	Retried   time.Time `json:"retried,omitzero"`
	Lost      int       `json:"lost,omitempty"`
}

// ReadJob returns the record of the job with an id.
func ReadJob(env host.Env, id string) (JobRecord, error) {
	job, err := state.Read[JobRecord](state.In(env).Job(id))
	if err != nil {
		return job, err
	}
	// A log that cannot be read leaves the offset as it is, for a later reader.
	job.LateOffset, _ = state.Scan(state.In(env).LateStops(id), job.LateOffset, func(late lateStop) {
		job.Stopped, job.StoppedAt = cmp.Or(job.Stopped, late.Stopped), cmp.Or(job.StoppedAt, late.StoppedAt)
		job.Retried, job.Lost = cmp.Or(job.Retried, late.Retried), job.Lost+late.Lost
	})
	return job, nil
}

// UpdateJob changes a job under its lock. If the job cannot be read, change is not
// called. Without the lock it is, but only a stop and lost agents are then stored.
func UpdateJob(env host.Env, id string, change func(*JobRecord)) error {
	unlock, lockErr := state.Lock(state.In(env).JobLock(id), jobLockTimeout)
	if lockErr == nil {
		defer unlock()
	}
	job, err := ReadJob(env, id)
	if err != nil {
		return err
	}
	before := lateStop{job.Stopped, job.StoppedAt, job.Retried, job.Lost}
	change(&job)
	if lockErr == nil {
		return state.Write(state.In(env).Job(id), job)
	}
	if late := (lateStop{job.Stopped, job.StoppedAt, job.Retried, job.Lost}); late != before {
		late.Lost -= before.Lost
		return cmp.Or(state.Append(state.In(env).LateStops(id), late), lockErr)
	}
	return lockErr
}

// CountFrom makes the readings of a snapshot those that the job's points count from.
func (j *JobRecord) CountFrom(account *usage.Store, snap usage.Snapshot) {
	j.Account, j.Offset = account.Account.Key, 0
	if history, err := os.Stat(account.Dir().History().Path); err == nil {
		j.Offset = history.Size()
	}
	for _, l := range snap.Limits {
		if !l.Stale {
			j.Observe(l.Reading, false)
		}
	}
}

// CatchUp counts what each limit has risen by since the job last looked, whoever caused it.
func (j *JobRecord) CatchUp(account *usage.Store, snap usage.Snapshot) {
	// The replies to requests that were under way when a wait began are still the job's.
	const lastReplies = 2 * time.Minute
	if !j.WaitingSince.IsZero() && snap.Now.Sub(j.WaitingSince) > lastReplies {
		defer j.creditOthers(maps.Clone(j.Spent))
	}
	if len(j.Spend) > 0 && account.Account.Key == j.Account {
		// The history has the last readings of a window that has ended since. Any other window in it may be another account's.
		offset, _ := account.History(j.Offset, func(r usage.Reading) {
			if j.Follows(r) {
				j.Observe(r, true)
			}
		})
		j.Offset = cmp.Or(offset, j.Offset)
	}
	observeStarted(&j.Job, snap)
}

// observeStarted counts the current reading of each window that has started into a running job.
func observeStarted(job *policy.Job, snap usage.Snapshot) {
	for _, l := range snap.Limits {
		if !l.Stale && l.Started() {
			job.Observe(l.Reading, true)
		}
	}
}

// creditOthers notes that the job did not cause the rise since an earlier count.
func (j *JobRecord) creditOthers(earlier map[usage.Key]policy.Spending) {
	others := map[usage.Key]float64{}
	for key, spent := range j.Spent {
		others[key] = j.OthersPoints[key] + spent.Points - earlier[key].Points
	}
	j.OthersPoints = others
}
