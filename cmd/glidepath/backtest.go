package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/view/backtest"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage"
)

func backtestCommand(env host.Env) *cobra.Command {
	format := "table"
	cmd := &cobra.Command{
		Use:     "backtest [FILE.csv...]",
		GroupID: groupGate,
		Short:   "Replay the zones over past readings",
		Long: `Show how often the gate would have warned in time, and how often for nothing:
on your own history, or on files with the columns at,limit,used,resets_at.
Each file counts as an account of its own; "-" is stdin.`,
		Example: `  glidepath backtest
  glidepath backtest laptop.csv desktop.csv --format json`,
		RunE: func(_ *cobra.Command, files []string) error {
			cfg := loadConfig(env)
			var result backtest.Result
			if len(files) == 0 {
				readings, err := usage.Open(env, cfg).Readings()
				if err != nil {
					return err
				}
				result.Add(readings, cfg, env.Now())
			}
			for _, name := range files {
				readings, err := readTrace(env, name)
				if err != nil {
					return err
				}
				result.Add(readings, cfg, env.Now())
			}
			if format == "json" {
				return result.WriteJSON(env.Out)
			}
			return result.WriteTable(env.Out)
		},
	}
	choiceFlag(cmd, &format, "format", "the output's form", "table", "json")
	return cmd
}

func readTrace(env host.Env, name string) ([]usage.Reading, error) {
	if name == "-" {
		return backtest.ReadCSV("stdin", env.In, env.Now().Location())
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, host.Hint(err, "leave the file out to replay your own history")
	}
	defer file.Close()
	return backtest.ReadCSV(name, file, env.Now().Location())
}
