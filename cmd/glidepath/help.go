package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// allTopic is the topic of `glidepath help` that lists every command.
const allTopic = "all"

// leading lists the commands on the first screen of the help, in the order in which a person meets them.
func leading() []string {
	return []string{"install", "status", "why", "run", "jobs", "resume", "doctor"}
}

// shapeHelp gives the root its short first screen, and cobra's own list the topic "all".
// It also makes wrong usage of the commands that cobra adds fail. Left alone they
// print help and succeed, also into a completion file.
func shapeHelp(root *cobra.Command) {
	whole := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if cmd != root {
			whole(cmd, args)
			return
		}
		fmt.Fprint(cmd.OutOrStdout(), firstScreen(root))
	})
	root.AddCommand(&cobra.Command{Use: allTopic, Hidden: true, Args: noArgs})
	all, _, _ := root.Find([]string{allTopic})
	all.SetHelpFunc(func(_ *cobra.Command, args []string) {
		root.InitDefaultHelpFlag()
		root.InitDefaultVersionFlag()
		whole(root, args)
	})

	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, unknown, _ := root.Find(args)
				return knownCommand(root, unknown)
			}
		case "completion":
			cmd.Args = knownCommand
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}

func firstScreen(root *cobra.Command) string {
	var b strings.Builder
	row := func(args, about string) { fmt.Fprintf(&b, "  glidepath %-9s%s\n", args, about) }
	b.WriteString(root.Long + "\n\n")
	row("", "Open the dashboard; with --demo, on made-up data")
	for _, name := range leading() {
		if cmd, _, _ := root.Find([]string{name}); cmd != root {
			row(name, cmd.Short)
		}
	}
	b.WriteString("\n`glidepath help COMMAND` explains one, and `glidepath help " + allTopic + "` lists the rest.\n")
	return b.String()
}
