package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/hook/alert"
	"github.com/glidepath/glidepath/cmd/internal/notify"
	"github.com/glidepath/glidepath/cmd/internal/setup/install"
	"github.com/glidepath/glidepath/internal/host"
)

func alertCommand(env host.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "alert",
		GroupID: groupHooks,
		Short:   "Play a sound when Claude waits for you",
		Long: `Answer Claude Code's Stop, StopFailure and Notification hooks with a sound, and
show a desktop notification when a limit turns orange or red or has reset after
that, when work begins or ends waiting, and when a job stops. Both are off until
` + "`glidepath install --alerts`" + `. A program named in alerts.command hears of the same
events as the desktop, and needs no install.`,
		Example:            "  glidepath alert --test",
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Equal(args, []string{"--test"}) {
				return runHook(env, "alert", alert.Run)(cmd, args)
			}
			notify.Test(env, loadConfig(env), alertsAreOn(env))
			return nil
		},
	}
	cmd.Flags().Bool("test", false, "try the sound, the notification and alerts.command, and say what was used")
	return cmd
}

// alertsAreOn reports whether the user has asked for alerts, here or everywhere.
func alertsAreOn(env host.Env) bool {
	return install.HasAlerts(env, cmp.Or(env.Getenv("CLAUDE_PROJECT_DIR"), "."))
}
