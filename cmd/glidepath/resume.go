package main

import (
	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/gate/job"
	"github.com/glidepath/glidepath/internal/host"
)

func resumeCommand(env host.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "resume [ID] [flags]",
		GroupID: groupGate,
		Short:   "Go on with a job that has stopped",
		Long: `Go on with a stopped job, by default the latest, in its folder, with its exact
arguments and its budget. Flags replace parts of that budget. An --until that
has passed is dropped, and --spend counts anew.

A bare claude command goes on in its conversation, with the prompt "Go on with
the task." Any other command is run again.

With no room, resume says when there will be, starts nothing and exits 75.
With --until, and for spare work, it waits instead.`,
		Example: `  glidepath resume
  glidepath resume k3x7 --keep week=20 --until 3d`,
		Args:              oneID,
		ValidArgsFunction: completeID(env, func(item job.Item) bool { return !item.IsSession && !item.IsLive() && item.GoOn() != "" }),
	}
	readFlags := budgetFlags(cmd, env)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		flags, err := readFlags()
		if err != nil {
			return err
		}
		// A script whose variable is empty must not resume whichever job is the latest.
		if len(args) == 1 && args[0] == "" {
			return host.Usagef("the id is empty")
		}
		return job.Resume(env, loadConfig(env), jobSetup(), flags, append(args, "")[0])
	}
	return cmd
}
