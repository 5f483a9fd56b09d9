// Package gate answers the hooks and the mod that stand between the model and
// its agents. It reads their payloads and writes their replies, and package
// policy makes every decision.
package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// A handler answers one event.
type handler struct {
	hook.Invocation
	event claudecode.Event
	store *usage.Store
}

// Run is the gate command. It judges a spawn at PreToolUse, and keeps the book
// from the events that follow.
func Run(call hook.Invocation) error {
	if err := call.NoArgs(); err != nil {
		return err
	}
	h := &handler{Invocation: call, event: claudecode.ParseEvent(call.Payload)}
	switch h.event.Name {
	case modEvent:
		return h.mod()
	case "SubagentStart", "SubagentStop", "StopFailure":
		return h.lifecycle()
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

// snapshot returns the budget of the event's session.
func (h *handler) snapshot(query usage.Query) usage.Snapshot {
	query.Event = &h.event
	return h.account().Snapshot(query)
}

// update changes the book, unless no limit applies to the session.
func (h *handler) update(snap usage.Snapshot, change gatestore.Change, launches ...policy.Launch) error {
	if snap.OffSubscription {
		return nil
	}
	s := gatestore.Settings(h.Env, h.Config, h.account(), snap)
	if h.Env.Getenv(gatestore.JobVariable) != "" {
		s.Job = new(policy.Job) // the mod holds a job to its budget, and a hook only needs its words
	}
	return gatestore.Update(h.Env, h.store, s, change, launches...)
}

// record is update for a change that decides nothing.
func (h *handler) record(change func(*policy.State)) error {
	return h.update(h.snapshot(usage.Query{}), func(s *policy.State) []policy.Record {
		change(s)
		return nil
	})
}

func (h *handler) before() error {
	call, starts := h.readCall(h.event, h.Payload.Get("tool_input"))
	if !starts {
		return nil
	}
	reply := claudecode.Reply{Event: h.event.Name}
	d := policy.Decision{Verdict: policy.Pass}
	var judged policy.State
	cleared := false
	snap := h.snapshot(usage.Query{Wait: true})
	err := h.update(snap, func(s *policy.State) []policy.Record {
		cleared = s.Book.Cleared(h.event.ToolUseID)
		if cleared {
			return nil
		}
		d = s.Judge(call.Launch)
		judged, reply.Message = *s, cmp.Or(reply.Message, s.Notice(h.event.SessionID, d))
		return []policy.Record{d.Record(s.Snapshot.Now, h.event.SessionID, h.event.Tool)}
	}, call.Launch)
	if cmp.Or(err, snap.StateErr) != nil && !cleared {
		// Where the gate cannot write, the status line cannot store a newer figure either.
		for i := range d.Sums {
			d.Sums[i].Limit.MayLag = true
		}
		reply.Message = strings.TrimSpace(cannotStore + " " + reply.Message)
	}

	reply.Context = judged.ForModel(d)
	switch d.Verdict {
	case policy.Ask:
		reply.Decision, reply.Reason = string(d.Verdict), d.Question()
	case policy.Deny:
		reply.Decision, reply.Reason, reply.Context = string(d.Verdict), reply.Context, ""
		err = errors.Join(err, gatestore.CountLost(h.Env, h.event.SessionID))
	case policy.Downgrade:
		var inputErr error
		if reply.Input, inputErr = withModel(h.Payload.Get("tool_input"), d.Model); inputErr != nil {
			return errors.Join(err, inputErr)
		}
	}
	if d.Verdict == policy.Pass && reply.Message == "" {
		return err
	}
	return errors.Join(err, reply.Write(h.Env.Out))
}

const cannotStore = "glidepath cannot store its state, so its figures may be old and it cannot count agents. `glidepath doctor` says why."

// withModel returns the whole of a tool's input, since a reply's replaces it.
func withModel(input gjson.Result, model string) (json.RawMessage, error) {
	fields := map[string]any{}
	for name, value := range input.Map() {
		fields[name] = json.RawMessage(value.Raw)
	}
	fields["model"] = model
	return json.Marshal(fields)
}

// after records that a call has run.
func (h *handler) after() error {
	response := h.Payload.Get("tool_response")
	id := text.Name(cmp.Or(response.Get("agentId").Str, response.Get("resumedAgentId").Str))
	call, starts := h.readCall(h.event, h.Payload.Get("tool_input"))
	woken := h.event.Tool == "SendMessage" && (id != "" || call.wakes != "")
	if h.event.ToolUseID == "" || !starts && !woken && (h.event.Tool != "Skill" || id == "") {
		return nil
	}
	call.Model = cmp.Or(text.Name(response.Get("resolvedModel").Str), call.Model)
	return h.record(func(s *policy.State) {
		if woken {
			s.Messaged(call.Launch, cmp.Or(id, call.wakes), id != "")
		} else {
			s.Ran(call.Launch, id, response.Get("status").Str == "completed")
		}
	})
}

// failed frees what a call reserved and will not use.
func (h *handler) failed() error {
	if book := gatestore.ReadBook(h.account()); !book.HasCall(h.event.ToolUseID) {
		return nil
	}
	return h.record(func(s *policy.State) { s.Failed(h.event.ToolUseID) })
}
