package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/internal/segment"
)

// hotCommands is the help for the commands that main runs before it builds any of this.
func hotCommands() []*cobra.Command {
	commands := []*cobra.Command{{
		Use:   "statusline",
		Short: "Draw the status line",
		Long: `Draw budget against time under Claude Code's prompt, from the payload on stdin.
Run by hand, it shows the stored figures, which is a way to try out the config.

With --segments it prints only those, as one row, for another status line or a
prompt to embed. The segments are:
  ` + strings.Join(segment.Names(), " "),
		Example: `  COLUMNS=60 glidepath statusline </dev/null
  glidepath statusline --segments five_hour,zone`,
	}, {
		Use:   "gate",
		Short: "Decide whether work may start or go on",
		Long: `Answer Claude Code's PreToolUse hook: tell the model in yellow, ask in orange
and deny in red. It also takes the events that say an agent started or ended,
and tells the mod which work is to wait for a reset.`,
		Example: `  echo '{"hook_event_name":"PreToolUse","tool_name":"Agent"}' | glidepath gate`,
	}, {
		Use:   "brief",
		Short: "Tell the model the figures",
		Long: `Give the model the figures and a rule for each zone at the start of a session,
and a short notice whenever they have changed.`,
		Example: `  echo '{"hook_event_name":"SessionStart"}' | glidepath brief`,
	}, {
		Use:   "context",
		Short: "Record what a session's context opens with",
		Long: `Take the mod's report of the names and sizes of a session's memory files, MCP
servers, skills and agents, by which why names the parts of the opening context.`,
	}}
	commands[0].Flags().String("segments", "", "print only these `NAMES`, separated by commas, as one row")
	for _, cmd := range commands {
		cmd.GroupID = groupHooks
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	return commands
}
