package store

import (
	"errors"
	"os"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

const (
	// DefaultOverride is how long `allow` and /glidepath-go let work through.
	DefaultOverride = 30 * time.Minute
	maxOverride     = 7 * 24 * time.Hour
)

// ParseOverride reads the duration of an override, which is the default one if nothing was typed.
func ParseOverride(typed string) (time.Duration, bool) {
	if typed == "" {
		return DefaultOverride, true
	}
	d, ok := text.ParseSpan(typed)
	return d, ok && d > 0 && d <= maxOverride
}

// Allow opens the gate of one account from now on.
func Allow(env host.Env, account *usage.Store, d time.Duration) error {
	return open(env, account.Dir().Allow(), d)
}

// AllowAll opens the gate of every account from now on.
func AllowAll(env host.Env, d time.Duration) error { return open(env, state.In(env).AllowAll(), d) }

func open(env host.Env, file state.File, d time.Duration) error {
	now := env.Now().UTC()
	return state.Write(file, policy.Override{From: now, Until: now.Add(d)})
}

// Close closes an account's gate, and so also ends what AllowAll began.
func Close(env host.Env, account *usage.Store) error {
	return errors.Join(state.Remove(account.Dir().Allow()), state.Remove(state.In(env).AllowAll()))
}

// CloseAll closes the gate of every account.
func CloseAll(env host.Env) error {
	root := state.In(env)
	err := state.Remove(root.AllowAll())
	accounts, _ := os.ReadDir(root.Accounts())
	for _, entry := range accounts {
		if entry.IsDir() {
			err = errors.Join(err, state.Remove(root.Account(entry.Name()).Allow()))
		}
	}
	return err
}

// ReadOverride returns the account's override that is in force, or the zero Override.
func ReadOverride(env host.Env, account *usage.Store) (inForce policy.Override) {
	now := env.Now()
	for _, file := range [...]state.File{account.Dir().Allow(), state.In(env).AllowAll()} {
		switch override, err := state.Read[policy.Override](file); {
		case err != nil:
		case now.Sub(override.Until) > time.Hour:
			_ = state.Remove(file) // This only spares every later status line the read.
		case override.InForce(now) && override.Until.After(inForce.Until):
			inForce = override
		}
	}
	return inForce
}
