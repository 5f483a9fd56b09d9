package main

import (
	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/view/report"
	"github.com/glidepath/glidepath/internal/host"
)

func reportCommand(env host.Env) *cobra.Command {
	opts := report.Options{By: "project", Limit: "seven_day", Format: "table"}
	cmd := &cobra.Command{
		Use:     "report",
		GroupID: groupLook,
		Short:   "Show where the budget went, in points of the limit",
		Long: `Show where the budget went: requests, tokens, list price and estimated points
of a limit. With no flags it shows what used the current week, by project.
By week, month or window, or with --until, it goes back as far as it can.`,
		Example: `  glidepath report
  glidepath report --by agent --limit five_hour
  glidepath report --by day --since 30d --format csv`,
		Args: noArgs,
		RunE: func(*cobra.Command, []string) error { return report.Run(env, loadConfig(env), opts) },
	}
	choiceFlag(cmd, &opts.By, "by", "what a row is", "day", "week", "month", "window", "project", "session", "model", "agent")
	cmd.Flags().StringVar(&opts.Since, "since", "", "start at this `TIME`: 7d, 2026-12-01 or all (default the limit's current window)")
	cmd.Flags().StringVar(&opts.Until, "until", "", "end with this `DATE`, which is included")
	choiceFlag(cmd, &opts.Limit, "limit", "the limit that points are of", "five_hour", "seven_day")
	choiceFlag(cmd, &opts.Format, "format", "the output's form", report.Formats()...)
	return cmd
}

func historyCommand(env host.Env) *cobra.Command {
	format := "table"
	cmd := &cobra.Command{
		Use:     "history",
		GroupID: groupLook,
		Short:   "Show past windows, and which of them ran out",
		Long: `Show each window that was seen, with its final use and whether it ran out.
As CSV it prints every reading instead, in the form that backtest reads.`,
		Example: `  glidepath history
  glidepath history --format csv > readings.csv`,
		Args: noArgs,
		RunE: func(*cobra.Command, []string) error { return report.History(env, loadConfig(env), format) },
	}
	choiceFlag(cmd, &format, "format", "the output's form", report.Formats()...)
	return cmd
}
