package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// margin is the space left free at either side.
func (m *model) margin() int {
	switch {
	case m.width < 34:
		return 0
	case m.width < 100:
		return 1
	}
	return 2
}

func (m *model) innerWidth() int { return m.width - 2*m.margin() }

// tabCount returns how many of the views have a tab.
func (m *model) tabCount() View {
	if len(m.live.Overview) < 2 {
		return AccountsView
	}
	return views
}

func (m *model) header() header {
	h := header{common: m.common, width: m.innerWidth(), current: m.current, roomy: m.height >= 28}
	if m.height > 0 {
		h.count = m.tabCount()
	}
	if m.showHelp {
		h.current = views
	}
	return h
}

func (m *model) footer() footer {
	return footer{common: m.common, width: m.innerWidth(), screenHeight: m.height, bindings: m.bindings(), message: m.message}
}

// layOut draws the current page into the viewport, which gets the rows that the header and the footer leave.
func (m *model) layOut() {
	const printed = 22 // A printed page aims for this many rows.
	height := printed
	if m.height > 0 {
		height = max(m.height-heightOf(m.header().view())-heightOf(m.footer().view()), 0)
	}
	m.viewport.SetWidth(m.innerWidth())
	m.viewport.SetHeight(height)
	m.viewport.SetContent(m.page().view(m.innerWidth(), height))
}

// frame draws the whole screen.
func (m *model) frame() string {
	var screen string
	if m.height == 0 {
		screen = joinRows(m.header().view(), stack(m.viewport.GetContent(), m.footer().status()))
	} else {
		screen = joinRows(m.header().view(), m.viewport.View(), m.footer().view())
	}
	// A style with a margin would measure every row several times, which is a third of a frame's cost.
	rows, margin := strings.Split(screen, "\n"), strings.Repeat(" ", m.margin())
	if m.height > 0 {
		rows = rows[:min(len(rows), m.height)]
	}
	for i, row := range rows {
		rows[i] = strings.TrimRight(margin+ansi.Truncate(row, max(m.innerWidth(), 1), ""), " ")
	}
	return strings.Join(rows, "\n")
}
