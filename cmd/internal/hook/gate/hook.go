// Package gate answers the hooks and the mod that stand between the model and its agents.
package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/gatestate"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/cmd/internal/policy"
	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// A handler answers one event.
type handler struct {
	hook.Invocation
	event client.Event
	store *usage.Store
}

// Run is the gate command. It judges a spawn at PreToolUse, and keeps the book
// from the events that follow.
func Run(call hook.Invocation) error {
	if err := call.NoArgs(); err != nil {
		return err
	}
	h := &handler{Invocation: call, event: client.ParseEvent(call.Payload)}
	if h.event.Name == modEvent {
		return h.mod()
	}
	if call.Config.Gate.Mode == "off" {
		return nil
	}
	switch h.event.Name {
	case "PreToolUse":
		return h.before()
	case "PostToolUse":
		return h.after()
	case "PostToolUseFailure", "PermissionDenied":
		return h.failed()
	case "SubagentStart", "SubagentStop", "StopFailure":
		return h.lifecycle()
	}
	return nil
}

// account opens the store on first use: many events need none.
func (h *handler) account() *usage.Store {
	if h.store == nil {
		h.store = usage.Open(h.Env, h.Config)
	}
	return h.store
}

// update changes the book, unless no limit applies to the session.
func (h *handler) update(query usage.Query, change func(*policy.State) []policy.Record) error {
	query.Event = &h.event
	snap := h.account().Snapshot(query)
	if snap.OffSubscription {
		return nil
	}
	return gatestate.Update(h.Env, h.store, policy.State{Snapshot: snap, Config: h.Config.Gate, Profile: profile.Load(h.store), OpenUntil: gatestate.OpenUntil(h.Env)}, change)
}

// A spawn is a tool call that starts agents.
type spawn struct {
	policy.Launch
	// wakes is the id of the agent that a message is for.
	wakes string
}

// spawn reads a tool call. starts is false for one that starts no agent.
func (h *handler) spawn() (sp spawn, starts bool) {
	input := h.Payload.Get("tool_input")
	sp.Reservation = policy.Agent{Session: h.event.SessionID, Call: h.event.ToolUseID}
	sp.Pinned, sp.Unattended = true, !client.Attended(h.Env)
	switch h.event.Tool {
	case "Agent", "Task":
		sp.Type, sp.Reservation.Name = input.Get("subagent_type").Str, text.Name(input.Get("name").Str)
		if sp.Type != "fork" { // a fork runs on its parent's model, whatever it is given
			sp.Model, sp.Pinned = input.Get("model").Str, !input.IsObject()
		}
		starts = true
	case "Workflow":
		sp.Type, sp.Agents, sp.Workflow, starts = policy.WorkflowType, policy.WorkflowAgents, true, true
	case "Skill":
		matter := client.Skill(h.Env, h.event.Dir, input.Get("skill").Str)
		sp.Type, sp.Model, starts = matter["agent"], matter["model"], strings.EqualFold(matter["context"], "fork")
	case "SendMessage":
		// A message to an agent that may be running is never held up: it can be the order to stop.
		to := gatestate.FindAgent(h.Env, h.account(), h.event.SessionID, text.Name(cmp.Or(input.Get("to").Str, input.Get("recipient").Str)))
		sp.Type, sp.Model, sp.Reservation.Name, sp.wakes, starts = to.Type, to.Model, to.Name, to.ID, !to.End.IsZero()
	}
	if sp.Model == "inherit" {
		sp.Model = ""
	}
	sp.Type, sp.Model = text.Name(sp.Type), text.Name(sp.Model)
	return sp, starts
}

func (h *handler) before() error {
	sp, starts := h.spawn()
	if !starts {
		return nil
	}
	d := policy.Decision{Verdict: policy.Pass}
	err := h.update(usage.Query{Wait: true}, func(s *policy.State) []policy.Record {
		d = s.Judge(sp.Launch)
		return []policy.Record{d.Record(s.Snapshot.Now, h.event.SessionID, h.event.Tool)}
	})
	reply := client.Reply{Event: h.event.Name, Message: d.UserMessage()}
	switch d.Verdict {
	case policy.Pass:
		return err
	case policy.Ask, policy.Deny:
		reply.Decision, reply.Reason = string(d.Verdict), d.Message()
	case policy.Downgrade:
		input, inputErr := withModel(h.Payload.Get("tool_input"), d.Model)
		if inputErr != nil {
			return errors.Join(err, inputErr)
		}
		reply.Input, reply.Context = input, d.Message()
	default:
		reply.Context = d.Message()
	}
	return errors.Join(err, reply.Write(h.Env.Out))
}

// withModel returns the whole of a tool's input, since a reply's replaces it.
func withModel(input gjson.Result, model string) (json.RawMessage, error) {
	fields := map[string]any{}
	for name, value := range input.Map() {
		fields[name] = json.RawMessage(value.Raw)
	}
	fields["model"] = model
	return json.Marshal(fields)
}

// after records that a call has run, which is the only sign of a yes.
func (h *handler) after() error {
	response := h.Payload.Get("tool_response")
	id := text.Name(cmp.Or(response.Get("agentId").Str, response.Get("resumedAgentId").Str))
	sp, starts := h.spawn()
	woken := h.event.Tool == "SendMessage" && (id != "" || sp.wakes != "")
	if sp.Reservation.Call == "" || !starts && !woken && (h.event.Tool != "Skill" || id == "") {
		return nil
	}
	return h.update(usage.Query{}, func(s *policy.State) []policy.Record {
		sp.Model = cmp.Or(text.Name(response.Get("resolvedModel").Str), sp.Model)
		if woken {
			s.Messaged(sp.Launch, cmp.Or(id, sp.wakes), id != "")
		} else {
			s.Ran(sp.Launch, id, response.Get("status").Str == "completed")
		}
		return nil
	})
}

// failed frees what a call reserved and will not use.
func (h *handler) failed() error {
	if book := gatestate.ReadBook(h.account()); !book.HasCall(h.event.ToolUseID) {
		return nil
	}
	return h.update(usage.Query{}, func(s *policy.State) []policy.Record {
		s.Failed(h.event.ToolUseID)
		return nil
	})
}

// lifecycle records an agent's start or end. One that meets a limit ends with
// StopFailure, and a compaction sends a SubagentStop with no type.
func (h *handler) lifecycle() error {
	agent := policy.Agent{Session: h.event.SessionID, ID: text.Name(h.event.AgentID), Type: text.Name(h.event.AgentType)}
	starting := h.event.Name == "SubagentStart"
	if agent.ID == "" {
		return nil
	}
	if !starting && agent.Type == "" {
		if book := gatestate.ReadBook(h.account()); !book.HasAgent(agent.ID) {
			return nil
		}
	}
	return h.update(usage.Query{}, func(s *policy.State) []policy.Record {
		agent.Model = text.Name(s.Snapshot.Model)
		if starting {
			s.Started(agent)
		} else {
			s.Stopped(agent)
		}
		return nil
	})
}
