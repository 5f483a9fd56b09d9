package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/alert"
	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/poll"
)

func refreshCommand(env host.Env) *cobra.Command {
	return &cobra.Command{
		Use:     "refresh",
		GroupID: groupLook,
		Short:   "Poll the usage endpoint, if a poll is due",
		Long: `Poll the usage endpoint now if a poll is due, or else say when it is. The exit
status is 1 if the poll failed or there is no login to make it with.

Other commands start this one in the background, so it is seldom needed by hand.
After /login it takes up the new login at once.`,
		Example: "  glidepath refresh && glidepath status",
		Args:    noArgs,
		RunE:    func(*cobra.Command, []string) error { return refresh(env) },
	}
}

// refresh polls, and then does the chores that the hooks have no time for. It
// mostly runs detached, with nobody to read stderr, so faults go to the log.
func refresh(env host.Env) error {
	cfg := loadConfig(env)
	store := usage.Open(env, cfg)
	schedule, tried, err := poll.New(env, cfg, store).Run()
	state.LogFault(env, "refresh", cmp.Or(err, store.EndRefresh()))

	if alertsAreOn(env) {
		state.LogFault(env, "alert", alert.Watch(env, cfg))
	}
	state.LogFault(env, "prune", store.Prune())
	state.LogFault(env, "ledger", ledger.New(env, cfg, store).Update())

	if err != nil {
		return host.Hint(err, "see that "+env.StateDir()+" can be written, and that its disk has room")
	}
	return reportPoll(env, schedule, tried)
}

func reportPoll(env host.Env, schedule usage.Poll, tried bool) error {
	now := env.Now()
	next := fmt.Sprintf("at %s (in %s)", text.Clock(schedule.NextAt, now), text.Span(schedule.NextAt.Sub(now)))
	what, advice := schedule.Trouble()
	var line string
	switch {
	case schedule.State == usage.PollOff:
		line = schedule.Detail
	case what != "" && tried:
		return host.Hint(fmt.Errorf("%s: %s; next attempt %s", what, schedule.Detail, next), advice)
	case what != "":
		line = fmt.Sprintf("%s: %s; next attempt %s", what, schedule.Detail, next)
	case !tried:
		line = "no poll is due; next poll " + next
	case schedule.Detail != "":
		line = "polled, but " + schedule.Detail + "; next poll " + next
	default:
		line = "polled; next poll " + next
	}
	_, err := fmt.Fprintln(env.Out, line)
	return err
}
