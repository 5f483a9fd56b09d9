//go:build e2e

package scenes

import (
	"fmt"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// PersonsTime is a little more than a turn counts as the person's.
const PersonsTime = 2*time.Minute + 5*time.Second

// In these scenes it is a session's own conversation that runs by itself. The person then writes in a second terminal.
func unattendedScenes() []Scene {
	waits := Right{Waits: true, Keeps: 3, Questions: 1}
	nearlySpent := func(s *Stage) { s.limit(lab.Week(90, threeDays).Metered(1)) }
	return []Scene{
		{"Week at 94%, reset in 10 hours; a long turn", waits, func(s *Stage) {
			s.limit(lab.Week(94, 10*time.Hour).Metered(0.5))
			s.ownTask(16)
			s.slowAtFirst(s.Worker(16))
			s.sit().Say("CHORE 0")
			s.finish(s.askElsewhere)
		}},
		{"Week at 90%; /goal", waits, func(s *Stage) {
			nearlySpent(s)
			s.goal()
			s.finish(s.askElsewhere)
		}},
		{"Week at 90%; a Stop hook that sends the model back to work", waits, func(s *Stage) {
			nearlySpent(s)
			s.loop(14)
			s.Write("again", "#!/bin/sh\ngrep -q FINISHED || { echo go on >&2; exit 2; }\n")
			s.Write("api/.claude/settings.json", `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "~/again"}]}]}}`)
			s.sit().Say("work through the list")
			s.finish(s.askElsewhere)
		}},
		{"Week at 90%; a scheduled prompt", waits, func(s *Stage) {
			nearlySpent(s)
			schedule := lab.Tool{Name: "CronCreate", Input: map[string]any{"cron": "* * * * *", "prompt": "\nCHORE 0", "recurring": false}}
			s.script(lab.Call(schedule), 1, 12)
			s.API.On("Scheduled one-shot", lab.Reply{})
			s.sit("--allowedTools", "CronCreate").Say("BEGIN")
			s.Eventually("the scheduled prompt", func() bool { return len(s.API.Requests("STEP-OVER")) > 0 })
			s.finish(s.askElsewhere)
		}},
		{"Week at 90%; a teammate in a tmux pane", waits, func(s *Stage) {
			nearlySpent(s)
			s.teammate("tmux")
			s.check(len(s.Processes("claude")) > 1, "the teammate has no process of its own")
			s.finish(s.askElsewhere)
		}},
		{"The same for a teammate in the session's own process", waits, func(s *Stage) {
			nearlySpent(s)
			s.teammate("in-process")
			s.finish(s.ask)
		}},
	}
}

func (s *Stage) goal() {
	s.loop(14)
	s.API.Aside(func(lab.Request) lab.Reply {
		return lab.Reply{Text: fmt.Sprintf(`{"ok": %t, "reason": "see the list"}`, s.finished())}
	})
	s.sit().Say("/goal the list is empty")
}

func (s *Stage) teammate(mode string) {
	s.Setenv("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
	s.script(lab.Call(lab.Agent("CHORE 0").With("name", "mate")), 1, 12)
	s.Columns = 240
	s.sit("--teammate-mode", mode).Say("BEGIN")
	s.Eventually("the teammate", func() bool { s.meetQuestion(); return len(s.API.Requests("STEP-OVER")) > 0 })
}

// slowAtFirst has the model take so long over its first reply that the rest of the turn is unattended.
func (s *Stage) slowAtFirst(work func(lab.Request) lab.Reply) {
	var slow chan struct{}
	s.API.Otherwise(func(r lab.Request) lab.Reply {
		reply := work(r)
		if slow == nil {
			slow = make(chan struct{})
			time.AfterFunc(PersonsTime, func() { close(slow) })
			reply.Hold = slow
		}
		return reply
	})
}

// loop scripts a task of so many requests, for a model that tries to end its turn after every step.
// What sends it back to work is not the person.
func (s *Stage) loop(requests int) {
	s.o.Tasks = 1
	session, made := "", 0
	s.API.Otherwise(func(r lab.Request) lab.Reply {
		if session == "" {
			session = r.Session
		}
		if r.Session != session || made == requests {
			return lab.Reply{}
		}
		made++
		s.count(r, fmt.Sprint(made), made == requests)
		switch {
		case made == requests:
			return lab.Reply{Text: "FINISHED"}
		case strings.Contains(r.Input, "STEP-OVER"):
			return lab.Reply{Text: "So far, so good."}
		}
		return lab.Call(lab.Bash("echo STEP-OVER"))
	})
}
