//go:build e2e

package scenes

import (
	"fmt"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// Half of the week is gone in these scenes.
const halfWeek = 84 * time.Hour

func spareScenes() []Scene {
	// The glide path then stands at 97 × (1 − √½), which is 28.4.
	onThePath := Right{Waits: true, Keeps: 71.5}
	return []Scene{
		{"Half of the week is gone and 24% used; `run --spare` needs 8 points", onThePath, func(s *Stage) {
			s.belowThePath(func() {
				s.ownTask(16)
				s.job("--spare")
			})
		}},
		{"The same for two agents after `/glidepath-spare`", onThePath, func(s *Stage) {
			s.belowThePath(func() {
				s.agents(2, 7)
				s.slash(s.sit(), "/glidepath-spare")
				s.session.Say("BEGIN")
			})
		}},
		{"The same in a folder under `hold.spare`", onThePath, func(s *Stage) {
			s.set("hold.spare", s.Home)
			s.belowThePath(func() {
				s.agents(2, 7)
				s.sit().Say("BEGIN")
			})
		}},
		{"`/glidepath-spare` is typed twice", Right{}, func(s *Stage) {
			s.limit(lab.Week(40, halfWeek).Metered(0.5))
			s.agents(1, 3)
			s.slash(s.sit(), "/glidepath-spare")
			s.slash(s.session, "/glidepath-spare")
			s.session.Say("BEGIN")
			s.finish()
		}},
		{"Week at 75%, in orange; spare agents are started", Right{Waits: true}, func(s *Stage) {
			limit := lab.Week(75, halfWeek).Metered(0.1)
			s.limit(limit)
			s.poll()
			s.agents(2, 2)
			s.slash(s.sit(), "/glidepath-spare")
			s.session.Say("BEGIN")
			s.makeRoom = s.fallTo(limit.At(5))
			s.finish(s.ask, func() { s.check(len(s.API.Agents()) == 0, "an agent runs above the path") })
		}},
		// Today is one of four days to the reset, so it has 6.75 of the 27 points above the reserve.
		{"Week at 70% at noon; `hold.daily`, and two agents need 8 points", Right{Waits: true, Keeps: 23.2, Questions: 1}, func(s *Stage) {
			now := time.Now().UTC()
			s.Setenv("TZ", fmt.Sprintf("Etc/GMT%+d", now.Hour()-12))
			s.set("hold.daily", "true")
			s.limit(lab.Week(70, halfWeek-now.Sub(now.Truncate(time.Hour))).Metered(0.5))
			s.poll()
			s.agents(2, 8)
			s.sit().Say("BEGIN")
			s.finish(s.ask)
		}},
	}
}

func (s *Stage) belowThePath(begin func()) {
	limit := lab.Week(24, halfWeek).Metered(0.5)
	s.limit(limit)
	s.poll()
	begin()
	s.makeRoom = s.fallTo(limit.At(5))
	s.finish()
}

// fallTo returns a reset that keeps the window, since the path of a new window starts at 0.
func (s *Stage) fallTo(limit lab.Limit) func() {
	return func() {
		// The status line dates the last reply's figure late, and that would outrank a poll just after it.
		s.Eventually("the work to stand still", func() bool { return s.API.Quiet() > settled })
		s.API.SetLimits(limit)
		s.Poll()
	}
}
