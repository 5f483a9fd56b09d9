package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/refresh"
	"github.com/glidepath/glidepath/internal/host"
)

func refreshCommand(env host.Env) *cobra.Command {
	var copyOnly bool
	cmd := &cobra.Command{
		Use:     "refresh",
		GroupID: groupLook,
		Short:   "Poll the usage endpoint, if a poll is due",
		Long: `Poll the usage endpoint now if a poll is due, or else say when it is. The exit
status is 1 if the poll failed or there is no login to make it with.

Other commands start this one in the background, so it is seldom needed by hand.
After /login it takes up the new login at once.`,
		Example: "  glidepath refresh && glidepath status",
		Args:    noArgs,
		RunE: func(*cobra.Command, []string) error {
			if copyOnly {
				refresh.Copy(env, loadConfig(env))
				return nil
			}
			said, err := refresh.Run(env, loadConfig(env), alertsAreOn(env))
			if err == nil {
				_, err = fmt.Fprintln(env.Out, said)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&copyOnly, refresh.CopyFlag, false, "only copy the ledger, if that is due")
	cmd.Flags().Lookup(refresh.CopyFlag).Hidden = true
	return cmd
}
