// Package store keeps on disk what package policy decides on: reservations and
// approvals, the log of decisions, overrides, each client's pending steps, and jobs.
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

// BaseState returns the part of an account's state that needs no lock.
func BaseState(env host.Env, cfg config.Config, account *usage.Store, snap usage.Snapshot) policy.State {
	return policy.State{Snapshot: snap, Config: cfg.Gate, Hold: cfg.Hold, Override: ReadOverride(env, account)}
}

// WithStored adds the rest of an account's state to its BaseState.
func WithStored(account *usage.Store, s policy.State) policy.State {
	s.Profile, s.Stored = profile.Load(account), Read(account)
	return s
}

// Load returns an account's state around a snapshot of it, for a caller that changes nothing.
func Load(env host.Env, cfg config.Config, account *usage.Store, snap usage.Snapshot) policy.State {
	return WithStored(account, BaseState(env, cfg, account, snap))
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
type Change func(*policy.State) []policy.LogEntry

// Update changes an account's state under its lock, since parallel calls run their
// hooks at the same moment. s comes from BaseState, and steps are those that change
// decides on. Nothing is stored for a session that no limit applies to.
//
// change is called even if nothing can be stored. It may be called twice, each
// time with the same stored state, and the last call counts.
func Update(env host.Env, account *usage.Store, s policy.State, change Change, steps ...policy.Step) error {
	if s.Snapshot.OffSubscription {
		change(&s)
		return nil
	}
	dir, own := account.Dir(), claimsFor(s, steps)
	s.Profile = profile.Load(account)
	unlock, lockErr := state.Lock(dir.Lock("gate"), lockTimeout)
	if lockErr != nil {
		err := updateByClaims(dir, s, change, own)
		if len(own) > 0 && errors.Is(lockErr, state.ErrBusy) {
			return err // The claims stand in for the reservations.
		}
		return lockErr
	}
	defer unlock()
	log, err := updateFile(env, dir, s, change, own)
	if len(log) == 0 {
		return err
	}
	return cmp.Or(err, state.Append(dir.Decisions(), log...), state.Trim(dir.Decisions(), maxLog))
}

// updateFile is Update with the lock. While others claim, it makes a claim too.
func updateFile(env host.Env, dir state.Account, s policy.State, change Change, own claims) (log []policy.LogEntry, err error) {
	onDisk, loadErr := state.Load[policy.Stored](dir.Gate())
	s.Stored = onDisk.Clone()
	retireErr := retire(env, s.Prune(s.Snapshot.Now))
	store := func(next policy.Stored) error {
		if loadErr != nil || reflect.DeepEqual(onDisk, next) {
			return loadErr
		}
		err := state.Write(dir.Gate(), next)
		if err == nil {
			onDisk = next
		}
		return errors.Join(retireErr, err)
	}
	if claimsAreQuiet(env, dir) {
		// The claims that stand become reservations, and the log ends unless a new one has come meanwhile.
		all := readClaims(dir)
		if all.addTo(&s.Stored); store(s.Clone()) == nil && len(readClaims(dir)) == len(all) {
			_ = state.Remove(dir.Claims()) // A log that stays only makes each spawn append a claim.
		}
	}

	var after policy.Stored
	if !hasClaims(dir) {
		after, log = changeWithClaims(s, change, nil, nil)
		// A process that gave up on the lock meanwhile may not have seen what was written.
		if err = store(after); len(own) == 0 || !hasClaims(dir) {
			return log, err
		}
	}
	ahead, behind, claimErr := appendClaims(dir, own)
	after, log = changeWithClaims(s, change, ahead, behind)
	if err = store(after); err != nil {
		return log, cmp.Or(err, withdraw(dir, own, after.Reservations))
	}
	return log, cmp.Or(claimErr, withdraw(dir, own, nil))
}

// updateByClaims is Update without the lock. It stores only claims and decisions.
func updateByClaims(dir state.Account, s policy.State, change Change, own claims) error {
	ahead, behind, claimErr := appendClaims(dir, own)
	var loadErr error
	s.Stored, loadErr = state.Load[policy.Stored](dir.Gate())
	s.Prune(s.Snapshot.Now)
	after, log := changeWithClaims(s, change, ahead, behind)
	return cmp.Or(loadErr, claimErr, withdraw(dir, own, after.Reservations), state.Append(dir.Decisions(), log...))
}

// Recent returns an account's last few hundred decisions, oldest first.
func Recent(account *usage.Store) ([]policy.LogEntry, error) {
	return state.Records[policy.LogEntry](account.Dir().Decisions())
}
