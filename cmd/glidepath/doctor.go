package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/setup/doctor"
	"github.com/glidepath/glidepath/internal/host"
)

func doctorCommand(env host.Env) *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		GroupID: groupSetUp,
		Short:   "Check the set-up, and say how to mend it",
		Long: `Run the status line and the hooks as they are installed for this folder, and check
that sessions really run them and the plugin. Then check the login, polling, the
clock, the sync folder, the config and the state folder. It makes no request.
The exit status is 1 if a check failed.

The output is safe to paste into a bug report.`,
		Example: "  glidepath doctor",
		Args:    noArgs,
		RunE: func(*cobra.Command, []string) error {
			dir, _ := os.Getwd() // without it, the user's settings are still checked
			return doctor.Run(env, dir)
		},
	}
}
