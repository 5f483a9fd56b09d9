// Package refresh is the background pass: it polls, and then does the work that
// the hooks have no time for. It mostly runs detached, with nobody to read
// stderr, so faults go to the log.
package refresh

import (
	"cmp"
	"fmt"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/machines"
	"github.com/glidepath/glidepath/cmd/internal/notify"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/poll"
)

// Run makes one pass, and says in one row how the poll went. alerts is set if
// the user has asked for them.
func Run(env host.Env, cfg config.Config, alerts bool) (string, error) {
	store := usage.Open(env, cfg)
	said, err := Poll(env, cfg, store)

	state.LogFault(env, "alert", notify.Watch(env, cfg, alerts))
	state.LogFault(env, "prune", (*quota.Store)(store).Prune())
	state.LogFault(env, "ledger", ledger.New(env, cfg, store).Update())
	if cfg.Sync.Dir != "" {
		// Trouble with the folder is kept in sync.json, where it lasts only until it is mended.
		_ = machines.Pull(env, cfg)
		state.LogFault(env, "alert", notify.Watch(env, cfg, alerts)) // Another machine's reading can be news.
	}
	Copy(env, cfg)

	return said, err
}

// CopyFlag makes `glidepath refresh` run only Copy.
const CopyFlag = "copy-ledger"

// Copy replaces the ledger's copy if that is due. It is the last step of Run.
func Copy(env host.Env, cfg config.Config) {
	state.LogFault(env, "ledger", ledger.New(env, cfg, usage.Open(env, cfg)).Copy())
}

// Poll polls if a poll is due, and says in one row how that went. It is the first step of Run.
func Poll(env host.Env, cfg config.Config, store *usage.Store) (string, error) {
	schedule, tried, err := poll.New(env, cfg, store).Run()
	state.LogFault(env, "refresh", cmp.Or(err, (*quota.Store)(store).EndRefresh()))
	if err != nil {
		return "", host.Hint(err, "see that "+env.StateDir()+" can be written, and that its disk has room")
	}
	return describePoll(schedule, tried, text.Clock(cfg.Clock), env.Now())
}

func describePoll(schedule quota.Poll, tried bool, clock text.Clock, now time.Time) (string, error) {
	next := fmt.Sprintf("at %s (in %s)", clock.When(schedule.NextAt, now), text.Span(schedule.NextAt.Sub(now)))
	what, advice := wording.PollTrouble(schedule)
	switch {
	case schedule.State == quota.PollOff:
		return schedule.Detail, nil
	case what != "" && tried:
		return "", host.Hint(fmt.Errorf("%s: %s; next attempt %s", what, schedule.Detail, next), advice)
	case what != "":
		return fmt.Sprintf("%s: %s; next attempt %s", what, schedule.Detail, next), nil
	case !tried:
		return "no poll is due; next poll " + next, nil
	case schedule.Detail != "":
		return "polled, but " + schedule.Detail + "; next poll " + next, nil
	}
	return "polled; next poll " + next, nil
}
