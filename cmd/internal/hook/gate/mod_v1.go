package gate

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
)

// The plugin of the first release can still be installed when the program has
// been upgraded. It cannot wait, and it asks only about a workflow's agents:
//
//	{"hook_event_name": "GlidepathMod", "v": 1, "session_id": …, "usage": …, "spawn": …}
//
// Without "spawn" that is only a reading. With "answer" it is the user's yes or
// no, and with "held" it is a spawn that stands by while another one's question is open.

// standBy is how long such a spawn does so before it looks again.
const standBy = 500 * time.Millisecond

// A v1Reply is what that mod is to do. An empty one lets the spawn go on.
type v1Reply struct {
	Deny   string `json:"deny,omitempty"`
	Ask    string `json:"ask,omitempty"`
	Model  string `json:"model,omitempty"`
	Notice string `json:"notice,omitempty"`
}

func (h *handler) modV1() error {
	if h.Payload.Get("held").Bool() {
		time.Sleep(standBy)
		return nil
	}
	snap, event := h.modSnapshot(h.Payload.Get("replied").Bool()), h.Payload.Get("spawn")
	if !event.IsObject() || event.Get("resume").Exists() || h.Config.Gate.Mode == "off" {
		return nil
	}
	launch := h.readSpawn(event)
	step := policy.Step{Launch: &launch}
	step.Answer = map[gjson.Type]policy.Answer{gjson.True: policy.AnswerGo, gjson.False: policy.AnswerNo}[h.Payload.Get("answer").Type]

	var reply v1Reply
	err := h.update(snap, func(s *policy.State) []policy.Record {
		s.Spawned(launch)
		if !launch.InWorkflow() { // any other agent has met the hook, or is the user's own doing
			return nil
		}
		s.Hold.Enabled, s.Job = false, nil
		d := s.Schedule(h.event.SessionID, []policy.Step{step})[0].Decision
		switch d.Verdict {
		case policy.Deny:
			reply = v1Reply{Deny: s.ForModel(d), Notice: d.ForUser()}
		case policy.Ask:
			reply = v1Reply{Ask: d.Question()}
		case policy.Downgrade:
			reply = v1Reply{Model: d.Model, Notice: d.ForUser()}
		}
		return []policy.Record{d.Record(s.Snapshot.Now, h.event.SessionID, "Workflow")}
	})
	return errors.Join(err, json.NewEncoder(h.Env.Out).Encode(reply))
}
