package hook

import (
	"errors"

	"github.com/glidepath/glidepath/cmd/internal/gate"
	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// lifecycle records an agent's start or end. One that meets a limit ends with StopFailure.
func lifecycle(g *gate.Gate, metLimit bool) (err error) {
	agent := policy.Reservation{Session: g.Event.SessionID, ID: text.Name(g.Event.AgentID), Type: text.Name(g.Event.AgentType)}
	starting, isOff := g.Event.Name == "SubagentStart", g.Config.Gate.Mode == "off"
	switch {
	case agent.ID == "", starting && isOff:
		return nil
	case metLimit:
		err = g.NoteCutOff(agent.ID, agent.Type, fullest(g.Snapshot(usage.Query{})))
		if id := g.JobID(); id != "" {
			err = errors.Join(err, store.UpdateJob(g.Env, id, func(job *store.JobRecord) { job.Lose(agent.Session) }))
		}
	case !starting:
		err = forget(g, agent.ID)
	}
	// A compaction sends a SubagentStop with no type.
	if !starting && (isOff || agent.Type == "") && !store.Read(g.Account()).HasAgent(agent.ID) {
		return err
	}
	return errors.Join(err, g.Update(func(s *policy.State) {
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

// forget drops what is kept of an agent that has ended. Under a job it may have
// been ended by the job's stop, and then stays cut off.
func forget(g *gate.Gate, id string) error {
	if record, _ := session.Read(g.Env, g.Event.SessionID); len(record.Agents) == 0 {
		return nil
	}
	inJob := g.JobID() != ""
	return session.Update(g.Env, g.Event.SessionID, gate.SessionTimeout, func(record *session.Record) error {
		record.ChangeAgent(id, func(agent *session.Agent) { agent.Told, agent.CutOff = session.Told{}, agent.CutOff && inJob })
		return nil
	})
}
