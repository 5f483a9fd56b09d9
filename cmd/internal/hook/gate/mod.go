package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// The plugin's mod sees what no hook does: each request, the limits of the reply
// that has only just come, and the agents inside a workflow. It sends its whole
// state in each message, and carries out the reply. plugin/types/protocol.d.ts
// describes both.
const modEvent = "GlidepathMod"

func (h *handler) mod() error {
	switch version := h.Payload.Get("v").Int(); {
	case version == 1:
		return h.modV1()
	case version != 2:
		return errors.New("the plugin is of another release; run `glidepath install`")
	case h.Payload.Get("watch").Exists():
		return h.watch()
	}
	var reply modReply
	var err error
	if h.removed() { // with no orders, all work goes on
		err = gatestore.WriteClient(h.account(), h.process(), gatestore.Client{})
	} else {
		reply, err = h.modMessage()
	}
	return errors.Join(err, json.NewEncoder(h.Env.Out).Encode(reply))
}

// modSnapshot stores the figures that the mod has sent. replied says that they are those of a new reply.
func (h *handler) modSnapshot(replied bool) usage.Snapshot {
	status := claudecode.ParseModUsage(h.event.SessionID, h.Payload.Get("usage"))
	status.Replied, status.ReplyAge = replied, time.Duration(max(h.Payload.Get("replyAgeMs").Int(), 0))*time.Millisecond
	return h.snapshot(usage.Query{Status: &status})
}

func (h *handler) process() string { return h.Payload.Get("process").Str }

func (h *handler) modMessage() (reply modReply, err error) {
	events := h.Payload.Get("events")
	happened := func(name string) bool { return events.Get(`#(=="` + name + `")`).Exists() }
	snap := h.modSnapshot(h.Payload.Get("replies").Int() > 0)
	if happened("start") {
		err = session.Update(h.Env, h.event.SessionID, sessionTimeout, func(record *session.Record) error {
			record.ModHeard = snap.Now.UTC()
			return nil
		})
	}
	released := ""
	if happened("release") {
		err = errors.Join(err, gatestore.Allow(h.Env, h.store, gatestore.DefaultOpening))
		released = policy.Released(snap.Now.Add(gatestore.DefaultOpening), snap.Now)
	}

	id := h.jobID()
	var scheduleErr error
	scheduled := false
	if id != "" {
		err = errors.Join(err, gatestore.UpdateJob(h.Env, id, func(job *gatestore.Job) {
			job.Heard, scheduled = true, true
			job.Join(policy.JobSession{Process: h.process(), ID: h.event.SessionID, Dir: h.event.Dir})
			job.CatchUp(h.store, snap)
			reply, scheduleErr = h.schedule(snap, &job.Job, happened("end"))
			if !claudecode.Attended(h.Env) { // otherwise the client has the terminal
				job.Lines = append(job.Lines, reply.Notices...)
			}
		}))
	}
	if !scheduled {
		reply, scheduleErr = h.schedule(snap, nil, happened("end"))
		if id != "" {
			reply.Notices = append(reply.Notices, "the job's budget cannot be read, so it is not kept. `glidepath doctor` says why.")
		}
		for _, notice := range reply.Notices {
			h.tellUnattended(notice)
		}
	}
	reply.Released = released
	return reply, errors.Join(err, scheduleErr)
}

// readSteps returns the mod's pending steps, and the ids of those that need no decision.
// gated says whether new agents do.
func (h *handler) readSteps(gated bool) (steps []policy.Step, harmless []string) {
	for _, item := range h.Payload.Get("steps").Array() {
		step := policy.Step{
			ID: item.Get("id").Str, Agent: text.Name(item.Get("agentId").Str), Model: text.Name(item.Get("model").Str),
			Failed: item.Get("failed").Bool(), Streaming: item.Get("streaming").Bool(), Answer: policy.Answer(item.Get("answer").Str),
		}
		_ = json.Unmarshal([]byte(item.Get("memo").Raw), &step.Memo) // a new step has none
		switch spawn, input := item.Get("spawn"), item.Get("call"); {
		case !gated && (spawn.Exists() || input.Exists()):
			harmless = append(harmless, step.ID)
			continue
		case spawn.Exists():
			step.Launch = new(h.readSpawn(spawn))
		case input.Exists():
			event := h.event
			event.Tool, event.ToolUseID, event.AgentID = input.Get("tool").Str, input.Get("tool_use_id").Str, step.Agent
			call, starts := h.readCall(event, input)
			if !starts {
				harmless = append(harmless, step.ID)
				continue
			}
			// An agent with no model of its own runs on that of the thread that starts it.
			call.Model = cmp.Or(call.Model, step.Model)
			step.Launch, step.Tool = &call.Launch, event.Tool
		}
		steps = append(steps, step)
	}
	return steps, harmless
}

// schedule decides on the mod's steps, and stores what stays pending. ending is set for the client's last message.
func (h *handler) schedule(snap usage.Snapshot, job *policy.Job, ending bool) (modReply, error) {
	steps, harmless := h.readSteps(!snap.OffSubscription && h.Config.Gate.Mode != "off")
	own := int(h.Payload.Get("inFlight").Int())
	if ending {
		steps, own = nil, 0
	}
	var launches []policy.Launch
	for _, step := range steps {
		if step.Launch != nil {
			launches = append(launches, *step.Launch)
		}
	}

	var r round
	var storeErr error
	before := gatestore.ReadClient(h.store, h.process())
	s := gatestore.Settings(h.Env, h.Config, h.store, snap)
	s.Job, s.Process = job, h.process()
	err := gatestore.Update(h.Env, h.store, s, func(s *policy.State) []policy.Record {
		others := gatestore.OthersInFlight(h.store, h.process())
		s.InFlight = own + others
		s.Replied(int(h.Payload.Get("replies").Int()), int(h.Payload.Get("overlap").Int()))
		for _, call := range h.Payload.Get("unused").Array() {
			s.Failed(call.Str)
		}
		r = h.decide(s, steps)
		// Under a permit the mod reports nothing, so a count would go stale.
		if len(r.reply.Permits) == 0 {
			r.client.InFlight = s.InFlight - others
		}
		storeErr = gatestore.WriteClient(h.store, h.process(), r.client) // under the lock, for the next client to count
		return r.records
	}, launches...)

	for _, id := range harmless {
		r.reply.Orders[id] = order{Do: doGo}
	}
	if err = cmp.Or(err, storeErr); cmp.Or(err, snap.StateErr) != nil && len(launches) > 0 {
		r.reply.Notices = append(r.reply.Notices, cannotStore)
	}
	for _, agent := range r.cutOff {
		err = errors.Join(err, h.noteCutOff(agent, session.Figure{}))
	}
	if job != nil {
		job.Lose(h.event.SessionID, r.refused)
		if ending {
			job.Leave(h.process())
		}
	}
	if (before.Waiting.Agents > 0) != (r.client.Waiting.Agents > 0) {
		err = errors.Join(err, h.Env.Detach("refresh")) // which gives the alert
	}
	// Where the status line says who waits, a pinned line would only repeat it. The reason is given once.
	if r.reply.Status != "" && h.hasStatusLine() {
		r.reply.Status = ""
		if r.client.Reason != before.Reason {
			r.reply.Notices = append(r.reply.Notices, "work waits until "+text.Clock(r.client.Waiting.Until, snap.Now)+", "+r.client.Reason+".")
		}
	}
	return r.reply, err
}

func (h *handler) hasStatusLine() bool {
	record, _ := session.Read(h.Env, h.event.SessionID)
	return record.APIMillis != nil // which only a status line's payload has
}

// jobID returns the id of the job that the session runs under, or "". A terminal
// that a job has left open, such as a tmux pane, is the person's again once it has ended.
func (h *handler) jobID() string {
	id := h.Env.Getenv(gatestore.JobVariable)
	if id != "" && claudecode.Attended(h.Env) {
		if job, _ := gatestore.ReadJob(h.Env, id); job.Ended {
			return ""
		}
	}
	return id
}
