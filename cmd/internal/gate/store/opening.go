package store

import (
	"errors"
	"os"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

const (
	// DefaultOpening is how long `allow` opens the gate for.
	DefaultOpening = 30 * time.Minute
	// MaxOpening is how long it can.
	MaxOpening = 7 * 24 * time.Hour
)

// Allow opens the gate of one account from now on.
func Allow(env host.Env, store *usage.Store, d time.Duration) error {
	return open(env, store.Dir().Allow(), d)
}

// AllowAll opens the gate of every account from now on.
func AllowAll(env host.Env, d time.Duration) error { return open(env, state.In(env).AllowAll(), d) }

func open(env host.Env, file state.File, d time.Duration) error {
	now := env.Now().UTC()
	return state.Write(file, policy.Opening{From: now, Until: now.Add(d)})
}

// Close closes an account's gate, and so also ends what AllowAll began.
func Close(env host.Env, store *usage.Store) error {
	return errors.Join(state.Remove(store.Dir().Allow()), state.Remove(state.In(env).AllowAll()))
}

// CloseAll closes the gate of every account.
func CloseAll(env host.Env) error {
	root := state.In(env)
	err := state.Remove(root.AllowAll())
	accounts, _ := os.ReadDir(root.Accounts())
	for _, account := range accounts {
		if account.IsDir() {
			err = errors.Join(err, state.Remove(root.Account(account.Name()).Allow()))
		}
	}
	return err
}

// ReadOpening returns the pause of an account's gate that is in force, or the zero Opening.
func ReadOpening(env host.Env, store *usage.Store) (inForce policy.Opening) {
	now := env.Now()
	for _, file := range [...]state.File{store.Dir().Allow(), state.In(env).AllowAll()} {
		switch opening, err := state.Read[policy.Opening](file); {
		case err != nil, opening.From.Sub(now) > time.Minute: // the clock was set back
		case now.Sub(opening.Until) > time.Hour:
			_ = state.Remove(file) // it only spares every later status line the read
		case opening.Until.After(now) && opening.Until.After(inForce.Until):
			inForce = opening
		}
	}
	return inForce
}
