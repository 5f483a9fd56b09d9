// Package status prints a snapshot once, for a person or for another program.
package status

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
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
	// Unfinished is read only for the current account, since jobs are not kept by account.
	Unfinished gatestore.Unfinished
}

// Accounts returns the current account, and then the others by
// name. A config folder that has neither a login nor a reading is no account, and
// is left out if there is another.
func Accounts(store *usage.Store, current Account) []Account {
	snap := current.Snapshot
	var accounts []Account
	for _, other := range store.All()[1:] {
		accounts = append(accounts, Account{Name: other.Account.Name, Snapshot: other.Read(usage.Query{}).For(snap.Model)})
	}
	slices.SortFunc(accounts, func(a, b Account) int { return strings.Compare(a.Name, b.Name) })
	unused := store.Account.Organization == "" && len(snap.Limits)+len(snap.NotStarted) == 0 && snap.Credits == nil
	if unused && len(accounts) > 0 {
		return accounts
	}
	current.Name = store.Account.Name
	return slices.Insert(accounts, 0, current)
}

// Write prints one account in one of the Formats.
func Write(w io.Writer, format string, account Account, look theme.Look) error {
	if format == "json" {
		return writeJSON(w, documentOf(account))
	}
	return WriteAll(w, format, []Account{account}, look)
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
	s := snap.Waiting.Sentence(snap.Now) + "; " + wording.GoCommand + " lets a session go on"
	if snap.Credits != nil && snap.Credits.CanPay {
		s += ", which costs money past the limit"
	}
	return s
}

// whatIsUnfinished names the latest work that was cut short, and how to go on with it.
func whatIsUnfinished(u gatestore.Unfinished, snap usage.Snapshot) string {
	what, how := "a job", " stopped at "
	if u.IsSession {
		what, how = "a session", " was closed while work waited, at "
	}
	if u.Dir != "" {
		what += " in " + project.Name(u.Dir)
	}
	s := what + how + snap.When(u.At.Truncate(time.Minute)) + "; `" + u.GoOn() + "` goes on with it"
	if u.Count > 1 {
		s += ", and `glidepath jobs` lists " + strconv.Itoa(u.Count-1) + " more"
	}
	return text.Clean(s)
}
