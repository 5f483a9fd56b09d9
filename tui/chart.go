package tui

import (
	"math"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

// minChartHeight is the least height of a burn-up panel.
const minChartHeight = 8

// chart draws use against time over one window: what was used, the even pace, the forecast and now.
type chart struct {
	*styles
	limit usage.Limit
	now   time.Time
	// trail is the window's readings, oldest first. The limit's own is the last.
	trail []usage.Reading
}

// panel is the chart under a heading.
func (ch chart) panel(width, height int) string {
	if !ch.limit.Started() {
		return ""
	}
	return joinRows(ch.heading(width, ch.clip(ch.limit.Key.Label(), width/2)+" burn-up", ch.legend()...), ch.view(width, height-1))
}

// legend returns the legend in several lengths, the longest first.
func (ch chart) legend() []string {
	ink := draw.Ink(ch.limit.Zone)
	used := ch.paint(ink, ch.glyph("⣶⣶", "##")) + ch.dim(" used  ")
	forecast := ch.paint(ink, ch.glyph("⠂⠂", "++")) + ch.dim(" forecast  ")
	even := ch.paint(theme.Time, ch.glyph("⠒⠒", "..")) + ch.dim(" even pace")
	return []string{used + forecast + even, forecast + even, even}
}

// The layers of a chart. A cell has one colour, so it shows only its first layer with a dot.
const (
	usedCurve = iota
	usedArea
	spentCurve // the forecast, once it has reached 100
	forecastCurve
	evenCurve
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

// view draws the chart so that its plot is aligned with the bars.
func (ch chart) view(width, height int) string {
	l := ch.limit
	if !l.Started() || width <= 2*labelWidth {
		return ""
	}
	c := canvas{width: width - 2*labelWidth, height: max(min(height-2, width*2/5, 24), minChartHeight-3)}
	c.cells = make([][layers]rune, c.width*c.height)
	now := ch.plot(c) / 2

	ink, end := draw.Ink(l.Zone), l.Forecast(l.ResetsAt)
	endLabel := ch.paint(ink, text.Percent(end))
	if ch.runsOutAt(l.ResetsAt) {
		endLabel = ch.paint(theme.Red, "out")
	}
	var rows []string
	for y := c.height - 1; y >= 0; y-- {
		row := drawAxis(ch.styles, y, c.height) + ch.paintRow(c.cells[y*c.width:][:c.width], now, ink)
		if y == c.level(end)/4 {
			row += alignRight(labelWidth, endLabel)
		}
		rows = append(rows, row)
	}
	foot := draw.Faint(ch.look, theme.Dim, ch.glyph("└", "+")) + ch.rule(now) + ch.dim(ch.glyph("┴", "+")) + ch.rule(c.width-now-1)
	return joinRows(append(rows, hanging(labelWidth-1, "", foot), hanging(labelWidth, "", ch.timeAxis(c.width, now)))...)
}

// runsOutAt reports whether to show the limit as spent at a time. Below orange, that forecast is too often wrong.
func (ch chart) runsOutAt(t time.Time) bool {
	return ch.limit.Zone >= pace.Orange && ch.limit.Forecast(t) >= 100
}

// drawAxis draws one row, counted from below, of a scale from 0 to 100.
func drawAxis(s *styles, y, height int) string {
	label, axis := "", s.glyph("┤", "|")
	switch {
	case y == height-1:
		label = "100"
	case y == 0:
		label = "0"
	case y == height/2 && (height%2 == 1 || height > 8): // Otherwise no row is near enough.
		label = "50"
	default:
		axis = s.glyph("│", "|")
	}
	return s.dim(alignRight(labelWidth-2, label)) + " " + draw.Faint(s.look, theme.Dim, axis)
}

// paintRow draws cells, each run of one layer in one stroke.
func (ch chart) paintRow(cells [][layers]rune, now int, ink theme.Ink) string {
	var row, run strings.Builder
	last := 0
	flush := func() {
		paint := theme.Look.Paint
		if last == usedArea || last == layers {
			paint = draw.Faint
		}
		row.WriteString(paint(ch.look, [...]theme.Ink{ink, ink, theme.Red, ink, theme.Time, theme.Dim}[last], run.String()))
		run.Reset()
	}
	for x, cell := range cells {
		layer, glyph := ch.cellGlyph(cell, x == now)
		if layer != last {
			flush()
		}
		run.WriteString(glyph)
		last = layer
	}
	flush()
	return row.String()
}

// cellGlyph returns what a cell shows, and of which layer.
func (ch chart) cellGlyph(cell [layers]rune, now bool) (int, string) {
	for layer, dots := range cell {
		if dots == 0 {
			continue
		}
		if layer <= usedArea { // The even pace shows through as a gap.
			dots = cell[usedCurve] | cell[usedArea]&^cell[evenCurve]
		}
		return layer, ch.glyph(string(0x2800+dots), "#:x+."[layer:layer+1])
	}
	if now {
		return layers, ch.glyph("┊", "|")
	}
	return layers, " "
}

// plot draws the curves, and returns the column of dots that is now.
func (ch chart) plot(c canvas) int {
	l, trail := ch.limit, ch.trail
	last, step := 2*c.width-1, l.Key.Length()/time.Duration(2*c.width-1)
	column := func(t time.Time) int { return min(max(int((t.Sub(l.Start())+step/2)/step), 0), last) }
	now, known := column(ch.now), column(trail[0].At)

	before, ahead := 0, c.level(l.Used)
	for x := range last + 1 {
		t := l.Start().Add(time.Duration(x) * step)
		even := c.level(l.ElapsedAt(t))
		c.stroke(evenCurve, x, even, even)
		for len(trail) > 1 && (x == now || column(trail[1].At) <= x) {
			trail = trail[1:]
		}
		switch y := c.level(trail[0].Used); {
		case x > now && ch.runsOutAt(t):
			c.stroke(spentCurve, x, c.level(100), c.level(100))
		case x > now:
			// The dots are two apart, however steep the forecast is.
			y = c.level(l.Forecast(t))
			if x%2 == 1 || y-ahead > 1 {
				for dot := y; dot == y || dot > ahead+1; dot -= 2 {
					c.stroke(forecastCurve, x, dot, dot)
				}
				ahead = y
			}
		case x < min(known, now): // Nothing was read yet, but the window began at 0.
			before = y * x / known
			if x%2 == 0 {
				c.stroke(forecastCurve, x, before, before)
			}
		default:
			c.stroke(usedCurve, x, min(before+1, y), y)
			c.stroke(usedArea, x, 0, y)
			before = y
		}
	}
	return now
}

// timeAxis labels a window's start, now and reset. Where they would overlap, now is kept.
func (ch chart) timeAxis(width, now int) string {
	spell := func(t time.Time) string {
		t = t.In(ch.now.Location())
		if ch.limit.Key == usage.FiveHour {
			return ch.clock.TimeOfDay(t)
		}
		return t.Round(time.Minute).Format("Jan 2")
	}
	at := max(min(now-1, width-len("now")), 0)
	start := firstFit(at-1, spell(ch.limit.Start()))
	room := width - at - len("now")
	// Late in the window, the reset moves out under the figures.
	return ch.dim(alignLeft(at, start)) + "now" + ch.dim(alignRight(room, firstFit(room+labelWidth, " "+spell(ch.limit.ResetsAt))))
}
