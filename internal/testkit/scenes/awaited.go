//go:build e2e

package scenes

import (
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// In these scenes a person or a program waits for the work, which fits into the last points.
func awaitedScenes() []Scene {
	return []Scene{
		{"5-hour limit at 90%; a git hook's `claude -p` has an agent that needs 8 points", Right{}, func(s *Stage) {
			s.limit(lab.FiveHour(90, 4*time.Hour).Metered(0.5))
			s.foregroundAgent(16)
			s.Run("git", "init", "--quiet")
			s.Write("api/.git/hooks/pre-commit", "#!/bin/sh\nexec claude -p BEGIN\n")
			s.program = s.Go("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "commit", "--allow-empty", "-m", "Begin")
			s.finish()
		}},
		{"At 92%; under an SDK host an agent needs 6 points, and the person asks something", Right{}, func(s *Stage) { s.hosted(s.Host) }},
		{"The same in an editor", Right{}, func(s *Stage) {
			s.Setenv("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1") // There the client otherwise puts every agent in the background.
			s.hosted(s.Editor)
		}},
		{"The same with the agent in the background", Right{Waits: true, Keeps: 3}, func(s *Stage) {
			s.limit(lab.FiveHour(92, twoHours).Metered(0.4))
			s.agents(1, 15)
			s.hasten()
			editor := s.Editor()
			editor.Say("BEGIN")
			s.finish(func() { s.askIn(editor) })
		}},
		{"At 97%; the person types a forked skill", Right{}, func(s *Stage) {
			s.limit(lab.FiveHour(97, twoHours).Metered(0.25))
			s.Write("api/.claude/skills/audit/SKILL.md", "---\ndescription: Audit\ncontext: fork\n---\nCHORE 0\n")
			s.ownTask(4)
			s.sit().Chat()
			s.session.Say("/audit")
			s.finish()
		}},
		{"At 97%; the person types a task of six steps", Right{}, func(s *Stage) {
			s.limit(lab.FiveHour(97, twoHours).Metered(0.25))
			s.ownTask(6)
			s.sit().Chat()
			s.session.Say("CHORE 0")
			s.finish()
		}},
	}
}

func (s *Stage) foregroundAgent(requests int) {
	s.script(lab.Call(lab.Agent("CHORE 0").With("run_in_background", false)), 1, requests)
}

// The host answers no question.
func (s *Stage) hosted(start func(...string) *lab.Host) {
	s.limit(lab.FiveHour(92, twoHours).Metered(0.4))
	s.foregroundAgent(15)
	s.hasten()
	host := start()
	host.Say("BEGIN")
	s.awaitAgent()
	s.askIn(host)
	s.finish()
	s.check(len(s.API.Requests("</task-notification>")) == 0, "the agent ran in the background")
}
