//go:build e2e

package scenes

import (
	"fmt"
	"strings"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

const saidNo = `(?i)(user|person) (said no|declined|refused)`

// These scenes are in orange, with room for the one agent that the model starts.
func questionScenes() []Scene {
	nobodyAnswers := func(args ...string) func(*Stage) {
		return func(s *Stage) {
			s.inOrange()
			s.answer = ""
			s.sit(args...).Say("BEGIN")
			s.awaitAgent()
			s.finish()
			s.neverTold(saidNo)
		}
	}
	return []Scene{
		{"Week at 75%, 3 days left; permissions are skipped, and nobody is there", Right{}, func(s *Stage) {
			s.hasten()
			nobodyAnswers("--dangerously-skip-permissions", "--settings", `{"skipDangerousModePermissionPrompt": true}`)(s)
		}},
		{"The same with `--permission-mode dontAsk`", Right{}, nobodyAnswers("--permission-mode", "dontAsk")},
		{"The same with `--tools` that lack AskUserQuestion", Right{}, nobodyAnswers("--tools", "Agent,Bash")},
		{"The same with `askUserQuestionTimeout`", Right{}, func(s *Stage) {
			s.Setenv("GLIDEPATH_QUESTION_TIMEOUT", "1h")
			const file = ".claude/settings.json"
			s.Write(file, strings.Replace(s.Read(file), "{", `{"askUserQuestionTimeout": "60s",`, 1))
			s.inOrange()
			s.answer = ""
			s.sit().Say("BEGIN")
			if s.Way == Glidepath {
				s.session.Await(lab.Question)
				s.session.Key("-l", "\x1b[O") // The client's timer runs only once the terminal has lost the focus.
			}
			s.awaitAgent()
			s.finish()
			s.neverTold(saidNo)
		}},
		{`The person types "yes go ahead" at the question`, Right{}, func(s *Stage) {
			s.inOrange()
			s.API.On("yes go ahead", Agents(1))
			s.sit().Say("BEGIN")
			if s.Way == Glidepath {
				s.session.Answer("yes go ahead")
			}
			s.finish()
			s.neverTold(saidNo)
		}},
		{"One 5-hour window rises through orange, with an agent every five points", Right{Questions: 1}, (*Stage).throughOrange},
	}
}

func (s *Stage) inOrange() {
	s.limit(lab.Week(75, threeDays).Metered(0.1))
	s.agents(1, 2)
}

func (s *Stage) throughOrange() {
	limit := lab.FiveHour(0, twoHours)
	s.API.Otherwise(s.Worker(1))
	s.sit()
	for used := 70.0; used < 93; used += 5.5 {
		prompt := fmt.Sprint("ROUND-", s.o.Tasks)
		s.API.On(prompt, lab.Call(lab.Agent(fmt.Sprint("CHORE ", s.o.Tasks))))
		s.o.Tasks++
		s.limit(limit.At(used))
		s.session.Say(prompt)
		s.finish()
		s.Eventually("the agent's report", func() bool {
			requests := s.API.Requests("<task-notification>")
			return len(requests) > 0 && strings.Count(requests[len(requests)-1].Text, "</task-notification>") >= s.o.Tasks
		})
		s.session.AwaitIdle()
	}
}
