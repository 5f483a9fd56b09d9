package tui

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

// lowestChart is the least height of a burn-up panel.
const lowestChart = 8

// burnUp is a limit's chart as a panel of its own.
func (s screen) burnUp(l usage.Limit, width, height int) []string {
	if !l.Started() {
		return nil
	}
	return append([]string{s.heading(width, s.clip(l.Key.Label(), width/2)+" burn-up", s.legend(l)...)}, s.chart(l, width, height-1)...)
}

func (s screen) legend(l usage.Limit) []string {
	ink := bar.Ink(l.Zone)
	used := s.Paint(ink, s.Glyph("⣶⣶", "##")) + s.dim(" used  ")
	forecast := s.Paint(ink, s.Glyph("⠂⠂", "++")) + s.dim(" forecast  ")
	even := s.Paint(theme.Time, s.Glyph("⠒⠒", "..")) + s.dim(" even pace")
	return []string{used + forecast + even, forecast + even, even}
}

// The layers of a chart. A cell has one colour, so it shows only its first layer with a dot.
const (
	usedLine = iota
	usedArea
	spentLine // the forecast, once it has reached 100
	forecastLine
	evenLine
	layers
)

// A canvas is braille cells of two by four dots, with the origin at the lower left.
type canvas struct {
	width, height int
	cells         [][layers]rune
}

// level returns the row of dots for a percentage.
func (c canvas) level(percent float64) int {
	return int(math.Round(min(max(percent, 0), 100) / 100 * float64(4*c.height-1)))
}

// stroke sets a column of dots, both ends included.
func (c canvas) stroke(layer, x, from, to int) {
	bits := [2][4]rune{{0x40, 0x04, 0x02, 0x01}, {0x80, 0x20, 0x10, 0x08}}
	for y := max(min(from, to), 0); y <= max(from, to); y++ {
		c.cells[y/4*c.width+x/2][layer] |= bits[x%2][y%4]
	}
}

// chart draws use against time over one window: what was used, the even pace,
// the forecast and now. Its plot lines up with the bars.
func (s screen) chart(l usage.Limit, width, height int) []string {
	if !l.Started() || width <= 2*side {
		return nil
	}
	c := canvas{width: width - 2*side, height: max(min(height-2, width*2/5, 24), lowestChart-3)}
	c.cells = make([][layers]rune, c.width*c.height)
	today := s.plot(c, l) / 2

	ink := bar.Ink(l.Zone)
	var rows []string
	for y := c.height - 1; y >= 0; y-- {
		row := s.axis(y, c.height) + s.paintRow(c.cells[y*c.width:][:c.width], today, ink)
		if end := l.Forecast(l.ResetsAt); end >= 100 && y == c.height-1 {
			row += padLeft(s.Paint(theme.Red, "out"), side)
		} else if y == c.level(end)/4 {
			row += padLeft(s.Paint(ink, text.Percent(end)), side)
		}
		rows = append(rows, row)
	}
	foot := s.Faint(theme.Dim, s.Glyph("└", "+")) + s.rule(today) + s.dim(s.Glyph("┴", "+")) + s.rule(c.width-today-1)
	return append(rows, spaces(side-1)+foot, spaces(side)+s.timeAxis(l, c.width, today))
}

// axis draws one row, counted from below, of a scale from 0 to 100.
func (s screen) axis(y, height int) string {
	label, line := "", s.Glyph("┤", "|")
	switch {
	case y == height-1:
		label = "100"
	case y == 0:
		label = "0"
	case y == height/2 && (height%2 == 1 || height > 8): // else no row is near enough
		label = "50"
	default:
		line = s.Glyph("│", "|")
	}
	return s.dim(padLeft(label, side-2)) + " " + s.Faint(theme.Dim, line)
}

// paintRow draws cells, each run of one layer in one stroke.
func (s screen) paintRow(cells [][layers]rune, now int, ink theme.Ink) string {
	var row, run strings.Builder
	last := 0
	flush := func() {
		paint := s.Paint
		if last == usedArea || last == layers {
			paint = s.Faint
		}
		row.WriteString(paint([...]theme.Ink{ink, ink, theme.Red, ink, theme.Time, theme.Dim}[last], run.String()))
		run.Reset()
	}
	for x, cell := range cells {
		layer, glyph := s.glyph(cell, x == now)
		if layer != last {
			flush()
		}
		run.WriteString(glyph)
		last = layer
	}
	flush()
	return row.String()
}

// glyph returns what a cell shows, and of which layer.
func (s screen) glyph(cell [layers]rune, now bool) (int, string) {
	for layer, dots := range cell {
		if dots == 0 {
			continue
		}
		if layer <= usedArea { // the even pace shows through as a gap
			dots = cell[usedLine] | cell[usedArea]&^cell[evenLine]
		}
		return layer, s.Glyph(string(0x2800+dots), "#:x+."[layer:layer+1])
	}
	if now {
		return layers, s.Glyph("┊", "|")
	}
	return layers, " "
}

// plot draws the curves, and returns the column of dots that is now.
func (s screen) plot(c canvas, l usage.Limit) int {
	var trail []usage.Reading
	if s.history != nil {
		trail = slices.DeleteFunc(slices.Clone(s.history.Trails[l.Key]), func(r usage.Reading) bool { return !r.SameWindow(l.Reading) })
	}
	trail = append(trail, l.Reading)
	last, step := 2*c.width-1, l.Key.Length()/time.Duration(2*c.width-1)
	column := func(t time.Time) int { return min(max(int((t.Sub(l.Start())+step/2)/step), 0), last) }
	now, known := column(s.live.Snapshot.Now), column(trail[0].At)

	before, ahead := 0, c.level(l.Used)
	for x := range last + 1 {
		t := l.Start().Add(time.Duration(x) * step)
		even := c.level(l.ElapsedAt(t))
		c.stroke(evenLine, x, even, even)
		for len(trail) > 1 && (x == now || column(trail[1].At) <= x) {
			trail = trail[1:]
		}
		switch y := c.level(trail[0].Used); {
		case x > now && l.Forecast(t) >= 100:
			c.stroke(spentLine, x, c.level(100), c.level(100))
		case x > now:
			// Dots two apart, however steep it is.
			if y = c.level(l.Forecast(t)); x%2 == 1 || y-ahead > 1 {
				for dot := y; dot == y || dot > ahead+1; dot -= 2 {
					c.stroke(forecastLine, x, dot, dot)
				}
				ahead = y
			}
		case x < min(known, now): // nothing was read yet, but the window began at 0
			before = y * x / known
			if x%2 == 0 {
				c.stroke(forecastLine, x, before, before)
			}
		default:
			c.stroke(usedLine, x, min(before+1, y), y)
			c.stroke(usedArea, x, 0, y)
			before = y
		}
	}
	return now
}

// timeAxis labels a window's start, now and reset. Now has the right of way.
func (s screen) timeAxis(l usage.Limit, width, now int) string {
	layout := "15:04"
	if l.Key != usage.FiveHour {
		layout = "Jan 2"
	}
	spell := func(t time.Time) string {
		return t.Round(time.Minute).In(s.live.Snapshot.Now.Location()).Format(layout)
	}
	at := max(min(now-1, width-len("now")), 0)
	start := first(at-1, spell(l.Start()))
	room := width - at - len("now")
	// Late in the window, the reset moves out under the figures.
	return s.dim(text.Pad(start, at)) + "now" + s.dim(padLeft(first(room+side, " "+spell(l.ResetsAt)), room))
}
