package install

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/glidepath/glidepath/internal/shell"
)

// Redrawing on a timer moves the countdowns, and shows what sub-agents spend
// while the main thread waits.
const refreshInterval = 10 // seconds

// statusLine says what a document's status line is. If it is glidepath's, users
// is the one that runs above it; if not, it is the status line itself.
func (p program) statusLine(doc *document) (users string, ours bool) {
	command := doc.get("statusLine", "command").Str
	args := p.args(command)
	if len(args) == 0 || args[0] != "statusline" {
		return command, false
	}
	users, _ = shell.Above(args[1:])
	return users, true
}

// statusLinePart is the part that sets the status line, with the user's own
// command above it. wrapped is what the record says install put there.
func statusLinePart(p program, above string, wrapped *string) part {
	about := "budget against time, under the prompt"
	if above != "" {
		about = "budget against time, below your own status line"
	}
	present := func(doc *document) bool {
		_, ours := p.statusLine(doc)
		return ours
	}
	return part{
		name: "status line", about: about, present: present,
		add: func(doc *document) {
			interval := json.RawMessage(doc.get("statusLine", "refreshInterval").Raw)
			keep := present(doc) && len(interval) > 0 // the user may have changed it since
			setString(doc, "command", "statusLine", "type")
			commandLine := p.commandLine(append([]string{"statusline"}, shell.AboveArgs(above)...)...)
			if !slices.Equal(shell.Split(commandLine), shell.Split(doc.get("statusLine", "command").Str)) { // and not just quoted another way
				doc.set(commandLine, "statusLine", "command")
			}
			if !keep {
				doc.set(refreshInterval, "statusLine", "refreshInterval")
			}
		},
		remove: func(doc, before *document) {
			if !present(doc) {
				return
			}
			above, _ := p.statusLine(doc)
			if wrapped != nil && above == *wrapped {
				above = "" // else the record is lost or out of date, and the file knows better
			}
			restoreStatusLine(doc, before, above)
		},
	}
}

// restoreStatusLine gives back the keys that install set, or else a command.
// Others, such as padding, stay as the user has them now.
func restoreStatusLine(doc, before *document, command string) {
	if cmp.Or(command, before.get("statusLine", "command").Str) == "" {
		if was := before.get("statusLine"); was.Exists() {
			doc.set(json.RawMessage(was.Raw), "statusLine")
		} else {
			doc.remove("statusLine")
		}
		return
	}
	for _, key := range []string{"type", "command", "refreshInterval"} {
		if was := before.get("statusLine", key); was.Exists() {
			doc.set(json.RawMessage(was.Raw), "statusLine", key)
		} else if key == "refreshInterval" || command == "" {
			doc.remove("statusLine", key)
		}
	}
	if command != "" {
		setString(doc, command, "statusLine", "command")
	}
}

// setString leaves alone a string that is only spelled another way.
func setString(doc *document, value string, path ...any) {
	if doc.get(path...).Str != value {
		doc.set(value, path...)
	}
}
