package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/cost"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// A handler answers one event.
type handler struct {
	hook.Call
	event client.Event
	store *usage.Store
}

// Run is the gate command. It judges a spawn at PreToolUse, and keeps the book
// from the events that follow.
func Run(call hook.Call) error {
	if err := call.NoArgs(); err != nil {
		return err
	}
	h := &handler{Call: call, event: client.ParseEvent(call.Payload)}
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
func (h *handler) update(query usage.Query, change func(*State) []Record) error {
	query.Event = &h.event
	snap := h.account().Snapshot(query)
	if snap.OffSubscription {
		return nil
	}
	return update(h.store, State{Snapshot: snap, Config: h.Config.Gate, Costs: cost.Load(h.store), OpenUntil: OpenUntil(h.Env)}, change)
}

// A spawn is a call, with the place in the book that each of its agents takes.
type spawn struct {
	Call
	place Agent
	// wakes is the id of the agent that a message is for.
	wakes string
}

// spawn reads a tool call. starts is false for one that starts no agent.
func (h *handler) spawn() (sp spawn, starts bool) {
	input := h.Payload.Get("tool_input")
	sp.place = Agent{Session: h.event.SessionID, Call: h.event.ToolUseID}
	sp.Pinned, sp.Unattended = true, !client.Attended(h.Env)
	switch h.event.Tool {
	case "Agent", "Task":
		sp.Type, sp.place.Name = input.Get("subagent_type").Str, short(input.Get("name").Str)
		if sp.Type != "fork" { // a fork runs on its parent's model, whatever it is given
			sp.Model, sp.Pinned = input.Get("model").Str, !input.IsObject()
		}
		starts = true
	case "Workflow":
		sp.Type, sp.Agents, sp.Workflow, starts = workflowType, workflowAgents, true, true
	case "Skill":
		matter := client.Skill(h.Env, h.event.Dir, input.Get("skill").Str)
		sp.Type, sp.Model, starts = matter["agent"], matter["model"], strings.EqualFold(matter["context"], "fork")
	case "SendMessage":
		// A message to an agent that may be running is never held up: it can be the order to stop.
		to := findAgent(h.account(), h.event.SessionID, short(cmp.Or(input.Get("to").Str, input.Get("recipient").Str)))
		sp.Type, sp.Model, sp.place.Name, sp.wakes, starts = to.Type, to.Model, to.Name, to.ID, !to.End.IsZero()
	}
	if sp.Model == "inherit" {
		sp.Model = ""
	}
	sp.Type, sp.Model = short(sp.Type), short(sp.Model)
	return sp, starts
}

// short makes a name from outside fit to store and to draw.
func short(name string) string {
	const longest = 80 // bytes
	return text.Clean(strings.ToValidUTF8(name[:min(len(name), longest)], ""))
}

// agent returns the spawn's place as of now.
func (sp spawn) agent(s *State) Agent {
	agent := sp.place
	agent.Type, agent.Model, agent.Start = cmp.Or(sp.Type, defaultType), cmp.Or(sp.Model, s.Snapshot.Model), s.Snapshot.Now.UTC()
	return agent
}

// admit enters a decision in the book: a question, or the places of what may run.
func (s *State) admit(sp spawn, d Decision) {
	switch {
	case !d.Verdict.Stops():
		sp.Model = d.Model
		s.Book.reserve(sp.agent(s), d.Call.Agents)
	case d.Verdict == Ask && sp.place.Call != "":
		q := Question{Call: sp.place.Call, Index: sp.place.Index, At: s.Snapshot.Now.UTC(), Limits: map[usage.Key]int{}}
		for _, sum := range d.Sums {
			if sum.Verdict == Ask {
				q.Limits[sum.Limit.Key] = sum.gravity()
			}
		}
		s.Book.note(q)
	}
}

func (h *handler) before() error {
	sp, starts := h.spawn()
	if !starts {
		return nil
	}
	d := Decision{Verdict: Pass}
	err := h.update(usage.Query{Wait: true}, func(s *State) []Record {
		s.Book.release(sp.place.Call, 0) // a call that is judged twice counts once
		d = s.Decide(sp.Call)
		s.admit(sp, d)
		return []Record{d.Record(s.Snapshot.Now, h.event.SessionID, h.event.Tool)}
	})
	reply := client.Reply{Event: h.event.Name, Message: d.userMessage()}
	switch d.Verdict {
	case Pass:
		return err
	case Ask, Deny:
		reply.Decision, reply.Reason = string(d.Verdict), d.Message()
	case Downgrade:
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
	id := short(cmp.Or(response.Get("agentId").Str, response.Get("resumedAgentId").Str))
	sp, starts := h.spawn()
	woken := h.event.Tool == "SendMessage" && (id != "" || sp.wakes != "")
	if sp.place.Call == "" || !starts && !woken && (h.event.Tool != "Skill" || id == "") {
		return nil
	}
	return h.update(usage.Query{}, func(s *State) []Record {
		b, asked := &s.Book, s.Book.question(sp.place.Call, 0) >= 0
		sp.Model = cmp.Or(short(response.Get("resolvedModel").Str), sp.Model)
		agent := sp.agent(s)
		switch agent.ID = cmp.Or(id, sp.wakes); {
		case woken:
			if i := b.byCall(agent.Call); i >= 0 && b.Agents[i].waiting() || i < 0 && (asked || id != "") {
				b.start(agent)
			}
			b.release(agent.Call, 0) // another message may have woken it first
		case sp.Workflow:
			s.launch(agent)
		case id == "":
			b.reserve(agent, 1)
		default:
			if response.Get("status").Str == "completed" { // it ran in the foreground
				agent.End = agent.Start
			}
			b.link(agent)
		}
		s.approve(agent.Call, 0)
		return nil
	})
}

// launch reserves for a workflow that runs, unless its call has done so. Agents
// that have started since it was asked about are its first.
func (s *State) launch(place Agent) {
	b := &s.Book
	if b.byCall(place.Call) >= 0 {
		return
	}
	if q := b.question(place.Call, 0); q >= 0 {
		for i, agent := range b.Agents {
			if agent.Call == "" && agent.Type == workflowType && agent.Session == place.Session && !agent.Start.Before(b.Questions[q].At) {
				b.Agents[i].Call = place.Call
			}
		}
	}
	b.reserve(place, workflowAgents)
}

// failed frees what a call reserved and will not use.
func (h *handler) failed() error {
	if book := readBook(h.account()); book.byCall(h.event.ToolUseID) < 0 {
		return nil
	}
	return h.update(usage.Query{}, func(s *State) []Record {
		s.Book.release(h.event.ToolUseID, 0)
		return nil
	})
}

// lifecycle records an agent's start or end. One that meets a limit ends with
// StopFailure, and a compaction sends a SubagentStop with no type.
func (h *handler) lifecycle() error {
	agent := Agent{Session: h.event.SessionID, ID: short(h.event.AgentID), Type: short(h.event.AgentType)}
	starting := h.event.Name == "SubagentStart"
	if agent.ID == "" {
		return nil
	}
	if !starting && agent.Type == "" {
		if book := readBook(h.account()); book.byID(agent.ID) < 0 {
			return nil
		}
	}
	return h.update(usage.Query{}, func(s *State) []Record {
		agent.Model, agent.Start = short(s.Snapshot.Model), s.Snapshot.Now.UTC()
		if starting {
			s.Book.start(agent)
		} else {
			agent.End = agent.Start
			s.Book.stop(agent)
		}
		return nil
	})
}

// Record returns the decision as the log keeps it.
func (d Decision) Record(at time.Time, session, tool string) Record {
	r := Record{
		At: at.UTC(), Session: short(session), Tool: tool, Type: d.Call.Type, Model: short(d.Model), Agents: d.Call.Agents,
		Verdict: d.Verdict, Reason: d.Reason(),
	}
	if len(d.Sums) > 0 {
		sum := d.Sums[0]
		r.Limit, r.Zone = sum.Limit.Key, sum.After().Zone
		r.Used, r.Elapsed, r.Reserved, r.Cost = &sum.Limit.Used, new(round(sum.Limit.Elapsed)), round(sum.Reserved), round(sum.Cost)
	}
	return r
}
