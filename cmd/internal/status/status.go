// Package status prints a snapshot once, for a person or for another program.
package status

import (
	"io"

	"github.com/glidepath/glidepath/internal/theme"
	"github.com/glidepath/glidepath/usage"
)

// Formats lists what Write takes.
func Formats() []string { return []string{"text", "json"} }

// Write prints a snapshot in one of the Formats.
func Write(w io.Writer, format string, snap usage.Snapshot, look theme.Look) error {
	switch format {
	case "json":
		return writeJSON(w, snap)
	default:
		_, err := io.WriteString(w, plain(snap, look))
		return err
	}
}
