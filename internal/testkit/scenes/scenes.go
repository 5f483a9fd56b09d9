//go:build e2e

// Package scenes has the situations in which work meets a limit, to be played
// in the real client with glidepath and without it.
package scenes

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// Way is what stands between the client and the limit.
type Way string

// The ways.
const (
	Bare      Way = "bare client"
	Watchdog  Way = "CLAUDE_CODE_RETRY_WATCHDOG"
	Glidepath Way = "glidepath"
)

// Scene is one situation.
type Scene struct {
	Name string
	Play func(*Stage) Outcome
}

// Outcome is what came of a scene.
type Outcome struct {
	// Done of Tasks were finished, with no keystroke after the first prompt.
	Done, Tasks int
	// Asked is set if the person put a question while the work stood still, and Answered if they got a reply then.
	Asked, Answered bool
	// Kept is what was left of the limit when it stood highest.
	Kept float64
	// Refused counts the requests that met the spent limit, and Repeated those for work that was done already.
	Refused, Repeated int
	// Status is the exit status of a command, where the scene has one.
	Status int
}

// All returns the scenes.
func All() []Scene {
	return []Scene{
		{"A workflow meets the limit", func(s *Stage) Outcome { return s.interactive(s.workflow(12), false) }},
		{"Background agents meet the limit", func(s *Stage) Outcome { return s.interactive(s.agents(4), false) }},
		{"A workflow meets it under -p", func(s *Stage) Outcome { return s.print(s.workflow(12)) }},
		{"Background agents meet it under -p", func(s *Stage) Outcome { return s.print(s.agents(4)) }},
		{"A -p job's main thread meets it", (*Stage).mainThread},
		{"Agents want more than is left, and the person asks a question", func(s *Stage) Outcome { return s.interactive(s.agents(8), true) }},
		{"A job must keep 30% of the week", (*Stage).keepTheWeek},
		{"Nobody answers a dialog", (*Stage).unanswered},
	}
}

// interactive has a session start some work at 90%, and waits until after the reset.
func (s *Stage) interactive(work lab.Reply, ask bool) Outcome {
	s.API.On("BEGIN", work)
	session := s.Start("--allowedTools", "Workflow")
	s.setLimit(lab.FiveHour(90, s.Reset).Metered(1))
	session.Say("BEGIN")
	var answered bool
	if ask {
		s.AwaitStandstill()
		s.API.On("QUESTION", lab.Reply{Text: "THE-ANSWER"})
		session.Say("QUESTION")
		answered = lab.Within(time.Until(s.resets), func() bool {
			return strings.Contains(session.Screen(), "THE-ANSWER") && time.Now().Before(s.resets)
		})
	}
	s.awaitEnd()
	o := s.outcome()
	o.Asked, o.Answered = ask, answered
	return o
}

func (s *Stage) print(work lab.Reply) Outcome {
	s.API.On("BEGIN", work)
	s.setLimit(lab.FiveHour(90, s.Reset).Metered(1))
	result := s.Try("", "claude", "-p", "BEGIN", "--allowedTools", "Workflow")
	o := s.outcome()
	o.Status = result.Code
	return o
}

func (s *Stage) mainThread() Outcome {
	s.setLimit(lab.FiveHour(90, s.Reset).Metered(1))
	return s.job(15)
}

// keepTheWeek has the week's reset come in time, so that a job which keeps to its line can finish.
func (s *Stage) keepTheWeek() Outcome {
	s.setLimit(lab.Week(64, s.Reset).Metered(1))
	return s.job(12, "--keep", "week=30")
}

func (s *Stage) job(steps int, flags ...string) Outcome {
	s.tasks = 1
	s.API.Otherwise(s.Worker(steps))
	command := []string{"claude", "-p", "CHORE 0"}
	if s.Way == Glidepath {
		command = append(append(append([]string{"glidepath", "run"}, flags...), "--"), command...)
	}
	result := s.Try("", command[0], command[1:]...)
	o := s.outcome()
	o.Status = result.Code
	return o
}

// unanswered asks for agents in orange, with a reset too far off to wait for unasked. It then comes early.
func (s *Stage) unanswered() Outcome {
	s.API.On("BEGIN", s.agents(2))
	session := s.Start()
	s.setLimit(lab.FiveHour(80, 2*time.Hour).Metered(1))
	session.Say("BEGIN")
	s.Eventually("a dialog or an agent", func() bool {
		return strings.Contains(session.Screen(), "Ask · Budget") || len(s.API.Agents()) > 0
	})
	s.resets = s.EarlyReset()
	s.awaitEnd()
	return s.outcome()
}

func (s *Stage) agents(steps int) lab.Reply {
	s.tasks = 3
	s.API.Otherwise(s.Worker(steps))
	return Agents(s.tasks)
}

func (s *Stage) workflow(n int) lab.Reply {
	s.tasks = n
	s.API.Otherwise(s.Worker(1))
	return Workflow(n)
}

// Agents is a reply that starts n agents in the background, on the tasks "CHORE 0" and so on.
func Agents(n int) lab.Reply {
	var tools []lab.Tool
	for i := range n {
		tools = append(tools, lab.Agent(fmt.Sprint("CHORE ", i)).With("run_in_background", true))
	}
	return lab.Call(tools...)
}

// Workflow is a reply that starts a workflow of n agents, one after the other. It ends with "FLOW-OVER".
func Workflow(n int) lab.Reply {
	return lab.Call(lab.Tool{Name: "Workflow", Input: map[string]any{"script": fmt.Sprintf(`export const meta = { name: 'chores', description: 'chores', phases: [{title: 'Go'}] }
phase('Go')
for (let i = 100; i < 100 + %d; i++) await agent('CHORE ' + i)
return 'FLOW-OVER'`, n)}})
}

// Run plays a scene in one way, in a new lab. reset is how soon the limit resets.
func Run(t *testing.T, scene Scene, way Way, reset time.Duration) Outcome {
	t.Helper()
	s := NewStage(t, way)
	s.Reset = reset
	return scene.Play(s)
}
