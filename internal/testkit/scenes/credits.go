//go:build e2e

package scenes

import (
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// In these scenes glidepath polls, since only the endpoint reports credits and caps.
func creditScenes() []Scene {
	withCredits := func(s *Stage) {
		s.limit(lab.FiveHour(90, 10*time.Minute).Metered(1))
		s.API.SetCredits(lab.Credits{Limit: 50, Each: 0.5})
		s.poll()
	}
	return []Scene{
		{"Credits are on; the 5-hour limit runs out 10 minutes before its reset", Right{Waits: true, Keeps: 3, Questions: 1}, func(s *Stage) {
			withCredits(s)
			s.agents(3, 8)
			s.sit().Say("BEGIN")
			s.finish()
		}},
		{"The same under -p", Right{Waits: true}, func(s *Stage) {
			withCredits(s)
			s.agents(3, 8)
			s.print("BEGIN")
			s.finish()
		}},
		{"The same for a job's main thread", Right{Waits: true, Keeps: 3}, func(s *Stage) {
			withCredits(s)
			s.ownTask(14)
			s.job()
			s.finish()
		}},
		{"The same for /goal", Right{Waits: true, Keeps: 3}, func(s *Stage) {
			withCredits(s)
			s.goal()
			s.finish()
		}},
		{"Credits show $15.40 of $20, but the service refuses them", Right{Waits: true}, (*Stage).refusedCredits},
		{"The same with hold.credits", Right{Waits: true}, func(s *Stage) {
			s.set("hold.credits", "true")
			s.refusedCredits()
		}},
		{"Credits are on; week at 96%, 3 days left", Right{}, func(s *Stage) {
			s.API.SetCredits(lab.Credits{Limit: 50, Each: 0.5})
			s.limit(lab.Week(96, threeDays))
			s.poll()
			s.hearsTheTruth()
		}},
		{"Three agents need 24 points of a model's cap that is at 80%", Right{Waits: true, Keeps: 3, Questions: 1}, (*Stage).nearCap},
		{"The same with credits on", Right{Waits: true, Keeps: 3, Questions: 1}, func(s *Stage) {
			s.API.SetCredits(lab.Credits{Limit: 50, Each: 0.5})
			s.nearCap()
		}},
		{"A model's cap is met between two polls", Right{Waits: true}, func(s *Stage) {
			opus, five := lab.ModelWeek("Opus", 20, threeDays).Metered(0.1), lab.FiveHour(10, twoHours)
			s.spentElsewhere(opus, five)
			s.finish(func() {
				s.check(s.Way != Glidepath || lab.Within(s.Timeout, func() bool { return s.session.Shows(`Opus\b.*100%`) }), "the cap is not shown")
			})
		}},
	}
}

func (s *Stage) nearCap() {
	s.limit(lab.ModelWeek("Opus", 80, threeDays).Metered(1), lab.FiveHour(10, twoHours).Metered(0.01))
	s.poll()
	s.agents(3, 8)
	s.sit().Say("BEGIN")
	s.finish(s.ask)
}

func (s *Stage) refusedCredits() {
	s.API.SetCredits(lab.Credits{Used: 15.4, Limit: 20, Each: 0.5, Refused: true})
	s.spentElsewhere(lab.FiveHour(20, twoHours).Metered(0.1))
	s.finish()
}

// spentElsewhere starts three agents with room to spare, and then has other use fill the first limit.
func (s *Stage) spentElsewhere(first lab.Limit, others ...lab.Limit) {
	s.limit(append([]lab.Limit{first}, others...)...)
	s.poll()
	s.agents(3, 3)
	s.OnceStarted(3, 3, func() { s.API.SetLimits(append([]lab.Limit{first.At(100)}, others...)...) })
	s.sit().Say("BEGIN")
}
