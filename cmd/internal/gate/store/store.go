// Package store keeps on disk what package policy decides on: reservations and
// approvals, the log of decisions, overrides, each client's pending steps, and jobs.
package store

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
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

// Settings returns the part of an account's state that needs no lock.
func Settings(env host.Env, cfg config.Config, account *usage.Store, snap usage.Snapshot) policy.State {
	return policy.State{Snapshot: snap, Config: cfg.Gate, Hold: cfg.Hold, Override: ReadOverride(env, account)}
}

// Fill adds the rest of an account's state to its Settings.
func Fill(account *usage.Store, s policy.State) policy.State {
	s.Profile, s.Stored = profile.Load(account), Read(account)
	return s
}

// Load returns an account's state around a snapshot of it, for a caller that changes nothing.
func Load(env host.Env, cfg config.Config, account *usage.Store, snap usage.Snapshot) policy.State {
	return Fill(account, Settings(env, cfg, account, snap))
}

// Read returns what the gate has stored of an account. A damaged file reads as
// empty, and the next write replaces it.
func Read(account *usage.Store) policy.Stored {
	claims := readClaims(account.Dir())
	stored, _ := state.Read[policy.Stored](account.Dir().Gate())
	claims.addTo(&stored)
	return stored
}

// A Change changes a state, and returns the decisions to log.
type Change func(*policy.State) []policy.Record

// Update changes an account's state under its lock, since parallel calls run their
// hooks at the same moment. s comes from Settings, and steps are those that change
// decides on. Nothing is stored for a session that no limit applies to.
//
// change is called even if nothing can be stored. It may be called twice, each
// time with the same stored state, and the last call counts.
func Update(env host.Env, account *usage.Store, s policy.State, change Change, steps ...policy.Step) error {
	if s.Snapshot.OffSubscription {
		change(&s)
		return nil
	}
	dir := account.Dir()
	s.Profile = profile.Load(account)
	unlock, lockErr := state.Lock(dir.Lock("gate"), lockTimeout)
	if lockErr == nil {
		defer unlock()
	}
	u := update{env: env, dir: dir, state: s, change: change, locked: lockErr == nil}
	calls := slices.DeleteFunc(slices.Clone(steps), func(step policy.Step) bool { return !step.IsCall() })
	var err error
	done := false
	if u.locked && !hasClaims(dir) {
		err = u.run(nil, nil)
		// A process that gave up on the lock meanwhile may not have seen what was written.
		done = len(calls) == 0 || !hasClaims(dir)
	}
	if !done {
		err = u.runInTurn(calls)
	}
	if len(u.log) > 0 {
		err = cmp.Or(err, state.Append(dir.Decisions(), u.log...))
		if u.locked {
			err = cmp.Or(err, state.Trim(dir.Decisions(), maxLog))
		}
	}
	if len(calls) > 0 && errors.Is(lockErr, state.ErrBusy) {
		return err // Their claims stand in for their reservations.
	}
	return cmp.Or(lockErr, err)
}

// An update is one call of Update.
type update struct {
	env    host.Env
	dir    state.Account
	change Change
	locked bool
	// state has the stored state once isLoaded is set, and loadErr says if that could not be read.
	state    policy.State
	isLoaded bool
	loadErr  error
	// onDisk is what the file holds. after and log are the results of the last run.
	onDisk, after policy.Stored
	log           []policy.Record
}

// run calls change on the stored state, with the claims ahead added and those
// behind left out, and stores the result if it has the lock.
func (u *update) run(ahead, behind claims) error {
	var retireErr error
	if !u.isLoaded {
		u.state.Stored, u.loadErr = state.Load[policy.Stored](u.dir.Gate())
		u.isLoaded, u.onDisk = true, u.state.Clone()
		if retired := u.state.Prune(u.state.Snapshot.Now); u.locked {
			retireErr = retire(u.env, retired)
		}
	}
	s := u.state
	s.Stored = s.Clone()
	hidden, added := behind.takeFrom(&s.Stored), ahead.addTo(&s.Stored)
	u.log = u.change(&s)
	s.Stored = s.Clone() // The caller may keep what it was given.
	added.takeFrom(&s.Stored)
	s.Reservations = append(s.Reservations, hidden...)

	u.after = s.Stored
	if u.loadErr != nil || !u.locked || reflect.DeepEqual(u.onDisk, u.after) {
		return u.loadErr
	}
	u.onDisk = u.after
	return errors.Join(retireErr, state.Write(u.dir.Gate(), u.after))
}

// Recent returns an account's last few hundred decisions, oldest first.
func Recent(account *usage.Store) ([]policy.Record, error) {
	return state.Records[policy.Record](account.Dir().Decisions())
}
