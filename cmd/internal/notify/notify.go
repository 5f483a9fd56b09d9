// Package notify reaches a user who is looking elsewhere: with a sound when the
// agent waits for them, and with a desktop notification or a command of their own
// when a limit gets tight or has reset, when work waits, and when a job stops.
//
// Any number of processes may notice the same thing, so each alert is claimed
// under a lock before it is given. No text from a session goes into one.
package notify

import (
	"errors"
	"fmt"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
)

// outlets are the ways in which an alert reaches the user. One that is off is nil.
type outlets struct {
	desktop func(title, body string) error
	command func(event) error
}

func newOutlets(env host.Env, cfg config.Config, installed bool) (out outlets) {
	if installed && cfg.Alerts.Desktop {
		out.desktop = showOnDesktop
	}
	if hasCommand(cfg) {
		out.command = func(e event) error { return runCommand(env, cfg, e, timeout) }
	}
	return out
}

// send runs the command for each event, and shows one notification for all of them.
func (out outlets) send(title, body string, events []event) (err error) {
	if out.command != nil {
		for _, e := range events {
			err = errors.Join(err, host.Hint(out.command(e), "try `glidepath alert --test`"))
		}
	}
	if out.desktop != nil && len(events) > 0 {
		err = errors.Join(err, host.Hint(out.desktop(title, body),
			"try `glidepath alert --test`; with no desktop, set `desktop = false` under [alerts] in the config"))
	}
	return err
}

// JobStopped tells the user that the job with an id has stopped short. reason is the
// end of a sentence. installed is as for Watch. The job's command, which can hold secrets, stays out of it.
func JobStopped(env host.Env, cfg config.Config, installed bool, id, reason string) error {
	e := event{Name: "job_stopped", Title: "A job has stopped", Job: id, Reason: "the job was stopped, as " + reason, Resume: "glidepath resume " + id}
	e.Message = text.Clean("Job "+id+" stopped, as "+reason+".") + "\nTo go on: " + e.Resume
	return newOutlets(env, cfg, installed).send(e.Title, e.Message, []event{e})
}

// Test tries the sound, the notification and the command, and says how each went.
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

	test := event{Name: "test", Title: "glidepath: a test", Message: "This is how you hear of orange, red, a reset, and work that waits."}
	if err := showOnDesktop(test.Title, test.Message); err != nil {
		say("notification", "not shown: %v", err)
	} else {
		say("notification", "sent through %s", notifier())
	}
	if !cfg.Alerts.Desktop {
		say("", "alerts.desktop is false, so only this test sends one")
	}

	off := "Alerts are off."
	if !hasCommand(cfg) {
		say("command", "none is set in alerts.command")
	} else {
		off = "The command is on, but the sound and the notification are off."
		if err := runCommand(env, cfg, test, timeout); err != nil {
			say("command", "failed: %v", err)
		} else {
			say("command", `ran with the event "test"`)
		}
	}
	if !installed {
		fmt.Fprintln(env.Out, "\n"+off+" Run `glidepath install --alerts` to turn them on.")
	}
}
