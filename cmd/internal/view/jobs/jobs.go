// Package jobs prints the list of jobs and of sessions whose work waits or was
// left unfinished. It shows a job's command only where that alone is asked for.
package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/glidepath/glidepath/cmd/internal/gate/job"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/terminal"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

// shown is how many items the list has, unless all are asked for or more than that are running.
const shown = 10

// Print writes the list for people.
func Print(env host.Env, cfg config.Config, items []job.Item, all bool) error {
	p := page.New(env, cfg)
	if len(items) == 0 {
		p.Say(theme.Plain, "There have been no jobs in the last two weeks, and no work waits. `glidepath run` starts a job.")
	}
	cut := len(items)
	if past := slices.IndexFunc(items, func(item job.Item) bool { return !item.IsLive() }); !all && past >= 0 {
		cut = min(max(shown, past), cut)
	}
	if cut > 0 {
		printTable(p, env, cfg, items[:cut])
	}
	if cut < len(items) {
		p.Row("")
		p.Say(theme.Dim, fmt.Sprintf("and %d more, which `glidepath jobs --all` lists", len(items)-cut))
	}
	if slices.ContainsFunc(items, func(item job.Item) bool { return item.Unfinished }) {
		p.Row("")
		p.Say(theme.Dim, "`glidepath jobs ID` has a job's last words, and `glidepath jobs --dismiss ID` stops the reminder.")
	}
	_, err := io.WriteString(env.Out, p.String())
	return err
}

// PrintOne writes all that is known of one item, except its command.
func PrintOne(env host.Env, cfg config.Config, item job.Item) error {
	p := page.New(env, cfg)
	printTable(p, env, cfg, []job.Item{item})
	field := func(label, value string) {
		if value != "" {
			p.Hang(p.Look.Paint(theme.Dim, text.Pad(label, len("last words  "))), theme.Plain, value)
		}
	}
	p.Row("")
	field("folder", env.Tilde(item.Dir))
	field("session", item.Session)
	if !item.IsSession {
		record, err := gatestore.ReadJob(env, item.ID)
		if err != nil {
			return err
		}
		field("points", job.Points(item.JobSummary))
		field("budget", cmp.Or(budgetFlags(record, env.Now()), "hold.keep"))
		for _, session := range record.Sessions {
			if !item.IsLive() && session.ID != item.Session {
				field("cut short", session.ID)
			}
		}
		label := "last words"
		for row := range strings.Lines(record.LastWords) {
			if row = strings.TrimSpace(row); row != "" {
				field(label, row)
				label = ""
			}
		}
	}
	_, err := io.WriteString(env.Out, p.String())
	return err
}

// PrintCommand writes a job's command so that a POSIX shell reads the very same arguments from it.
func PrintCommand(env host.Env, item job.Item) error {
	record, err := gatestore.ReadJob(env, item.ID)
	words := record.Words()
	if item.IsSession || err == nil && len(words) == 0 {
		return fmt.Errorf("no command is stored for %s", item.ID)
	} else if err != nil {
		return err
	}
	command := shell.Join(words[0], words[1:]...)
	if terminal.Is(env.Out) && (!utf8.ValidString(command) || strings.ContainsFunc(command, isUnprintable)) {
		return host.Hint(errors.New("the command holds characters that a terminal would not show as they are"), "send the output to a file")
	}
	_, err = fmt.Fprintln(env.Out, command)
	return err
}

func isUnprintable(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// budgetFlags returns the flags of `run` that give a job's budget.
func budgetFlags(record gatestore.JobRecord, now time.Time) string {
	var flags []string
	for flag, points := range map[string]map[usage.Key]float64{"--keep": record.Keep, "--spend": record.Spend} {
		for key, n := range points {
			flags = append(flags, fmt.Sprintf("%s %s=%g", flag, strings.ToLower(key.Label()), n))
		}
	}
	if record.Spare {
		flags = append(flags, "--spare")
	}
	if !record.Until.IsZero() {
		flags = append(flags, "--until "+record.Until.In(now.Location()).Format("2006-01-02T15:04"))
	}
	slices.Sort(flags)
	return strings.Join(flags, " ")
}
