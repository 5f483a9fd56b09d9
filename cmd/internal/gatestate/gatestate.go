// Package gatestate loads and stores what package policy decides on.
package gatestate

import (
	"errors"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/policy"
	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

const (
	maxLog = 256 << 10 // bytes
	// lockTimeout and the wait for a poll together stay under the hook's timeout.
	lockTimeout = 3 * time.Second

	// DefaultOpening is how long `allow` opens the gate for.
	DefaultOpening = 30 * time.Minute
	// MaxOpening is how long it can.
	MaxOpening = 7 * 24 * time.Hour
)

// Load returns the gate's state on an account, around a snapshot of it.
func Load(env host.Env, cfg config.Config, store *usage.Store, snap usage.Snapshot) policy.State {
	return policy.State{Snapshot: snap, Config: cfg.Gate, Profile: profile.Load(store), Book: ReadBook(store), OpenUntil: OpenUntil(env)}
}

// ReadBook reads a damaged book as an empty one, which the next write heals.
func ReadBook(store *usage.Store) policy.Book {
	book, _ := state.Read[policy.Book](store.Dir().Book())
	return book
}

// Update changes an account's book under its lock, since parallel calls run
// their hooks at the same moment. change returns what to log. It is called even
// if nothing can be stored, so that a full disk does not open the gate.
func Update(env host.Env, store *usage.Store, s policy.State, change func(*policy.State) []policy.Record) error {
	unlock, err := state.Lock(store.Dir().Lock("gate"), lockTimeout)
	if err == nil {
		defer unlock()
	}
	s.Book = ReadBook(store)
	retired := s.Book.Prune(s.Snapshot.Now)
	before := policy.Book{Agents: slices.Clone(s.Book.Agents), Questions: slices.Clone(s.Book.Questions), Approvals: slices.Clone(s.Book.Approvals)}
	records := change(&s)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(before, s.Book) {
		err = errors.Join(retire(env, retired), state.Write(store.Dir().Book(), s.Book))
	}
	if len(records) > 0 {
		err = errors.Join(err, state.Append(store.Dir().Decisions(), records...), state.Trim(store.Dir().Decisions(), maxLog))
	}
	return err
}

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

// Recent returns an account's last few hundred decisions, oldest first.
func Recent(store *usage.Store) ([]policy.Record, error) {
	return state.Records[policy.Record](store.Dir().Decisions())
}

// An opening is a pause of the gate, on every account.
type opening struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

// Allow opens the gate for every session, from now on.
func Allow(env host.Env, d time.Duration) error {
	now := env.Now().UTC()
	return state.Write(state.In(env).AllowAll(), opening{now, now.Add(d)})
}

// Close ends what Allow began.
func Close(env host.Env) error {
	if err := os.Remove(state.In(env).AllowAll().Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// OpenUntil returns when the gate closes again, or zero if it is not open.
func OpenUntil(env host.Env) time.Time {
	open, err := state.Read[opening](state.In(env).AllowAll())
	switch now := env.Now(); {
	case err != nil, open.From.Sub(now) > time.Minute: // the clock was set back
	case open.Until.After(now):
		return open.Until
	case now.Sub(open.Until) > time.Hour:
		_ = Close(env) // it only spares every later status line the read
	}
	return time.Time{}
}
