//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// unpack puts a version of both programs into a folder with an awkward name,
// which is not on the PATH, and returns glidepath's path.
func unpack(t *testing.T, l *lab.Lab, version string) string {
	t.Helper()
	dir := l.Path("my tools (it's new)")
	if err := lab.Build(dir, version); err != nil {
		t.Fatal(err)
	}
	l.Setenv("PATH", strings.TrimPrefix(l.Getenv("PATH"), l.Bin+":"))
	return dir + "/glidepath"
}

func TestMainJobWithoutTheHookProgram(t *testing.T) {
	l := lab.New(t)
	program := unpack(t, l, "1.0.0")
	if err := os.Remove(program + "-hook"); err != nil {
		t.Fatal(err)
	}
	l.Run(program, "install")
	doMainJob(t, l)
}

func TestUpgradeUnderARunningSession(t *testing.T) {
	a := account{lab.New(t), t, lab.FiveHour(0, 2*time.Hour)}
	program := unpack(t, a.Lab, "1.0.0")
	a.Run(program, "install", "--no-poll")
	settings := a.Read(".claude/settings.json")
	wantIn(t, "the settings", settings, "glidepath-hook")
	s := a.Start()
	a.reply(s, 37, 10)

	unpack(t, a.Lab, "1.1.0")
	wantIn(t, "the version", a.Run(program, "--version"), "glidepath 1.1.0")
	a.reply(s, 96, 11)
	a.API.On("FAN-OUT", lab.Call(lab.Agent("count the files")))
	s.Say("FAN-OUT")
	wantIn(t, "the refusal", a.API.Await("budget policy (glidepath), not a fault").Input, "96%")
	wantIn(t, "the history", a.Run(program, "history", "--format", "csv"), ",37,", ",96,")

	a.Run(program, "doctor")
	a.Run(program, "install", "--no-poll")
	if now := a.Read(".claude/settings.json"); now != settings {
		t.Errorf("installing again changed the settings from\n%s\nto\n%s", settings, now)
	}
}
