// Package alert reaches a user who is looking elsewhere: with a sound when the
// agent waits for them, and with a desktop notification when a limit gets tight
// or has reset.
//
// Any number of processes may notice the same thing, so each alert is claimed
// under a lock before it is given. No text from a session goes into one.
package alert

import (
	"errors"
	"fmt"
	"slices"

	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/internal/config"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

// Run answers Stop, StopFailure and Notification.
func Run(call hook.Call) error {
	event := client.ParseEvent(call.Payload)
	if err := call.NoArgs(); err != nil || event.Name == "" {
		return err
	}
	var err error
	if slices.Contains(call.Config.Alerts.Events, event.Name) && waitsForUser(call, event) {
		err = playOnce(call.Env, call.Config.Alerts.Sound)
	}
	// By the end of the sound, the status line has stored the last reply's figures.
	return errors.Join(err, Watch(call.Env, call.Config))
}

// waitsForUser reports whether nothing more will happen until the user acts.
func waitsForUser(call hook.Call, event client.Event) bool {
	switch event.Name {
	case "Notification":
		return !slices.Contains([]string{"quota_auto_resume_fired", "auth_success"}, call.Payload.Get("notification_type").Str)
	case "Stop": // an agent that ends wakes the session, while a shell may be a server that never does
		return !call.Payload.Get(`background_tasks.#(type=="subagent")`).Exists() &&
			!call.Payload.Get(`background_tasks.#(type=="workflow")`).Exists()
	}
	return event.AgentID == ""
}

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

	if err := notify("glidepath: a test", "This is how you hear of orange, red and a reset."); err != nil {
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
