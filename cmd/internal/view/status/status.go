// Package status prints a snapshot once, for a person or for another program.
package status

import (
	"io"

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

// Write prints a snapshot in one of the Formats.
func Write(w io.Writer, format string, snap usage.Snapshot, look theme.Look) error {
	if format == "json" {
		return writeJSON(w, documentOf(snap))
	}
	return WriteAll(w, format, []Account{{Current: true, Snapshot: snap}}, look)
}

// WriteAll prints several accounts in one of the Formats, each under its name if it has one.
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

// release says who waits, and how to let them go.
func release(snap usage.Snapshot) string {
	return snap.Waiting.Sentence(snap.Now) + "; " + usage.ReleaseCommand + " in Claude Code ends the wait"
}
