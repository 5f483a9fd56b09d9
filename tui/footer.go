package tui

import (
	"cmp"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/lipgloss/v2"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage/theme"
)

// footer is the state of the gate and the age of the figures, over the main keys.
type footer struct {
	*common
	width, screenHeight int
	bindings            []binding
	message             string
}

func (f footer) view() string {
	var rows []string
	if f.screenHeight >= 24 {
		rows = append(rows, "")
	}
	if f.screenHeight >= 16 {
		rows = append(rows, f.status())
	}
	var more string
	if below := f.viewport.TotalLineCount() - f.viewport.YOffset() - f.viewport.Height(); below > 0 {
		more = "  " + f.paint(theme.Accent, f.glyph("↓", "v")+strconv.Itoa(below))
	}
	room := f.width - lipgloss.Width(more)
	rows = append(rows, alignLeft(room, f.hints(room))+more)
	// A message covers the keys, and goes on upwards if it must.
	message := f.prose(f.width, theme.Accent, f.message)
	if message != "" {
		rows = append(rows[:max(len(rows)-heightOf(message), 0)], message)
	}
	return strings.Join(rows, "\n")
}

// hints lists as many keys as fit in a row.
func (f footer) hints(width int) string {
	for priority := 1; ; priority++ {
		var keys []key.Binding
		for _, b := range f.bindings {
			if b.hint != "" && b.Enabled() && b.priority >= priority {
				keys = append(keys, b.withHelp(b.Help().Key, b.hint).Binding)
			}
		}
		if row := f.help.ShortHelpView(keys); row == "" || lipgloss.Width(row) <= width {
			return row
		}
	}
}

// status is a rule between what the gate does and how old the figures are.
func (f footer) status() string {
	var age, shortAge string
	if l, found := f.chosenLimit(); found {
		ink := theme.Dim
		if l.Stale {
			ink = theme.Yellow
		}
		age, shortAge = f.paint(ink, "read "+text.Span(l.Age())+" ago"), f.paint(ink, text.Span(l.Age())+" old")
	}
	if trouble, _ := wording.PollTrouble(f.live.Snapshot.Poll); trouble != "" {
		shortAge = f.paint(theme.Yellow, trouble)
		age = f.list(shortAge, age)
	}
	gate := newAgents{f.common}
	summary := cmp.Or(firstFit(f.width-lipgloss.Width(shortAge)-3, text.Clean(f.live.Gate.Summary)), gate.shortSummary())
	return f.ruled(f.width, f.paint(gate.ink(), summary), age, shortAge)
}
