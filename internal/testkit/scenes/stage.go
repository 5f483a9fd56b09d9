//go:build e2e

package scenes

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// The client's own continuing comes up to a minute and a half after the reset.
const afterReset = 2 * time.Minute

// Stage is a lab in which scripted agents work through tasks.
type Stage struct {
	*lab.Lab
	Way Way
	// Reset is how long after a scene's start its limit resets.
	Reset time.Duration

	tasks  int
	limit  lab.Limit
	resets time.Time

	mu       sync.Mutex
	steps    map[string]bool
	done     int
	repeated int
}

// NewStage returns a lab that is set up in one of the ways.
func NewStage(t *testing.T, way Way) *Stage {
	t.Helper()
	s := &Stage{Lab: lab.New(t), Way: way, steps: map[string]bool{}}
	s.Timeout = 2 * time.Minute
	switch way {
	case Glidepath:
		s.Glidepath("install", "--no-poll")
	case Watchdog:
		s.Setenv("CLAUDE_CODE_RETRY_WATCHDOG", "1")
	case Bare:
	}
	return s
}

func (s *Stage) setLimit(limit lab.Limit) {
	s.limit, s.resets = limit, limit.Resets
	s.API.SetLimits(limit)
}

// Worker scripts a model that needs so many requests for a task whose prompt is "CHORE" and a number.
func (s *Stage) Worker(requests int) func(lab.Request) lab.Reply {
	chore := regexp.MustCompile(`(?m)^\s*CHORE \d+$`)
	return func(r lab.Request) lab.Reply {
		task, step := strings.TrimSpace(chore.FindString(r.Text)), strings.Count(r.Text, "STEP-OVER")
		if task == "" {
			return lab.Reply{}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		key := fmt.Sprint(task, "/", step)
		repeated := s.steps[key]
		s.steps[key] = true
		switch {
		case repeated:
			s.repeated++
		case step == requests-1:
			s.done++
		}
		if step >= requests-1 {
			return lab.Reply{Text: "FINISHED"}
		}
		return lab.Call(lab.Tool{Name: "Bash", Input: map[string]any{"command": "echo STEP-OVER"}})
	}
}

// Progress returns how many tasks are finished, and how many steps were made twice.
func (s *Stage) Progress() (done, repeated int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.done, s.repeated
}

func (s *Stage) awaitEnd() {
	lab.Within(time.Until(s.resets)+afterReset, func() bool {
		done, _ := s.Progress()
		return done == s.tasks
	})
}

func (s *Stage) outcome() Outcome {
	o := Outcome{Tasks: s.tasks, Kept: 100 - s.limit.Used}
	o.Done, o.Repeated = s.Progress()
	for _, request := range s.API.Requests("") {
		if request.Refused {
			o.Refused++
		} else if request.At.Before(s.resets) {
			o.Kept--
		}
	}
	return o
}
