// Package journal prints what the journal's hook has recorded, turn by turn.
package journal

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/journalfile"
	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/theme"
)

const (
	shortID  = 8
	listHint = "see `glidepath journal list`"
	howToGet = "run `glidepath install --journal`, then send a prompt in Claude Code"
)

// Print prints the session whose id starts with prefix or, without one, the
// latest that has a turn: /clear leaves an empty session behind.
func Print(env host.Env, look theme.Look, clock text.Clock, folder, prefix string) error {
	all, err := journalfile.Listings(folder)
	if err != nil {
		return err
	}
	if all == nil {
		return host.Hint(errors.New("there is no journal in "+folder), howToGet)
	}
	if prefix != "" {
		all = slices.DeleteFunc(all, func(l journalfile.Listing) bool { return !isNamed(l, prefix) })
		if len(all) == 0 {
			return host.Hint(fmt.Errorf("no session's id starts with %q", prefix), listHint)
		} else if len(all) > 1 {
			return host.Hint(fmt.Errorf("%d sessions' ids start with %q", len(all), prefix), "give more of the id; "+listHint)
		}
	}
	latest := all[max(slices.IndexFunc(all, func(l journalfile.Listing) bool {
		s, err := read(l)
		return err != nil || s.turns != nil
	}), 0)]
	s, err := read(latest)
	if err != nil {
		return err
	}
	if damaged, _ := state.CountDamaged(state.Journal(latest.Path)); damaged > 0 {
		fmt.Fprintf(env.Err, "warning: left out %s of %s\n", text.Count(damaged, "damaged row"), text.Clean(latest.Path))
	}
	return s.print(env.Out, latest.ID, look, clock, env.Now().Location())
}

// isNamed reports whether the id starts with prefix, or is what a short id was stored as.
func isNamed(l journalfile.Listing, prefix string) bool {
	return strings.HasPrefix(l.ID, strings.ToLower(prefix)) || l.ID == state.Name(prefix)
}

// List prints a row for each session, the latest first.
func List(env host.Env, look theme.Look, clock text.Clock, folder string) error {
	all, err := journalfile.Listings(folder)
	if all == nil && err == nil {
		fmt.Fprintf(env.Err, "There is no journal in %s: %s.\n", text.Clean(folder), howToGet)
	}
	for _, l := range all {
		s, readErr := read(l)
		err = errors.Join(err, readErr)
		if readErr != nil {
			continue
		}
		start, firstPrompt := l.Written, ""
		if s.events != nil {
			start = s.events[0].At
		}
		for _, t := range slices.Backward(s.turns) {
			start = t.start
			if t.prompt.Name == journalfile.FromUser {
				firstPrompt = cmp.Or(t.prompt.Text, firstPrompt)
			}
		}
		cell := func(s string, width int) string { return text.Truncate(text.Clean(s), width, draw.Ellipsis(look)) }
		fmt.Fprintln(env.Out, strings.TrimRight(strings.Join([]string{
			look.Paint(theme.Accent, text.Truncate(text.Clean(l.ID), shortID, "")),
			look.Paint(theme.Time, clock.Format(start.In(env.Now().Location()).Truncate(time.Minute), "2006-01-02 15:04")),
			text.Pad(text.Count(len(s.turns), "turn"), len("999 turns")),
			text.Pad(cell(project.Name(project.Of(s.project)), 12), 12), cell(firstPrompt, 27),
		}, "  "), " "))
	}
	return err
}

func read(l journalfile.Listing) (session, error) {
	entries, err := state.Records[journalfile.Entry](state.Journal(l.Path))
	return assemble(entries), err
}
