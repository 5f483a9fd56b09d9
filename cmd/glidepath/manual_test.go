package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/glidepath/glidepath/internal/testkit"
)

var share = flag.String("share", "", "keep the man pages and the completions in this `folder`")

// everyCommand returns a command and all below it, but for the shells of `completion`.
func everyCommand(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, below := range cmd.Commands() {
		if below.Runnable() && cmd.Name() != "completion" {
			all = append(all, everyCommand(below)...)
		}
	}
	return all
}

// The packages take their man pages and completions from here. The library that
// writes man pages would slow every start if the program linked it.
func TestManPagesAndCompletions(t *testing.T) {
	dir := *share
	if dir == "" {
		dir = t.TempDir()
	}
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	root := newRoot(testkit.NewMachine(t).Env())
	root.DisableAutoGenTag = true
	err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		root.GenBashCompletionFileV2(filepath.Join(completions, "glidepath.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_glidepath")),
		root.GenFishCompletionFile(filepath.Join(completions, "glidepath.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "glidepath.ps1")))
	for _, cmd := range everyCommand(root) {
		// The library reads a description as Markdown, in which only a block of code keeps its layout.
		cmd.Long = regexp.MustCompile(`(?m)(^  .*\n?)+`).ReplaceAllString(cmd.Long, "\n```\n$0\n```\n")
	}
	if err := errors.Join(err, doc.GenManTree(root, &doc.GenManHeader{Source: "glidepath", Manual: "glidepath"}, man)); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		"man/glidepath.1": "glidepath-install(1)", "man/glidepath-install.1": "--dry-run", "man/glidepath-config-set.1": "KEY VALUE",
		"completions/_glidepath": "#compdef glidepath",
	} {
		if text, err := os.ReadFile(filepath.Join(dir, file)); !bytes.Contains(text, []byte(want)) {
			t.Errorf("%s lacks %q: %v\n%s", file, want, err, text)
		}
	}
}

// Each command has one row in the reference: how it is called, what it does, and its flags.
func TestTheReferenceHasEveryCommandAndFlag(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## Commands\n")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `((?:[a-z][a-z-]* ?)+)[^`]*` \\|.*").FindAllStringSubmatch(section, -1) {
		rows[strings.TrimSpace(row[1])] = row[0]
	}
	for _, cmd := range everyCommand(newRoot(testkit.NewMachine(t).Env())) {
		name := strings.TrimPrefix(cmd.CommandPath(), "glidepath ")
		var flags []string
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				flags = append(flags, "`--"+f.Name+"`")
			}
		})
		slices.Sort(flags)
		cell := strings.Join(flags, " ")
		row, found := rows[name]
		delete(rows, name)
		if !found {
			t.Errorf("add this row under Commands in docs/reference.md:\n| `%s` | %s | %s |", name, strings.ToLower(cmd.Short[:1])+cmd.Short[1:], cell)
			continue
		}
		rest := strings.TrimRight(row[:strings.LastIndex(strings.TrimSuffix(row, "|"), "|")], " ")
		if want := strings.Replace(fmt.Sprintf("%s | %s |", rest, cell), "|  |", "| |", 1); row != want {
			t.Errorf("under Commands in docs/reference.md, replace the row\n%s\nwith\n%s", row, want)
		}
	}
	for _, row := range rows {
		t.Errorf("there is no such command, so remove this row from docs/reference.md:\n%s", row)
	}
}
