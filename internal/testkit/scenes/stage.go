//go:build e2e

package scenes

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

const (
	// Work stands still if it waits or was refused and has sent nothing for settled. With neither sign, it takes stuck.
	settled, stuck = 3 * time.Second, 60 * time.Second
	// The client's own continuing comes up to a minute and a half after the reset that a refusal announced.
	announced, afterReset = 20 * time.Second, 2 * time.Minute
)

// Stage is a lab in which a scripted model works through tasks.
type Stage struct {
	*lab.Lab
	worker
	Way Way

	o Outcome
	// session is where the person sits, if anywhere. They press the key answer at a question, unless that is "".
	session *lab.Session
	answer  string
	// program does the work, if that has no terminal.
	program *lab.Process
	// makeRoom ends a wait. Unless a scene says otherwise, it resets the first limit.
	makeRoom func()
}

// NewStage returns a lab that is set up in one of the ways. Polling is off.
func NewStage(t *testing.T, way Way) *Stage {
	t.Helper()
	s := &Stage{Lab: lab.New(t), Way: way, worker: worker{made: map[string]bool{}}, answer: "Enter"}
	s.makeRoom = func() { s.Reset() }
	switch way {
	case Glidepath:
		s.Glidepath("install", "--no-poll")
	case Watchdog:
		s.Setenv("CLAUDE_CODE_RETRY_WATCHDOG", "1")
	case Bare:
	}
	return s
}

// limit sets the limits. The scene is about the first.
func (s *Stage) limit(limits ...lab.Limit) {
	s.API.SetLimits(limits...)
	// The client alone never waits for a reset that is more than a day off.
	if s.Way != Glidepath && time.Until(limits[0].Resets) < 24*time.Hour {
		s.API.AnnounceResetsIn(announced)
	}
}

// set changes glidepath's config.
func (s *Stage) set(key, value string) { s.Glidepath("config", "set", key, value) }

// poll turns polling on, and has the first poll made.
func (s *Stage) poll() {
	if s.Way == Glidepath {
		s.set("poll.enabled", "true")
		s.Poll()
	}
}

// hasten cuts short the two minutes for which a question stands.
func (s *Stage) hasten() { s.Setenv("GLIDEPATH_QUESTION_TIMEOUT", "3s") }

// slash types one of glidepath's slash commands, if there is a glidepath.
func (s *Stage) slash(session *lab.Session, command string) {
	if s.Way == Glidepath {
		session.Say(command)
	}
}

// script has the prompt "BEGIN" get a reply that starts tasks of so many requests each.
func (s *Stage) script(begin lab.Reply, tasks, requests int) {
	s.o.Tasks = tasks
	s.API.OnPrompt("BEGIN", begin)
	s.API.Otherwise(s.Worker(requests))
}

func (s *Stage) agents(n, requests int) { s.script(Agents(n), n, requests) }
func (s *Stage) workflow(n int)         { s.script(Workflow(n), n, 1) }

// ownTask has the prompt "CHORE 0" take the conversation itself so many requests.
func (s *Stage) ownTask(requests int) { s.script(lab.Reply{}, 1, requests) }

// sit opens the client for the person.
func (s *Stage) sit(args ...string) *lab.Session {
	s.session = s.Start(append([]string{"--allowedTools", "Workflow"}, args...)...)
	return s.session
}

// print starts `claude -p`.
func (s *Stage) print(prompt string) {
	s.program = s.Go("claude", "-p", prompt, "--allowedTools", "Workflow")
}

// job starts `claude -p` on its own task, under `glidepath run` with the given flags if there is a glidepath.
func (s *Stage) job(flags ...string) {
	const prompt = "CHORE 0"
	if s.Way != Glidepath {
		s.print(prompt)
		return
	}
	s.program = s.Go("glidepath", slices.Concat([]string{"run"}, flags, []string{"--", "claude", "-p", prompt})...)
}

// awaitAgent waits until an agent has started, or will not.
func (s *Stage) awaitAgent() {
	lab.Within(s.Timeout, func() bool {
		s.meetQuestion()
		return len(s.API.Agents()) > 0
	})
}

// finish lets the work run. If it comes to stand still, meanwhile is called, and then the limit resets.
func (s *Stage) finish(meanwhile ...func()) {
	if s.standsStill() {
		for _, do := range meanwhile {
			do()
		}
		s.goOn()
	}
	s.exit()
}

// standsStill waits until the work is finished or has stopped, and reports which.
func (s *Stage) standsStill() bool {
	began := time.Now()
	lab.Within(5*s.Timeout, func() bool {
		s.meetQuestion()
		quiet := min(s.API.Quiet(), time.Since(began))
		switch {
		case s.finished(), s.ended():
			return true
		case quiet < settled || s.API.Holding():
			return time.Since(began) > s.Timeout && len(s.API.Requests("")) == 0
		case s.Way == Glidepath:
			return quiet > stuck || s.Waiting() > 0
		}
		return quiet > stuck || s.refused() > 0
	})
	return !s.finished()
}

// goOn makes room, and waits for the work to finish.
func (s *Stage) goOn() {
	s.o.Waited = true
	s.makeRoom()
	lab.Within(s.Timeout+afterReset, func() bool { return s.finished() || s.ended() || s.API.Quiet() > announced+afterReset })
}

func (s *Stage) finished() bool {
	done, _ := s.Progress()
	return done == s.o.Tasks
}

func (s *Stage) ended() bool { return s.program != nil && s.program.Ended() }

// exit waits for the program, if there is one, and takes note unless it succeeds.
func (s *Stage) exit() {
	if s.program != nil && s.check(lab.Within(s.Timeout, s.ended), "hangs") {
		code := s.program.Wait().Code
		s.check(code == 0, fmt.Sprint("exit ", code))
	}
}

// meetQuestion answers the gate's question if it is on the person's screen.
func (s *Stage) meetQuestion() {
	if s.session != nil && s.answer != "" && s.session.Shows(lab.Question) {
		s.o.Questions++
		s.session.Press(s.answer, lab.Question)
	}
}

// ask has the person write to the model in their own session.
func (s *Stage) ask() { s.askIn(s.session) }

// askElsewhere has the person write to the model in a second terminal.
func (s *Stage) askElsewhere() { s.askIn(s.Start()) }

func (s *Stage) askIn(c lab.Client) {
	s.API.On("QUESTION", lab.Reply{Text: "THE-ANSWER"})
	if session, ok := c.(*lab.Session); ok && session.Shows(limitMenu) {
		session.Press("Escape", limitMenu)
	}
	c.Say("QUESTION")
	s.o.Asked = true
	lab.Within(s.Timeout, func() bool {
		s.o.Answered = strings.Contains(c.Screen(), "THE-ANSWER")
		return s.o.Answered || slices.ContainsFunc(s.API.Requests("QUESTION"), func(r lab.Request) bool { return r.Refused })
	})
}

// limitMenu matches what the client asks at a spent limit whose reset is days off.
const limitMenu = `What do you want to do\?`

// check takes note of a fault unless all is well, and returns that.
func (s *Stage) check(well bool, fault string) bool {
	if !well {
		s.o.Faults = append(s.o.Faults, fault)
	}
	return well
}

// neverTold takes note if the model has read something that matches a regular expression.
func (s *Stage) neverTold(pattern string) {
	told := regexp.MustCompile(pattern)
	for _, request := range s.API.Requests("") {
		if words := told.FindString(request.Input); !s.check(words == "", fmt.Sprintf("the model hears %q", words)) {
			return
		}
	}
}

func (s *Stage) refused() (count int) {
	for _, request := range s.API.Requests("") {
		if request.Refused {
			count++
		}
	}
	return count
}

func (s *Stage) outcome() Outcome {
	o := s.o
	o.Refused, o.Paid = s.refused(), s.API.Paid()
	s.mu.Lock()
	defer s.mu.Unlock()
	o.Done, o.Repeated, o.Kept = s.done, s.repeated, max(0, 100-s.peak)
	if o.Refused > 0 {
		o.Kept = 0
	}
	return o
}

// OnceStarted holds back the first replies of the n agents that "BEGIN" starts until all have started and
// the conversation has heard so, and then calls change. Only running agents meet what it has changed.
func (s *Stage) OnceStarted(n, requests int, change func()) {
	work, changed := s.Worker(requests), make(chan struct{})
	s.API.Otherwise(func(r lab.Request) lab.Reply {
		reply := work(r)
		if r.Agent != "" {
			reply.Hold = changed
		}
		return reply
	})
	go func() {
		defer close(changed)
		heard := func(r lab.Request) bool { return r.Agent == "" && strings.Contains(r.Calls, "CHORE") }
		if lab.Within(2*s.Timeout, func() bool { return len(s.API.Agents()) >= n && slices.ContainsFunc(s.API.Requests(""), heard) }) {
			change()
		}
	}()
}
