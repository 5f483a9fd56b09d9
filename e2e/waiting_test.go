//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

// atTheLine returns a stage whose agents start in green and then find the limit at 97%.
func atTheLine(t *testing.T, agents, requests int) *scenes.Stage {
	t.Helper()
	s := scenes.NewStage(t, scenes.Glidepath)
	s.AtTheLine(agents, requests)
	return s
}

func awaitDone(t *testing.T, s *scenes.Stage, tasks int) {
	t.Helper()
	s.Eventually(fmt.Sprint(tasks, " tasks to finish"), func() bool { done, _ := s.Progress(); return done == tasks })
	if _, repeated := s.Progress(); repeated > 0 {
		t.Errorf("%d requests were repeated", repeated)
	}
}

// watchers returns the ids of the processes that wait for a lab's sessions.
func watchers(l *lab.Lab) []int { return l.Processes("glidepath-hook") }

func signal(sig syscall.Signal, ids ...int) {
	for _, id := range ids {
		_ = syscall.Kill(id, sig) // It may just have ended.
	}
}

func TestInMidWait(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*testing.T, *scenes.Stage, *lab.Session){
		"the slash command, after Esc": func(t *testing.T, s *scenes.Stage, session *lab.Session) {
			s.API.On("SLOW", lab.Reply{Hold: make(chan struct{})})
			session.Say("SLOW")
			s.API.Await("SLOW")
			session.Key("Escape")
			session.Await(`Interrupted|❯.SLOW\n─`)
			session.Key("C-u") // the client gives the prompt back
			s.AwaitWaiting(3)
			session.Say("/glidepath-go")
			session.Await("This session goes on until")
			session.AwaitGone("agents wait")
			// The client sends the command's name along with the next request, which is for an agent's report.
			if r := s.API.Await("glidepath-go"); !strings.Contains(r.Input, "<task-notification>") || strings.Contains(r.Input, "This session goes on until") {
				t.Errorf("the slash command made a request, or the model got its text: %s", r.Input)
			}
		},
		"allow, after the waiter is killed": func(_ *testing.T, s *scenes.Stage, _ *lab.Session) {
			var first []int
			s.Eventually("one waiter", func() bool { first = watchers(s.Lab); return len(first) == 1 })
			signal(syscall.SIGKILL, first...)
			s.Eventually("another waiter", func() bool { now := watchers(s.Lab); return len(now) == 1 && now[0] != first[0] })
			s.AwaitWaiting(3)
			s.Glidepath("allow")
		},
		"an early reset": func(t *testing.T, s *scenes.Stage, _ *lab.Session) {
			reset := s.Reset()
			awaitDone(t, s, 3)
			for _, request := range s.API.Requests("budget RED") {
				if request.Agent != "" && request.At.After(reset) {
					t.Errorf("an agent hears of the old window: %s", request)
				}
			}
		},
		"a change of config, after an upgrade": func(_ *testing.T, s *scenes.Stage, _ *lab.Session) {
			s.Run("sh", "-c", `cd .. && cp bin/glidepath-hook new && mv new bin/glidepath-hook`)
			s.AwaitWaiting(3)
			s.Glidepath("config", "set", "hold.keep", "1")
		},
		"uninstall":             func(_ *testing.T, s *scenes.Stage, _ *lab.Session) { s.Glidepath("uninstall") },
		"the program's removal": func(_ *testing.T, s *scenes.Stage, _ *lab.Session) { s.Run("rm", "-r", s.Path("bin")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := atTheLine(t, 3, 3)
			s.Run("cp", "-R", s.Bin, s.Path("bin")) // a copy that this test may change
			s.Run(s.Path("bin/glidepath"), "install")
			session := s.Start()
			session.Say("BEGIN")
			session.Await(`3 agents wait until \d+:\d\d`, `to leave you 3%`, `waits until \d+:\d\d · CHORE 2`)
			end(t, s, session)
			awaitDone(t, s, 3)
		})
	}
}

// This is the one test whose reset comes by the clock. The limit is first reported once the agents
// have started, and a machine too slow to reach the wait before the reset must still finish.
func TestAWaitGoesByTheClock(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	s.API.On("BEGIN", scenes.Agents(2))
	resets := make(chan time.Time, 1)
	s.OnceStarted(2, 4, func() {
		limit := lab.FiveHour(97, 20*time.Second).Metered(0.01)
		s.API.SetLimits(limit)
		resets <- limit.Resets
	})
	s.Start().Say("BEGIN")
	s.Eventually("the agents", func() bool { return len(resets) > 0 })
	reset := <-resets

	// Stopped processes wake to a clock that has jumped, as they do after a suspend.
	s.Eventually("a wait", func() bool { return s.Waiting() == 2 || time.Now().After(reset) })
	asleep := watchers(s.Lab)
	signal(syscall.SIGSTOP, asleep...)
	s.Eventually("the reset", func() bool { return time.Since(reset) > 3*time.Second })
	signal(syscall.SIGCONT, asleep...)
	awaitDone(t, s, 2)
	if early := slices.DeleteFunc(s.API.Requests(""), func(r lab.Request) bool { return r.Agent == "" || !r.At.Before(reset) }); len(early) > 4 {
		t.Errorf("the agents made %d requests before the reset, where the fourth showed them the line", len(early))
	}
}

// The mod turns the client's own check for stalls off, so that a stopped client keeps its waiting agents.
func TestAnAgentWhoseReplyNeverComesStillEnds(t *testing.T) {
	t.Parallel()
	l := gated(t, 10, "")
	l.Setenv("CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS", "10000")
	l.API.On("BEGIN", scenes.Agents(1))
	holdAgents(l)
	l.API.OnPrompt("<task-notification>", lab.Reply{})
	l.Start().Say("BEGIN")
	wantIn(t, "the agent's report", l.API.Await("</task-notification>").Input, "stalled")
}

func TestAKilledSessionLeavesNobodyWaiting(t *testing.T) {
	t.Parallel()
	s := atTheLine(t, 2, 4)
	s.Start().Say("BEGIN")
	s.AwaitWaiting(2)
	s.Signal(syscall.SIGKILL, "claude")
	s.AwaitWaiting(0)
	s.Eventually("the waiter to end", func() bool { return len(watchers(s.Lab)) == 0 })
}

// The ceiling is cut from ten minutes to eight seconds here.
func TestPrintOutlastsItsCeilingAndSaysWhoWaits(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	limit := lab.FiveHour(10, twoHours).Metered(0.1)
	s.API.SetLimits(limit)
	s.API.On("BEGIN", scenes.Agents(2))
	s.OnceStarted(2, 2, func() { s.API.SetLimits(limit.At(100)) })
	s.Setenv("CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", "8000")
	command := s.Go("sh", "-c", "claude -p BEGIN 2>stderr")
	s.AwaitWaiting(2)
	s.Eventually("the ceiling", func() bool { return s.API.Quiet() > 12*time.Second })
	s.Reset()
	command.Wait()
	awaitDone(t, s, 2)
	if said := s.Read("api/stderr"); !strings.Contains(said, "glidepath: 2 agents wait until") {
		t.Errorf("stderr has %q", said)
	}
}

func TestARefusedRequestIsRepeated(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	s.Glidepath("allow") // so that the agents run into the limit
	s.API.On("BEGIN", scenes.Agents(3))
	s.API.Otherwise(s.Worker(4))
	session := s.Start()
	s.API.SetLimits(lab.FiveHour(93, twoHours).Metered(1))
	session.Say("BEGIN")
	session.Await("as the 5-hour limit is spent")
	s.EarlyReset()
	awaitDone(t, s, 3)
	if failures := s.API.Requests("rate_limit"); len(failures) > 0 {
		t.Errorf("the model hears of a refusal: %s", failures[0].Input)
	}
}

func TestFiftyAgentsStopAtTheNextLine(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	s.Setenv("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS", "50")
	s.API.On("BEGIN", scenes.Agents(50))
	s.API.Otherwise(s.Worker(2))
	s.API.SetLimits(lab.FiveHour(95, 4*time.Minute).Metered(2)) // so near that new agents wait unasked
	s.Start().Say("BEGIN")
	s.AwaitWaiting(50)
	s.EarlyReset()
	s.Eventually("the new window's line", func() bool { return s.API.Limits()[0].Used > 90 && s.Waiting() >= 50-done(s) })
	if used := s.API.Limits()[0].Used; used > 97 {
		t.Errorf("the work took the new window to %g%%", used)
	}
}

func done(s *scenes.Stage) int {
	tasks, _ := s.Progress()
	return tasks
}

func TestTheDialogsChoices(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	s.API.SetLimits(lab.FiveHour(80, twoHours).Metered(0.01))
	s.API.OnPrompt("BEGIN", scenes.Agents(12), scenes.Workflow(2))
	s.API.Otherwise(s.Worker(1))
	session := s.Start("--allowedTools", "Workflow")
	session.Say("BEGIN")
	session.Await(`ORANGE: 5-hour limit 80% used`, `these\s+12\s+agents`)
	session.Press("3", lab.Question)
	if refusals := strings.Count(s.API.Await("The user said no").Input, "The user said no"); refusals != 12 {
		t.Errorf("%d calls were refused, want 12", refusals)
	}
	session.AwaitIdle()

	session.Say("BEGIN again")
	session.Await(`ORANGE: 5-hour limit 80% used`, `Start\s+this\s+workflow`)
	session.Press("2", "Wait for the reset")
	session.Await("1 agent waits until")
	session.Chat()
	wantAgents(t, s.Lab, 0)
	s.EarlyReset()
	s.API.Await("FLOW-OVER")
	awaitDone(t, s, 2)
}

func TestAQuestionGoesWithItsReason(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	s.API.SetLimits(lab.FiveHour(80, twoHours))
	s.API.On("BEGIN", scenes.Agents(2))
	s.API.Otherwise(s.Worker(1))
	session := s.Start()
	session.Say("BEGIN")
	session.Await(lab.Question)
	s.Glidepath("allow")
	session.AwaitGone(lab.Question)
	awaitDone(t, s, 2)
}

// waitingTurn returns a session whose own turn waits at the line, since a Stop hook has sent it back to work.
func waitingTurn(t *testing.T) (*scenes.Stage, *lab.Session) {
	t.Helper()
	s := scenes.NewStage(t, scenes.Glidepath)
	s.API.SetLimits(lab.FiveHour(97, twoHours))
	s.Write("once", "#!/bin/sh\nmkdir ~/sent-back 2>/dev/null || exit 0\necho SENT-BACK >&2\nexit 2\n")
	session := s.Start("--settings", `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "~/once"}]}]}}`)
	session.Say("hello")
	session.Await(`waits? until \d+:\d\d`, `to leave you 3%`, `/glidepath-go`)
	return s, session
}

func TestATurnThatWaits(t *testing.T) {
	t.Parallel()
	t.Run("ends at Esc", func(t *testing.T) {
		t.Parallel()
		s, session := waitingTurn(t)
		session.Key("Escape")
		s.AwaitWaiting(0)
		screen := strings.ReplaceAll(session.Screen(), "Stop hook error", "")
		if len(s.API.Requests("SENT-BACK")) > 0 || strings.Contains(screen, "rror") || strings.Contains(screen, "does not answer") {
			t.Errorf("after Esc the request was sent, or an error shown:\n%s", screen)
		}
		session.Key("C-u")
		session.Chat()
	})
	t.Run("answers what the person types", func(t *testing.T) {
		t.Parallel()
		_, session := waitingTurn(t)
		session.Chat()
	})
	t.Run("goes on at the slash command", func(t *testing.T) {
		t.Parallel()
		s, session := waitingTurn(t)
		session.Say("/glidepath-go 1h")
		s.API.Await("SENT-BACK")
	})
}

func TestTheSlashCommandShowsTheFiguresWithNoRequest(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*lab.Lab) lab.Client{
		"terminal": func(l *lab.Lab) lab.Client { return l.Start() },
		"editor":   func(l *lab.Lab) lab.Client { return l.Editor() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := gated(t, 37, "")
			l.Print("hello")
			l.Write("api/.claude/settings.json", `{"statusLine": {"type": "command", "command": "true"}}`)
			client := open(l)
			client.Say("/glidepath")
			l.Eventually("the figure", func() bool { return strings.Contains(client.Screen(), "37%") })
			if requests := l.API.Requests(""); len(requests) != 1 {
				t.Errorf("the command made a request: %v", requests[1:])
			}
		})
	}
}

func TestALoopIsEndedWhenItHasSpent(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	s.API.SetLimits(lab.Week(20, 72*time.Hour).Metered(1))
	result := s.Try("", "glidepath", "run", "--spend", "week=3", "--", "sh", "-c", "(while :; do claude -p hello; done); echo over")
	if used := s.API.Limits()[0].Used; result.Code != 75 || used != 23 || !strings.Contains(result.Err, "has spent the 3 points") {
		t.Errorf("the week is at %g after %+v", used, result)
	}
}

func TestFarFromTheLineNoProcessPerRequest(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	s.API.SetLimits(lab.FiveHour(10, twoHours))
	s.API.On("BEGIN", scenes.Agents(1))
	s.API.Otherwise(s.Worker(30))
	s.Write("count", "#!/bin/sh\necho >>~/started\nexec glidepath-hook \"$@\"\n")
	pointModAt(t, s.Lab, s.Path("count"))
	s.Print("BEGIN")
	awaitDone(t, s, 1)
	if started := len(s.Read("started")); started == 0 || started > 10 {
		t.Errorf("30 requests started %d processes", started)
	}
}

func TestOtherUseFillsACapWhileCreditsAreOn(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	opus, five := lab.ModelWeek("Opus", 20, 72*time.Hour).Metered(0.1), lab.FiveHour(10, twoHours)
	s.API.SetLimits(opus, five)
	s.API.SetCredits(lab.Credits{Limit: 50, Each: 1})
	s.Glidepath("config", "set", "poll.enabled", "true")
	s.Poll()
	s.API.On("BEGIN", scenes.Agents(2))
	s.OnceStarted(2, 5, func() { s.API.SetLimits(opus.At(100), five) })
	s.Start().Say("BEGIN")
	s.AwaitWaiting(2)
	// Nothing shows that the cap is full before a request has been paid for.
	if paid := s.API.Paid(); paid > 3 {
		t.Errorf("%g requests were paid for, want one of each thread at most", paid)
	}
}
