package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/setup/configfile"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
)

func configCommand(env host.Env) *cobra.Command {
	var path bool
	cmd := &cobra.Command{
		Use:     "config",
		GroupID: groupSetUp,
		Short:   "Print the config in force",
		Long:    "Print the config in force as a commented TOML file that can be saved as it is.",
		Example: `  glidepath config
  glidepath config set layout compact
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
	cmd.AddCommand(configSetCommand(env))
	return cmd
}

func configSetCommand(env host.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set KEY VALUE",
		Short: "Change one key, and keep the rest of the file",
		Long: `Change one key of config.toml. Comments and everything else stay as they are.
Text needs no quotes, and commas make a list, but alerts.command is kept as typed.`,
		Example: `  glidepath config set clock 12h
  glidepath config set statusline.segments five_hour,seven_day,zone`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return host.Hint(host.Usagef("config set takes a key and one value"), "put a value with spaces in quotes; `glidepath config` lists the keys")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if err := configfile.Set(env, args[0], args[1]); err != nil {
				return err
			}
			loadConfig(env) // to warn of what is still wrong
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false) // a value may begin with a dash
	return cmd
}

// loadConfig returns the config, and warns on stderr of what is wrong with it.
func loadConfig(env host.Env) config.Config {
	cfg := config.Load(env)
	for _, problem := range cfg.Problems {
		fmt.Fprintf(env.Err, "warning: %s\nhint: %s\n", text.Clean(problem.String()), problem.Hint)
	}
	return cfg
}
