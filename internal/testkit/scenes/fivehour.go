//go:build e2e

package scenes

import (
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// fiveHourScenes begin at 90%, so near the reset that agents still start. Each request takes a point.
func fiveHourScenes() []Scene {
	nearlySpent := func(s *Stage) { s.limit(lab.FiveHour(90, 20*time.Minute).Metered(1)) }
	return []Scene{
		{"A workflow meets the limit", Right{Waits: true, Keeps: 3, Questions: 1}, func(s *Stage) {
			nearlySpent(s)
			s.workflow(12)
			s.sit().Say("BEGIN")
			s.finish()
		}},
		{"Three agents want more than is left, and the person asks something", Right{Waits: true, Keeps: 3, Questions: 1}, func(s *Stage) {
			nearlySpent(s)
			s.agents(3, 5)
			s.sit().Say("BEGIN")
			s.finish(s.ask)
		}},
		{"A workflow meets it under -p", Right{Waits: true, Keeps: 3}, func(s *Stage) {
			nearlySpent(s)
			s.workflow(12)
			s.print("BEGIN")
			s.finish()
		}},
		{"Agents meet it under -p", Right{Waits: true}, func(s *Stage) {
			nearlySpent(s)
			s.agents(3, 4)
			s.print("BEGIN")
			s.finish()
		}},
		{"A job's main thread meets it", Right{Waits: true, Keeps: 3}, func(s *Stage) {
			nearlySpent(s)
			s.ownTask(15)
			s.job()
			s.finish()
		}},
	}
}
