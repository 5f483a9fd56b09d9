package machines

import (
	"errors"
	"fmt"
	"slices"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage/config"
)

// Pull exchanges with the other machines, so that the ledger and the history
// cover them. With sync off it does nothing. Its error is a warning: what is
// stored can still be shown.
//
// A call into a hung mount cannot be cancelled, and can keep its process from
// exiting. So the pass runs in a child, which goes on alone after the timeout.
func Pull(env host.Env, cfg config.Config) error {
	dir := folderPath(env, cfg)
	if dir == "" {
		return nil
	}
	// This also makes the lock file, whose appearing would look like a sign of work.
	p := newProgress(env)
	unlock, err := state.Lock(p.lock, 0)
	if err == nil {
		unlock()
	}
	queued := errors.Is(err, state.ErrBusy)
	child, err := env.Start("sync")
	if err != nil {
		return fmt.Errorf("starting to sync: %w", err)
	}
	succeeded, ended := await(child, waitTimeout, p.lastBusy)
	switch status := LastStatus(env, cfg); {
	case succeeded && !slices.ContainsFunc(status.Skipped, func(s Skipped) bool { return s.Newer }):
		return nil
	case succeeded:
		err = host.Hint(errors.New("a newer glidepath wrote some files in the sync folder"), "upgrade glidepath on this machine")
	case !ended, queued && status.Trouble == "":
		err = errSlow(env, dir)
	case status.Trouble != "":
		err = host.Hint(errors.New(status.Trouble), status.Hint)
	default:
		err = host.Hint(errors.New("sync did not finish"), "run `glidepath sync` to see why")
	}
	return fmt.Errorf("%w, so the other machines' figures may be out of date", err)
}
