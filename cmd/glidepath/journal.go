package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/hook"
	recorder "github.com/glidepath/glidepath/cmd/internal/hook/journal"
	"github.com/glidepath/glidepath/cmd/internal/journalfile"
	"github.com/glidepath/glidepath/cmd/internal/terminal"
	"github.com/glidepath/glidepath/cmd/internal/view/journal"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/theme"
)

func journalCommand(env host.Env) *cobra.Command {
	open := func() (theme.Look, text.Clock, string) {
		cfg := loadConfig(env)
		dir, _ := os.Getwd() // without one, the state folder is all there is to find
		return terminal.Look(env, cfg, env.Out), text.Clock(cfg.Clock), journalfile.Folder(env, cfg, dir)
	}
	cmd := &cobra.Command{
		Use:     "journal [ID]",
		GroupID: groupLook,
		Short:   "Print what a session did, turn by turn",
		Long: `Print the latest session's prompts, tools, agents, changed files and use of the
limits, or those of the session whose id starts with ID. Sessions are recorded
after ` + "`glidepath install --journal`.",
		Example: `  glidepath journal
  glidepath journal list
  glidepath journal 9d9e6eca`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			look, clock, folder := open()
			return journal.Print(env, look, clock, folder, append(args, "")[0])
		},
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "list",
		Short:   "List the sessions, the latest first",
		Example: "  glidepath journal list | head",
		Args:    noArgs,
		RunE: func(*cobra.Command, []string) error {
			look, clock, folder := open()
			return journal.List(env, look, clock, folder)
		},
	}, &cobra.Command{
		Use:                "record",
		Short:              "Add the hook's event on stdin to the journal",
		Example:            `  echo '{"hook_event_name":"SessionStart","session_id":"a-session"}' | glidepath journal record`,
		DisableFlagParsing: true,
		RunE:               runHook(env, "journal record", recorder.Record),
	})
	return cmd
}

// runHook is for a command with DisableFlagParsing, which no argument can make fail.
func runHook(env host.Env, name string, command func(hook.Invocation) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
			return cmd.Help()
		}
		hook.Run(env, name, args, command)
		return nil
	}
}
