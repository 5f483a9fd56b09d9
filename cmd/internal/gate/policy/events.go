package policy

import (
	"cmp"

	"github.com/glidepath/glidepath/usage"
)

// This file enters the client's events in the book.

// Launch is a Spawn with the reservation that each of its agents takes.
type Launch struct {
	Spawn
	// Reservation names the session, the call and, inside a workflow, the agent's position.
	Reservation Agent
}

// InWorkflow reports whether this is one agent of a workflow, and not a tool call.
func (l Launch) InWorkflow() bool { return l.Reservation.Index > 0 }

// Reservation returns what one agent of a launch reserves, as of now.
func (s *State) Reservation(l Launch) Agent {
	agent := l.Reservation
	agent.Type, agent.Model, agent.Start = cmp.Or(l.Type, DefaultType), cmp.Or(l.Model, s.Snapshot.Model), s.Snapshot.Now.UTC()
	return agent
}

// Judge decides on a tool call, and enters the decision in the book.
func (s *State) Judge(l Launch) Decision {
	s.Book.release(l.Reservation.Call) // a call that is judged twice counts once
	d := s.Decide(l.Spawn)
	s.admit(l, d)
	return d
}

// admit enters a decision in the book: a question, or the reservations of what may run.
func (s *State) admit(l Launch, d Decision) {
	switch {
	case !d.Verdict.Stops():
		l.Model = d.Model
		s.Book.reserve(s.Reservation(l), d.Spawn.Agents)
	case d.Verdict == Ask && l.Reservation.Call != "":
		q := Question{Call: l.Reservation.Call, Index: l.Reservation.Index, At: s.Snapshot.Now.UTC(), Limits: map[usage.Key]int{}}
		for _, sum := range d.Sums {
			if sum.Verdict.Stops() {
				q.Limits[sum.Limit.Key] = sum.severity()
			}
		}
		s.Book.note(q)
	}
}

// Ran records that a tool call has run, which without the plugin is the only sign
// of a yes. id is the agent that it started, if the client named one, and ended
// is set if that agent ran in the foreground.
func (s *State) Ran(l Launch, id string, ended bool) {
	agent := s.Reservation(l)
	agent.ID = id
	switch {
	case l.Workflow:
		s.reserveWorkflow(agent)
	case id == "":
		s.Book.reserve(agent, 1)
	default:
		if ended {
			agent.End = agent.Start
		}
		s.Book.link(agent)
	}
	s.approve(agent.Call, 0)
}

// Messaged records that a message has reached the agent with an id. resumed is
// set if the client says that the message started it again.
func (s *State) Messaged(l Launch, id string, resumed bool) {
	b, agent := &s.Book, s.Reservation(l)
	agent.ID = id
	asked := b.question(agent.Call, 0) >= 0
	if i := b.byCall(agent.Call); i >= 0 && b.Agents[i].Pending() || i < 0 && (asked || resumed) {
		b.start(agent)
	}
	b.release(agent.Call) // another message may have woken it first
	s.approve(agent.Call, 0)
}

// reserveWorkflow reserves for a workflow that runs, unless its call has done so.
// Agents that have started since it was asked about are its first.
func (s *State) reserveWorkflow(reservation Agent) {
	b := &s.Book
	if b.byCall(reservation.Call) >= 0 {
		return
	}
	if q := b.question(reservation.Call, 0); q >= 0 {
		for i, agent := range b.Agents {
			if agent.Call == "" && agent.Type == WorkflowType && agent.Session == reservation.Session && !agent.Start.Before(b.Questions[q].At) {
				b.Agents[i].Call = reservation.Call
			}
		}
	}
	b.reserve(reservation, WorkflowAgents)
}

// Failed frees what a call reserved and will not use.
func (s *State) Failed(call string) { s.Book.release(call) }

// Started records that an agent has begun to run.
func (s *State) Started(agent Agent) {
	agent.Start = s.Snapshot.Now.UTC()
	s.Book.start(agent)
}

// Stopped records that an agent has ended.
func (s *State) Stopped(agent Agent) {
	agent.Start, agent.End = s.Snapshot.Now.UTC(), s.Snapshot.Now.UTC()
	s.Book.stop(agent)
}

// Spawned takes an agent that is about to start as the yes to its tool call.
// PostToolUse would say so too, but for an agent in the foreground only at its end.
func (s *State) Spawned(l Launch) {
	reservation := s.Reservation(l)
	if reservation.Call == "" || s.Book.question(reservation.Call, 0) < 0 {
		return
	}
	if reservation.Index == 0 {
		s.Book.reserve(reservation, 1)
	} else {
		reservation.Index, reservation.Type, reservation.Model = 0, WorkflowType, s.Snapshot.Model
		s.reserveWorkflow(reservation)
	}
	s.approve(reservation.Call, 0)
}

// Resumed records that an agent is at work again, though its end was reported.
func (s *State) Resumed(session, id string) { s.Book.seen(session, id, s.Snapshot.Now) }
