// Package status prints a snapshot once, for a person or for another program.
package status

import (
	"io"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/theme"
)

// Formats lists what Write takes.
func Formats() []string { return []string{"text", "json", "tmux", "waybar", "prometheus"} }

// Write prints a snapshot in one of the Formats.
func Write(w io.Writer, format string, snap usage.Snapshot, look theme.Look) error {
	var out string
	switch format {
	case "json":
		return writeJSON(w, snap)
	case "waybar":
		return writeWaybar(w, snap, look)
	case "tmux":
		out = tmux(snap, look)
	case "prometheus":
		out = prometheus(snap)
	default:
		out = plain(snap, look)
	}
	_, err := io.WriteString(w, out)
	return err
}
