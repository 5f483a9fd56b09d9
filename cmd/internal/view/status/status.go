// Package status prints a snapshot once, for a person or for another program.
package status

import (
	"io"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/theme"
)

// Formats lists what Write takes.
func Formats() []string { return []string{"text", "json", "tmux", "waybar", "prometheus"} }

// Account is one account's snapshot under its name.
type Account struct {
	Name string
	// Current is set for the account that Claude Code is logged in to here.
	Current  bool
	Snapshot usage.Snapshot
}

// Accounts returns the account whose snapshot is at hand, and then the others by
// name. A config folder that has neither a login nor a reading is no account, and
// is left out if there is another.
func Accounts(store *usage.Store, snap usage.Snapshot) []Account {
	var accounts []Account
	for _, other := range store.Others() {
		accounts = append(accounts, Account{Name: other.Account.Name, Snapshot: other.Read(usage.Query{}).For(snap.Model)})
	}
	slices.SortFunc(accounts, func(a, b Account) int { return strings.Compare(a.Name, b.Name) })
	unused := store.Account.Organization == "" && len(snap.Limits)+len(snap.NotStarted) == 0 && snap.Credits == nil
	if unused && len(accounts) > 0 {
		return accounts
	}
	return slices.Insert(accounts, 0, Account{Name: store.Account.Name, Current: true, Snapshot: snap})
}

// Write prints a snapshot in one of the Formats.
func Write(w io.Writer, format string, snap usage.Snapshot, look theme.Look) error {
	if format == "json" {
		return writeJSON(w, documentOf(snap))
	}
	return WriteAll(w, format, []Account{{Current: true, Snapshot: snap}}, look)
}

// WriteAll prints one or more accounts in one of the Formats, each under its name if it has one.
func WriteAll(w io.Writer, format string, accounts []Account, look theme.Look) error {
	var out string
	switch format {
	case "json":
		return writeJSON(w, allDocumentOf(accounts))
	case "waybar":
		return writeWaybar(w, accounts, look)
	case "tmux":
		out = tmux(accounts, look)
	case "prometheus":
		out = prometheus(accounts)
	default:
		out = plain(accounts, look)
	}
	_, err := io.WriteString(w, out)
	return err
}

// whoWaits says who waits, and how to let them go.
func whoWaits(snap usage.Snapshot) string {
	return snap.Waiting.Sentence(snap.Now) + "; " + usage.GoCommand + " in Claude Code ends the wait"
}
