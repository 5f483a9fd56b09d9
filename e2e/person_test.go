//go:build e2e

package e2e

import (
	"testing"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

// choseToWait returns a session in which the person has had an agent wait for the reset.
func choseToWait(t *testing.T, s *scenes.Stage) *lab.Session {
	t.Helper()
	s.API.SetLimits(lab.FiveHour(80, twoHours))
	s.API.On("BEGIN", scenes.Agents(1))
	s.API.Otherwise(s.Worker(1))
	session := s.Start()
	session.Say("BEGIN")
	session.Await(lab.Question)
	session.Press("2", "Wait for the reset")
	s.AwaitWaiting(1)
	return session
}

func TestAForegroundAgentThatIsToWaitDoesNotHoldUpAPrompt(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	s.Setenv("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1")
	choseToWait(t, s).Chat()
	awaitDone(t, s, 1)
}

func TestAWaitForTheResetEndsAfterClear(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	session := choseToWait(t, s)
	session.AwaitIdle()
	session.Say("/clear")
	session.AwaitGone("BEGIN")
	session.Chat()
	s.AwaitWaiting(1)
	s.EarlyReset()
	awaitDone(t, s, 1)
}

func TestAShellCommandThatIsTypedAtTheReserveIsAnswered(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	s.API.SetLimits(lab.FiveHour(97, twoHours))
	session := s.Start()
	session.Chat()
	session.Key("!")
	session.Await(`^!`)
	session.Key("echo SHELL-OVER")
	session.Await("echo SHELL-OVER")
	session.Key("Enter")
	s.API.Await("SHELL-OVER")
}
