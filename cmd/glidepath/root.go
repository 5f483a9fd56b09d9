package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

// The sections of `glidepath help all`.
const (
	groupLook  = "look"
	groupGate  = "gate"
	groupSetUp = "set-up"
	groupHooks = "hooks"
)

func newRoot(env host.Env) *cobra.Command {
	root := &cobra.Command{
		Use:   "glidepath",
		Short: "Make the usage limits of Claude Code last",
		Long: `glidepath makes the usage limits of Claude Code last. It shows budget against
time, asks before agents that the budget cannot carry, and lets work that runs by
itself wait for the reset, so that your last points stay yours.`,
		Example: `  glidepath install    set up the status line, the hooks and the plugin
  glidepath            open the dashboard
  glidepath --demo     look around it with made-up data`,
		Version:       host.Version(),
		Args:          knownCommand,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	opensDashboard(root, env)
	root.SetVersionTemplate("glidepath {{.Version}}\n")
	root.SetIn(env.In)
	root.SetOut(env.Out)
	root.SetErr(env.Err)
	root.AddGroup(
		&cobra.Group{ID: groupLook, Title: "See the budget:"},
		&cobra.Group{ID: groupGate, Title: "Make it last:"},
		&cobra.Group{ID: groupSetUp, Title: "Set up:"},
		&cobra.Group{ID: groupHooks, Title: "Started by Claude Code:"},
	)
	root.SetHelpCommandGroupID(groupSetUp)
	root.SetCompletionCommandGroupID(groupSetUp)
	root.AddCommand(
		paneCommand(env),
		statusCommand(env),
		reportCommand(env),
		whyCommand(env),
		historyCommand(env),
		refreshCommand(env),
		syncCommand(env),
		installCommand(env),
		uninstallCommand(env),
		doctorCommand(env),
		catchUpCommand(env),
		journalCommand(env),
		waitCommand(env),
		alertCommand(env),
		explainCommand(env),
		allowCommand(env),
		runCommand(env),
		jobsCommand(env),
		resumeCommand(env),
		backtestCommand(env),
		configCommand(env),
	)
	root.AddCommand(hotCommands()...)
	shapeHelp(root)
	return root
}

// execute runs a command line. envErr is what was wrong with the environment,
// which stops every command but those that Claude Code starts.
func execute(env host.Env, envErr error, args []string) error {
	root := newRoot(env)
	root.SetArgs(args)
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		started = true
		if cmd.DisableFlagParsing {
			return nil
		}
		if envErr == nil {
			catchUpFirst(env, cmd)
		}
		return envErr
	}
	cmd, err := root.ExecuteC()
	if err == nil {
		return nil
	}
	if !started { // cobra refused the flags or the arguments
		if name, found := hookIn(root, args); found {
			state.LogFault(env, name, err)
			return nil
		}
		_, hint := host.Explain(err)
		err = host.Hint(host.Usagef("%w", err), hint)
	}
	if status, hint := host.Explain(err); status == 2 && !errors.Is(err, host.ErrReported) {
		return host.Hint(err, cmp.Or(hint, "see `"+cmd.CommandPath()+" --help`"))
	}
	return err
}

// hookIn finds a command that Claude Code starts, whatever flags stand before its name.
func hookIn(root *cobra.Command, args []string) (name string, found bool) {
	cmd, _, _ := root.Find(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") }))
	return cmd.Name(), cmd.GroupID == groupHooks || cmd.DisableFlagParsing
}

func knownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	err := host.Usagef("unknown command %q", args[0])
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return host.Hint(err, "did you mean "+strings.Join(near, " or ")+"?")
	}
	return err
}

// noArgs is cobra.NoArgs, which would call the stray word an unknown command.
func noArgs(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return host.Usagef("%s takes no argument, but got %q", cmd.Name(), args[0])
	}
	return nil
}
