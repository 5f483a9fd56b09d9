//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

const spawnDialog = `Ask · Budget`

// wantIn reports each of the parts that text lacks.
func wantIn(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

// doMainUse takes a lab with glidepath installed from green to red in one session.
func doMainUse(t *testing.T, l *lab.Lab) {
	t.Helper()
	five, week := lab.FiveHour(12, 2*time.Hour), lab.Week(41, 91*time.Hour)
	l.API.SetLimits(five, week, lab.ModelWeek("Fable", 14, 91*time.Hour))
	l.API.On("FAN-OUT", lab.Call(lab.Agent("count the files")))

	// Before the first reply, the figures can only be the endpoint's.
	s := l.Start()
	s.Await(`5h +█+\S* +12% +week +█+\S* +41% +Fable +█+\S* +14%`, `time +█+\S* +(\d+%, )?(2h00m|1h5\dm) left`, `Opus .* api .*GREEN`)
	s.Chat()

	l.API.SetLimits(five.At(80), week)
	s.Chat()
	s.Await(`5h +█+\S* +80%`, `ORANGE`)
	s.Say("FAN-OUT")
	wantIn(t, "the prompt in orange", l.API.Await("FAN-OUT").Input, "Usage budget ORANGE", "80%")
	_, dialog, _ := strings.Cut(s.Await(spawnDialog), spawnDialog)
	wantIn(t, "the dialog", dialog, "5-hour", "80%")
	s.Press("Escape", spawnDialog)
	l.API.Await("The user said no")
	s.AwaitIdle()

	l.API.SetLimits(five.At(96), week)
	s.Chat()
	s.Await(`5h +█+\S* +96%`, `RED`)
	s.Say("FAN-OUT")
	wantIn(t, "the refusal", l.API.Await("do not retry. Usage budget").Input, "5-hour", "96%", "budget policy")
	s.Chat()
	s.Quit()
	if agents := l.API.Agents(); len(agents) > 0 {
		t.Errorf("%d agents ran, want none", len(agents))
	}
}

func TestMainUse(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Glidepath("install")
	doMainUse(t, l)
	if polls := l.API.Polls(); polls != 1 {
		t.Errorf("the endpoint was asked %d times, want once", polls)
	}
	l.Glidepath("doctor")
}

func TestBriefOpensASession(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(35, 270*time.Minute), lab.Week(41, 91*time.Hour))
	l.Glidepath("install")
	l.Glidepath("refresh") // on a loaded machine, a first poll can outlast the brief's wait

	s := l.Start()
	first := s.Chat()
	wantIn(t, "the first request", first.Input, "zone YELLOW", "35%", "41%", "| orange |", "never invent")
	if next := s.Chat(); strings.Contains(next.Input, "Usage budget") {
		t.Errorf("with no news, the next prompt carries:\n%s", next.Input)
	}

	l.Print("UNATTENDED")
	wantIn(t, "the request of a -p run", l.API.Await("UNATTENDED").Input, "zone YELLOW", "35%")
}

func TestAgentsRunInGreenAndOnAYes(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	five := lab.FiveHour(12, 2*time.Hour)
	l.API.SetLimits(five)
	l.API.On("IN-GREEN", lab.Call(lab.Agent("first job")))
	l.API.On("IN-ORANGE", lab.Call(lab.Agent("second job")))
	l.Glidepath("install", "--no-poll")

	s := l.Start()
	s.Chat()
	s.Await(`GREEN`)
	s.Say("IN-GREEN")
	l.API.Await("<task-notification>")

	l.API.SetLimits(five.At(80))
	s.Chat()
	s.Await(`ORANGE`)
	s.Say("IN-ORANGE")
	s.Press("Enter", spawnDialog)
	l.Eventually("the second agent", func() bool { return len(l.API.Agents()) == 2 })
	wantIn(t, "the agent's first request", l.API.Agents()[1].Input, "second job", "Usage budget ORANGE")
	if polls := l.API.Polls(); polls != 0 {
		t.Errorf("the endpoint was asked %d times with polling off", polls)
	}
}

func TestEarlierStatusLineStaysAndComesBack(t *testing.T) {
	t.Parallel()
	const settings = `{"permissions": {"defaultMode": "default"},
	"statusLine": {"type": "command", "command": "grep -o '\"display_name\":\"[A-Za-z]*' | sed 's/.*\"/mine on /'"}}`
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(12, 2*time.Hour))
	l.Write(".claude/settings.json", settings)
	l.Glidepath("install")
	s := l.Start()
	s.Await(`mine on Opus\n.*GREEN`)
	s.Quit()

	l.Glidepath("uninstall")
	if got := l.Read(".claude/settings.json"); got != settings {
		t.Errorf("after uninstall the settings are\n%s\nwant\n%s", got, settings)
	}
	s = l.Start()
	request := s.Chat()
	if screen := s.Await(`mine on Opus`); strings.Contains(screen, "GREEN") || strings.Contains(request.Text, "glidepath") {
		t.Errorf("glidepath is still there:\n%s\n%s", screen, request.Text)
	}
}
