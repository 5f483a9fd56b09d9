package report

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

const (
	gap = "  "
	// Names are cut to roomyName cells before any column goes, and to tightName
	// before one that is needed does.
	roomyName, tightName = 28, 12
	shortBar, longBar    = 10, 20
)

// page is output for people, no wider than the terminal.
type page struct {
	strings.Builder
	look  theme.Look
	width int
}

func newPage(env host.Env, cfg config.Config) *page {
	p := &page{look: cfg.Look(env, host.IsTerminal(env.Out)), width: width(env, env.Out)}
	if p.width <= 0 {
		p.width = 1 << 20
	}
	return p
}

// say writes a paragraph.
func (p *page) say(ink theme.Ink, words string) {
	const readable = 100
	for line := range strings.SplitSeq(ansi.Wrap(text.Clean(words), min(p.width, readable), ""), "\n") {
		p.line(p.look.Paint(ink, line))
	}
}

func (p *page) line(s string) {
	p.WriteString(text.Truncate(strings.TrimRight(s, " "), p.width, "") + "\n")
}

// column is one column of a grid. The first holds names, and the others figures.
type column struct {
	title string
	cells []string
	// bar, if set, draws the cells instead.
	bar func(row, width int) string
	// spare is how soon the column goes when room is short: the highest first, and
	// those up to 2 only once names are tight. A column at 0 stays.
	spare int
	left  bool
	width int
}

// grid writes columns side by side, under their titles.
func (p *page) grid(columns []column) {
	for i := range columns {
		c := &columns[i]
		if c.width = text.Width(c.title); c.bar != nil {
			c.width = shortBar
		}
		for _, cell := range c.cells {
			c.width = max(c.width, text.Width(cell))
		}
	}
	columns = p.fit(columns)
	for row := -1; row < len(columns[0].cells); row++ {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cell := p.look.Paint(theme.Dim, c.title)
			if row >= 0 && c.bar != nil {
				cell = c.bar(row, c.width)
			} else if row >= 0 {
				cell = c.cells[row]
			}
			if cell = p.shorten(cell, c.width); i == 0 || c.left || c.bar != nil {
				cells[i] = text.Pad(cell, c.width)
			} else {
				cells[i] = text.Pad("", c.width-text.Width(cell)) + cell
			}
		}
		p.line(strings.Join(cells, gap))
	}
}

// fit drops columns until the rest fit, then gives what room is left to the names and the bar.
func (p *page) fit(columns []column) []column {
	for {
		room, sparest := p.width, 0 // room is for the names
		for i, c := range columns[1:] {
			if room -= len(gap) + c.width; c.spare > columns[sparest].spare {
				sparest = i + 1
			}
		}
		names, needed := columns[0].width, roomyName
		if columns[sparest].spare <= 2 {
			needed = tightName
		}
		if room < min(names, needed) && sparest > 0 {
			columns = slices.Delete(columns, sparest, sparest+1)
			continue
		}
		columns[0].width = max(min(names, room), 1)
		if i := slices.IndexFunc(columns, func(c column) bool { return c.bar != nil }); i >= 0 {
			columns[i].width += min(max(room-names, 0), longBar-shortBar)
		}
		return columns
	}
}

// shorten cuts a path from the left, since its end is what tells it from others,
// and anything else from the right.
func (p *page) shorten(cell string, width int) string {
	if over := text.Width(cell) - width; over > 0 && strings.ContainsAny(cell, `/\`) {
		cell = ansi.TruncateLeft(cell, over+2, p.look.Ellipsis()) // a wide character may straddle the cut
	}
	return text.Truncate(cell, width, p.look.Ellipsis())
}
