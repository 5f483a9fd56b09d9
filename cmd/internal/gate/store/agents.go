package store

import (
	"errors"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

// retire moves agents from the book, which every spawn reads, to their
// sessions' logs, since a message can wake them at any later time.
func retire(env host.Env, agents []policy.Agent) (err error) {
	bySession := map[string][]policy.Agent{}
	for _, agent := range agents {
		bySession[agent.Session] = append(bySession[agent.Session], agent)
	}
	for session, agents := range bySession {
		err = errors.Join(err, state.Append(state.In(env).SessionFile(session, "agents"), agents...))
	}
	return err
}

// FindAgent returns the last run of the agent that a session knows by an id or a name.
func FindAgent(env host.Env, store *usage.Store, session, address string) (found policy.Agent) {
	book := ReadBook(store) // first: an agent that has left it is in the log by then
	retired, _ := state.Records[policy.Agent](state.In(env).SessionFile(session, "agents"))
	for _, agent := range append(retired, book.Agents...) {
		if agent.Session == session && !agent.Pending() && address != "" && (agent.ID == address || agent.Name == address || agent.ID == found.ID) {
			found = agent
		}
	}
	return found
}

// Running returns how many agents a session has at work.
func Running(env host.Env, store *usage.Store, session string) int {
	book := ReadBook(store)
	return book.Running(env.Now())[session]
}
