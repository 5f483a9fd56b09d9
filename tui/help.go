package tui

import (
	"charm.land/bubbles/v2/key"

	"github.com/glidepath/glidepath/usage/theme"
)

// termWidth is the width of the help's first column.
const termWidth = 10

// helpPage lists the keys, and says what the marks mean.
type helpPage struct {
	*styles
	listed []binding
}

func (helpPage) bindings() []binding { return nil }

func (p helpPage) view(width, _ int) string {
	n, each := columns(min(width, 130), 2)
	var keys []key.Binding
	for _, b := range p.listed {
		if b.Help().Desc != "" {
			keys = append(keys, b.enabledIf(true).Binding)
		}
	}
	marks := p.heading(each, "Marks")
	for _, mark := range [][2]string{
		{"used", "the budget that is gone; keep it near the time bar"},
		{"time", "the part of the window that is gone"},
		{p.glyph("▒▒▒", "+++"), "reserved for agents that no reading shows yet"},
		{"points", "percent of a limit; who took them is an estimate"},
		{"~81", "includes a guess at what went before the first reading"},
		{p.pointer(), "the session in this tmux window, or what is selected"},
		{p.busyMark(), "a session at work"},
		{"today", "the points of the week that today has used, and its allowance"},
	} {
		marks = joinRows(marks, hanging(termWidth, mark[0], p.prose(each-termWidth, theme.Plain, mark[1])))
	}
	return flow(n, each, joinRows(p.heading(each, "Keys"), p.help.FullHelpView([][]key.Binding{keys})), marks)
}
