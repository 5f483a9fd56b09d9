package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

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
	if word = strings.ToLower(word); !slices.Contains(c.options, word) {
		return fmt.Errorf("want one of %s", strings.Join(c.options, ", "))
	}
	*c.value = word
	return nil
}

// parseSpan reads a length of time as people type it and as glidepath shows it: 90m, 1H 30m, 3d20h.
func parseSpan(typed string) (span time.Duration, ok bool) {
	rest := strings.ToLower(strings.ReplaceAll(typed, " ", ""))
	var days uint64
	if count, after, found := strings.Cut(rest, "d"); found {
		var err error
		if days, err = strconv.ParseUint(count, 10, 16); err != nil {
			return 0, false
		}
		rest = "0" + after
	}
	span, err := time.ParseDuration(rest)
	span += time.Duration(days) * 24 * time.Hour
	return span, err == nil && span >= 0
}
