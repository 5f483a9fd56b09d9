// Package brief tells the model the figures that the user sees.
//
// Figures without a rule change nothing, and a rule without figures makes the
// model guess, so a session opens with both. After that the brief speaks only
// when there is news, in one line. No text from a repository or a transcript
// goes into it.
package brief

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// A limit that has moved this many points is news on a prompt.
const newsworthy = 5

// Run answers SessionStart, UserPromptSubmit, SubagentStart, and the events
// around a tool call in the middle of a turn.
func Run(call hook.Invocation) error {
	event := client.ParseEvent(call.Payload)
	if err := call.NoArgs(); err != nil || guardColdCache(call, event) || !heard(event, call.Config.Brief.Prompts) {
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

	speak := false
	// Parallel tool calls run their hooks at the same moment, and the lock lets one speak.
	err := session.Update(call.Env, event.SessionID, time.Second, func(record *session.Record) error {
		speak = opening || outdated(record.Told, snap, event.Name == "UserPromptSubmit", call.Config.Brief.Prompts)
		if speak {
			record.Told = toldOf(snap)
		}
		return nil
	})
	switch {
	case opening:
		return errors.Join(say(full(snap)), err)
	case speak:
		return errors.Join(say(line(snap, sessionRule)), err)
	}
	return err
}

func toldOf(snap usage.Snapshot) session.Told {
	t := session.Told{Zone: snap.Zone().String(), Used: map[string]float64{}}
	for _, l := range snap.Limits {
		t.Used[string(l.Key)] = l.Used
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
func outdated(t session.Told, snap usage.Snapshot, onPrompt bool, prompts string) bool {
	if changed := snap.Zone().String() != cmp.Or(t.Zone, pace.Unknown.String()); changed || !onPrompt {
		return changed
	}
	for _, l := range snap.Limits {
		if used, known := t.Used[string(l.Key)]; !known || math.Abs(l.Used-used) >= newsworthy {
			return true
		}
	}
	return prompts == "always"
}
