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
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

const (
	// A limit that has moved this many points is news on a prompt.
	newsworthy = 5
	// lockTimeout is how long a brief waits for its session's record.
	lockTimeout = time.Second
)

// Run answers SessionStart, UserPromptSubmit, SubagentStart, and the events
// around a tool call in the middle of a turn. An event inside an agent reaches
// that agent alone.
func Run(call hook.Invocation) error {
	event := claudecode.ParseEvent(call.Payload)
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
	// While new readings cannot be stored, an old one says only how much is used at least.
	snap.Limits = slices.DeleteFunc(snap.Limits, func(l usage.Limit) bool { return l.MayLag && l.Zone < pace.Orange })
	b := briefing{State: gatestore.Settings(call.Env, call.Config, store, snap), event: event, prompts: call.Config.Brief.Prompts}
	if call.Env.Getenv(gatestore.JobVariable) != "" {
		b.Job = new(policy.Job) // its budget changes nothing in what the model is told
	}

	inMainThread := event.AgentID == "" && event.Name != "SubagentStart"
	if inMainThread && !opening {
		// Most events bring no news, and finding that out needs no lock.
		record, err := session.Read(call.Env, event.SessionID)
		if err == nil && b.forSession(&record.Told)+cutOff(&record, snap) == "" {
			return nil
		}
	}

	var words []string
	goesOn := false
	// Parallel tool calls run their hooks at the same moment, and the lock lets one speak.
	err := session.Update(call.Env, event.SessionID, lockTimeout, func(record *session.Record) error {
		if inMainThread {
			words = []string{b.forSession(&record.Told), cutOff(record, snap)}
			return nil
		}
		record.ChangeAgent(text.Name(event.AgentID), func(agent *session.Agent) {
			words, goesOn = []string{b.forAgent(&agent.Told)}, agent.CutOff
			agent.CutOff = false
		})
		return nil
	})
	if goesOn && event.Name != "SubagentStart" {
		err = errors.Join(err, gatestore.Update(call.Env, store, b.State, func(s *policy.State) []policy.Record {
			s.Resumed(event.SessionID, text.Name(event.AgentID))
			return nil
		}))
	}
	if said := strings.TrimSpace(strings.Join(words, "\n")); said != "" {
		err = errors.Join(err, claudecode.Reply{Event: event.Name, Context: said}.Write(call.Env.Out))
	}
	return err
}

// heard reports whether an event can carry a brief.
func heard(event claudecode.Event, prompts string) bool {
	switch event.Name {
	case "SessionStart", "SubagentStart", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch":
		return true
	case "UserPromptSubmit":
		return prompts != "off"
	}
	return false
}

// A briefing is the budget at one event.
type briefing struct {
	policy.State
	event   claudecode.Event
	prompts string
}

// forSession returns the news for the session's own conversation, and notes it as told.
func (b briefing) forSession(told *session.Told) string {
	now := session.Told{Zone: b.Snapshot.Zone().String(), Advice: string(b.Advice(false)), Used: map[string]float64{}}
	moved := b.prompts == "always"
	for _, l := range b.Snapshot.Limits {
		used, known := told.Used[string(l.Key)]
		now.Used[string(l.Key)], moved = l.Used, moved || !known || math.Abs(l.Used-used) >= newsworthy
	}
	// A record of the first release has no advice.
	changed := now.Zone != cmp.Or(told.Zone, pace.Unknown.String()) || now.Advice != cmp.Or(told.Advice, now.Advice)
	switch {
	case b.event.Name == "SessionStart":
		*told = now
		return full(b.State)
	case changed, moved && b.event.Name == "UserPromptSubmit":
		*told = now
		return line(b.State, false)
	}
	return ""
}

// forAgent returns the news for an agent, and notes it as told. An agent hears
// nothing as long as all is well.
func (b briefing) forAgent(told *session.Told) string {
	var now session.Told
	if advice := b.Advice(true); b.Snapshot.Zone() > pace.Green || advice == policy.WrapUp {
		now = session.Told{Zone: b.Snapshot.Zone().String(), Advice: string(advice)}
	}
	if b.event.Name == "SubagentStart" {
		*told = session.Told{}
	}
	if now.Zone == told.Zone && now.Advice == told.Advice {
		return ""
	}
	*told = now
	return line(b.State, true)
}
