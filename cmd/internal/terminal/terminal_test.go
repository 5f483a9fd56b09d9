package terminal

import (
	"os"
	"testing"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

func TestLookKeepsToWhatTheTerminalCanShow(t *testing.T) {
	for _, c := range []struct{ term, noColor, orange string }{
		{"xterm-256color", "", "166"}, {"xterm", "", "5"}, {"dumb", "", ""}, {"xterm-256color", "yes", ""},
	} {
		m := testkit.NewMachine(t)
		m.Vars["TERM"], m.Vars["NO_COLOR"] = c.term, c.noColor
		if got := lookOnTerminal(m.Env(), config.Default()).Color(theme.Orange); got != c.orange {
			t.Errorf("%+v: orange is %q", c, got)
		}
	}
}

func TestTheNullDeviceGetsNoColours(t *testing.T) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer null.Close()
	m := testkit.NewMachine(t)
	m.Vars["TERM"] = "xterm-256color"
	if draw.HasColor(Look(m.Env(), config.Default(), null)) {
		t.Error("it got colours")
	}
}
