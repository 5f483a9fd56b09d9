package main

import (
	"github.com/spf13/cobra"

	"github.com/glidepath/glidepath/cmd/internal/machines"
	"github.com/glidepath/glidepath/internal/host"
)

func syncCommand(env host.Env) *cobra.Command {
	return &cobra.Command{
		Use:     "sync",
		GroupID: groupLook,
		Short:   "Exchange figures with your other machines, through a shared folder",
		Long: `Write this machine's readings and request counts to the folder that sync.dir
names, take in those of the other machines, and say when each was last heard from.
Another program, such as Syncthing or Dropbox, carries the folder between them.

Only the accounts in sync.accounts are written. Unset, those are the ones already
in the folder, or at first the one that is logged in. The others are named.

refresh and the reports do this by themselves, so it is seldom needed by hand.`,
		Example: "  glidepath sync && glidepath report --by machine",
		Args:    noArgs,
		RunE: func(*cobra.Command, []string) error {
			status, err := machines.Sync(env, loadConfig(env))
			if err == nil {
				status.Print(env)
			}
			return err
		},
	}
}
