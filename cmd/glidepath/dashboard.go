package main

import (
	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/view/dashboard"
	"github.com/glidepath/glidepath/internal/host"
)

const demoHelp = "show made-up data instead of your own"

// opensDashboard makes the dashboard what a command does.
func opensDashboard(cmd *cobra.Command, env host.Env) {
	demo := cmd.Flags().Bool("demo", false, demoHelp)
	cmd.RunE = func(*cobra.Command, []string) error { return dashboard.Run(env, *demo) }
}

func paneCommand(env host.Env) *cobra.Command {
	var width int
	var demo bool
	cmd := &cobra.Command{
		Use:     "pane",
		GroupID: groupLook,
		Short:   "Open or close the dashboard as a tmux side pane",
		Long:    "Open the dashboard at the right of this tmux window, and leave the focus where it is.\nRun again, it closes that pane.",
		Example: `  glidepath pane
  tmux bind-key g run-shell 'glidepath pane'`,
		Args: noArgs,
		RunE: func(*cobra.Command, []string) error { return dashboard.TogglePane(env, width, demo) },
	}
	cmd.Flags().IntVar(&width, "width", dashboard.PaneWidth, "the pane's width in `COLUMNS`")
	cmd.Flags().BoolVar(&demo, "demo", false, demoHelp)
	return cmd
}
