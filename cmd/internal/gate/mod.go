package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/usage"
)

// The plugin's mod sees two things that no hook does: the limits of the reply
// that has only just come, and the agents inside a workflow. It sends
//
//	{"hook_event_name": "GlidepathMod", "v": 1, "session_id": …, "usage": …, "spawn": …}
//
// with the client's own objects. Without "spawn" that is only a reading. With
// "answer" it is the user's yes or no to a question about the spawn, and with
// "held" it is a spawn that waits while another one's question is open.
const (
	modEvent   = "GlidepathMod"
	modVersion = 1
	// The client gives a mod ten seconds of its own, but does not count the time
	// of a program that it runs. So a held spawn does its waiting here.
	holdFor = 500 * time.Millisecond
)

// A modReply is what the mod is to do. An empty one lets the spawn go on.
type modReply struct {
	Deny  string `json:"deny,omitempty"`
	Ask   string `json:"ask,omitempty"`
	Model string `json:"model,omitempty"`
	// Notice is for the user, once a workflow.
	Notice string `json:"notice,omitempty"`
}

func (h *handler) mod() error {
	if h.Payload.Get("v").Int() != modVersion {
		return errors.New("the plugin is of another release; run `glidepath install`")
	}
	if h.Payload.Get("held").Bool() {
		time.Sleep(holdFor)
		return nil
	}
	status, event := client.ParseModUsage(h.event.SessionID, h.Payload.Get("usage")), h.Payload.Get("spawn")
	status.Replied = h.Payload.Get("replied").Bool()
	query := usage.Query{Status: &status}
	if !event.IsObject() || event.Get("resume").Exists() || h.Config.Gate.Mode == "off" {
		h.account().Snapshot(query)
		return nil
	}

	var reply modReply
	sp := h.modSpawn(event)
	err := h.update(query, func(s *State) []Record {
		if sp.place.Call != "" && s.Book.question(sp.place.Call, 0) >= 0 {
			s.confirm(sp)
		}
		if sp.place.Index == 0 { // any other agent has met the hook, or is the user's own doing
			return nil
		}
		d, judged := s.workflowAgent(sp, h.Payload.Get("answer"))
		if reply = d.modReply(); !judged {
			return nil
		}
		return []Record{d.Record(s.Snapshot.Now, h.event.SessionID, "Workflow")}
	})
	return errors.Join(err, json.NewEncoder(h.Env.Out).Encode(reply))
}

func (h *handler) modSpawn(event gjson.Result) spawn {
	model := event.Get("model").Str
	if model == "" || model == "inherit" || event.Get("fork").Bool() {
		model = event.Get("parentModel").Str
	}
	return spawn{
		Call: Call{Type: short(event.Get("subagentType").Str), Model: short(model), Unattended: !client.Attended(h.Env)},
		place: Agent{
			Session: h.event.SessionID, Name: short(event.Get("name").Str),
			// A resumed workflow has no call.
			Call:  cmp.Or(event.Get("tool_use_id").Str, event.Get("workflow.runId").Str),
			Index: int(max(event.Get("workflow.agentIndex").Int(), 0)),
		},
	}
}

// confirm takes a spawn as the yes to its tool call. PostToolUse would say so
// too, but for an agent in the foreground only at its end.
func (s *State) confirm(sp spawn) {
	if place := sp.agent(s); place.Index == 0 {
		s.Book.reserve(place, 1)
	} else {
		place.Index, place.Type, place.Model = 0, workflowType, s.Snapshot.Model
		s.launch(place)
	}
	s.approve(sp.place.Call, 0)
}

// workflowAgent judges one agent of a workflow, or takes the answer about it.
func (s *State) workflowAgent(sp spawn, answer gjson.Result) (d Decision, judged bool) {
	b, call, index := &s.Book, sp.place.Call, sp.place.Index
	if answer.Type == gjson.True {
		b.reserve(sp.agent(s), 1)
		s.approve(call, index)
		return Decision{Verdict: Pass}, false
	}
	if answer.Type == gjson.False {
		b.note(Question{Call: call, Index: index, At: s.Snapshot.Now.UTC(), Declined: true})
	}
	// It gives up a place that it holds already, or one of the ten, and is judged in its stead.
	for _, held := range [...]int{index, 0} {
		if i := b.latest(func(a Agent) bool { return a.Call == call && a.Index == held && a.waiting() }); i >= 0 && !sp.Covered {
			b.Agents, sp.Covered = slices.Delete(b.Agents, i, i+1), true
		}
	}
	if d = s.Decide(sp.Call); d.Verdict == Ask && b.declined(call) {
		d.Verdict, d.Cause = Deny, causeDeclined
	}
	s.admit(sp, d)
	return d, true
}

func (d Decision) modReply() modReply {
	switch d.Verdict {
	case Deny:
		return modReply{Deny: d.Message(), Notice: "further agents of this workflow are not started: " + d.Reason() + ". " + override}
	case Ask:
		return modReply{Ask: d.figures() + d.terms() + " Let this workflow start more agents?"}
	case Downgrade:
		return modReply{Model: d.Model, Notice: "further agents of this workflow run on " + d.Model + ": " + d.Reason() + ". " + override}
	}
	return modReply{}
}
