package tui

import (
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage/theme"
)

// decisionList draws the gate's decisions, newest first. Each one's time has the colour of its zone.
type decisionList struct {
	*styles
	decisions []tuidata.Decision
	now       time.Time
}

// view lists as many decisions as a height has room for.
func (l decisionList) view(width, height int) string {
	const dayLayout = "Mon Jan 2"
	clockWidth := 0
	for _, d := range l.decisions {
		clockWidth = max(clockWidth, len(l.clock.TimeOfDay(l.minute(d)))+1)
	}
	var entries []string
	day, used := l.now.Format(dayLayout), 1
	for _, d := range l.decisions {
		// The first sentence says what the gate did, and the rest why.
		what, why, _ := strings.Cut(d.Reason, ". ")
		words := joinRows(l.prose(width-clockWidth, theme.Plain, sentence(what)), l.prose(width-clockWidth, theme.Dim, why))
		entry := hanging(clockWidth, l.paint(draw.Ink(d.Zone), l.clock.TimeOfDay(l.minute(d))), words)
		if date := l.minute(d).Format(dayLayout); date != day {
			day, entry = date, joinRows(l.dim(date), entry)
			if len(entries) > 0 {
				entry = "\n" + entry
			}
		}
		used += heightOf(entry)
		if used > height {
			break
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return ""
	}
	return joinRows(l.heading(width, "What the gate did"), joinRows(entries...))
}

// minute truncates a decision's time, as every view does with a past event.
func (l decisionList) minute(d tuidata.Decision) time.Time {
	return d.At.Truncate(time.Minute).In(l.now.Location())
}
