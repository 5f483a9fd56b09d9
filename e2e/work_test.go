//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

// openWork shows the Work view at the width of the side pane.
func openWork(l *lab.Lab) *lab.Terminal {
	d := l.Open("glidepath")
	l.Tmux("resize-window", "-t", d.Pane, "-x", "36", "-y", "40")
	d.Await("History")
	d.Key("4")
	return d
}

// selectRow moves the pointer to one of two rows.
func selectRow(d *lab.Terminal, title string) {
	d.Await(`Work ─[^$]* ` + title)
	above, _, _ := strings.Cut(d.Screen(), title)
	if strings.Count(above, "▸") > 0 && !strings.Contains(above[strings.LastIndex(above, "\n"):], "▸") {
		d.Key("Down")
	} else {
		d.Key("Up")
	}
	d.Await(`▸ . ` + title)
}

func TestWorkViewActsOnOneOfTwoSessions(t *testing.T) {
	t.Parallel()
	s := scenes.NewStage(t, scenes.Glidepath)
	limit := lab.FiveHour(10, 2*time.Hour).Metered(0.01)
	s.API.SetLimits(limit, lab.Week(41, 90*time.Hour))
	s.API.On("BEGIN", scenes.Agents(2))
	s.OnceStarted(2, 4, func() { s.API.SetLimits(limit.At(97), lab.Week(43, 90*time.Hour)) })
	first, second := s.Start("--name", "Chores"), s.Start("--name", "Reading")
	second.Chat()
	first.Say("BEGIN")
	first.Await(`2 agents wait until \S+ · /glidepath-go`)
	second.Await(`2 agents wait until \S+ · glidepath jobs`)

	d := openWork(s.Lab)
	selectRow(d, "Reading")
	d.Key("p")
	d.Await(`idle · spare`, `2 agents wait until`)
	second.Await(`· spare`)

	selectRow(d, "Chores")
	d.Await(`to\s+leave\s+you\s+3%`, `Paused\s+\d\s+agent`)
	d.Key("g")
	first.Await(`free for \d+m`)
	s.Eventually("the agents to finish", func() bool { done, _ := s.Progress(); return done == 2 })
	d.AwaitGone(`agents wait until`)
	s.Glidepath("refresh")
	d.Await(`Chores +[\d~]`)
	if screen := second.Screen(); strings.Contains(screen, "free for") {
		t.Errorf("the other session is free too:\n%s", screen)
	}
}

func TestWorkViewResumesAJob(t *testing.T) {
	t.Parallel()
	for name, dashboard := range map[string][]string{"in a new window": {"glidepath"}, "outside tmux": {"env", "-u", "TMUX", "glidepath"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			l.API.SetLimits(lab.Week(75, 72*time.Hour))
			l.Glidepath("install")
			l.Glidepath("refresh")
			if stopped := l.Try("", "glidepath", "run", "--keep", "week=30", "--", "claude", "-p", "hello"); stopped.Code != 75 {
				t.Fatalf("run ended with %d: %s", stopped.Code, stopped.Err)
			}
			d := l.Open(dashboard[0], dashboard[1:]...)
			d.Await("History")
			d.Key("4")
			d.Await(`▸ ■`, `g resumes it`)
			if name == "outside tmux" {
				d.Key("g")
				d.Await(`no room until`, `Press Enter`)
				d.Key("Enter")
				d.Await(`▸ ■`)
			}
			l.Reset()
			d.Key("g")
			d.Await(`▸ ✓`, `It finished`)
			if windows := l.Tmux("list-panes", "-a", "-F", "#{pane_start_command}"); strings.Contains(windows, "resume") != (name == "in a new window") {
				t.Errorf("the panes are:\n%s", windows)
			}
		})
	}
}
