package policy

import (
	"maps"
	"slices"
	"time"

	"github.com/glidepath/glidepath/usage"
)

const (
	// An agent reserves its cost for at most this long from its start.
	reserveFor = 20 * time.Minute
	// An agent that has not been seen for this long was most likely killed, which no event reports.
	longestRun = 2 * time.Hour

	// Notices of one kind that follow each other this closely are shown once.
	noticePause = time.Minute

	// DefaultType is the type of an agent whose call names none.
	DefaultType = "general-purpose"
	// WorkflowType is that of a workflow's agents.
	WorkflowType = "workflow-subagent"
	// WorkflowAgents is how many agents a Workflow call reserves for.
	WorkflowAgents = 10
)

// Book is what the gate has let through and asked about on one account.
type Book struct {
	Agents    []Agent    `json:"agents,omitempty"`
	Questions []Question `json:"questions,omitempty"`
	Approvals []Approval `json:"approvals,omitempty"`
	// Traffic says what a request takes of each limit.
	Traffic map[usage.Key]Traffic `json:"traffic,omitempty"`
	// Notices has the time at which each session last had cause to be shown a notice of a kind.
	Notices map[string]time.Time `json:"notices,omitempty"`
}

// Clone returns a book that shares nothing with this one but what is never changed.
func (b *Book) Clone() Book {
	return Book{slices.Clone(b.Agents), slices.Clone(b.Questions), slices.Clone(b.Approvals), maps.Clone(b.Traffic), maps.Clone(b.Notices)}
}

// Agent is one run of an agent: the reservation that a call has made, the agent
// that has taken it, or both. The client's events name either the call or the
// agent, and come in any order.
type Agent struct {
	Session string `json:"session,omitempty"`
	// Call is the tool_use_id, and "" for an agent that started unseen.
	Call string `json:"call,omitempty"`
	// Index is the position in a workflow, from 1, where the plugin has told it.
	Index int    `json:"index,omitempty"`
	Type  string `json:"type,omitempty"`
	Model string `json:"model,omitempty"`
	// Name is what a message can address it by.
	Name string `json:"name,omitempty"`
	// ID is "" until the agent starts.
	ID    string    `json:"id,omitempty"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end,omitzero"`
	// Seen is the last sign of life of an agent that has run for long.
	Seen time.Time `json:"seen,omitzero"`
	// Cleared is set where the plugin has judged the call, so that the hook need not.
	Cleared  bool     `json:"cleared,omitempty"`
	Deferral Deferral `json:"deferral,omitzero"`
}

func (a Agent) deferred() bool { return a.Deferral != Deferral{} }

// Pending reports whether this is only a reservation, which no agent has taken yet.
func (a Agent) Pending() bool { return a.ID == "" }

// Running reports whether the agent has started and not ended.
func (a Agent) Running() bool { return a.ID != "" && a.End.IsZero() }

// current reports whether the book still needs the agent.
func (a Agent) current(now time.Time) bool {
	return now.Sub(a.Start).Abs() < reserveFor || a.Running() && now.Sub(latest(a.Start, a.Seen)).Abs() < longestRun ||
		a.deferred() && a.End.IsZero() && now.Sub(a.Deferral.Window.ResetsAt) < reserveFor
}

func (a Agent) reserves(l usage.Limit, now time.Time) bool {
	return !a.deferred() && now.Sub(a.Start).Abs() < reserveFor && l.Key.Counts(a.Model) && (a.End.IsZero() || !l.At.After(a.End))
}

// Prune drops what has run out, and returns the agents among it that really ran.
func (b *Book) Prune(now time.Time) (retired []Agent) {
	b.Agents = slices.DeleteFunc(b.Agents, func(a Agent) bool {
		if !a.current(now) && !a.Pending() {
			retired = append(retired, a)
		}
		return !a.current(now)
	})
	b.Questions = slices.DeleteFunc(b.Questions, func(q Question) bool { return now.Sub(q.At).Abs() > questionLife })
	b.Approvals = slices.DeleteFunc(b.Approvals, func(a Approval) bool { return !a.current(now) })
	maps.DeleteFunc(b.Notices, func(_ string, at time.Time) bool { return now.Sub(at).Abs() > noticePause })
	return retired
}

// latest returns the index of the newest agent that matches, or -1.
func (b *Book) latest(match func(Agent) bool) int {
	for i, agent := range slices.Backward(b.Agents) {
		if match(agent) {
			return i
		}
	}
	return -1
}

func (b *Book) byID(id string) int { return b.latest(func(a Agent) bool { return a.ID == id }) }

func (b *Book) byCall(call string) int {
	return b.latest(func(a Agent) bool { return call != "" && a.Call == call })
}

// reserve adds reservations for a call until it has count of them.
func (b *Book) reserve(reservation Agent, count int) {
	for _, agent := range b.Agents {
		if reservation.Call != "" && agent.Call == reservation.Call && agent.Index == reservation.Index {
			count--
		}
	}
	for range count {
		b.Agents = append(b.Agents, reservation)
	}
}

// release gives up the reservations of a call that no agent has taken.
func (b *Book) release(call string) {
	b.Agents = slices.DeleteFunc(b.Agents, func(a Agent) bool {
		return call != "" && a.Call == call && a.Index == 0 && a.Pending()
	})
}

// assign puts a started agent in the likeliest pending reservation of its session,
// or else in a new one. Its event does not name the call, so link may move it.
func (b *Book) assign(agent Agent) {
	best, bestScore := -1, -1
	for i, reservation := range b.Agents {
		if !reservation.Pending() || reservation.Session != agent.Session || (reservation.Type == WorkflowType) != (agent.Type == WorkflowType) {
			continue
		}
		score := min(reservation.Index, 1)
		if reservation.Type == agent.Type {
			score += 2
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	if best >= 0 {
		reservation := b.Agents[best]
		reservation.ID, reservation.Start, reservation.End = agent.ID, agent.Start, agent.End
		agent, b.Agents = reservation, slices.Delete(b.Agents, best, best+1)
	}
	b.Agents = append(b.Agents, agent) // an agent's newest run is its last
}

// start records that an agent has begun to run, for the first time or again.
func (b *Book) start(agent Agent) {
	if i := b.byID(agent.ID); i >= 0 {
		if b.Agents[i].Running() {
			return
		}
		agent.Name, agent.Model = b.Agents[i].Name, b.Agents[i].Model
	}
	b.assign(agent)
}

// stop records the end of an agent, even of one whose start went unseen.
func (b *Book) stop(agent Agent) {
	if i := b.byID(agent.ID); i < 0 {
		b.assign(agent)
	} else if b.Agents[i].Running() {
		b.Agents[i].End = agent.End
	}
}

// link records which agent a call has started, and mends what assign guessed wrong.
func (b *Book) link(agent Agent) {
	if i := b.byID(agent.ID); i >= 0 {
		held := &b.Agents[i]
		agent.Start = held.Start
		if !held.End.IsZero() {
			agent.End = held.End
		}
		held.ID, held.End = "", time.Time{}
		if held.Call == "" {
			b.Agents = slices.Delete(b.Agents, i, i+1)
		}
	}
	i := b.byCall(agent.Call)
	if i < 0 {
		b.Agents = append(b.Agents, agent)
		return
	}
	other := b.Agents[i]
	agent.Deferral = other.Deferral
	b.Agents[i] = agent
	if !other.Pending() {
		other.Call, other.Name, other.Deferral = "", "", Deferral{}
		b.assign(other)
	}
}

// HasCall reports whether a call has reserved, or has started an agent.
func (b *Book) HasCall(call string) bool { return b.byCall(call) >= 0 }

// HasAgent reports whether the book knows the agent with an id.
func (b *Book) HasAgent(id string) bool { return b.byID(id) >= 0 }

// Cleared reports whether the plugin has let a call through.
func (b *Book) Cleared(call string) bool {
	return b.latest(func(a Agent) bool { return call != "" && a.Call == call && a.Cleared }) >= 0
}

// deferral returns the deferral of an agent that matches and has not ended.
func (b *Book) deferral(match func(Agent) bool) (Deferral, bool) {
	if i := b.latest(func(a Agent) bool { return a.deferred() && a.End.IsZero() && match(a) }); i >= 0 {
		return b.Agents[i].Deferral, true
	}
	return Deferral{}, false
}

// seen returns the agent with an id, and notes that it is at work. The client
// reports the end of a workflow's agent that has only paused, and not its going on,
// so the book may have it as ended, or no longer at all.
func (b *Book) seen(session, id string, now time.Time) Agent {
	if id == "" {
		return Agent{}
	}
	i := b.byID(id)
	if i < 0 {
		i, b.Agents = len(b.Agents), append(b.Agents, Agent{Session: session, ID: id, Start: now.UTC()})
	}
	agent := &b.Agents[i]
	agent.End = time.Time{}
	if now.Sub(latest(agent.Start, agent.Seen)) > reserveFor {
		agent.Seen = now.UTC()
	}
	return *agent
}

// Running returns how many agents each session has at work, by session id.
func (b *Book) Running(now time.Time) map[string]int {
	running := map[string]int{}
	for _, agent := range b.Agents {
		if agent.Running() && agent.current(now) {
			running[agent.Session]++
		}
	}
	return running
}

// TypeOf returns the type of the agent with an id, or "" if the book does not know it.
func (b *Book) TypeOf(id string) string {
	if i := b.byID(id); i >= 0 {
		return b.Agents[i].Type
	}
	return ""
}
