package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/setup/install"
	"github.com/glidepath/glidepath/cmd/internal/setup/upgrade"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

func installCommand(env host.Env) *cobra.Command {
	options := install.Options{Invoked: os.Args[0]}
	cmd := settingsCommand(env, &options, install.Install, &cobra.Command{
		Use:   "install",
		Short: "Set up the status line, the hooks and the plugin",
		Long: `Add glidepath's status line and hooks to Claude Code's settings, and put its plugin
beside them. A status line of your own keeps running, above glidepath's, and a
backup of the file is kept. After go run or go install it builds glidepath-hook,
which starts faster, if that is missing.

An upgrade needs no second install. If you do run it again, alerts, the journal
and polling stay as they are.`,
		Example: `  glidepath install
  glidepath install --alerts --journal
  glidepath install --project --dry-run`,
	})
	cmd.Flags().BoolVar(&options.Replace, "replace", false, "drop your own status line instead of showing it above")
	switchFlags(cmd, &options.Alerts, "alerts", "alert you when Claude waits for you, or a limit has news", "turn alerts off again")
	switchFlags(cmd, &options.Journal, "journal", "keep a record of each session", "turn the journal off again")
	switchFlags(cmd, &options.Poll, "poll", "turn polling on again", "never ask the usage endpoint, which alone knows per-model caps and credits")
	return cmd
}

func uninstallCommand(env host.Env) *cobra.Command {
	return settingsCommand(env, new(install.Options), install.Uninstall, &cobra.Command{
		Use:   "uninstall",
		Short: "Undo install",
		Long: `Take glidepath's status line, hooks and plugin out of Claude Code, and give
back the status line that was there. The program and its history are kept.`,
		Example: "  glidepath uninstall\n  glidepath uninstall --project",
	})
}

func catchUpCommand(env host.Env) *cobra.Command {
	return &cobra.Command{
		Use:     upgrade.Command + " [PROJECT]",
		GroupID: groupHooks,
		Short:   "Bring the plugin and the hooks up to this release",
		Long: `Bring the installed plugin and hook entries up to this release: your own, and those
of the project in a folder. The hooks start it after an upgrade. It leaves a later
release alone, and doctor shows what it could not do.`,
		Example: "  glidepath catch-up",
		Args:    cobra.MaximumNArgs(1),
		Run: func(cmd *cobra.Command, args []string) {
			o := install.Options{Invoked: os.Args[0], Dir: append(args, "")[0]}
			state.LogFault(env, cmd.Name(), install.CatchUp(env, o))
			state.LogFault(env, cmd.Name(), install.Follow(env, o.Dir))
		},
	}
}

// catchUpFirst lets a command such as run or doctor find the set-up in order, where
// no session has started since an upgrade, or the upgrade has left the hooks no program.
func catchUpFirst(env host.Env, cmd *cobra.Command) {
	// Package builds make completions, and that must change nothing.
	names := strings.Fields(cmd.CommandPath() + " dashboard")
	if cmd.GroupID == groupHooks || slices.Contains([]string{"install", "uninstall", "help", "completion", cobra.ShellCompRequestCmd}, names[1]) {
		return
	}
	if dir, _ := os.Getwd(); upgrade.Due(env, dir) {
		state.LogFault(env, upgrade.Command, install.CatchUp(env, install.Options{Invoked: os.Args[0], Dir: dir}))
	}
}

// settingsCommand completes a command that edits a settings file.
func settingsCommand(env host.Env, options *install.Options, run func(host.Env, install.Options) error, cmd *cobra.Command) *cobra.Command {
	cmd.GroupID, cmd.Args = groupSetUp, noArgs
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&options.Project, "project", false, "edit this folder's .claude/settings.local.json instead of your own settings")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "show the change as a diff, and make none")
	cmd.RunE = func(*cobra.Command, []string) (err error) {
		options.Dir, err = os.Getwd()
		if err != nil {
			return err
		}
		return run(env, *options)
	}
	return cmd
}

// switchFlags adds --name and --no-name. With neither, the answer stays nil.
func switchFlags(cmd *cobra.Command, answer **bool, name, onHelp, offHelp string) {
	add := func(flag, help string, meaning bool) {
		cmd.Flags().BoolFunc(flag, help, func(value string) error {
			given, err := strconv.ParseBool(value)
			if on := given == meaning; err != nil {
				return errors.New("want true or false")
			} else if *answer == nil || **answer == on {
				*answer = &on
				return nil
			}
			return fmt.Errorf("%s cannot be both on and off", name)
		})
		cmd.Flags().Lookup(flag).DefValue = "false" // as for any other switch, or the man page shows "[=]"
	}
	add(name, onHelp, true)
	add("no-"+name, offHelp, false)
}
