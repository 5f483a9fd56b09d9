package tui

import (
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

// header is the title, the tabs and the zone, over a rule.
type header struct {
	*common
	width int
	// count is the number of tabs. current is past them if none is open.
	count, current View
	// roomy adds an empty row.
	roomy bool
}

// A tab is a view's label, with the columns that it takes.
type tab struct {
	label      string
	start, end int
}

// tabsInTitleRow reports whether there is room for the tabs beside the title.
func (h header) tabsInTitleRow() bool { return h.width >= 76+10*int(max(h.count-AccountsView, 0)) }

// tabs returns the fullest form of the tabs that fits.
func (h header) tabs() []tab {
	if h.tabsInTitleRow() {
		return h.placeTabs(max(28, h.width/2-18-6*int(max(h.count-AccountsView, 0))), 3, true, false)
	}
	for _, tabs := range [][]tab{h.placeTabs(0, 2, true, false), h.placeTabs(0, 2, false, false), h.placeTabs(0, 2, false, true)} {
		if len(tabs) == 0 || tabs[len(tabs)-1].end <= h.width {
			return tabs
		}
	}
	return h.placeTabs(0, 1, false, true)
}

func (h header) placeTabs(x, gap int, numbered, short bool) (tabs []tab) {
	for v := range h.count {
		name := v.title()
		if short && v == AccountsView {
			name = "All"
		}
		label := h.dim(name)
		if v == h.current {
			label = h.bold(theme.Accent, name)
		}
		if numbered {
			label = h.dim(strconv.Itoa(int(v)+1)) + " " + label
		}
		tabs = append(tabs, tab{label, x, x + lipgloss.Width(label)})
		x = tabs[v].end + gap
	}
	return tabs
}

// tabAt returns the view whose tab is at a cell.
func (h header) tabAt(x, y int) (View, bool) {
	row := heightOf(h.banner())
	if !h.tabsInTitleRow() {
		row++
	}
	for v, tab := range h.tabs() {
		if y == row && x >= tab.start && x < tab.end {
			return View(v), true
		}
	}
	return 0, false
}

func (h header) view() string {
	tabs, badge := h.tabs(), h.zoneBadge(h.live.Snapshot.Zone())
	withTabs := func(row string) string {
		for _, tab := range tabs {
			row = alignLeft(tab.start, row) + tab.label
		}
		return row
	}
	title, below := h.title(h.width-lipgloss.Width(badge)-1), ""
	if h.tabsInTitleRow() && len(tabs) > 0 {
		title = withTabs(h.title(tabs[0].start - 2))
	} else {
		below = withTabs("")
	}
	rule := h.rule(h.width)
	if h.current < h.count {
		open := tabs[h.current]
		rule = h.rule(open.start) + h.paint(theme.Accent, strings.Repeat(h.glyph("━", "="), open.end-open.start)) + h.rule(h.width-open.end)
	}
	if h.roomy {
		rule += "\n"
	}
	return joinRows(h.banner(), title+alignRight(h.width-lipgloss.Width(title), badge), below, rule)
}

func (s *styles) zoneBadge(zone pace.Zone) string {
	return s.badge(draw.Ink(zone), strings.ToUpper(zone.String()))
}

// title names the plan and, where there are several, the account.
func (h header) title(width int) string {
	program, plan := h.bold(theme.Plain, "glidepath"), h.dim(text.Clean(h.live.Plan))
	if len(h.live.Accounts) < 2 {
		return firstFit(width, h.list(program, plan), program)
	}
	account := h.bold(theme.Plain, h.clip(accountName(h.live.Account), width))
	return firstFit(width, h.list(program, account, plan), h.list(account, plan), account)
}

// banner marks made-up data, and says how to get one's own.
func (h header) banner() string {
	if !h.live.Demo {
		return ""
	}
	badge := h.badge(theme.Accent, "DEMO") + " "
	install := h.paint(theme.Accent, "glidepath install")
	return badge + firstFit(h.width-lipgloss.Width(badge),
		"Made-up data. To see your own, log in to Claude Code and run "+install,
		"To connect, log in to Claude Code and run "+install,
		"connect: "+install,
		"run "+install,
	)
}
