package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/gate/job"
	"github.com/glidepath/glidepath/cmd/internal/view/jobs"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
)

func jobsCommand(env host.Env) *cobra.Command {
	var all, dismiss, command bool
	format := "text"
	cmd := &cobra.Command{
		Use:     "jobs [ID]",
		GroupID: groupGate,
		Short:   "List jobs, and sessions whose work waits or is unfinished",
		Long: `List the jobs of the last two weeks, and the sessions whose work waits or was
left waiting: what each does or how it ended, what it took, and how to go on.
With an id, or the start of one, show that job with the model's last words.

A command can hold secrets, so only --command prints it.`,
		Example: `  glidepath jobs
  glidepath jobs k3x7
  glidepath jobs --dismiss --all`,
		Args:              oneID,
		ValidArgsFunction: completeID(env, func(job.Item) bool { return true }),
		RunE: func(_ *cobra.Command, args []string) error {
			cfg := loadConfig(env)
			switch {
			case command && len(args) == 0:
				return host.Usagef("--command needs the id of a job")
			case dismiss && all == (len(args) == 1):
				return host.Usagef("--dismiss needs either an id or --all")
			case dismiss && all:
				return dismissItems(env, cfg, slices.DeleteFunc(job.List(env, cfg), func(item job.Item) bool { return !item.Unfinished })...)
			case len(args) == 0 && format == "json":
				return jobs.PrintJSON(env, job.List(env, cfg))
			case len(args) == 0:
				return jobs.Print(env, cfg, job.List(env, cfg), all)
			}
			switch item, err := job.Find(env, cfg, args[0]); {
			case err != nil:
				return err
			case dismiss:
				return dismissItems(env, cfg, item)
			case command:
				return jobs.PrintCommand(env, item)
			case format == "json":
				return jobs.PrintOneJSON(env, item)
			default:
				return jobs.PrintOne(env, cfg, item)
			}
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every job, not just the first ten; with --dismiss, all that is unfinished")
	cmd.Flags().BoolVar(&dismiss, "dismiss", false, "stop showing the work as unfinished; a job can still be resumed by its id")
	cmd.Flags().BoolVar(&command, "command", false, "print the job's command, quoted for a POSIX shell")
	choiceFlag(cmd, &format, "format", "how to print it", "text", "json")
	cmd.MarkFlagsMutuallyExclusive("dismiss", "command", "format")
	return cmd
}

func dismissItems(env host.Env, cfg config.Config, items ...job.Item) (err error) {
	if len(items) == 0 {
		fmt.Fprintln(env.Out, "Nothing is unfinished.")
	}
	for _, item := range items {
		itemErr := job.Dismiss(env, cfg, item)
		if err = errors.Join(err, itemErr); itemErr == nil {
			fmt.Fprintln(env.Out, "Dismissed", text.Clean(item.ID)+".")
		}
	}
	return err
}

func oneID(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return host.Usagef("%s takes one id at most, but got %d arguments", cmd.Name(), len(args))
	}
	return nil
}

func completeID(env host.Env, wanted func(job.Item) bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
		for _, item := range job.List(env, config.Load(env)) {
			if len(args) == 0 && wanted(item) {
				ids = append(ids, cobra.CompletionWithDesc(text.Clean(item.ID), text.Clean(string(item.State)+" in "+env.Tilde(item.Dir))))
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}
