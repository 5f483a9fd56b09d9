package main

import (
	"os"

	"github.com/spf13/cobra"

	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/terminal"
	"github.com/glidepath/glidepath/cmd/internal/view/status"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage"
)

func statusCommand(env host.Env) *cobra.Command {
	var model, transcript string
	var all bool
	format := "text"
	cmd := &cobra.Command{
		Use:     "status",
		GroupID: groupLook,
		Short:   "Print the figures once",
		Example: `  glidepath status
  glidepath status --all
  glidepath status --model fable --format json | jq -r .zone`,
		Args: noArgs,
		RunE: func(*cobra.Command, []string) error {
			if _, err := os.Stat(transcript); transcript != "" && err != nil {
				return host.Hint(err, "a session's transcript is under projects/ in Claude Code's config folder, once it has had a reply")
			}
			cfg := loadConfig(env)
			store := usage.Open(env, cfg)
			snap := store.Snapshot(usage.Query{Context: transcript != "", Transcript: transcript, Wait: true}).For(model)
			look := terminal.Look(env, cfg, env.Out)
			if format == "tmux" { // which reads through a pipe
				look = cfg.Look(env, true)
			}
			account := status.Account{Current: true, Snapshot: snap, Unfinished: gatestore.ReadUnfinished(env, store)}
			if all {
				return status.WriteAll(env.Out, format, status.Accounts(store, account), look)
			}
			return status.Write(env.Out, format, account, look)
		},
	}
	choiceFlag(cmd, &format, "format", "the output's form", status.Formats()...)
	cmd.Flags().BoolVar(&all, "all", false, "list every account that glidepath knows")
	cmd.Flags().StringVar(&model, "model", "", "let this model's own cap bind, by `ID` or alias")
	cmd.Flags().StringVar(&transcript, "transcript", "", "show the context fill of this transcript `FILE`")
	return cmd
}
