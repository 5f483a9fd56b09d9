package store

import (
	"errors"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

// retire moves agents from the gate's file, which every spawn reads, to their
// sessions' logs, since a message can wake them at any later time.
func retire(env host.Env, agents []policy.Reservation) (err error) {
	bySession := map[string][]policy.Reservation{}
	for _, agent := range agents {
		bySession[agent.Session] = append(bySession[agent.Session], agent)
	}
	for session, agents := range bySession {
		err = errors.Join(err, state.Append(state.In(env).SessionFile(session, "agents"), agents...))
	}
	return err
}

// FindAgent returns the last run of the agent that a session knows by an id or a name.
func FindAgent(env host.Env, account *usage.Store, session, address string) (found policy.Reservation) {
	stored := Read(account) // An agent that has left this is in the log by the time that is read.
	retired, _ := state.Records[policy.Reservation](state.In(env).SessionFile(session, "agents"))
	for _, agent := range append(retired, stored.Reservations...) {
		if agent.Session == session && agent.IsTaken() && address != "" && (agent.ID == address || agent.Name == address || agent.ID == found.ID) {
			found = agent
		}
	}
	return found
}

// Running returns how many agents a session has at work.
func Running(env host.Env, account *usage.Store, session string) int {
	return Read(account).Running(env.Now())[session]
}
