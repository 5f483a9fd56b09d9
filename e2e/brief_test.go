//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

// The client's log names each hook that it runs.
func TestAStepWaitsForTheBriefOnlyWithoutThePlugin(t *testing.T) {
	t.Parallel()
	for plugin, want := range map[string]int{"enable": 0, "disable": 2} {
		t.Run(plugin, func(t *testing.T) {
			t.Parallel()
			s := scenes.NewStage(t, scenes.Bare)
			s.Write(".claude/settings.json", `{"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "true mine"}]}]}}`)
			s.Glidepath("install", "--no-poll")
			s.Try("", "claude", "plugin", plugin, "glidepath@skills-dir")
			s.API.Otherwise(s.Worker(3))
			s.Print("CHORE 0", "--debug-file", s.Path("log"))
			ran := func(command string) (times int) {
				for row := range strings.Lines(s.Read("log")) {
					if strings.Contains(row, "Hooks: PostToolUse:Bash") && strings.Contains(row, command+"] finished") {
						times++
					}
				}
				return times
			}
			if ran("true mine") != 2 || ran(" brief") != want {
				t.Errorf("the user's hook ran %d times and the brief %d, want 2 and %d", ran("true mine"), ran(" brief"), want)
			}
		})
	}
}

func TestARunningAgentHearsOfANewZone(t *testing.T) {
	t.Parallel()
	for _, plugin := range []string{"enable", "disable"} {
		t.Run(plugin, func(t *testing.T) {
			t.Parallel()
			s, five := scenes.NewStage(t, scenes.Glidepath), lab.FiveHour(10, 4*time.Hour)
			s.API.SetLimits(five)
			s.Try("", "claude", "plugin", plugin, "glidepath@skills-dir")
			s.API.On("BEGIN", scenes.Agents(1))
			s.OnceStarted(1, 400, func() { s.API.SetLimits(five.At(80)) })
			s.Start().Say("BEGIN")
			s.Eventually("the agent's brief", func() bool {
				told := s.API.Requests("Usage budget ORANGE")
				return len(told) > 0 && told[0].Agent != ""
			})
		})
	}
}
