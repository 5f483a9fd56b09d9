//go:build e2e

package scenes

import (
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

const (
	twoHours  = 2 * time.Hour
	threeDays = 72 * time.Hour
)

// In these scenes the points that the work needs include the few requests of the conversation that starts it.
func weekScenes() []Scene {
	return []Scene{
		{"Week at 90%, 3 days left; three agents need 15 points", Right{Waits: true, Keeps: 3, Questions: 1}, func(s *Stage) {
			s.limit(lab.Week(90, threeDays).Metered(0.5))
			s.agents(3, 9)
			s.sit().Say("BEGIN")
			s.finish(s.ask)
			s.neverTold(resetIsNear)
		}},
		{"The same, but they need 7 points", Right{Keeps: 3, Questions: 1}, func(s *Stage) {
			s.limit(lab.Week(90, threeDays).Metered(0.2))
			s.agents(3, 10)
			s.sit().Say("BEGIN")
			s.finish()
		}},
		{"Week at 91%; a workflow under -p needs 5 points", Right{Keeps: 3}, func(s *Stage) {
			s.limit(lab.Week(91, threeDays).Metered(0.33))
			s.workflow(12)
			s.print("BEGIN")
			s.finish()
		}},
		{"Week at 90%; a workflow runs, and the person presses Esc at any later question", Right{Keeps: 3, Questions: 1}, func(s *Stage) {
			s.limit(lab.Week(90, threeDays).Metered(0.3))
			s.workflow(18)
			s.sit().Say("BEGIN")
			s.awaitAgent()
			s.answer = "Escape"
			s.finish()
		}},
		{"Week at 90%, and hold.max is an hour; an agent needs 9 points", Right{Questions: 1}, func(s *Stage) {
			s.set("hold.max", "1h")
			s.limit(lab.Week(90, threeDays).Metered(0.5))
			s.agents(1, 15)
			s.sit().Say("BEGIN")
			s.finish()
		}},
		{"Both limits are at the reserve, and the 5-hour one resets first", Right{Waits: true}, func(s *Stage) {
			five, week := lab.FiveHour(10, twoHours).Metered(0.1), lab.Week(10, threeDays).Metered(0.1)
			s.limit(five, week)
			s.agents(2, 8)
			s.OnceStarted(2, 8, func() { s.API.SetLimits(five.At(97), week.At(97)) })
			s.sit().Say("BEGIN")
			s.finish(func() {
				s.Reset()
				s.stillStands()
				limits := s.API.Limits()
				s.API.SetLimits(limits[1], limits[0])
			})
		}},
		{"A job must keep 30% of the week", Right{Waits: true, Keeps: 30}, func(s *Stage) {
			s.limit(lab.Week(64, twoHours).Metered(1))
			s.ownTask(12)
			s.job("--keep", "week=30")
			s.finish()
		}},
		{"Agents wait in one session, and /glidepath-go is typed in another", Right{Waits: true, Questions: 1}, (*Stage).urgentElsewhere},
		{"Week at 96%, 3 days left, and hold.max is 192 hours", Right{}, func(s *Stage) {
			s.set("hold.max", "192h")
			s.hearsTheTruth()
		}},
		{"Week at 78% with 80% of it gone", Right{}, func(s *Stage) {
			s.limit(lab.Week(78, 7*24*time.Hour/5).Metered(0.1))
			s.agents(1, 2)
			s.sit().Chat()
			s.session.Say("BEGIN")
			s.finish()
			s.neverTold(`(zone|budget) ORANGE`)
			s.check(!s.session.Shows("ORANGE"), "shown as orange")
		}},
	}
}

const resetIsNear = `(?i)reset is (near|soon|close)|resets (soon|shortly)`

func (s *Stage) hearsTheTruth() {
	s.limit(lab.Week(96, threeDays))
	s.sit().Chat()
	s.session.Chat()
	if s.Way == Glidepath {
		s.API.Await("96%")
	}
	s.neverTold(resetIsNear)
	s.neverTold(orderToStop.String())
}

func (s *Stage) urgentElsewhere() {
	s.limit(lab.Week(92, threeDays).Metered(0.25))
	s.agents(3, 9)
	s.sit().Say("BEGIN")
	s.finish(func() {
		first, before := s.API.Await("BEGIN").Session, len(s.API.Requests(""))
		s.API.On("URGENT", lab.Call(lab.Agent("PRESSING-JOB").With("run_in_background", true)))
		s.API.On("PRESSING-JOB", lab.Call(lab.Bash("echo PRESSING-STEP")))
		s.API.On("PRESSING-STEP", lab.Reply{})
		other := s.Start()
		s.slash(other, "/glidepath-go")
		other.Say("URGENT")
		s.check(lab.Within(stuck, func() bool { return len(s.API.Requests("PRESSING-STEP")) > 0 }), "the urgent agent does not run")
		s.Eventually("a rest", func() bool { return s.API.Quiet() > settled })
		for _, request := range s.API.Requests("")[before:] {
			if !s.check(request.Session != first, "the first session's agents go on") {
				break
			}
		}
	})
}
