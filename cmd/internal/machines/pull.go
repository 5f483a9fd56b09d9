package machines

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage/config"
)

// pullTimeout is how long a caller waits for a pass that shows no progress.
const pullTimeout = 5 * time.Second

// Pull brings the ledger and the history up to date with the other machines. With
// sync off it does nothing. Its error is a warning: what is stored can still be shown.
//
// A call into a hung mount cannot be cancelled, and can keep its process from
// exiting. So the pass runs in a child, which goes on alone after the timeout.
func Pull(env host.Env, cfg config.Config) error {
	dir := folderPath(env, cfg)
	if dir == "" {
		return nil
	}
	ended, err := env.Start("sync")
	if err != nil {
		return fmt.Errorf("starting to sync: %w", err)
	}
	const incomplete = "the other machines' figures may be out of date"
	for last := lastProgress(env); ; {
		select {
		case succeeded := <-ended:
			if succeeded {
				return nil
			}
			status := LastStatus(env, cfg)
			return host.Hint(errors.New(cmp.Or(status.Trouble, "sync did not finish")+"; "+incomplete), cmp.Or(status.Hint, "run `glidepath sync` to see why"))
		case <-time.After(pullTimeout):
		}
		latest := lastProgress(env)
		if latest.Equal(last) {
			return host.Hint(fmt.Errorf("the sync folder %s is slow or does not answer; %s", env.Tilde(dir), incomplete), checkMount)
		}
		last = latest
	}
}

const checkMount = "see that the folder is mounted, and that the program that carries it runs"

// lastProgress returns when a pass last did a large piece of work. A first merge
// takes long without being slow, and is worth waiting for.
func lastProgress(env host.Env) time.Time {
	info, err := os.Stat(state.In(env).Lock("sync"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
