// Package store loads and stores what package policy decides on: the book,
// the log of decisions, `allow`, the steps that the plugin holds, and jobs.
package store

import (
	"cmp"
	"errors"
	"reflect"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

const (
	maxLog = 256 << 10 // bytes
	// lockTimeout and the wait for a poll together stay well under the hook's timeout.
	lockTimeout = time.Second
)

// Settings returns the part of the gate's state that needs no lock: all but the book and the profile.
func Settings(env host.Env, cfg config.Config, store *usage.Store, snap usage.Snapshot) policy.State {
	return policy.State{Snapshot: snap, Config: cfg.Gate, Hold: cfg.Hold, Opening: ReadOpening(env, store)}
}

// Load returns the gate's state on an account, around a snapshot of it.
func Load(env host.Env, cfg config.Config, store *usage.Store, snap usage.Snapshot) policy.State {
	s := Settings(env, cfg, store, snap)
	claims := readClaims(store.Dir())
	s.Profile, s.Book = profile.Load(store), ReadBook(store)
	claims.addTo(&s.Book)
	return s
}

// ReadBook reads a damaged book as an empty one, which the next write heals.
func ReadBook(store *usage.Store) policy.Book {
	book, _ := state.Read[policy.Book](store.Dir().Book())
	return book
}

// A Change changes the book of a state, and returns the decisions to log.
type Change func(*policy.State) []policy.Record

// Update changes an account's book under its lock, since parallel calls run their
// hooks at the same moment. s comes from Settings, and launches are those that
// change may let through.
//
// change is called even if nothing can be stored, so that a full disk does not
// open the gate. It may be called twice, and the last call counts.
func Update(env host.Env, store *usage.Store, s policy.State, change Change, launches ...policy.Launch) error {
	dir := store.Dir()
	s.Profile = profile.Load(store)
	unlock, lockErr := state.Lock(dir.Lock("gate"), lockTimeout)
	if lockErr == nil {
		defer unlock()
	}
	u := update{env: env, dir: dir, state: s, change: change, locked: lockErr == nil}
	var err error
	done := false
	if u.locked && !hasClaims(dir) {
		err = u.run(nil, nil)
		// A process that gave up on the lock meanwhile may not have seen what was written.
		done = len(launches) == 0 || !hasClaims(dir)
	}
	if !done {
		err = u.runInTurn(launches)
	}
	if len(u.records) > 0 {
		err = cmp.Or(err, state.Append(dir.Decisions(), u.records...))
		if u.locked {
			err = cmp.Or(err, state.Trim(dir.Decisions(), maxLog))
		}
	}
	if len(launches) > 0 && errors.Is(lockErr, state.ErrBusy) {
		return err // their claims stand in for the book
	}
	return cmp.Or(lockErr, err)
}

// An update is one call of Update.
type update struct {
	env    host.Env
	dir    state.Account
	state  policy.State
	change Change
	locked bool
	// records and book are those of the last run.
	records []policy.Record
	book    policy.Book
}

// run calls change on the stored book, with the claims ahead added and those
// behind left out, and stores the result if it has the lock.
func (u *update) run(ahead, behind claims) error {
	s := u.state
	var err error
	s.Book, err = state.Load[policy.Book](u.dir.Book())
	retired := s.Book.Prune(s.Snapshot.Now)
	before := s.Book.Clone()

	hidden, added := behind.takeFrom(&s.Book), ahead.addTo(&s.Book)
	u.records = u.change(&s)
	added.takeFrom(&s.Book)
	s.Book.Agents = append(s.Book.Agents, hidden...)

	u.book = s.Book
	if err != nil || !u.locked || reflect.DeepEqual(before, s.Book) {
		return err
	}
	return errors.Join(retire(u.env, retired), state.Write(u.dir.Book(), s.Book))
}

// Recent returns an account's last few hundred decisions, oldest first.
func Recent(store *usage.Store) ([]policy.Record, error) {
	return state.Records[policy.Record](store.Dir().Decisions())
}
