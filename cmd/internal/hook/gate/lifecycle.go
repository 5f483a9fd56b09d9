package gate

import (
	"errors"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// sessionTimeout is how long a hook waits for its session's record.
const sessionTimeout = time.Second

// lifecycle records an agent's start or end. One that meets a limit ends with
// StopFailure, and a compaction sends a SubagentStop with no type.
func (h *handler) lifecycle() error {
	agent := policy.Agent{Session: h.event.SessionID, ID: text.Name(h.event.AgentID), Type: text.Name(h.event.AgentType)}
	if agent.ID == "" {
		return nil
	}
	starting := h.event.Name == "SubagentStart"
	var err error
	switch {
	case h.event.Name == "StopFailure" && h.Payload.Get("error").Str == "rate_limit":
		err = errors.Join(h.noteCutOff(agent, fullest(h.snapshot(usage.Query{}))), gatestore.CountLost(h.Env, h.event.SessionID))
	case !starting:
		err = h.forget(agent.ID)
	}
	if h.Config.Gate.Mode == "off" {
		return err
	}
	if !starting && agent.Type == "" {
		if book := gatestore.ReadBook(h.account()); !book.HasAgent(agent.ID) {
			return err
		}
	}
	return errors.Join(err, h.record(func(s *policy.State) {
		agent.Model = text.Name(s.Snapshot.Model)
		if starting {
			s.Started(agent)
		} else {
			s.Stopped(agent)
		}
	}))
}

// fullest returns the limit that has most likely refused a request. Its reading may not show that yet.
func fullest(snap usage.Snapshot) (figure session.Figure) {
	for _, l := range snap.Limits {
		if l.Used > figure.Used && l.Key.Counts(snap.Model) {
			figure = session.Figure{Key: string(l.Key), Used: l.Used, ResetsAt: l.ResetsAt}
		}
	}
	return figure
}

// noteCutOff keeps an agent that a limit has ended, for the brief to name after the reset.
func (h *handler) noteCutOff(agent policy.Agent, by session.Figure) error {
	return session.Update(h.Env, h.event.SessionID, sessionTimeout, func(record *session.Record) error {
		record.ChangeAgent(agent.ID, func(kept *session.Agent) {
			kept.CutOff, kept.InWorkflow, kept.Limit = true, agent.Type == policy.WorkflowType, by
		})
		return nil
	})
}

// forget drops what is kept of an agent that has ended. Under a job it may have
// been ended by the job's stop, and then stays cut off.
func (h *handler) forget(id string) error {
	if record, _ := session.Read(h.Env, h.event.SessionID); len(record.Agents) == 0 {
		return nil
	}
	inJob := h.Env.Getenv(gatestore.JobVariable) != ""
	return session.Update(h.Env, h.event.SessionID, sessionTimeout, func(record *session.Record) error {
		record.ChangeAgent(id, func(agent *session.Agent) { agent.Told, agent.CutOff = session.Told{}, agent.CutOff && inJob })
		return nil
	})
}
