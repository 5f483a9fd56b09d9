// Package job is for work that nobody watches: Run keeps a command to a budget,
// and Wait blocks a script until there is one.
//
// All that they say goes to stderr, since stdout belongs to the commands.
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

	"github.com/shirou/gopsutil/v4/process"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/notify"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// The exit statuses that are not the command's own. The last two are a shell's.
const (
	// StatusUnfinished is sysexits.h's EX_TEMPFAIL: try again later.
	StatusUnfinished    = 75
	statusNotExecutable = 126
	statusNotFound      = 127
)

const (
	runTick = 500 * time.Millisecond
	// killAfter is how long a command that is asked to end has to do so.
	killAfter = 10 * time.Second
)

// RunOptions is a job as the command line gives it.
type RunOptions struct {
	Budget  policy.Job
	Command []string
	// Dir is the folder that the command runs in.
	Dir string
	// Alerts is set if the user has installed them.
	Alerts bool
}

// Run runs a command as a job. The plugin in each of its sessions keeps to the
// budget; Run only passes on what they say, and reports how the job ended.
func Run(env host.Env, cfg config.Config, o RunOptions) error {
	store, id := usage.Open(env, cfg), strings.ToLower(rand.Text())
	if store.Read(usage.Query{Event: &usage.Event{Dir: o.Dir}}).OffSubscription && len(o.Budget.Keep)+len(o.Budget.Spend) > 0 {
		say(env, "sessions here seem not to use your subscription, and then no limit applies to them")
	}
	if err := gatestore.NewJob(env, id, o.Budget, store, store.Snapshot(usage.Query{Wait: true})); err != nil {
		return host.Hint(fmt.Errorf("cannot store the job's budget: %w", err), "`glidepath doctor` checks the state folder")
	}

	cmd := exec.Command(o.Command[0], o.Command[1:]...)
	cmd.Env = append(env.Environ(), gatestore.JobVariable+"="+id)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = env.In, env.Out, env.Err
	signals := make(chan os.Signal, 8)
	catchSignals(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return startError(o.Command[0], err)
	}
	interrupted := supervise(env, id, cmd, signals)

	var job gatestore.Job
	err := gatestore.UpdateJob(env, id, func(stored *gatestore.Job) {
		stored.Ended, job = true, *stored
	})
	say(env, job.Lines...)
	status := exitStatus(cmd.ProcessState)
	switch {
	case interrupted:
	case job.Stopped != "" || job.Lost > 0:
		return unfinished(env, cfg, o, job.Job)
	case err != nil:
		say(env, "the job's record could not be kept, so it may not have held to its budget: "+err.Error())
	case !job.Heard && status == 0:
		say(env, "no Claude Code session with the plugin ran under this job, so nothing was held to its budget")
	}
	if status == 0 {
		return nil
	}
	repeatInterrupt(cmd.ProcessState)
	return host.Exit(status, host.ErrReported)
}

// supervise returns when the command has ended, and reports whether it was sent a signal to.
func supervise(env host.Env, id string, cmd *exec.Cmd, signals <-chan os.Signal) (interrupted bool) {
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its ProcessState says how
		close(ended)
	}()
	tick := time.Tick(runTick)
	var kill <-chan time.Time
	for {
		select {
		case <-ended:
			return interrupted || len(signals) > 0
		case received := <-signals:
			interrupted = passOn(cmd.Process, received) || interrupted
		case <-kill:
			_ = cmd.Process.Kill() // it may just have ended
		case <-tick:
			job, _ := gatestore.ReadJob(env, id) // the end reports a job that is lost
			if len(job.Lines) > 0 {
				var lines []string
				if gatestore.UpdateJob(env, id, func(job *gatestore.Job) { lines, job.Lines = job.Lines, nil }) == nil {
					say(env, lines...)
				}
			}
			if kill == nil && job.MustBeEnded(env.Now()) {
				terminate(cmd.Process.Pid)
				kill = time.After(killAfter)
			}
		}
	}
}

// terminate asks a process and all that it has started to end, so that no loop in a script of its own goes on.
func terminate(pid int) {
	// A process that has just ended needs nothing more.
	if parent, err := process.NewProcess(int32(pid)); err == nil {
		children, _ := parent.Children()
		_ = parent.Terminate()
		for _, child := range children {
			terminate(int(child.Pid))
		}
	}
}

func startError(program string, err error) error {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return host.Exit(statusNotFound, host.Hint(fmt.Errorf("%s: command not found", program),
			"give the program and its arguments as separate words, or a shell line as: sh -c 'LINE'"))
	}
	return host.Exit(statusNotExecutable, fmt.Errorf("cannot start %s: %w", program, cmp.Or(errors.Unwrap(err), err)))
}

// unfinished says why a job did not finish, and how to go on with it.
func unfinished(env host.Env, cfg config.Config, o RunOptions, job policy.Job) error {
	reason := "the job was stopped, as " + job.Stopped
	if job.Stopped == "" {
		reason = "the job is not complete, as the budget refused or cut off " + text.Count(job.Lost, "agent")
	}
	commands := resumeCommands(env.Now(), o, job)
	say(env, reason+". To go on:")
	for _, command := range commands {
		fmt.Fprintln(env.Err, " ", text.Clean(command))
	}
	state.LogFault(env, "alert", notify.JobStopped(env, cfg, o.Alerts, reason, commands[0]))
	return host.Exit(StatusUnfinished, host.ErrReported)
}

func say(env host.Env, lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(env.Err, "glidepath:", text.Clean(line))
	}
}
