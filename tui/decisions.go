package tui

import (
	"strconv"
	"time"

	"charm.land/lipgloss/v2"

	models "github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

// decisionList draws the gate's latest decisions, newest first.
type decisionList struct {
	*styles
	decisions []Decision
	now       time.Time
}

// view lists as many decisions as a height has room for.
func (l decisionList) view(width, height int) string {
	if len(l.decisions) == 0 {
		return lines(l.heading(width, "Decisions"), l.prose(width, theme.Dim, "none yet: they come when a session starts an agent"))
	}
	const dayLayout = "Mon Jan 2"
	clockWidth, verdictWidth := 0, 0
	for _, d := range l.decisions {
		clockWidth = max(clockWidth, len(text.TimeOfDay(l.minute(d)))+1)
		verdictWidth = max(verdictWidth, lipgloss.Width(l.clip(d.Verdict, len("downgrade")))+1)
	}
	var entries []string
	day, used := l.now.Format(dayLayout), 1
	for _, d := range l.decisions {
		entry := l.entry(d, width, clockWidth, verdictWidth)
		if date := l.minute(d).Format(dayLayout); date != day {
			day, entry = date, lines(date, entry)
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
	return lines(l.heading(width, "Decisions"), lines(entries...))
}

// minute truncates a decision's time, as every view does with a past event.
func (l decisionList) minute(d Decision) time.Time {
	return d.At.Truncate(time.Minute).In(l.now.Location())
}

// entry has the reason beside the decision on a wide screen, and otherwise under it.
func (l decisionList) entry(d Decision, width, clockWidth, verdictWidth int) string {
	const subjectWidth = 32
	lead := alignLeft(clockWidth, l.dim(text.TimeOfDay(l.minute(d)))) + alignLeft(verdictWidth, l.bold(bar.Ink(d.Zone), l.clip(d.Verdict, verdictWidth-1)))
	room := width - clockWidth - verdictWidth
	subject, model := d.Type, ""
	if d.Agents > 1 {
		subject = strconv.Itoa(d.Agents) + l.glyph("× ", "x ") + subject
	}
	if d.Model != "" {
		model = l.dim(" on " + l.clip(models.Name(d.Model, 12), 12))
	}
	subject = l.clip(subject, min(room, subjectWidth))
	if width >= 84 {
		return hanging(clockWidth+verdictWidth+subjectWidth+2, lead+firstFit(subjectWidth, subject+model, subject), l.prose(room-subjectWidth-2, theme.Dim, d.Reason))
	}
	entry := lead + firstFit(room, subject+model, subject)
	if d.Reason == "" {
		return entry
	}
	return lines(entry, hanging(clockWidth, "", l.prose(width-clockWidth, theme.Dim, d.Reason)))
}
