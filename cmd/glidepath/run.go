package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/gate/job"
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
	var keep, spend []string
	var until string
	cmd := &cobra.Command{
		Use:     "run [flags] -- COMMAND...",
		GroupID: groupGate,
		Short:   "Run a command that keeps to a budget and outlasts a limit",
		Long: `Run any command: claude -p, a loop of them, an Agent SDK program. Every Claude
Code session under it waits at the job's line, and goes on after the reset.

Where no reset frees it in time, the job ends between two steps. The exit status
is then 75, and the command that resumes it is printed. It is also 75 if an agent
was refused or cut off. Otherwise it is the command's own.`,
		Example: `  glidepath run --keep week=30 --until 08:00 -- claude -p "work through TODO.md"
  glidepath run --spend week=10 -- ./fix-each-package.sh`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			o := job.RunOptions{Command: args, Alerts: alertsAreOn(env)}
			if len(args) == 0 {
				return host.Usagef("run needs a command, as in: glidepath run -- claude -p \"fix the tests\"")
			}
			o.Budget.Keep, err = job.ParsePoints("--keep", keep, maxKeep)
			if err != nil {
				return err
			}
			o.Budget.Spend, err = job.ParsePoints("--spend", spend, maxSpend)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("until") {
				o.Budget.Until, err = job.ParseUntil(until, env.Now())
				if err != nil {
					return err
				}
			}
			o.Dir, err = os.Getwd()
			if err != nil {
				return err
			}
			if err := canGuard(env, o); err != nil {
				return err
			}
			return job.Run(env, loadConfig(env), o)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().SortFlags = false
	cmd.Flags().StringSliceVar(&keep, "keep", nil, "leave N points of a limit, given as `LIMIT=N` with 5h or week (default hold.keep)")
	cmd.Flags().StringSliceVar(&spend, "spend", nil, "stop once a limit has risen by N points, given as `LIMIT=N`, whoever caused it")
	cmd.Flags().StringVar(&until, "until", "", "start no request after this `TIME`: 08:00, a date and time, or 8h (default: wait up to hold.max)")
	return cmd
}

// canGuard returns why the plugin would not hold a job to its budget, if it would not.
func canGuard(env host.Env, o job.RunOptions) error {
	if env.Getenv(gatestore.JobVariable) != "" {
		return host.Hint(errors.New("this is already under `glidepath run`, and a second job would replace its budget"),
			"run the command by itself, and the outer job's budget holds for it")
	}
	if flag := job.FlagAgainstPlugins(o.Command); flag != "" {
		return host.Hint(fmt.Errorf("%s turns Claude Code's plugins off, so the job could not be guarded", flag), "leave the flag out")
	}
	_, err := install.CheckPlugin(env, o.Dir)
	return err
}
