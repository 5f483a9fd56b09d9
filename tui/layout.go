package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/theme"
)

// A panel is rows of text. The functions here put panels together.

const (
	// gutter is the space between panels that sit side by side.
	gutter = 4
	// narrowest is the least width of such a panel.
	narrowest = 34
)

// columns returns how many panels, of those wanted, fit side by side, and how wide each is.
func columns(width, wanted int) (n, each int) {
	n = max(min(wanted, (width+gutter)/(narrowest+gutter)), 1)
	return n, (width - (n-1)*gutter) / n
}

// stack puts panels under each other, with an empty row between them.
func stack(panels ...[]string) []string {
	var rows []string
	for _, panel := range panels {
		if len(rows) > 0 && len(panel) > 0 {
			rows = append(rows, "")
		}
		rows = append(rows, panel...)
	}
	return rows
}

// beside puts panels side by side. All but the last are of one width.
func beside(width int, panels ...[]string) []string {
	var rows []string
	for i, panel := range panels {
		for y, row := range panel {
			if y == len(rows) {
				rows = append(rows, "")
			}
			rows[y] = text.Pad(rows[y], i*(width+gutter)) + row
		}
	}
	return rows
}

// grid puts panels n to a line.
func grid(n, width int, panels ...[]string) []string {
	var rows []string
	for line := range slices.Chunk(panels, n) {
		rows = stack(rows, beside(width, line...))
	}
	return rows
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func padLeft(s string, width int) string { return spaces(width-text.Width(s)) + s }

// first returns the first of several wordings that fits, or "".
func first(width int, wordings ...string) string {
	for _, s := range wordings {
		if text.Width(s) <= width {
			return s
		}
	}
	return ""
}

// spread puts left and the first of rights that fits at the two ends of a row.
func spread(width int, left string, rights ...string) string {
	room := width - text.Width(left)
	return left + padLeft(first(room-2, rights...), room)
}

// A pen draws the small parts that every view has.
type pen struct{ theme.Look }

func (p pen) dim(s string) string { return p.Paint(theme.Dim, s) }

func (p pen) rule(width int) string {
	return p.Faint(theme.Dim, strings.Repeat(p.Glyph("─", "-"), max(width, 0)))
}

// list joins the parts that are not empty.
func (p pen) list(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), p.Separator())
}

// cell makes text from outside exactly width cells wide.
func (p pen) cell(s string, width int) string { return text.Pad(p.clip(s, width), width) }

// clip makes text from outside at most width cells wide.
func (p pen) clip(s string, width int) string {
	return text.Truncate(text.Clean(s), width, p.Ellipsis())
}

// heading opens a panel: its title, a rule, and the first of the notes that fits.
func (p pen) heading(width int, title string, notes ...string) string {
	return p.ruled(width, p.Bold(theme.Plain, title), notes...)
}

// ruled is spread with a rule between the two ends.
func (p pen) ruled(width int, title string, notes ...string) string {
	title += " "
	room := width - text.Width(title)
	note := first(room-2, notes...)
	if note != "" {
		note = " " + note
	}
	return title + p.rule(room-text.Width(note)) + note
}

// prose wraps a sentence, which may be from outside, in one colour.
func (p pen) prose(width int, ink theme.Ink, s string) []string {
	const measure = 100 // longer lines are hard to follow
	if s == "" {
		return nil
	}
	width = min(max(width, 1), measure)
	// Wrap lets a row overrun where it ends in hyphens.
	rows := strings.Split(ansi.Hardwrap(ansi.Wrap(text.Clean(s), width, ""), width, false), "\n")
	for i, row := range rows {
		rows[i] = p.Paint(ink, row)
	}
	return rows
}

// indent moves a panel to the right.
func indent(by int, rows []string) []string {
	for i, row := range rows {
		rows[i] = spaces(by) + row
	}
	return rows
}
