// Package alert answers the hooks that say that a session waits for its user.
package alert

import (
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/cmd/internal/notify"
	"github.com/glidepath/glidepath/internal/claudecode"
)

// Run answers Stop, StopFailure and Notification.
func Run(call hook.Invocation) error {
	event := claudecode.ParseEvent(call.Payload)
	if err := call.NoArgs(); err != nil || event.Name == "" {
		return err
	}
	var err error
	if slices.Contains(call.Config.Alerts.Events, event.Name) && waitsForUser(call, event) {
		err = notify.PlayOnce(call.Env, call.Config.Alerts.Sound)
	}
	// `claude -p` ends its hooks as it exits, which would lose an alert that is already claimed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
	// By the end of the sound, the status line has stored the last reply's figures.
	return errors.Join(err, notify.Watch(call.Env, call.Config, true))
}

// waitsForUser reports whether nothing more will happen until the user acts.
func waitsForUser(call hook.Invocation, event claudecode.Event) bool {
	switch event.Name {
	case "Notification":
		return !slices.Contains([]string{"quota_auto_resume_fired", "auth_success"}, call.Payload.Get("notification_type").Str)
	case "Stop": // an agent that ends wakes the session, while a shell may be a server that never does
		return !call.Payload.Get(`background_tasks.#(type=="subagent")`).Exists() &&
			!call.Payload.Get(`background_tasks.#(type=="workflow")`).Exists()
	}
	return event.AgentID == ""
}
