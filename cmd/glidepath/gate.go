package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/terminal"
	"github.com/glidepath/glidepath/cmd/internal/view/explain"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

func explainCommand(env host.Env) *cobra.Command {
	var call policy.Step
	cmd := &cobra.Command{
		Use:     "explain",
		GroupID: groupGate,
		Short:   "Say what the gate would answer now, and why",
		Long: `Say what the gate would answer now, with the arithmetic behind it, and how many
more agents fit before it asks, and where unattended work waits. It reserves nothing.`,
		Example: "  glidepath explain\n  glidepath explain --model opus --agents 30",
		Args:    noArgs,
		RunE: func(*cobra.Command, []string) error {
			if call.Agents < 1 || call.Agents > policy.MaxAgents {
				return host.Usagef("--agents is %d, want 1 to %d", call.Agents, policy.MaxAgents)
			}
			cfg := loadConfig(env)
			store := usage.Open(env, cfg)
			state := gatestore.Load(env, cfg, store, store.Snapshot(usage.Query{Wait: true}))
			recent, _ := gatestore.Recent(store) // the answer stands without them
			_, err := io.WriteString(env.Out, explain.Text(state, call, recent, terminal.Look(env, cfg, env.Out)))
			return err
		},
	}
	cmd.Flags().StringVar(&call.Model, "model", "", "the agents' model, by `ID` or alias, whose own cap then counts")
	cmd.Flags().IntVar(&call.Agents, "agents", 1, "judge `N` agents at once")
	cmd.Flags().StringVar(&call.Type, "type", "", "the agents' `TYPE`, such as Explore")
	return cmd
}

func allowCommand(env host.Env) *cobra.Command {
	var off, all bool
	cmd := &cobra.Command{
		Use:     "allow [DURATION]",
		GroupID: groupGate,
		Short:   "Open the gate for a while",
		Long: `Let every agent of this account pass, and those that wait go on, for 30 minutes
unless told otherwise. They still reserve, and the status line shows that the gate
is open. They may then take the last points, and go on to paid credits. The flags of
` + "`glidepath run`" + ` and spare work still apply. /glidepath-go in Claude Code frees one session.`,
		Example:           "  glidepath allow\n  glidepath allow 2h\n  glidepath allow --off",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"10m", "1h", "4h"}, cobra.ShellCompDirectiveNoFileComp),
		RunE: func(_ *cobra.Command, args []string) error {
			store := usage.Open(env, loadConfig(env))
			switch {
			case off && len(args) > 0:
				return host.Usagef("--off takes no duration")
			case off:
				return closeGate(env, store, all)
			}
			d, err := overrideLength(strings.Join(args, ""))
			if err != nil {
				return err
			}
			return openGate(env, store, d, all)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "open or close the gate of every account")
	cmd.Flags().BoolVar(&off, "off", false, "close the gate again now")
	return cmd
}

func overrideLength(typed string) (time.Duration, error) {
	d, ok := gatestore.ParseOverride(typed)
	if !ok {
		return 0, host.Hint(host.Usagef("the duration is %q, want one like 45m or 2h, up to 7d", typed),
			`to open the gate for good, set mode = "off" under [gate] in the config`)
	}
	return d, nil
}

func openGate(env host.Env, store *usage.Store, d time.Duration, all bool) error {
	gate, off, err := "The gate", "--off", error(nil)
	if all {
		gate, off, err = "The gate of every account", "--all --off", gatestore.AllowAll(env, d)
	} else {
		err = gatestore.Allow(env, store, d)
	}
	snap := store.Read(usage.Query{})
	if err == nil {
		_, err = fmt.Fprintf(env.Out, "%s is open for %s, until %s. `glidepath allow %s` closes it.\n",
			gate, text.Span(d), snap.When(snap.Now.Add(d)), off)
	}
	if s := (policy.State{Snapshot: snap}); err == nil && s.HasCredits() {
		_, err = fmt.Fprintln(env.Out, policy.CostsMoney)
	}
	return err
}

func closeGate(env host.Env, store *usage.Store, all bool) error {
	message := "The gate is closed again."
	if gatestore.ReadOverride(env, store).Until.IsZero() {
		message = "The gate was not open."
	}
	err := gatestore.Close(env, store)
	if all {
		message, err = "The gate of every account is closed.", gatestore.CloseAll(env)
	}
	if err == nil {
		_, err = fmt.Fprintln(env.Out, message)
	}
	return err
}
