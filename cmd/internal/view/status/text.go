package status

import (
	"fmt"
	"strings"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

const barWidth = 20

func plain(snap usage.Snapshot, look theme.Look) string {
	var b strings.Builder
	labelWidth := len("credits")
	for _, l := range snap.Limits {
		labelWidth = max(labelWidth, text.Width(l.Key.Label()))
	}
	row := func(label, rest string) { fmt.Fprintln(&b, text.Pad(label, labelWidth), rest) }

	switch binding, found := snap.Binding(); {
	case found:
		fmt.Fprintln(&b, look.Bold(bar.Ink(binding.Zone), strings.ToUpper(binding.Zone.String())), binding.Key.Label(), binding.Outlook())
	case snap.Credits != nil:
		b.WriteString("This plan has no usage limit, only spend.\n")
	case len(snap.Limits) == 0:
		b.WriteString("No reading yet: usage is unknown.\nRun `glidepath install`, then send a prompt in Claude Code.\n")
	}
	for _, l := range snap.Limits {
		pair := bar.Pair{Used: l.Used, Elapsed: l.Elapsed, Zone: l.Zone}
		b.WriteString("\n")
		row(l.Key.Label(), fmt.Sprintf("%s %4s  %s", pair.Budget(barWidth, look), text.Percent(l.Used), strings.Join(notes(l), ", ")))
		clock := "not started"
		if l.Started() {
			clock = "resets " + text.Clock(l.ResetsAt, snap.Now) + ", in " + text.Span(l.Left())
		}
		row(look.Paint(theme.Dim, "time"), fmt.Sprintf("%s %4s  %s", pair.Time(barWidth, look), text.Percent(l.Elapsed), clock))
	}

	b.WriteString("\n")
	if snap.Credits != nil {
		row("credits", snap.Credits.String())
	}
	if snap.Context.Tokens != nil {
		row("context", snap.Context.String())
	}
	row("poll", polling(snap))
	if snap.Poll.Detail != "" {
		row("", snap.Poll.Detail)
	}
	return b.String()
}

func notes(l usage.Limit) []string {
	notes := []string{l.Zone.String()}
	if _, runsOut := l.RunsOut(); runsOut {
		notes = append(notes, l.Outlook())
	} else if l.Started() && l.Used < 100 {
		notes = append(notes, "about "+text.Percent(l.Forecast(l.ResetsAt))+" at the reset")
	}
	if l.Stale {
		notes = append(notes, text.Span(l.Age())+" old")
	}
	return notes
}

func polling(snap usage.Snapshot) string {
	if what, advice := snap.Poll.Trouble(); what != "" {
		return what + ": " + advice
	}
	switch snap.Poll.State {
	case usage.PollOff:
		return "off"
	case usage.PollOK:
		if snap.Poll.NextAt.After(snap.Now) {
			return "ok, next at " + text.Clock(snap.Poll.NextAt, snap.Now)
		}
	}
	return "due"
}
