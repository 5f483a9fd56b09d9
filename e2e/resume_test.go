//go:build e2e

package e2e

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

const threeDays = 72 * time.Hour

// nearTheJobsLine has a week that leaves a job under --keep week=30 room for five requests.
func nearTheJobsLine(t *testing.T, requests int) *scenes.Stage {
	t.Helper()
	s := scenes.NewStage(t, scenes.Glidepath)
	s.API.SetLimits(lab.Week(65, threeDays).Metered(1))
	work := s.Worker(requests)
	s.API.Otherwise(func(r lab.Request) lab.Reply {
		r.Input = "" // This model does not give up when it is told that the budget is nearly used.
		reply := work(r)
		if reply.Text == "" {
			reply.Text = "Two chores are left."
		}
		return reply
	})
	s.Glidepath("config", "set", "poll.enabled", "true")
	s.Poll()
	return s
}

func keepThirty(s *scenes.Stage, command ...string) *lab.Process {
	return s.Go("glidepath", append([]string{"run", "--keep", "week=30", "--"}, command...)...)
}

// onlyJob returns the one job that is listed.
func onlyJob(t *testing.T, l *lab.Lab) gjson.Result {
	t.Helper()
	list := l.Glidepath("jobs", "--format", "json")
	if gjson.Get(list, "jobs.#").Int() != 1 {
		t.Fatalf("want one job, got %s", list)
	}
	return gjson.Get(list, "jobs.0")
}

func wantState(t *testing.T, l *lab.Lab, state string) gjson.Result {
	t.Helper()
	job := onlyJob(t, l)
	if job.Get("state").Str != state {
		t.Fatalf("the job is %s, want it %s", job.Raw, state)
	}
	return job
}

func wantStatus(t *testing.T, result lab.Result, status int, inErr ...string) {
	t.Helper()
	if result.Code != status {
		t.Fatalf("want the exit status %d, got %+v", status, result)
	}
	wantIn(t, "stderr", result.Err, inErr...)
}

func TestAJobStopsAtItsLineAndIsResumed(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-s3cret"
	s := nearTheJobsLine(t, 8)
	s.Write("tell", "#!/bin/sh\ncat >>~/alerts\n")
	s.Glidepath("config", "set", "alerts.command", s.Path("tell"))
	result := keepThirty(s, "claude", "--append-system-prompt", "The key is "+secret, "-p", "CHORE 1", "--allowedTools", "Bash").Wait()
	job := wantState(t, s.Lab, "stopped")
	resume := "glidepath resume " + job.Get("id").Str
	wantStatus(t, result, 75, "stopped, as", "70%", "week 5", "Two chores are left.", resume)
	wantIn(t, "the alert", s.Read("alerts"), "job_stopped", resume)
	if said := result.Err + s.Read("alerts") + job.Raw + s.Glidepath("jobs") + s.Glidepath("jobs", job.Get("id").Str); strings.Contains(said, secret) || strings.Contains(said, "CHORE") {
		t.Errorf("the command is repeated in:\n%s", said)
	}

	wantStatus(t, s.Try("", "glidepath", "resume"), 75, "no room until", "--until")
	if used := s.API.Limits()[0].Used; used != 70 {
		t.Errorf("the week is at %g", used)
	}
	s.Reset()
	wantStatus(t, s.Try("", "sh", "-c", "cd / && "+resume), 0, "finished", "week 8", "FINISHED")
	awaitDone(t, s, 1)
	if r := s.API.Await("Go on with the task."); r.Session != job.Get("session").Str || strings.Count(r.Text, "CHORE 1") != 1 {
		t.Errorf("session %s went on with:\n%s", r.Session, r.Text)
	}
	wantState(t, s.Lab, "finished")
}

func TestAScriptIsResumedByteForByte(t *testing.T) {
	t.Parallel()
	const script = `rm -rf build
cd src
printf '[%s]' "$@" >>../arguments
claude -p "CHORE 1" --continue`
	arguments := []string{`it's "quoted"`, "two\nrows\r\n", "", "\xff\xfe \x1b[2J", "$(exit) * \u202e", "--keep"}
	s := nearTheJobsLine(t, 8)
	s.Write("api/src/main.go", "package main")
	wantStatus(t, keepThirty(s, append([]string{"sh", "-c", script, "sh"}, arguments...)...).Wait(), 75)
	s.API.ResetNow()
	s.Poll()
	wantStatus(t, s.Try("", "glidepath", "resume"), 0)
	awaitDone(t, s, 1)
	// The command that `jobs` prints for a shell is the same one too.
	s.Run("sh", "-c", "glidepath jobs --command "+onlyJob(t, s.Lab).Get("id").Str+" >~/again && sh ~/again")
	if got, want := s.Read("api/arguments"), strings.Repeat("["+strings.Join(arguments, "][")+"]", 3); got != want || s.Read("api/src/main.go") == "" {
		t.Errorf("the script got %q, want %q", got, want)
	}
}

func TestOfTwoResumesOneStartsAndWaits(t *testing.T) {
	t.Parallel()
	s := nearTheJobsLine(t, 8)
	wantStatus(t, keepThirty(s, "claude", "-p", "CHORE 1").Wait(), 75)
	id := onlyJob(t, s.Lab).Get("id").Str
	first, second := s.Go("glidepath", "resume", id, "--until", "4d"), s.Go("glidepath", "resume", id, "--until", "4d")
	s.Eventually("one to give up", func() bool { return first.Ended() || second.Ended() })
	if first.Ended() {
		first, second = second, first
	}
	wantStatus(t, second.Wait(), 1, "is running already")
	s.Eventually("the job to wait", func() bool { return onlyJob(t, s.Lab).Get("state").Str == "waiting" })
	s.Reset()
	wantStatus(t, first.Wait(), 0, "finished")
	awaitDone(t, s, 1)
}

func TestAJobOutlivesAKilledRun(t *testing.T) {
	t.Parallel()
	s := nearTheJobsLine(t, 8)
	killed := make(chan struct{})
	first := lab.Call(lab.Bash("true"))
	first.Hold = killed
	s.API.On("CHORE 1", first)
	run := keepThirty(s, "sh", "-c", "exec claude -p 'CHORE 1' --continue >/dev/null 2>&1")
	s.API.Await("CHORE 1")
	if err := syscall.Kill(run.ID(), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	run.Wait()
	wantStatus(t, s.Try("", "glidepath", "resume", wantState(t, s.Lab, "running").Get("id").Str), 1, "is running already")

	close(killed)
	s.Eventually("the job to stop", func() bool { return onlyJob(t, s.Lab).Get("state").Str == "stopped" })
	if job, used := onlyJob(t, s.Lab), s.API.Limits()[0].Used; used != 70 || !job.Get("unfinished").Bool() {
		t.Errorf("the week is at %g, and the job is %s", used, job.Raw)
	}
	s.API.On("CHORE 1", lab.Reply{})
	s.API.ResetNow()
	s.Poll()
	wantStatus(t, s.Try("", "glidepath", "resume"), 0, "finished")
}

func TestAJobIsResumedAfterAShutdownAndAJumpOfTheClock(t *testing.T) {
	t.Parallel()
	s := nearTheJobsLine(t, 8)
	until := time.Now().Add(threeDays + time.Hour)
	run := s.Go("glidepath", "run", "--keep", "week=30", "--until", until.Format(time.RFC3339), "--", "claude", "-p", "CHORE 1")
	s.Eventually("the job to wait", func() bool { return strings.Contains(run.Err(), "until") })
	// The machine is switched off, and its clock is days ahead when it comes back.
	if err := syscall.Kill(-run.ID(), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	s.Setenv("GLIDEPATH_NOW", until.Add(time.Hour).Format(time.RFC3339))
	s.Eventually("the job to stop", func() bool { return onlyJob(t, s.Lab).Get("state").Str == "stopped" })
	s.API.SetLimits(lab.Week(0, threeDays+7*24*time.Hour).Metered(1))
	wantStatus(t, s.Try("", "glidepath", "resume"), 0, "finished")
	awaitDone(t, s, 1)
}

func TestAJobWhoseSessionIsGoneStaysListed(t *testing.T) {
	t.Parallel()
	s := nearTheJobsLine(t, 8)
	wantStatus(t, keepThirty(s, "claude", "-p", "CHORE 1").Wait(), 75)
	s.Run("rm", "-r", s.Path(".claude/projects"))
	wantStatus(t, s.Try("", "glidepath", "resume", "--keep", "week=5"), 1, "Claude Code no longer has it")
	if job := wantState(t, s.Lab, "stopped"); !job.Get("unfinished").Bool() {
		t.Errorf("the job is %s", job.Raw)
	}
}

func TestAJobInAWorktreeGoesOnThere(t *testing.T) {
	t.Parallel()
	s := nearTheJobsLine(t, 8)
	s.Run("sh", "-c", "git init -q && git -c user.name=dev -c user.email=dev@example.com commit -q --allow-empty -m start")
	wantStatus(t, keepThirty(s, "claude", "--worktree", "night", "-p", "CHORE 1").Wait(), 75)
	s.API.On("Go on with the task.", lab.Call(lab.Bash("pwd")))
	s.API.ResetNow()
	s.Poll()
	wantStatus(t, s.Try("", "glidepath", "resume"), 0)
	s.API.Await("worktrees/night\n")
	awaitDone(t, s, 1)
}

func TestAClosedTerminalIsNotForgotten(t *testing.T) {
	t.Parallel()
	s := atTheLine(t, 2, 4)
	session := s.Start()
	session.Say("BEGIN")
	s.AwaitWaiting(2)
	wantIn(t, "the list", s.Glidepath("jobs"), "waiting", "2 agents", "/glidepath-go")
	s.Open("sh") // so that tmux stays
	s.Tmux("kill-pane", "-t", session.Pane)
	s.Eventually("the session to be unfinished", func() bool { return onlyJob(t, s.Lab).Get("unfinished").Bool() })
	id := onlyJob(t, s.Lab).Get("id").Str
	wantIn(t, "the list", s.Glidepath("jobs"), "closed while work waited", "claude --resume "+id)
	wantStatus(t, s.Try("", "glidepath", "resume", id[:8]), 1, "is a session", "claude --resume "+id)
	s.Glidepath("jobs", "--dismiss", id[:8])
	wantIn(t, "the list", s.Glidepath("jobs"), "no jobs")
}
