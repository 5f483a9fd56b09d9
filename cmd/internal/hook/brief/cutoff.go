package brief

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/gate"
	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// maxNamed is how many agents one brief names. The next names more.
const maxNamed = 20

// cutOff names the agents that a limit has ended, once there is budget to resume
// them. The client keeps their work, but nothing else tells the model so in time.
func cutOff(record *session.Record, snap usage.Snapshot) string {
	var agents []string
	inWorkflow := 0
	for _, id := range slices.Sorted(maps.Keys(record.Agents)) {
		switch agent := record.Agents[id]; {
		case !agent.CutOff, !hasReset(agent.Limit, snap), len(agents) == maxNamed:
			continue
		case agent.InWorkflow:
			inWorkflow++
		default:
			agents = append(agents, id)
		}
		record.ChangeAgent(id, func(agent *session.Agent) { agent.CutOff = false })
	}
	var sentences []string
	if agents != nil {
		sentences = append(sentences, "A usage limit cut off "+text.Count(len(agents), "agent")+": "+strings.Join(agents, ", ")+
			". Their work so far is kept. Resume each with SendMessage to its id, and start no new agent in its place.")
	}
	if inWorkflow > 0 {
		sentences = append(sentences, "A usage limit cut off "+text.Count(inWorkflow, "agent")+" of a workflow. If it has not gone on by itself, "+
			"call Workflow again with resumeFromRunId, which keeps the agents that have finished. "+
			"One whose result says that glidepath stopped the job has not finished: reword its prompt, so that it runs again.")
	}
	return strings.Join(sentences, " ")
}

// NoteGoingOn notes that some threads are at work, if they were taken for cut off.
func NoteGoingOn(g *gate.Gate, threads ...string) error {
	if !slices.ContainsFunc(threads, func(id string) bool { return id != "" }) {
		return nil
	}
	record, _ := session.Read(g.Env, g.Event.SessionID)
	var err error
	for _, id := range threads {
		if !record.Agents[id].CutOff {
			continue
		}
		err = errors.Join(err, session.Update(g.Env, g.Event.SessionID, gate.SessionTimeout, func(record *session.Record) error {
			record.ChangeAgent(id, func(agent *session.Agent) { agent.CutOff = false })
			return nil
		}))
		if g.Event.Name != "SubagentStart" { // The gate's own hook hears of that.
			err = errors.Join(err, g.Update(func(s *policy.State) { s.MarkRunning(id) }))
		}
	}
	return err
}

// hasReset reports whether a limit has reset since it stood at a figure, and no other is spent.
func hasReset(then session.Figure, snap usage.Snapshot) bool {
	return !slices.ContainsFunc(snap.Limits, func(l usage.Limit) bool {
		// A limit that is reset early may keep its reset time.
		unchanged := l.Continues(usage.Reading{Key: usage.Key(then.Key), Used: then.Used, ResetsAt: then.ResetsAt}) && l.Used > then.Used/2
		return unchanged || l.Used >= 100 && l.Key.Counts(snap.Model)
	})
}
