// Package page lays out the output of report, history and why: paragraphs and
// tables for people, no wider than the terminal, and figures for programs.
package page

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"github.com/glidepath/glidepath/cmd/internal/terminal"
	"github.com/glidepath/glidepath/internal/draw"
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
	roomyProse           = 32
	shortBar, longBar    = 10, 20
)

// Page is output for people, no wider than Width.
type Page struct {
	strings.Builder
	Look  theme.Look
	Width int
}

// New returns an empty page for standard output.
func New(env host.Env, cfg config.Config) *Page {
	return &Page{Look: terminal.Look(env, cfg, env.Out), Width: cmp.Or(Width(env, env.Out), 1<<20)}
}

// Width returns the columns that a stream has, or 0 for any number.
func Width(env host.Env, stream io.Writer) int {
	columns := env.Columns()
	if file, ok := stream.(*os.File); ok && columns == 0 {
		columns, _, _ = term.GetSize(file.Fd()) // it fails off a terminal
	}
	return max(columns, 0)
}

// Say writes a paragraph.
func (p *Page) Say(ink theme.Ink, words string) { p.Hang("", ink, words) }

// Hang writes a paragraph to the right of a margin, which is blank after the first row.
func (p *Page) Hang(margin string, ink theme.Ink, words string) {
	const readable = 100
	indent := text.Width(margin)
	// Wrap would break a flag or a date after a hyphen.
	const hyphen, unbreakable = "-", "\u2011"
	wrapped := ansi.Wrap(strings.ReplaceAll(text.Clean(words), hyphen, unbreakable), max(min(p.Width, readable)-indent, 1), "")
	for row := range strings.SplitSeq(strings.ReplaceAll(wrapped, unbreakable, hyphen), "\n") {
		p.Row(margin + p.Look.Paint(ink, row))
		margin = strings.Repeat(" ", indent)
	}
}

// Row writes one row, cut to the page's width.
func (p *Page) Row(s string) {
	p.WriteString(text.Truncate(strings.TrimRight(s, " "), p.Width, "") + "\n")
}

// Column is one column of a grid. The first holds names, and the others figures.
type Column struct {
	Title string
	Cells []string
	// Bar, if set, draws the cells instead.
	Bar func(row, width int) string
	// Spare is how soon the column goes when room is short: the highest first, and
	// those up to 2 only once names are tight. A column at 0 stays.
	Spare int
	Left  bool
	// Prose marks names that are sentences. They get more room, and lose their end where a path loses its start.
	Prose bool

	width int
}

// Grid writes columns side by side, under their titles.
func (p *Page) Grid(columns []Column) {
	for i := range columns {
		c := &columns[i]
		c.width = text.Width(c.Title)
		if c.Bar != nil {
			c.width = shortBar
		}
		for _, cell := range c.Cells {
			c.width = max(c.width, text.Width(cell))
		}
	}
	columns = p.fit(columns)
	for row := -1; row < len(columns[0].Cells); row++ {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cell := p.Look.Paint(theme.Dim, c.Title)
			if row >= 0 && c.Bar != nil {
				cell = c.Bar(row, c.width)
			} else if row >= 0 {
				cell = c.Cells[row]
			}
			if !c.Prose {
				cell = p.shortenPath(cell, c.width)
			}
			cell = text.Truncate(cell, c.width, draw.Ellipsis(p.Look))
			if i == 0 || c.Left || c.Bar != nil {
				cells[i] = text.Pad(cell, c.width)
			} else {
				cells[i] = text.Pad("", c.width-text.Width(cell)) + cell
			}
		}
		p.Row(strings.Join(cells, gap))
	}
}

// fit drops columns until the rest fit, then gives what room is left to the names and the bar.
func (p *Page) fit(columns []Column) []Column {
	for {
		room, sparest := p.Width, 0 // room is for the names
		for i, c := range columns[1:] {
			room -= len(gap) + c.width
			if c.Spare > columns[sparest].Spare {
				sparest = i + 1
			}
		}
		names, needed := columns[0].width, roomyName
		if columns[0].Prose {
			needed = roomyProse
		}
		if columns[sparest].Spare <= 2 {
			needed = tightName
		}
		if room < min(names, needed) && sparest > 0 {
			columns = slices.Delete(columns, sparest, sparest+1)
			continue
		}
		columns[0].width = max(min(names, room), 1)
		if i := slices.IndexFunc(columns, func(c Column) bool { return c.Bar != nil }); i >= 0 {
			columns[i].width += min(max(room-names, 0), longBar-shortBar)
		}
		return columns
	}
}

// shortenPath cuts a path from the left, since its end is what tells it from others.
func (p *Page) shortenPath(cell string, width int) string {
	if over := text.Width(cell) - width; over > 0 && strings.ContainsAny(cell, `/\`) {
		return ansi.TruncateLeft(cell, over+2, draw.Ellipsis(p.Look)) // a wide character may straddle the cut
	}
	return cell
}
