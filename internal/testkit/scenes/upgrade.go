//go:build e2e

package scenes

import (
	"strings"
	"syscall"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// Upgrade is the scene in which agents wait while today's glidepath replaces that of another checkout.
func Upgrade(checkout string) Scene {
	return Scene{"glidepath is upgraded while agents wait", Right{Waits: true, Keeps: 2}, func(s *Stage) {
		if s.Way == Glidepath {
			s.Glidepath("uninstall")
			s.Build(checkout, "bin", "1.0.0")
			s.Build(".", "next", "1.1.0")
			s.Setenv("PATH", s.Path("bin")+":"+s.Getenv("PATH"))
			s.Glidepath("install", "--no-poll")
		}
		s.AtTheLine(2, 8)
		s.sit().Say("BEGIN")
		s.finish(func() {
			if s.Way != Glidepath {
				return
			}
			s.Run("sh", "-c", "mv ~/next/* ~/bin")
			s.ask()
			s.check(lab.Within(s.Timeout, func() bool {
				return strings.Contains(s.Read(".claude/skills/glidepath/hooks/program.js"), "1.1.0")
			}), "the plugin stays as it was")
			s.stillStands()
			// The old program's last process ends within ten minutes, and the mod then starts the new one.
			s.Signal(syscall.SIGKILL, "glidepath-hook")
			s.stillStands()
		})
	}}
}
