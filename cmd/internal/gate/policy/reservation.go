package policy

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/glidepath/glidepath/usage"
)

const (
	// An agent reserves its cost for at most this long from its start.
	reservationLife = 20 * time.Minute
	// An agent that has not been seen for this long was most likely killed, which no event reports.
	longestRun = 2 * time.Hour

	// DefaultType is the type of an agent whose call names none.
	DefaultType = "general-purpose"
	// WorkflowTool starts a workflow.
	WorkflowTool = "Workflow"
	// WorkflowType is the type of its agents.
	WorkflowType = "workflow-subagent"
	// WorkflowAgents is how many agents a Workflow call reserves for.
	WorkflowAgents = 10
)

// Reservation sets one agent's expected cost aside until a reading can show it.
// A call makes it, and an agent takes it when it starts.
type Reservation struct {
	Session string `json:"session,omitempty"`
	// Call is the tool_use_id, and "" for an agent that started unseen.
	Call  string `json:"call,omitempty"`
	Type  string `json:"type,omitempty"`
	Model string `json:"model,omitempty"`
	// Name is what a message can address the agent by.
	Name string `json:"name,omitempty"`
	// ID is the agent's, and "" until it starts.
	ID    string    `json:"id,omitempty"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end,omitzero"`
	// Seen is the last sign of life of an agent that has run for long.
	Seen time.Time `json:"seen,omitzero"`
	// Judged is set where the mod has had the call decided, so that the hook need not.
	Judged bool `json:"judged,omitempty"`
	// Waits is set while the agent's request waits at a line.
	Waits    bool     `json:"waits,omitempty"`
	Deferral Deferral `json:"deferral,omitzero"`
}

func (r Reservation) isDeferred() bool { return r.Deferral != Deferral{} }

// IsTaken reports whether an agent has started on the reservation.
func (r Reservation) IsTaken() bool { return r.ID != "" }

// IsRunning reports whether that agent has started and not ended.
func (r Reservation) IsRunning() bool { return r.IsTaken() && r.End.IsZero() }

// isCurrent reports whether the gate still needs the reservation.
func (r Reservation) isCurrent(now time.Time) bool {
	return now.Sub(r.Start).Abs() < reservationLife || r.IsRunning() && now.Sub(latest(r.Start, r.Seen)).Abs() < longestRun ||
		r.isDeferred() && r.End.IsZero() && now.Sub(r.Deferral.Window.ResetsAt) < reservationLife
}

// Reserved returns the points of a limit that agents are expected to take and
// that its reading cannot show yet, and how many agents those are.
func (s State) Reserved(l usage.Limit) (points float64, agents int) {
	for _, r := range s.Reservations {
		if !r.isDeferred() && !r.Waits && s.Snapshot.Now.Sub(r.Start).Abs() < reservationLife && l.Key.Counts(r.Model) && (r.End.IsZero() || !l.At.After(r.End)) {
			points, agents = points+s.Profile.Of(l.Key, r.Type, r.Model).Points, agents+1
		}
	}
	return points, agents
}

// Prune drops what has run out, and returns the reservations among it whose agents really ran.
func (s *Stored) Prune(now time.Time) (retired []Reservation) {
	s.Reservations = slices.DeleteFunc(s.Reservations, func(r Reservation) bool {
		if !r.isCurrent(now) && r.IsTaken() {
			retired = append(retired, r)
		}
		return !r.isCurrent(now)
	})
	s.Questions = slices.DeleteFunc(s.Questions, func(q Question) bool { return now.Sub(q.At).Abs() > questionLife })
	s.Approvals = slices.DeleteFunc(s.Approvals, func(a Approval) bool { return !a.isCurrent(now) })
	maps.DeleteFunc(s.Costs, func(_ usage.Key, c Cost) bool { return !c.Last.At.IsZero() && now.Sub(c.Last.At) > costLife })
	maps.DeleteFunc(s.Notices, func(_ string, at time.Time) bool { return now.Sub(at).Abs() > noticePause })
	if s.DoubtedAt.After(now.Add(time.Minute)) { // The clock was set back.
		s.DoubtedAt = time.Time{}
	}
	return retired
}

// adopt moves the reservations of the steps' agents and calls to the session.
// /clear gives it another id, and its background work goes on under that.
func (s *State) adopt(steps []Step) {
	for i, r := range s.Reservations {
		if r.Session != s.Session.ID && slices.ContainsFunc(steps, func(step Step) bool {
			return r.ID != "" && r.ID == step.Agent || step.InWorkflow && r.Call != "" && r.Call == step.Call
		}) {
			s.Reservations[i].Session = s.Session.ID
		}
	}
}

// newest returns the index of the newest reservation that matches, or -1.
func (s Stored) newest(match func(Reservation) bool) int {
	for i, r := range slices.Backward(s.Reservations) {
		if match(r) {
			return i
		}
	}
	return -1
}

func (s Stored) byID(id string) int {
	return s.newest(func(r Reservation) bool { return id != "" && r.ID == id })
}

func (s Stored) byCall(call string) int {
	return s.newest(func(r Reservation) bool { return call != "" && r.Call == call })
}

// HasCall reports whether a call has reserved, or has started an agent.
func (s Stored) HasCall(call string) bool { return s.byCall(call) >= 0 }

// HasAgent reports whether the agent with an id has a reservation.
func (s Stored) HasAgent(id string) bool { return s.byID(id) >= 0 }

// IsJudged reports whether the mod has had a call let through.
func (s Stored) IsJudged(call string) bool {
	return s.newest(func(r Reservation) bool { return call != "" && r.Call == call && r.Judged }) >= 0
}

// TypeOf returns the type of the agent with an id, or "" if that is not known.
func (s Stored) TypeOf(id string) string {
	if i := s.byID(id); i >= 0 {
		return s.Reservations[i].Type
	}
	return ""
}

// Running returns how many agents each session has at work, by session id.
func (s Stored) Running(now time.Time) map[string]int {
	running := map[string]int{}
	for _, r := range s.Reservations {
		if r.IsRunning() && r.isCurrent(now) {
			running[r.Session]++
		}
	}
	return running
}

// ReservationFor returns what one agent of a call reserves, as of now.
func (s State) ReservationFor(call Step) Reservation {
	return Reservation{
		Session: s.Session.ID, Call: call.Call, Name: call.Name, Start: s.Snapshot.Now.UTC(), Judged: !s.Session.HookOnly,
		Type: cmp.Or(call.Type, DefaultType), Model: cmp.Or(call.Model, s.Snapshot.Model),
	}
}

// addReservations adds reservations for a call until it has count of them.
func (s *Stored) addReservations(reservation Reservation, count int) {
	for _, r := range s.Reservations {
		if reservation.Call != "" && r.Call == reservation.Call {
			count--
		}
	}
	s.Reservations = append(s.Reservations, slices.Repeat([]Reservation{reservation}, max(count, 0))...)
}

// DropReservations gives up the reservations of a call that no agent has taken.
func (s *Stored) DropReservations(call string) {
	s.Reservations = slices.DeleteFunc(s.Reservations, func(r Reservation) bool { return call != "" && r.Call == call && !r.IsTaken() })
}
