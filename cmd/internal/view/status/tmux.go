package status

import (
	"strings"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/theme"
)

// tmux returns a row for status-right. There "#" opens a style or a command.
func tmux(accounts []Account, look theme.Look) string {
	return oneRow(accounts, look, func(ink theme.Ink, s string) string {
		s = strings.ReplaceAll(text.Clean(s), "#", "##")
		color := look.Color(ink)
		if color == "" {
			return s
		}
		if color[0] != '#' {
			color = "colour" + color
		}
		return "#[fg=" + color + "]" + s + "#[default]"
	}) + "\n"
}

// oneRow gives accounts to another program's bar, each after its name.
func oneRow(accounts []Account, look theme.Look, paint func(theme.Ink, string) string) string {
	var parts []string
	for _, a := range accounts {
		part := summary(a.Snapshot, look, paint)
		if a.Name != "" {
			part = paint(theme.Plain, a.Name+": ") + part
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "   ")
}

// summary gives one snapshot as "ORANGE 5h 80% 2h00m · week 41%". The zone and
// the binding limit come first, since such bars cut the end off.
func summary(snap usage.Snapshot, look theme.Look, paint func(theme.Ink, string) string) string {
	figure := func(l usage.Limit, left string) string {
		s := l.Key.Label() + " " + text.Percent(l.Used) + left
		if l.Stale {
			s += " (" + text.Span(l.Age()) + " old)"
		}
		return s
	}
	var parts []string
	binding, found := snap.Binding()
	if found {
		left := ""
		if binding.Started() {
			left = " " + text.Span(binding.Left())
		}
		parts = append(parts, paint(draw.Ink(binding.Zone), strings.ToUpper(binding.Zone.String())+" "+figure(binding, left)))
	}
	if snap.Waiting.Agents > 0 {
		parts = append(parts, paint(theme.Time, snap.Waiting.Sentence(snap.Now)))
	}
	for _, l := range snap.Limits {
		if l.Key != binding.Key {
			parts = append(parts, paint(draw.Ink(l.Zone), figure(l, "")))
		}
	}
	if today := snap.Today; today != nil {
		parts = append(parts, paint(todayInk(*today), "today "+today.String()))
	}
	if unused := snap.Expiring(); unused > 0 {
		parts = append(parts, paint(theme.Green, "~"+text.Percent(unused)+" will expire unused"))
	}
	switch {
	case parts != nil:
		return strings.Join(parts, draw.Glyph(look, " · ", " | "))
	case snap.Credits != nil:
		return paint(theme.Plain, snap.Credits.String())
	}
	return paint(theme.Plain, "usage unknown")
}
