package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/gate/job"
	"github.com/glidepath/glidepath/cmd/internal/terminal"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

func waitCommand(env host.Env) *cobra.Command {
	var timeout string
	var keep []string
	zone := "yellow"
	options := job.WaitOptions{Countdown: terminal.Is(env.Err)}
	cmd := &cobra.Command{
		Use:     "wait",
		GroupID: groupGate,
		Short:   "Block until there is budget",
		Long: `Block until the zone is the given one or calmer, and more is left of each limit
than --keep asks for. The exit status is 1 at the timeout. With no reading there
is nothing to wait for, and it is 0.`,
		Example: `  glidepath wait && claude -p "fix the failing tests"
  glidepath wait --zone green --model opus --timeout 8h
  glidepath wait --zone red --keep week=30`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := options.Zone.UnmarshalText([]byte(zone)); err != nil {
				return err
			}
			options.Keep, err = job.ParsePoints("--keep", keep, maxKeep)
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			if cmd.Flags().Changed("timeout") {
				span, ok := text.ParseSpan(timeout)
				if !ok {
					return host.Usagef("--timeout is %q, want a duration like 90m, 8h or 2d", timeout)
				}
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, span)
				defer cancel()
			}
			options.Tick = time.Tick(time.Second)
			return job.Wait(ctx, env, loadConfig(env), options)
		},
	}
	choiceFlag(cmd, &zone, "zone", "the tightest zone that will do", "green", "yellow", "orange", "red")
	cmd.Flags().StringVar(&options.Model, "model", "", "let this model's own cap bind, by `ID` or alias")
	cmd.Flags().StringSliceVar(&keep, "keep", nil, "also wait until more than N points of a limit are left, given as `LIMIT=N` with 5h, week or a model")
	cmd.Flags().StringVar(&timeout, "timeout", "", "give up after this `DURATION`, such as 90m, 8h or 2d; 0 only checks (default never)")
	return cmd
}
