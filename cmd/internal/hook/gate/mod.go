package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/policy"
	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/internal/text"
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
	err := h.update(query, func(s *policy.State) []policy.Record {
		s.Spawned(sp)
		if sp.Reservation.Index == 0 { // any other agent has met the hook, or is the user's own doing
			return nil
		}
		if answer := h.Payload.Get("answer"); answer.IsBool() {
			s.Answered(sp, answer.Bool())
			if answer.Bool() {
				return nil
			}
		}
		d := s.JudgeWorkflowAgent(sp)
		reply = modReplyTo(d)
		return []policy.Record{d.Record(s.Snapshot.Now, h.event.SessionID, "Workflow")}
	})
	return errors.Join(err, json.NewEncoder(h.Env.Out).Encode(reply))
}

func (h *handler) modSpawn(event gjson.Result) policy.Launch {
	model := event.Get("model").Str
	if model == "" || model == "inherit" || event.Get("fork").Bool() {
		model = event.Get("parentModel").Str
	}
	return policy.Launch{
		Spawn: policy.Spawn{Type: text.Name(event.Get("subagentType").Str), Model: text.Name(model), Unattended: !client.Attended(h.Env)},
		Reservation: policy.Agent{
			Session: h.event.SessionID, Name: text.Name(event.Get("name").Str),
			// A resumed workflow has no call.
			Call:  cmp.Or(event.Get("tool_use_id").Str, event.Get("workflow.runId").Str),
			Index: int(max(event.Get("workflow.agentIndex").Int(), 0)),
		},
	}
}

func modReplyTo(d policy.Decision) modReply {
	switch d.Verdict {
	case policy.Deny:
		return modReply{Deny: d.Message(), Notice: "further agents of this workflow are not started: " + d.Reason() + ". " + policy.Override}
	case policy.Ask:
		return modReply{Ask: d.Figures() + d.Terms() + " Let this workflow start more agents?"}
	case policy.Downgrade:
		return modReply{Model: d.Model, Notice: "further agents of this workflow run on " + d.Model + ": " + d.Reason() + ". " + policy.Override}
	}
	return modReply{}
}
