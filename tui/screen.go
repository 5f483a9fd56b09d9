package tui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

// View is one of the dashboard's pages.
type View int

// The views, in the order of their number keys.
const (
	NowView View = iota
	SpendView
	HistoryView
	GateView
	views
)

func (v View) String() string { return [...]string{"Now", "Spend", "History", "Gate"}[v] }

// A screen is all that a frame is drawn from.
type screen struct {
	pen
	// A height of 0 is a page that is printed: as long as it needs, with no keys.
	width, height int

	live    Live
	history *History // nil while it loads
	spend   *Spend   // likewise

	view   View
	chosen usage.Key // "" follows the binding limit
	help   bool
	scroll int
	flash  string // the answer to the last key
}

// margin is the space left free at either side.
func (s screen) margin() int {
	switch {
	case s.width < 34:
		return 0
	case s.width < 100:
		return 1
	}
	return 2
}

func (s screen) inner() int { return s.width - 2*s.margin() }

// parts returns the rows above the body, the body, and how many of its rows show.
func (s screen) parts() (top, body []string, room int) {
	const page = 22 // the rows that a printed body aims for
	top = s.header()
	if room = page; s.height > 0 {
		if s.height >= 28 {
			top = append(top, "")
		}
		room = max(s.height-len(top)-len(s.footer(0)), 0)
	}
	draw := [...]func(width, height int) []string{s.nowView, s.spendView, s.historyView, s.gateView}[s.view]
	if s.help {
		draw = s.helpView
	}
	return top, draw(s.inner(), room), room
}

// lastScroll returns how far the body can be scrolled, and how many rows show.
func (s screen) lastScroll() (last, room int) {
	_, body, room := s.parts()
	return max(len(body)-room, 0), room
}

// frame draws the screen.
func (s screen) frame() string {
	top, body, room := s.parts()
	var rows []string
	if s.height == 0 {
		rows = slices.Concat(top, stack(body, []string{s.status(s.inner())}))
	} else {
		hidden := max(len(body)-room, 0)
		from := min(s.scroll, hidden)
		shown := make([]string, room)
		copy(shown, body[from:])
		rows = slices.Concat(top, shown, s.footer(hidden-from))
		rows = rows[:min(len(rows), s.height)]
	}
	for i, row := range rows {
		rows[i] = strings.TrimRight(spaces(s.margin())+text.Truncate(row, s.inner(), ""), " ")
	}
	return strings.Join(rows, "\n")
}

// A tab is where a view's name stands in the header.
type tab struct {
	label     string
	x, y, end int
}

// tabs share the title's row where there is room.
func (s screen) tabs() (tabs [views]tab) {
	x, y, gap := 0, 1, 2
	if s.inner() >= 76 {
		x, y, gap = max(28, s.inner()/2-18), 0, 3
	}
	for v := range views {
		label := s.dim(v.String())
		if v == s.view && !s.help {
			label = s.Bold(theme.Accent, v.String())
		}
		if s.inner() >= 33 {
			label = s.dim(strconv.Itoa(int(v)+1)) + " " + label
		}
		tabs[v] = tab{label, x, y, x + text.Width(label)}
		x = tabs[v].end + gap
	}
	return tabs
}

func (s screen) header() []string {
	width, tabs := s.inner(), s.tabs()
	zone := s.live.Snapshot.Zone()
	badge := s.Badge(bar.Ink(zone), strings.ToUpper(zone.String()))
	room := width - text.Width(badge) - 1
	if tabs[0].y == 0 {
		room = tabs[0].x - 2
	}
	rows := []string{s.title(room), ""}[:tabs[0].y+1]
	if s.height > 0 {
		for _, tab := range tabs {
			rows[tab.y] = text.Pad(rows[tab.y], tab.x) + tab.label
		}
	}
	rows[0] += padLeft(badge, width-text.Width(rows[0]))

	rule := s.rule(width)
	if on := tabs[s.view]; s.height > 0 && !s.help {
		rule = s.rule(on.x) + s.Paint(theme.Accent, strings.Repeat(s.Glyph("━", "="), on.end-on.x)) + s.rule(width-on.end)
	}
	return slices.Concat(s.banner(width), rows, []string{rule})
}

// title names the plan and, where there are several, the account.
func (s screen) title(width int) string {
	name, plan := s.Bold(theme.Plain, "glidepath"), s.dim(text.Clean(s.live.Plan))
	if len(s.live.Accounts) < 2 {
		return first(width, s.list(name, plan), name)
	}
	account := s.Bold(theme.Plain, s.clip(s.live.Account.Label, width))
	return first(width, s.list(name, account, plan), s.list(account, plan), account)
}

// banner marks made-up data, and says how to get one's own.
func (s screen) banner(width int) []string {
	if !s.live.Demo {
		return nil
	}
	badge := s.Badge(theme.Accent, "DEMO") + " "
	install := s.Paint(theme.Accent, "glidepath install")
	return []string{badge + first(width-text.Width(badge),
		"Made-up data. To see your own, log in to Claude Code and run "+install,
		"To connect, log in to Claude Code and run "+install,
		"connect: "+install,
		"run "+install,
	)}
}

// footer draws the state of things and the main keys. below is how many rows are still to scroll to.
func (s screen) footer(below int) []string {
	width := s.inner()
	var more string
	if below > 0 {
		more = "  " + s.Paint(theme.Accent, s.Glyph("↓", "v")+strconv.Itoa(below))
	}
	room := width - text.Width(more)
	rows := []string{text.Pad(s.hints(room), room) + more}
	if s.height >= 16 {
		rows = slices.Insert(rows, 0, s.status(width))
	}
	if s.height >= 24 {
		rows = slices.Insert(rows, 0, "")
	}
	// An answer covers the keys, and goes on upwards if it must.
	answer := s.prose(width, theme.Accent, s.flash)
	if len(answer) > 0 {
		rows = append(rows[:max(len(rows)-len(answer), 0)], answer...)
	}
	return rows
}

// status is a rule between what the gate does and how old the figures are.
func (s screen) status(width int) string {
	var age, old string
	if l, found := s.chosenLimit(); found {
		ink := theme.Dim
		if l.Stale {
			ink = theme.Yellow
		}
		age, old = s.Paint(ink, "read "+text.Span(l.Age())+" ago"), s.Paint(ink, text.Span(l.Age())+" old")
	}
	if trouble, _ := s.live.Snapshot.Poll.Trouble(); trouble != "" {
		old = s.Paint(theme.Yellow, trouble)
		age = s.list(old, age)
	}
	long, short := s.gateWords()
	return s.ruled(width, cmp.Or(first(width-text.Width(old)-3, long), short), age, old)
}

// chosenLimit returns the limit that the arrow keys are on.
func (s screen) chosenLimit() (usage.Limit, bool) {
	snap := s.live.Snapshot
	if l, found := snap.Limit(s.chosen); found {
		return l, true
	}
	if l, found := snap.Binding(); found || len(snap.Limits) == 0 {
		return l, found
	}
	return snap.Limits[0], true
}
