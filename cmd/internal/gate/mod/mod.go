// Package mod is the gate's adapter for the plugin's mod, which sees what no hook
// does: each request, the limits of the reply that has only just come, and what
// the person types. The mod sends all its pending steps in each message, and
// carries out the response. plugin/types/protocol.d.ts describes both.
package mod

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/gate"
	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/setup/upgrade"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/leanjson"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// protocol is the version of the messages. They grow only by keys that may be
// missing, so that a wait which began before an upgrade goes on after it.
const protocol = 2

// IsMessage reports whether a payload is the mod's.
func IsMessage(payload gjson.Result) bool {
	return payload.Get("hook_event_name").Str == "GlidepathMod"
}

// Run answers one message.
func Run(env host.Env, cfg config.Config, message gjson.Result) error {
	// A teammate in a pane is not attended either, but it has a terminal, and no program awaits it.
	isAttended := claudecode.Attended(env)
	g := &gate.Gate{Env: env, Config: cfg, Event: claudecode.ParseEvent(message), Session: policy.Session{
		Process: message.Get("process").Str, NobodyToAsk: !message.Get("canAsk").Bool(),
		Script: !isAttended && message.Get("headless").Type != gjson.False, Editor: isAttended && message.Get("headless").Bool(),
	}}
	var out response
	var err error
	switch {
	case message.Get("v").Int() != protocol:
		return errors.Join(fmt.Errorf("the plugin speaks protocol %s, and is being brought up to date", message.Get("v").Raw), upgrade.Start(env, g.Event.Dir))
	case message.Get("watch").Exists():
		return watch(g, message.Get("watch.said").Str)
	case isRemoved(env): // With no orders, all work goes on.
		err = store.WriteClient(g.Account(), g.Session.Process, store.Client{})
	default:
		out, err = answer(g, message)
	}
	return errors.Join(err, leanjson.Write(env.Out, out))
}

func answer(g *gate.Gate, message gjson.Result) (response, error) {
	in := gate.Input{
		InFlight: int(message.Get("inFlight").Int()), Overlap: int(message.Get("overlap").Int()),
		Replies: make([]string, min(message.Get("replies").Uint(), policy.MaxAgents)), Unused: stringsOf(message.Get("unused")),
	}
	copy(in.Replies, stringsOf(message.Get("models")))
	events := stringsOf(message.Get("events"))
	in.Ending = slices.Contains(events, "end")
	status := claudecode.ParseModUsage(g.Event.SessionID, message.Get("usage"))
	status.Replied, status.ReplyAge, status.RequestAge = len(in.Replies) > 0, millis(message.Get("replyAgeMs")), millis(message.Get("requestAgeMs"))
	snap := g.Snapshot(usage.Query{Status: &status})

	var err error
	if slices.Contains(events, "start") {
		err = start(g, message.Get("previousSession").Str)
	}
	output, commandErr := runCommand(g, snap, message.Get("command"))
	s := g.BaseState(snap) // The start and the command can both change them.
	typedErr := noteTyping(g, &s, slices.Contains(events, "typed"))

	var startsNoAgent []string
	for _, item := range message.Get("steps").Array() {
		if step := readStep(g, item); item.Get("call").Exists() && !step.IsCall() {
			startsNoAgent = append(startsNoAgent, step.ID)
		} else {
			in.Steps = append(in.Steps, step)
		}
	}
	// A request past a cap is refused, or else paid for, which shows only as a change of the account's status.
	if slices.Contains(events, "status") && s.NoLimitIsSpent() {
		in.DoubtedAt = g.Env.Now().UTC()
	}
	if !in.DoubtedAt.IsZero() || hasUnexplainedFailure(g, snap, in.Steps) {
		s = g.BaseState(g.Snapshot(usage.Query{Recheck: true}))
	}

	r, decideErr := g.Decide(s, in)
	out, respondErr := respond(g, r, message)
	out.Output = output
	for _, id := range startsNoAgent {
		out.Orders[id] = order{Do: doGo}
	}
	if (r.Before.Waiting.Agents > 0) != (r.After.Waiting.Agents > 0) && !in.Ending {
		err = errors.Join(err, g.Env.Detach("refresh")) // The refresh sends the alert that a wait began or ended.
	}
	return out, errors.Join(err, commandErr, typedErr, decideErr, respondErr)
}

func hasUnexplainedFailure(g *gate.Gate, snap usage.Snapshot, steps []policy.Step) bool {
	if !slices.ContainsFunc(steps, func(step policy.Step) bool { return step.Failed }) {
		return false // That spares most messages the reads below.
	}
	return slices.ContainsFunc(store.ReadClient(g.Account(), g.Session.Process).Recall(steps), g.State(snap).IsUnexplained)
}

func readStep(g *gate.Gate, item gjson.Result) (step policy.Step) {
	if call := item.Get("call"); call.Exists() {
		step = g.Call(call.Get("tool").Str, call.Get("tool_use_id").Str, call)
	} else if spawn := item.Get("spawn"); spawn.Exists() {
		step = g.WorkflowAgent(spawn)
	}
	step.ID, step.Agent = item.Get("id").Str, text.Name(item.Get("agentId").Str)
	if step.Model == "" { // An agent with no model of its own runs on that of the thread that starts it.
		step.Model = text.Name(item.Get("model").Str)
	}
	step.Typed, step.BegunByPerson = item.Get("typed").Bool(), item.Get("begunByPerson").Bool()
	step.Foreground, step.Untraced = item.Get("foreground").Bool(), item.Get("untraced").Bool()
	step.Failed, step.Streaming, step.Answer = item.Get("failed").Bool(), item.Get("streaming").Bool(), policy.Answer(item.Get("answer").Str)
	if age := item.Get("freedAgeMs"); age.Exists() {
		step.FreedAt = g.Env.Now().Add(-millis(age)).UTC()
	}
	return step
}

func millis(value gjson.Result) time.Duration {
	return time.Duration(min(max(value.Int(), 0), 1<<40)) * time.Millisecond
}

func stringsOf(array gjson.Result) (all []string) {
	for _, item := range array.Array() {
		all = append(all, item.Str)
	}
	return all
}

// start notes that the mod runs in a session. previous is the client's last one. A new
// session, as after /clear, takes over its settings, and one that is resumed keeps its own.
func start(g *gate.Gate, previous string) error {
	id, isResumed := g.Event.SessionID, false
	err := session.Update(g.Env, id, gate.SessionTimeout, func(record *session.Record) error {
		isResumed, record.ModHeard = !record.ModHeard.IsZero(), g.Env.Now().UTC()
		return nil
	})
	if previous != "" && !isResumed {
		err = errors.Join(err, store.ChangeSession(g.Env, id, func(s *store.Session) { *s = store.ReadSession(g.Env, previous) }))
	}
	return errors.Join(err, store.Dismiss(g.Env, g.Account(), id))
}

// noteTyping stores whether the person has begun a turn with the reserve reached.
// If there is no current reading when they do, the first one says so.
func noteTyping(g *gate.Gate, s *policy.State, typed bool) error {
	if !typed && !s.Session.TypedWithoutReading {
		return nil
	}
	reached, known := store.WithStored(g.Account(), *s).ReserveIsReached()
	err := store.ChangeSession(g.Env, s.Session.ID, func(kept *store.Session) {
		kept.TypedAtReserve, kept.TypedWithoutReading = reached, !known && !s.Snapshot.OffSubscription
	})
	if err == nil { // The watch goes by what is stored, and must come to the same decisions.
		s.Session.TypedAtReserve = reached
	}
	return err
}
