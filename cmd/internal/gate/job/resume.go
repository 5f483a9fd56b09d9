package job

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/transcript"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// Flags are the parts of a budget that the command line gives.
type Flags struct {
	Keep, Spend map[usage.Key]float64
	Until       time.Time
	// Spare is nil unless the flag was given.
	Spare *bool
}

// Over returns a budget with the flags in place of its own parts, and nothing spent of it.
func (f Flags) Over(budget policy.Job, now time.Time) policy.Job {
	merge := func(own, given map[usage.Key]float64) map[usage.Key]float64 {
		all := map[usage.Key]float64{}
		maps.Copy(all, own)
		maps.Copy(all, given)
		return all
	}
	next := policy.Job{Keep: merge(budget.Keep, f.Keep), Spend: merge(budget.Spend, f.Spend), Until: f.Until, Spare: *cmp.Or(f.Spare, &budget.Spare)}
	if f.Until.IsZero() && budget.Until.After(now) {
		next.Until = budget.Until
	}
	return next
}

// Resume goes on with a job, as Run does with a new one. typed is its id or the
// start of that, or "" for the job that stopped last.
func Resume(env host.Env, cfg config.Config, setup Setup, flags Flags, typed string) error {
	id, err := chooseJob(env, cfg, typed)
	if err != nil {
		return err
	}
	stillRuns := host.Hint(fmt.Errorf("job %s is running already", id), "`glidepath jobs` shows how it stands")
	lock, err := store.LockJob(env, id)
	if errors.Is(err, state.ErrBusy) {
		return stillRuns
	} else if err != nil {
		return cannotStore(err)
	}
	defer lock.Close()
	before, err := store.ReadJob(env, id)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read job %s: %w", id, err)
	case !before.Ended && before.Process.Running():
		return stillRuns
	case before.Summary(id).State == store.JobFinished:
		return fmt.Errorf("job %s has finished, so there is nothing to go on with", id)
	}

	env = withVariable(env, configDirVariable, string(before.ConfigDir))
	command, err := resumeCommand(env, id, before)
	if err != nil {
		return err
	}
	if err := setup.CanGuard(env, string(before.Dir), command); err != nil {
		return err
	}
	r := newRun(env, cfg, setup, lock, before.Next(flags.Over(before.Job, env.Now())))
	if err := r.needRoom(); err != nil {
		return err
	}
	say(env, "going on with job "+id+" in "+env.Tilde(string(before.Dir)))
	err = r.start(command, lock.Undo(before))
	if status, _ := host.Explain(err); status == statusNotFound && !errors.Is(err, host.ErrReported) {
		return host.Hint(err, "put it back, or on the PATH, and resume the job again")
	}
	return err
}

func chooseJob(env host.Env, cfg config.Config, typed string) (id string, err error) {
	if typed != "" {
		item, err := Find(env, cfg, typed)
		if err == nil && item.IsSession {
			err = host.Hint(fmt.Errorf("%s is a session, not a job", item.ID), "to go on with it: "+item.GoOn())
		}
		return item.ID, err
	}
	jobs := store.Jobs(env)
	if i := slices.IndexFunc(jobs, func(j store.JobSummary) bool { return j.Unfinished }); i >= 0 {
		return jobs[i].ID, nil
	}
	return "", host.Hint(errors.New("there is no stopped job to go on with"), "`glidepath jobs` lists them; one that failed or was dismissed needs its id")
}

// resumeCommand returns the command that goes on with a job: its own, unless that starts one conversation.
func resumeCommand(env host.Env, id string, job store.JobRecord) ([]string, error) {
	command, dir := job.Words(), string(job.Dir)
	if len(command) == 0 {
		hint := "start it again with `glidepath run`"
		if job.Conversation != "" {
			hint = "in its folder, run: glidepath run -- claude --resume " + job.Conversation + " -p '" + resumePrompt + "'"
		}
		return nil, host.Hint(fmt.Errorf("job %s is from a version of glidepath that did not store its command", id), hint)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, host.Hint(fmt.Errorf("the folder of job %s, %s, is gone", id, env.Tilde(dir)),
			"put it back, or forget the job with `glidepath jobs --dismiss "+id+"`")
	}
	args, isClient := clientArgs(command)
	if !isClient || job.Conversation == "" {
		return command, nil
	}
	if transcript.Locate(claudecode.Dir(env), job.Conversation) == "" {
		why := "Claude Code no longer has it"
		if hasFlag(args, "--no-session-persistence") {
			why = "--no-session-persistence kept it from being saved"
		}
		return nil, host.Hint(fmt.Errorf("job %s cannot go on in its session %s, as %s", id, job.Conversation, why),
			"to start the task again, `glidepath jobs "+id+" --command` prints its command")
	}
	return inConversation(command[0], args, job.Conversation), nil
}

// needRoom returns an error if the job is at a line, and was not given the time to wait there.
func (r *run) needRoom() error {
	account, job := usage.Open(r.env, r.cfg), r.job
	snap := account.Read(usage.Query{Event: &usage.Event{Dir: string(job.Dir), Model: lastModel(r.env, job)}})
	d, unread := store.Guard{Env: r.env, Config: r.cfg, Account: account, Snapshot: snap}.Preview(job.Job)
	mayWait := job.Until.After(d.Until) || job.Spare && job.Until.IsZero()
	if !d.Verdict.IsAtLine() || snap.OffSubscription || mayWait && !d.Until.IsZero() {
		return nil
	}
	id, left := r.lock.ID, d.Until.Sub(snap.Now)
	const hoursToWork = 8
	resume := store.GoOn(id, false)
	what := fmt.Sprintf("has no room until %s (in %s), %s", snap.When(d.Until), text.Span(left), d.Reason)
	hint := fmt.Sprintf("run `%s` then, or let it wait: %s --until %dh", resume, resume, int(left.Hours())+1+hoursToWork)
	if d.Until.IsZero() {
		what, hint = "would stop at once, as "+d.Reason, "give it more, with --keep or --spend"
	}
	if unread > 0 {
		what += "; that counts " + text.Count(unread, "request") + " by estimate, so the next poll may show room"
	}
	return host.Exit(statusUnfinished, host.Hint(fmt.Errorf("job %s %s", id, what), hint))
}

// withVariable returns an environment in which a variable has a value, or is unset if that is "".
func withVariable(env host.Env, name, value string) host.Env {
	lookup, environ := env.LookupEnv, env.Environ
	env.LookupEnv = func(asked string) (string, bool) {
		if asked == name {
			return value, value != ""
		}
		return lookup(asked)
	}
	env.Environ = func() []string {
		all := slices.DeleteFunc(environ(), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		if value != "" {
			all = append(all, name+"="+value)
		}
		return all
	}
	return env
}
