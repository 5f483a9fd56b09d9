package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage/config"
)

func configCommand(env host.Env) *cobra.Command {
	var path bool
	cmd := &cobra.Command{
		Use:     "config",
		GroupID: groupSetUp,
		Short:   "Print the settings in force",
		Long:    "Print the settings in force as a commented TOML file that can be saved as it is.",
		Example: `  glidepath config
  $EDITOR "$(glidepath config --path)"`,
		Args: noArgs,
		RunE: func(*cobra.Command, []string) error {
			if path {
				_, err := fmt.Fprintln(env.Out, env.ConfigFile())
				return err
			}
			_, err := fmt.Fprint(env.Out, loadConfig(env).TOML())
			return err
		},
	}
	cmd.Flags().BoolVar(&path, "path", false, "print where the file belongs instead")
	return cmd
}

// loadConfig returns the settings, and warns on stderr of what is wrong with them.
func loadConfig(env host.Env) config.Config {
	cfg := config.Load(env)
	for _, problem := range cfg.Problems {
		fmt.Fprintf(env.Err, "warning: %s\nhint: %s\n", problem, problem.Hint)
	}
	return cfg
}
