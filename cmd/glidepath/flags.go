package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choiceFlag adds a flag that takes one of a few words, in any letter case, and
// completes them. What value holds is the default.
func choiceFlag(cmd *cobra.Command, value *string, name, help string, options ...string) {
	cmd.Flags().Var(choice{value, options}, name, help+": "+strings.Join(options, ", "))
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(options, cobra.ShellCompDirectiveNoFileComp))
}

type choice struct {
	value   *string
	options []string
}

func (c choice) String() string { return *c.value }

func (c choice) Type() string { return "string" }

func (c choice) Set(word string) error {
	word = strings.ToLower(word)
	if !slices.Contains(c.options, word) {
		return fmt.Errorf("want one of %s", strings.Join(c.options, ", "))
	}
	*c.value = word
	return nil
}
