package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/gatestate"
	"github.com/glidepath/glidepath/cmd/internal/policy"
	"github.com/glidepath/glidepath/cmd/internal/view/explain"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

func explainCommand(env host.Env) *cobra.Command {
	var call policy.Spawn
	cmd := &cobra.Command{
		Use:     "explain",
		GroupID: groupGate,
		Short:   "Say what the gate would answer now, and why",
		Long: `Say what the gate would answer now, with the arithmetic behind it, and how many
more agents fit before it asks. It reserves nothing.`,
		Example: "  glidepath explain\n  glidepath explain --model opus --agents 30",
		Args:    noArgs,
		RunE: func(*cobra.Command, []string) error {
			if call.Agents < 1 || call.Agents > policy.MaxAgents {
				return host.Usagef("--agents is %d, want 1 to %d", call.Agents, policy.MaxAgents)
			}
			cfg := loadConfig(env)
			store := usage.Open(env, cfg)
			state := gatestate.Load(env, cfg, store, store.Snapshot(usage.Query{Wait: true}))
			recent, _ := gatestate.Recent(store) // the answer stands without them
			_, err := io.WriteString(env.Out, explain.Text(state, call, recent, cfg.Look(env, host.IsTerminal(env.Out))))
			return err
		},
	}
	cmd.Flags().StringVar(&call.Model, "model", "", "the agents' model, by `ID` or alias, whose own cap then counts")
	cmd.Flags().IntVar(&call.Agents, "agents", 1, "judge `N` agents at once")
	cmd.Flags().StringVar(&call.Type, "type", "", "the agents' `TYPE`, such as Explore")
	return cmd
}

func allowCommand(env host.Env) *cobra.Command {
	var off bool
	cmd := &cobra.Command{
		Use:     "allow [DURATION]",
		GroupID: groupGate,
		Short:   "Open the gate for a while",
		Long: `Let every agent of every session pass, for 30 minutes unless told otherwise.
They still reserve, and the status line shows that the gate is open.`,
		Example:           "  glidepath allow\n  glidepath allow 2h\n  glidepath allow --off",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"10m", "1h", "4h"}, cobra.ShellCompDirectiveNoFileComp),
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case off && len(args) > 0:
				return host.Usagef("--off takes no duration")
			case off:
				return closeGate(env)
			}
			d, err := opening(args)
			if err == nil {
				err = gatestate.Allow(env, d)
			}
			if err == nil {
				_, err = fmt.Fprintf(env.Out, "The gate is open for %s, until %s. `glidepath allow --off` closes it.\n",
					text.Span(d), text.Clock(env.Now().Add(d), env.Now()))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&off, "off", false, "close the gate again now")
	return cmd
}

func opening(args []string) (time.Duration, error) {
	if len(args) == 0 {
		return gatestate.DefaultOpening, nil
	}
	d, ok := text.ParseSpan(args[0])
	if !ok || d == 0 || d > gatestate.MaxOpening {
		return 0, host.Hint(host.Usagef("the duration is %q, want one like 45m or 2h, up to 7d", args[0]),
			`to open the gate for good, set mode = "off" under [gate] in the config`)
	}
	return d, nil
}

func closeGate(env host.Env) error {
	message := "The gate is closed again."
	if gatestate.OpenUntil(env).IsZero() {
		message = "The gate was not open."
	}
	if err := gatestate.Close(env); err != nil {
		return err
	}
	_, err := fmt.Fprintln(env.Out, message)
	return err
}
