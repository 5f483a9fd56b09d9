// Package notify reaches a user who is looking elsewhere: with a sound when the
// agent waits for them, and with a desktop notification when a limit gets tight
// or has reset.
//
// Any number of processes may notice the same thing, so each alert is claimed
// under a lock before it is given. No text from a session goes into one.
package notify

import (
	"fmt"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
)

// Test tries the sound and the notification, and says how each went.
func Test(env host.Env, cfg config.Config, installed bool) {
	say := func(label, format string, args ...any) {
		fmt.Fprintln(env.Out, text.Pad(label, len("notification")), text.Clean(fmt.Sprintf(format, args...)))
	}
	file, err := soundFile(env, cfg.Alerts.Sound)
	if err != nil {
		say("sound", "%v", err)
	}
	if file != "" {
		if player, err := play(env, file); err != nil {
			say("sound", "silent: %v", err)
		} else {
			say("sound", "played %s with %s", file, player)
		}
	}
	if len(cfg.Alerts.Events) == 0 {
		say("", "alerts.events is empty, so only this test plays it")
	}

	if err := showOnDesktop("glidepath: a test", "This is how you hear of orange, red and a reset."); err != nil {
		say("notification", "not shown: %v", err)
	} else {
		say("notification", "sent through %s", notifier())
	}
	if !cfg.Alerts.Desktop {
		say("", "alerts.desktop is false, so only this test sends one")
	}
	if !installed {
		fmt.Fprintln(env.Out, "\nAlerts are off. Run `glidepath install --alerts` to turn them on.")
	}
}
