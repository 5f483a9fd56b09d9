// Package brief tells the model the figures that the user sees.
//
// Figures without a rule change nothing, and a rule without figures makes the
// model guess, so a session opens with both. After that the brief speaks only
// when there is news, in one line. No text from a repository or a transcript
// goes into it.
package brief

import (
	"errors"
	"math"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// A limit that has moved this many points is news on a prompt.
const newsworthy = 5

// told is what a session last heard.
type told struct {
	Zone pace.Zone             `json:"zone"`
	Used map[usage.Key]float64 `json:"used,omitempty"`
}

// Run answers SessionStart, UserPromptSubmit, SubagentStart, and the events
// around a tool call in the middle of a turn.
func Run(call hook.Invocation) error {
	event := client.ParseEvent(call.Payload)
	if err := call.NoArgs(); err != nil || !heard(event, call.Config.Brief.Prompts) {
		return err
	}
	opening := event.Name == "SessionStart"
	source := call.Payload.Get("source").Str
	store := usage.Open(call.Env, call.Config)
	snap := store.Snapshot(usage.Query{
		Event: &event, Wait: opening, Resumed: opening && (source == "resume" || source == "fork"),
		// At a compaction the transcript may not have its boundary yet.
		Context: opening && source != "compact",
	})
	if snap.OffSubscription {
		return nil
	}
	say := func(text string) error { return client.Reply{Event: event.Name, Context: text}.Write(call.Env.Out) }
	if event.Name == "SubagentStart" {
		if snap.Zone() <= pace.Green {
			return nil
		}
		return say(line(snap, agentRule))
	}

	file := state.In(call.Env).SessionFile(event.SessionID, "told")
	if opening {
		return errors.Join(say(full(snap)), state.Write(file, toldOf(snap)))
	}
	news := func() bool {
		last, _ := state.Read[told](file)
		return last.outdated(snap, event.Name == "UserPromptSubmit", call.Config.Brief.Prompts)
	}
	if !news() {
		return nil
	}
	// Parallel tool calls run their hooks at the same moment, and one is to speak.
	if unlock, err := state.Lock(store.Dir().Lock("brief"), time.Second); err == nil {
		defer unlock()
	}
	if !news() {
		return nil
	}
	return errors.Join(say(line(snap, sessionRule)), state.Write(file, toldOf(snap)))
}

func toldOf(snap usage.Snapshot) told {
	t := told{snap.Zone(), map[usage.Key]float64{}}
	for _, l := range snap.Limits {
		t.Used[l.Key] = l.Used
	}
	return t
}

// heard reports whether an event can carry a brief to the one it is meant for.
func heard(event client.Event, prompts string) bool {
	switch event.Name {
	case "SessionStart", "SubagentStart":
		return true
	case "UserPromptSubmit":
		return prompts != "off"
	case "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch":
		// Inside a sub-agent it would reach that agent, and the session would never hear it.
		return event.AgentID == ""
	}
	return false
}

// outdated reports whether there is news: another zone or, on a prompt, a limit that has moved.
func (t told) outdated(snap usage.Snapshot, onPrompt bool, prompts string) bool {
	if snap.Zone() != t.Zone || !onPrompt {
		return snap.Zone() != t.Zone
	}
	for _, l := range snap.Limits {
		if used, known := t.Used[l.Key]; !known || math.Abs(l.Used-used) >= newsworthy {
			return true
		}
	}
	return prompts == "always"
}
