// Package segment names the parts of the status line, for the config and the command line.
package segment

import (
	"slices"
	"strings"
)

// Names lists what a status line can show.
func Names() []string {
	return []string{
		"model", "effort", "session", "folder", "branch", "five_hour", "seven_day", "model_caps", "credits",
		"context", "today", "agents", "zone", "reset", "cost", "cache",
	}
}

// Find returns the segment that a typed name stands for, if there is one.
// The labels "5h" and "week" are names too.
func Find(typed string) (name string, known bool) {
	name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(typed)), "-", "_")
	switch name {
	case "5h":
		name = "five_hour"
	case "week":
		name = "seven_day"
	}
	return name, slices.Contains(Names(), name)
}
