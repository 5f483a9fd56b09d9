//go:build e2e

package e2e

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

func TestLabIsCutOff(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "outside")
	l := lab.New(t)
	if interfaces, err := net.Interfaces(); err != nil {
		t.Error(err)
	} else {
		for _, in := range interfaces {
			if in.Flags&net.FlagUp != 0 && in.Flags&net.FlagLoopback == 0 {
				t.Errorf("interface %s is up", in.Name)
			}
		}
	}
	if l.Run("id", "-u") == "0\n" {
		t.Error("commands run as root")
	}
	if env := l.Run("env"); strings.Contains(env, "outside") {
		t.Errorf("the test's environment reaches commands:\n%s", env)
	}
	if version := l.Run("claude", "--version"); !strings.HasPrefix(version, lab.ClientVersion+" ") {
		t.Errorf("the client is %s", version)
	}
}

// What the other tests put down to glidepath must not happen without it.
func TestClientAloneSpawnsInRed(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(95, 2*time.Hour))
	l.API.On("FAN-OUT", lab.Call(lab.Agent("count the files")))

	l.Print("FAN-OUT")
	if agents := l.API.Agents(); len(agents) != 1 {
		t.Fatalf("%d agents ran unattended, want 1", len(agents))
	}

	s := l.Start()
	if request := s.Chat(); strings.Contains(request.Text, "95%") {
		t.Errorf("the model is told the limit:\n%s", request.Text)
	}
	s.Say("FAN-OUT")
	l.Eventually("a second agent", func() bool { return len(l.API.Agents()) == 2 })
	l.API.Await("<task-notification>")
	s.Chat()
	s.Quit()
}
