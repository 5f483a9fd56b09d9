// Package job is for work that nobody watches: Run keeps a command to a budget,
// Resume goes on with one that has stopped, and Wait blocks a script until there is budget.
//
// All that they say goes to stderr, since stdout belongs to the commands. None of
// it repeats a command, which can hold secrets.
package job

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/notify"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/process"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// The exit statuses that are not the command's own. The last two are a shell's.
const (
	// statusUnfinished is sysexits.h's EX_TEMPFAIL: try again later.
	statusUnfinished    = 75
	statusNotExecutable = 126
	statusNotFound      = 127
)

const (
	idLength          = 8
	configDirVariable = "CLAUDE_CONFIG_DIR"
)

// Setup is what a job needs to know of the installation.
type Setup struct {
	// CanGuard returns why the plugin would not hold a command in a folder to a budget, if it would not.
	CanGuard func(env host.Env, dir string, command []string) error
	// HasAlerts reports whether the user has installed alerts for a folder.
	HasAlerts func(env host.Env, dir string) bool
}

// Run runs a command in dir as a new job. The mod in each of its sessions keeps to
// the budget. Run passes on what they say, ends those that have no mod at the line,
// and reports how the job ended.
func Run(env host.Env, cfg config.Config, setup Setup, budget policy.Job, dir string, command []string) error {
	if err := setup.CanGuard(env, dir, command); err != nil {
		return err
	}
	lock, err := store.LockJob(env, strings.ToLower(rand.Text()[:idLength]))
	if err != nil {
		return cannotStore(err)
	}
	defer lock.Close()
	job := store.JobRecord{
		Job: budget, Dir: store.Verbatim(dir), ConfigDir: store.Verbatim(env.Getenv(configDirVariable)), StartedAt: env.Now().UTC(),
	}
	for _, word := range command {
		job.Command = append(job.Command, store.Verbatim(word))
	}
	r := newRun(env, cfg, setup, lock, job)
	return r.start(command, lock.Remove)
}

// A run is one go at a job, from the start of its command to the receipt.
type run struct {
	env   host.Env
	cfg   config.Config
	setup Setup
	lock  *store.JobRun
	// job is the record as it was last read.
	job store.JobRecord

	// The rest is for looking after the job while its command runs.
	command process.Process
	clients clientWatch
	ending  terminator
	// letSleep is nil unless the machine is being kept awake.
	letSleep func()
	// saidWithoutMod is set once the user has been told of a client without the mod.
	saidWithoutMod bool
	// worked is the time that all of the job's runs have spent, other than waiting.
	worked time.Duration
}

// newRun takes the readings that the run's points count from.
func newRun(env host.Env, cfg config.Config, setup Setup, lock *store.JobRun, job store.JobRecord) *run {
	account := usage.Open(env, cfg)
	snap := account.Snapshot(usage.Query{Wait: true})
	job.Keep, job.Spend = forAccount(job.Keep, snap), forAccount(job.Spend, snap)
	job.CountFrom(account, snap)
	switch {
	case account.Read(usage.Query{Event: &usage.Event{Dir: string(job.Dir)}}).OffSubscription:
		if job.Spare || len(job.Keep)+len(job.Spend) > 0 {
			say(env, "sessions here seem not to use your subscription, and then no limit applies to them")
		}
	case job.Spare && len(snap.Limits) == 0 && snap.Credits != nil:
		say(env, "your plan reports no limit that resets, so --spare binds nothing")
		fallthrough
	default:
		say(env, bindsNothing("--keep", job.Keep, snap)...)
		say(env, bindsNothing("--spend", job.Spend, snap)...)
	}
	return &run{env: env, cfg: cfg, setup: setup, lock: lock, job: job}
}

// start runs a command to its end. abandon is called if it cannot be started.
func (r *run) start(command []string, abandon func() error) error {
	env, dir := r.env, string(r.job.Dir)
	r.job.SeenAt = env.Now().UTC()
	if err := r.lock.Begin(r.job); err != nil {
		return cannotStore(err)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(env.Environ(), "PWD="+dir, store.JobVariable+"="+r.lock.ID)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = env.In, env.Out, env.Err
	signals := make(chan os.Signal, 8)
	catchSignals(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		state.LogFault(env, "run", abandon())
		return startError(command[0], err)
	}
	interrupted := r.await(cmd, signals)

	status := exitStatus(cmd.ProcessState)
	job, err := r.lock.End(r.job, func(job *store.JobRecord) {
		r.storeProgress(job)
		job.Status, job.LastWords = &status, cmp.Or(lastWords(env, *job), job.LastWords)
		if interrupted && job.Stopped == "" {
			job.Stopped = "it was interrupted"
		}
		say(env, job.Notices...)
		job.Notices = nil
	})
	if err != nil {
		say(env, "the job's record could not be kept, so it may not have kept to its budget: "+err.Error())
	} else if len(job.Clients) == 0 && status == 0 {
		say(env, "no Claude Code session ran under this job, so nothing was kept to its budget")
	}
	if len(job.Clients) > 0 {
		say(env, neverRead(job.Job)...)
	}
	summary := job.Summary(r.lock.ID)
	fmt.Fprint(env.Err, "glidepath: ", receipt(job, summary, text.Clock(r.cfg.Clock), env.Now()))
	switch {
	case summary.State == store.JobStopped && !interrupted:
		state.LogFault(env, "alert", notify.JobStopped(env, r.cfg, r.setup.HasAlerts(env, dir), summary.ID, summary.Reason))
		return host.Exit(statusUnfinished, host.ErrReported)
	case status == 0:
		return nil
	}
	repeatInterrupt(env, cmd.ProcessState)
	return host.Exit(status, host.ErrReported)
}

func cannotStore(err error) error {
	return host.Hint(fmt.Errorf("cannot store the job's budget: %w", err), "`glidepath doctor` checks the state folder")
}

func startError(program string, err error) error {
	// A whole command line that was given as one word is named by its first word alone.
	name, _, isLine := strings.Cut(program, " ")
	if _, statErr := os.Stat(program); !isLine || statErr == nil {
		name = program
	} else {
		name += " ..."
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return host.Exit(statusNotFound, host.Hint(fmt.Errorf("%s: command not found", name),
			"give the program and its arguments as separate words, or a shell command as: sh -c 'COMMAND'"))
	}
	return host.Exit(statusNotExecutable, fmt.Errorf("cannot start %s: %w", name, cmp.Or(errors.Unwrap(err), err)))
}

func say(env host.Env, notices ...string) {
	for _, notice := range notices {
		fmt.Fprintln(env.Err, "glidepath:", text.Clean(notice))
	}
}
