//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// The program lies off the PATH, in a folder whose name needs quoting, and is
// installed for the user and for the project over a status line of the user's.
func TestInstallOverOwnStatusLine(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(42, 2*time.Hour))
	const original = `{
	"permissions": {"defaultMode": "default"},
	"statusLine": {"type": "command", "command": "grep -o '\"display_name\":\"[^\"]*' | sed 's/.*\"/mine on /'", "padding": 2}
}`
	l.Write(".claude/settings.json", original)
	dir := l.Path("o'neil's tools")
	l.Run("cp", "-R", l.Bin, dir)
	l.Setenv("PATH", strings.TrimPrefix(l.Getenv("PATH"), l.Bin+":"))
	glidepath := dir + "/glidepath"
	l.Run(glidepath, "install")
	l.Run(glidepath, "install", "--project")

	s := l.Start()
	request := s.Chat()
	s.Await(`mine on Opus.*\n *ctx `, `5h .* 42%`)
	if briefs := strings.Count(request.Text, "SessionStart hook additional context"); briefs != 1 {
		t.Errorf("the model got %d briefs, want 1:\n%s", briefs, request.Text)
	}
	l.Eventually("doctor to hear of the session", func() bool { return strings.Contains(l.Run(glidepath, "doctor"), "session <1m ago") })
	s.Quit()

	l.Run(glidepath, "uninstall", "--project")
	l.Run(glidepath, "uninstall")
	if got := l.Read(".claude/settings.json"); got != original {
		t.Errorf("the settings came back as:\n%s", got)
	}
}

func TestOwnStatusLineThatHangs(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(42, 2*time.Hour))
	l.Write(".claude/settings.json", `{"permissions": {"defaultMode": "default"}, "statusLine": {"type": "command", "command": "sleep 600"}}`)
	l.Glidepath("install")
	s := l.Start()
	s.Chat()
	s.Await(`5h .* 42%`)
	s.Quit()
	l.Eventually("every sleep to end", func() bool { return len(l.Processes("sleep")) == 0 })
}

// One value of the wrong type makes the client drop the settings, while it still loads the mod.
func TestDoctorNoticesSettingsThatTheClientDrops(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(42, 2*time.Hour))
	l.Glidepath("install")
	good := l.Read(".claude/settings.json")
	l.Print("hello")
	wantIn(t, "doctor", l.Glidepath("doctor"), "ok    hooks", "for Claude Code "+lab.ClientVersion+"; heard from", "All is well")

	l.Write(".claude/settings.json", strings.Replace(good, "{", `{"cleanupPeriodDays": "x",`, 1))
	l.Print("hello")
	wantIn(t, "doctor", l.Try("", "glidepath", "doctor").Out, "FAIL  hooks        no hook has been heard from", "ok    plugin")

	l.Write(".claude/settings.json", good)
	l.Run("claude", "plugin", "disable", "glidepath@skills-dir")
	wantIn(t, "doctor", l.Try("", "glidepath", "doctor").Out, "FAIL  plugin       enabledPlugins")
	l.Run("claude", "plugin", "enable", "glidepath@skills-dir")
	wantIn(t, "doctor", l.Glidepath("doctor"), "All is well")
}
