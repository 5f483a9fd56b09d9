package dispatch

import (
	"errors"

	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/cmd/internal/hook/brief"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/leanjson"
)

// briefOrStop is the brief, unless the session works under a job without the mod, and
// the job is at its line. The brief's events are the ones that a request follows.
func briefOrStop(call hook.Invocation) error {
	if call.Env.Getenv(gatestore.JobVariable) == "" {
		return brief.Run(call)
	}
	event := claudecode.ParseEvent(call.Payload)
	stopped, err := gatestore.GuardHook(call.Env, call.Config, event)
	if stopped == "" {
		return errors.Join(err, brief.Run(call))
	}
	return errors.Join(err, leanjson.Write(call.Env.Out, struct {
		Continue bool   `json:"continue"`
		Reason   string `json:"stopReason"`
	}{false, "glidepath has stopped this job, as " + stopped + ". The task is not finished, and goes on from here when it is resumed."}))
}
