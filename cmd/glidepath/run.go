package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/gate/job"
	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/setup/install"
	"github.com/glidepath/glidepath/internal/host"
)

// The greatest figures that --keep and --spend take. A job may spend many windows.
const (
	maxKeep  = 99
	maxSpend = 10_000
)

func runCommand(env host.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run [flags] -- COMMAND...",
		GroupID: groupGate,
		Short:   "Run a command that keeps to a budget and outlasts a limit",
		Long: `Run any command: claude -p, a loop of them, an Agent SDK program. Every Claude
Code session under it waits at the job's line, and goes on after the reset.

Where no reset frees it in time, the job ends between two steps. The exit status
is then 75, and ` + "`glidepath resume`" + ` goes on with it. It is also 75 if an agent was
refused or cut off. Otherwise it is the command's own. A receipt on stderr says
how the job ended and what it took.`,
		Example: `  glidepath run --keep week=30 --until 08:00 -- claude -p "work through TODO.md"
  glidepath run --spare -- claude -p "work through the backlog"
  glidepath run --spend week=10 -- ./fix-each-package.sh`,
	}
	cmd.Flags().SetInterspersed(false)
	readFlags := budgetFlags(cmd, env)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return host.Usagef("run needs a command, as in: glidepath run -- claude -p \"fix the tests\"")
		}
		flags, err := readFlags()
		if err != nil {
			return err
		}
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		return job.Run(env, loadConfig(env), jobSetup(), flags.Over(policy.Job{}, env.Now()), dir, args)
	}
	return cmd
}

// budgetFlags adds the flags that run and resume share, and returns the function that reads them.
func budgetFlags(cmd *cobra.Command, env host.Env) func() (job.Flags, error) {
	cmd.Flags().SortFlags = false
	keep := cmd.Flags().StringSlice("keep", nil, "leave N points of a limit, given as `LIMIT=N` with 5h, week or a model (default hold.keep)")
	spend := cmd.Flags().StringSlice("spend", nil, "stop once a limit has risen by N points, given as `LIMIT=N`, whoever caused it")
	until := cmd.Flags().String("until", "", "start no request after this `TIME`: 08:00, a date and time, or 8h (default: wait up to hold.max)")
	spare := cmd.Flags().Bool("spare", false, "use only what would otherwise expire, and without --until wait for as long as that takes")
	return func() (flags job.Flags, err error) {
		if flags.Keep, err = job.ParsePoints("--keep", *keep, maxKeep); err != nil {
			return flags, err
		}
		if flags.Spend, err = job.ParsePoints("--spend", *spend, maxSpend); err != nil {
			return flags, err
		}
		if cmd.Flags().Changed("spare") {
			flags.Spare = spare
		}
		if cmd.Flags().Changed("until") {
			flags.Until, err = job.ParseUntil(*until, env.Now())
		}
		return flags, err
	}
}

func jobSetup() job.Setup { return job.Setup{CanGuard: canGuard, HasAlerts: install.HasAlerts} }

// canGuard returns why the plugin would not hold a command in dir to a budget, if it would not.
func canGuard(env host.Env, dir string, command []string) error {
	// A terminal that an ended job has left open still has the variable.
	if id := env.Getenv(gatestore.JobVariable); id != "" {
		if outer, _ := gatestore.ReadJob(env, id); !outer.Ended {
			return host.Hint(errors.New("this is already under `glidepath run`, and a second job would replace its budget"),
				"run the command by itself, and the outer job's budget holds for it")
		}
	}
	plugin, err := install.CheckPlugin(env, dir)
	if flag := job.FlagAgainstPlugin(command, dir, plugin.InProject); flag != "" {
		return host.Hint(fmt.Errorf("%s turns glidepath's plugin off, so the job could not be guarded", flag), "leave that out")
	}
	return err
}
