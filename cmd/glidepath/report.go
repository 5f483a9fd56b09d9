package main

import (
	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/view/report"
	"github.com/glidepath/glidepath/cmd/internal/view/scope"
	"github.com/glidepath/glidepath/cmd/internal/view/why"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/limitname"
)

func reportCommand(env host.Env) *cobra.Command {
	opts := report.Options{Format: "table"}
	cmd := &cobra.Command{
		Use:     "report",
		GroupID: groupLook,
		Short:   "Show where the budget went, in points of the limit",
		Long: `Show where the budget went: requests, tokens, list price and estimated points
of a limit. With no flags it shows what used the current week, by project.
With --project the rows are its sessions, and with --session its agents.
By week, month or window, or with --until, it goes back as far as it can.`,
		Example: `  glidepath report
  glidepath report --project .
  glidepath report --by agent --limit 5h
  glidepath report --by day --since 30d --format csv`,
		Args: noArgs,
		RunE: func(*cobra.Command, []string) error { return report.Run(env, loadConfig(env), opts) },
	}
	choiceFlag(cmd, &opts.By, "by", "what a row is", "day", "week", "month", "window", "project", "session", "model", "agent", "machine", "account")
	scopeFlags(cmd, &opts.Flags)
	choiceFlag(cmd, &opts.Format, "format", "the output's form", report.Formats()...)
	return cmd
}

func whyCommand(env host.Env) *cobra.Command {
	opts := why.Options{Format: "text"}
	cmd := &cobra.Command{
		Use:     "why",
		GroupID: groupLook,
		Short:   "Show why the budget went, and what to change",
		Long: `Rank the causes of your use, such as long contexts, a lost cache or agents,
by what a change would have saved after its cost. Each has the setting to change
and its size a week earlier. With no flags it looks at the current week.`,
		Example: `  glidepath why
  glidepath why --limit 5h
  glidepath why --project . --since 30d
  glidepath why --session "login bug"`,
		Args: noArgs,
		RunE: func(*cobra.Command, []string) error { return why.Run(env, loadConfig(env), opts) },
	}
	scopeFlags(cmd, &opts.Flags)
	choiceFlag(cmd, &opts.Format, "format", "the output's form", why.Formats()...)
	return cmd
}

// scopeFlags adds the flags that choose the requests of report and why.
func scopeFlags(cmd *cobra.Command, flags *scope.Flags) {
	cmd.Flags().StringVar(&flags.Since, "since", "", "start at this `TIME`: 7d, 2026-12-01 or all (default the limit's current window)")
	cmd.Flags().StringVar(&flags.Until, "until", "", "end with this `DATE`, which is included")
	cmd.Flags().StringVar(&flags.Project, "project", "", "count only this `PROJECT`: its name, its path, or . for the one you are in")
	cmd.Flags().StringVar(&flags.Session, "session", "", "count only this `SESSION`: the start of its id, or words of its title")
	cmd.Flags().StringVar(&flags.Limit, "limit", "week", "count points of this `LIMIT`: "+limitname.Choices)
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("limit", cobra.FixedCompletions(limitname.Suggestions(), cobra.ShellCompDirectiveNoFileComp))
}

func historyCommand(env host.Env) *cobra.Command {
	format := "table"
	cmd := &cobra.Command{
		Use:     "history",
		GroupID: groupLook,
		Short:   "Show past windows, and whether your limit has changed",
		Long: `Show each window that was seen, with its final use and whether it ran out,
and what a point of each limit bought, week by week.
As CSV it prints every reading instead, in the form that backtest reads.`,
		Example: `  glidepath history
  glidepath history --format csv > readings.csv`,
		Args: noArgs,
		RunE: func(*cobra.Command, []string) error { return report.History(env, loadConfig(env), format) },
	}
	choiceFlag(cmd, &format, "format", "the output's form", report.Formats()...)
	return cmd
}
