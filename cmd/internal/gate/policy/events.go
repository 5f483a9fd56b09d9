package policy

import (
	"slices"
	"time"
)

// This file matches the client's events to reservations. An event names either
// the call or the agent, and they come in any order.

// Started records that an agent has begun to run, for the first time or again.
func (s *State) Started(agent Reservation) {
	agent.Start = s.Snapshot.Now.UTC()
	if i := s.byID(agent.ID); i >= 0 {
		if s.Reservations[i].IsRunning() {
			return
		}
		agent.Name, agent.Model = s.Reservations[i].Name, s.Reservations[i].Model
	}
	s.assign(agent)
}

// Stopped records the end of an agent, even of one whose start went unseen.
func (s *State) Stopped(agent Reservation) {
	agent.Start, agent.End = s.Snapshot.Now.UTC(), s.Snapshot.Now.UTC()
	if i := s.byID(agent.ID); i < 0 {
		s.assign(agent)
	} else if s.Reservations[i].IsRunning() {
		s.Reservations[i].End = agent.End
	}
}

// Ran records that a tool call has run, which for the hook is the only sign of a
// yes. id is the agent that it started, if the client named one, and ended is set
// if that agent ran in the foreground.
func (s *State) Ran(call Step, id string, ended bool) {
	agent := s.ReservationFor(call)
	agent.ID = id
	q, wasAsked := s.takeQuestion(call.Call)
	s.approve(q)
	switch {
	case call.Tool == WorkflowTool && s.HasCall(call.Call):
	case call.Tool == WorkflowTool:
		// Agents that have started since the question are the workflow's first.
		for i, r := range s.Reservations {
			if wasAsked && r.Call == "" && r.Type == WorkflowType && r.Session == agent.Session && !r.Start.Before(q.At) {
				s.Reservations[i].Call = call.Call
			}
		}
		s.addReservations(agent, WorkflowAgents)
	case id == "":
		s.addReservations(agent, 1)
	default:
		if ended {
			agent.End = agent.Start
		}
		s.link(agent)
	}
}

// Messaged records that a message has reached the agent with an id. resumed is
// set if the client says that the message started it again.
func (s *State) Messaged(call Step, id string, resumed bool) {
	agent := s.ReservationFor(call)
	agent.ID = id
	q, wasAsked := s.takeQuestion(call.Call)
	s.approve(q)
	if i := s.byCall(call.Call); i >= 0 && !s.Reservations[i].IsTaken() || i < 0 && (wasAsked || resumed) {
		s.Started(agent)
	}
	s.DropReservations(call.Call) // Another message may have woken it first.
}

// MarkRunning records that an agent is at work, and returns its reservation. The client reports
// the end of a workflow's agent that has only paused, and not its going on, so the
// reservation may have ended, or be gone. The main turn gets one that is not stored.
func (s *State) MarkRunning(id string) *Reservation {
	now, i := s.Snapshot.Now.UTC(), s.byID(id)
	if id == "" || i < 0 && s.Config.Mode == "off" {
		return &Reservation{}
	} else if i < 0 {
		i, s.Reservations = len(s.Reservations), append(s.Reservations, Reservation{Session: s.Session.ID, ID: id, Start: now})
	}
	r := &s.Reservations[i]
	r.End = time.Time{}
	if now.Sub(latest(r.Start, r.Seen)) > reservationLife {
		r.Seen = now
	}
	return r
}

// assign gives a started agent the likeliest free reservation of its session, or
// else a new one. Its event does not name the call, so link may move it.
func (s *Stored) assign(agent Reservation) {
	best := -1
	for i, r := range s.Reservations {
		if !r.IsTaken() && r.Session == agent.Session && (r.Type == WorkflowType) == (agent.Type == WorkflowType) &&
			(best < 0 || r.Type == agent.Type && s.Reservations[best].Type != agent.Type) {
			best = i
		}
	}
	if best >= 0 {
		r := s.Reservations[best]
		r.ID, r.Start, r.End = agent.ID, agent.Start, agent.End
		agent, s.Reservations = r, slices.Delete(s.Reservations, best, best+1)
	}
	s.Reservations = append(s.Reservations, agent) // An agent's newest run must come last.
}

// link records which agent a call has started, and mends what assign guessed wrong.
func (s *Stored) link(agent Reservation) {
	if i := s.byID(agent.ID); i >= 0 {
		guessed := &s.Reservations[i]
		agent.Start, agent.Waits = guessed.Start, guessed.Waits
		if !guessed.End.IsZero() {
			agent.End = guessed.End
		}
		guessed.ID, guessed.End = "", time.Time{}
		if guessed.Call == "" {
			s.Reservations = slices.Delete(s.Reservations, i, i+1)
		}
	}
	i := s.byCall(agent.Call)
	if i < 0 {
		s.Reservations = append(s.Reservations, agent)
		return
	}
	other := s.Reservations[i]
	agent.Deferral = other.Deferral
	s.Reservations[i] = agent
	if other.IsTaken() {
		other.Call, other.Name, other.Deferral = "", "", Deferral{}
		s.assign(other)
	}
}
