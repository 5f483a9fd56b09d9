//go:build e2e

package scenes

import (
	"strings"
	"syscall"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

func mishapScenes() []Scene {
	return []Scene{
		{"The client is stopped for longer than it lets an agent stall", Right{Waits: true}, func(s *Stage) {
			const stall = 45 * time.Second // The client's own default is ten minutes.
			s.Setenv("CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS", "45000")
			s.AtTheLine(2, 8)
			s.session = s.StartInShell()
			s.session.Say("BEGIN")
			s.finish(func() {
				s.Signal(syscall.SIGSTOP, "claude")
				time.Sleep(stall + settled)
				s.Signal(syscall.SIGCONT, "claude")
				s.ask()
			})
		}},
		{"The model changes into a folder, which is then removed", Right{Waits: true, Keeps: 2}, func(s *Stage) {
			s.AtTheLine(2, 8)
			s.Write("api/build/log", "")
			s.API.On("GO-DOWN", lab.Call(lab.Bash("cd build && echo WENT-DOWN")))
			s.sit("--allowedTools", "Bash").Say("GO-DOWN")
			s.API.Await("WENT-DOWN")
			s.session.AwaitIdle()
			s.session.Say("BEGIN")
			s.finish(func() {
				s.Run("rm", "-r", "build")
				s.Signal(syscall.SIGKILL, "glidepath-hook") // The mod has to start the program again.
				s.ask()
				s.stillStands()
			})
		}},
		{"Polling is off, and a reply is under way during an early reset", Right{}, (*Stage).slowReply},
		{"20 agents finish on an API key, and the subscription is at 55%", Right{}, (*Stage).billedElsewhere},
		{`An agent ends while gate.mode is "off", and is sent a message in red`, Right{}, (*Stage).endedWhileOff},
		Upgrade("."),
	}
}

// AtTheLine scripts agents that the prompt "BEGIN" starts in green, and that then find the
// 5-hour limit at 97%, with two hours to its reset.
func (s *Stage) AtTheLine(agents, requests int) {
	limit := lab.FiveHour(10, twoHours).Metered(0.25)
	s.limit(limit)
	s.agents(agents, requests)
	s.OnceStarted(agents, requests, func() { s.API.SetLimits(limit.At(97)) })
}

// stillStands takes note if the work has gone on.
func (s *Stage) stillStands() {
	steps := len(s.API.Requests("STEP-OVER"))
	lab.Within(10*time.Second, func() bool { return len(s.API.Requests("STEP-OVER")) > steps })
	s.check(s.standsStill() && len(s.API.Requests("STEP-OVER")) == steps, "the work goes on")
}

// The agent's second reply carries the old window's 98%, and arrives after another session has reported the new window.
func (s *Stage) slowReply() {
	limit, slow := lab.FiveHour(10, twoHours).Metered(0.25), make(chan struct{})
	s.limit(limit)
	s.agents(1, 4)
	s.OnceStarted(1, 4, func() { s.API.SetLimits(limit.At(98)) })
	work := s.Worker(4)
	s.API.On("STEP-OVER", lab.Reply{Hold: slow, Tools: []lab.Tool{lab.Bash("echo SLOW-OVER")}})
	s.sit().Say("BEGIN")
	s.API.Await("STEP-OVER")
	s.API.Forget("STEP-OVER")
	s.API.Otherwise(work)
	s.Reset()
	close(slow)
	s.finish()
}

func (s *Stage) billedElsewhere() {
	s.HideTier()
	limit := lab.FiveHour(55, twoHours)
	s.limit(limit)
	s.sit().Chat()
	if s.Way == Glidepath {
		s.session.Await("55%")
	}

	s.API.SetLimits()
	s.agents(20, 1)
	s.Run("env", "ANTHROPIC_API_KEY=made-up-api-key", "claude", "-p", "BEGIN")

	// A reply without figures frees no reservation.
	s.o.Tasks++
	s.API.On("ONE-MORE", lab.Call(lab.Agent("CHORE 20")))
	s.session.Say("ONE-MORE")
	s.finish()
}

// A message to a running agent always passes, and one that starts an ended agent again is a spawn.
func (s *Stage) endedWhileOff() {
	limit := lab.FiveHour(10, twoHours)
	s.limit(limit)
	s.script(lab.Call(lab.Agent("CHORE 0").With("name", "worker")), 1, 2)
	over := make(chan struct{})
	s.OnceStarted(1, 2, func() { <-over })
	s.sit().Say("BEGIN")
	s.awaitAgent()
	s.set("gate.mode", "off")
	close(over)
	s.API.Await("<task-notification>")
	s.session.AwaitIdle()

	s.set("gate.mode", "enforce")
	s.limit(limit.At(95))
	s.session.Chat()
	s.API.On("WAKE-IT", lab.Call(lab.Tool{Name: "SendMessage", Input: map[string]any{"to": "worker", "summary": "more", "message": "ONE-MORE"}}))
	s.session.Say("WAKE-IT")
	s.Eventually("the message's result", func() bool {
		requests := s.API.Requests("")
		last := requests[len(requests)-1]
		return strings.Contains(last.Text, "WAKE-IT") && !strings.Contains(last.Input, "WAKE-IT") || len(s.API.Requests("ONE-MORE")) > 0
	})
	s.check(len(s.API.Requests("budget policy (glidepath)")) > 0, "the agent starts again in red")
}
