// Package brief tells the model the figures that the user sees.
//
// Figures without a rule change nothing, and a rule without figures makes the
// model guess, so a session opens with both. After that the brief speaks only
// when there is news, in a short update. No text from a repository or a transcript
// goes into it.
package brief

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/gate"
	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// A limit that has moved this many points is news on a prompt.
const newsworthy = 5

// Run answers SessionStart, UserPromptSubmit, SubagentStart, and the events
// around a tool call in the middle of a turn. An event inside an agent reaches
// that agent alone.
func Run(call hook.Invocation) error {
	event := claudecode.ParseEvent(call.Payload)
	if err := call.NoArgs(); err != nil || guardColdCache(call, event) || !heard(event, call.Config.Brief.Prompts) {
		return err
	}
	isStart, source := event.Name == "SessionStart", call.Payload.Get("source").Str
	g := &gate.Gate{Env: call.Env, Config: call.Config, Event: event, Session: policy.Session{HookOnly: true, Script: !claudecode.Attended(call.Env)}}
	snap := g.Snapshot(usage.Query{
		Wait: isStart, Resumed: isStart && (source == "resume" || source == "fork"),
		// At a compaction the transcript may not have its boundary yet.
		Context: isStart && source != "compact",
	})
	var s policy.State
	if snap.Zone() >= pace.Orange || g.JobID() != "" { // Only then do approvals and costs change the advice.
		s = g.State(snap)
	} else {
		s = g.BaseState(snap)
	}

	var err error
	thread := text.Name(event.AgentID)
	if event.Name == "SubagentStart" {
		thread = cmp.Or(thread, "unnamed")
	}
	if thread != "" && !snap.OffSubscription {
		err = NoteGoingOn(g, thread)
	}
	news, newsErr := News(g, s, []string{thread})
	if news[thread] != "" {
		err = errors.Join(err, claudecode.Reply{Event: event.Name, Context: news[thread]}.Write(call.Env.Out))
	}
	return errors.Join(err, newsErr)
}

// heard reports whether an event can carry a brief.
func heard(event claudecode.Event, prompts string) bool {
	switch event.Name {
	case "SessionStart", "SubagentStart", "PreToolUse", "PostToolUse", "PostToolUseFailure":
		return true
	case "UserPromptSubmit":
		return prompts != "off"
	}
	return false
}

// News returns what each of a session's threads has not heard yet, and notes it as
// told. A thread is an agent's id, or "" for the main turn.
func News(g *gate.Gate, s policy.State, threads []string) (news map[string]string, err error) {
	if s.Snapshot.OffSubscription || len(threads) == 0 {
		return nil, nil
	}
	// While new readings cannot be stored, an old one says only how much is used at least.
	s.Snapshot.Limits = slices.DeleteFunc(slices.Clone(s.Snapshot.Limits), func(l usage.Limit) bool { return l.MayLag && l.Zone < pace.Orange })
	b := briefing{State: s, event: g.Event.Name, prompts: g.Config.Brief.Prompts}
	tell := func(record *session.Record) error {
		news = map[string]string{}
		for _, thread := range threads {
			var said string
			if thread == "" {
				said = strings.TrimSpace(b.forSession(&record.Told) + "\n" + cutOff(record, s.Snapshot))
			} else {
				record.ChangeAgent(text.Name(thread), func(agent *session.Agent) { said = b.forAgent(&agent.Told) })
			}
			if said != "" {
				news[thread] = said
			}
		}
		return nil
	}
	// Most events bring no news, and finding that out needs no lock.
	if b.event != "SessionStart" {
		if record, err := session.Read(g.Env, g.Event.SessionID); err == nil && tell(&record) == nil && len(news) == 0 {
			return nil, nil
		}
	}
	// Parallel tool calls run their hooks at the same moment, and the lock lets one speak.
	err = session.Update(g.Env, g.Event.SessionID, gate.SessionTimeout, tell)
	return news, err
}

// A briefing is the budget at one event.
type briefing struct {
	policy.State
	event, prompts string
}

// forSession returns the news for the main turn, and notes it as told.
func (b briefing) forSession(told *session.Told) string {
	now := session.Told{Zone: b.Snapshot.Zone().String(), Advice: string(b.Advice(false)), Used: map[string]float64{}}
	moved := b.prompts == "always"
	for _, l := range b.Snapshot.Limits {
		used, known := told.Used[string(l.Key)]
		now.Used[string(l.Key)], moved = l.Used, moved || !known || math.Abs(l.Used-used) >= newsworthy
	}
	changed := now.Zone != cmp.Or(told.Zone, pace.Unknown.String()) || now.Advice != cmp.Or(told.Advice, string(policy.WorkNormally))
	switch {
	case b.event == "SessionStart":
		*told = now
		return full(b.State)
	case changed, moved && b.event == "UserPromptSubmit":
		*told = now
		return update(b.State, false)
	}
	return ""
}

// forAgent returns the news for an agent, and notes it as told. An agent hears
// nothing as long as all is well.
func (b briefing) forAgent(told *session.Told) string {
	var now session.Told
	if advice := b.Advice(true); b.Snapshot.Zone() > pace.Green || advice == policy.LeaveNote {
		now = session.Told{Zone: b.Snapshot.Zone().String(), Advice: string(advice)}
	}
	if b.event == "SubagentStart" {
		*told = session.Told{}
	}
	if now.Zone == told.Zone && now.Advice == told.Advice {
		return ""
	}
	*told = now
	return update(b.State, true)
}
