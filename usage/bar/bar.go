// Package bar draws budget against time: two bars on one scale, so that the
// longer one shows whether use is ahead of time.
//
// Every bar is exactly as wide as asked.
// A bar ends on an eighth of a cell, or on a half where Unicode has no finer
// glyph, and in ASCII on a whole cell. The rest of its last cell is the
// terminal's background, which would be a hole in a shaded track. So the track
// is a row of dots, or a solid background where the look has a [theme.Track] colour.
package bar

import (
	"math"
	"strings"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

// Pair is one limit's two bars. Its shares are in percent; past 100 they fill the bar.
type Pair struct {
	Used, Reserved, Elapsed float64
	Zone                    pace.Zone
}

// Budget draws what is used, then what is reserved.
func (p Pair) Budget(width int, look theme.Look) string {
	if p.Reserved <= 0 {
		return blocks(p.Used, width, draw.Ink(p.Zone), "#", look)
	}
	// One cell cannot hold both a block and a shade, so the two meet between cells.
	used := steps(p.Used, width, 1, look)
	taken := min(max(steps(p.Used+p.Reserved, width, 1, look), used+1), width)
	return look.On(theme.Track, draw.Repeat(look, draw.Ink(p.Zone), "█", "#", used)+draw.Repeat(look, draw.Ink(p.Zone), "▒", "+", taken-used)+track(look, width-taken))
}

// Time draws the part of the window that is gone.
func (p Pair) Time(width int, look theme.Look) string {
	return blocks(p.Elapsed, width, theme.Time, "=", look)
}

// blocks draws a share in eighths of a cell.
func blocks(share float64, width int, ink theme.Ink, ascii string, look theme.Look) string {
	eighths := steps(share, width, 8, look)
	last := [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
	filled := strings.Repeat(draw.Glyph(look, "█", ascii), eighths/8) + last
	return look.On(theme.Track, look.Paint(ink, filled)+track(look, width-(eighths+7)/8))
}

// Folded draws both bars in one row, budget in the upper half and time in the lower.
func (p Pair) Folded(width int, look theme.Look) string {
	used, gone := steps(p.Used, width, 2, look), steps(p.Elapsed, width, 2, look)
	// The indexes are how many halves of the cell the budget fills, and how many the time does.
	glyphs := [3][3]string{{"", "▖", "▄"}, {"▘", "▌", "▙"}, {"▀", "▛", "█"}}
	if look.ASCII {
		glyphs = [3][3]string{0: {2: "_"}, 2: {0: "^", 2: "#"}}
	}
	stretch := func(from, to int) string {
		var b strings.Builder
		for cell := from; cell < to; cell++ {
			b.WriteString(glyphs[min(max(used-2*cell, 0), 2)][min(max(gone-2*cell, 0), 2)])
		}
		return b.String()
	}
	budgetEnd, end := (used+1)/2, (max(used, gone)+1)/2
	return look.On(theme.Track, look.Paint(draw.Ink(p.Zone), stretch(0, budgetEnd))+look.Paint(theme.Time, stretch(budgetEnd, end))+track(look, width-end))
}

// Ticked draws the budget as a thin bar with a tick where the time is. Unlike
// folded bars, several can stand in consecutive rows.
func (p Pair) Ticked(width int, look theme.Look) string {
	if width < 1 {
		return ""
	}
	used, tick := steps(p.Used, width, 2, look), min(steps(p.Elapsed, width, 1, look), width-1)
	return stroke(used, tick, draw.Ink(p.Zone), "#", look) + draw.Repeat(look, theme.Time, "╋", "|", 1) +
		stroke(used-2*(tick+1), width-tick-1, draw.Ink(p.Zone), "#", look)
}

// Thin draws a share that has no time to it, such as context fill.
func Thin(share float64, width int, ink theme.Ink, look theme.Look) string {
	return stroke(steps(share, width, 2, look), width, ink, "=", look)
}

// stroke draws a thin bar that is heavy for so many half cells, and light from there on.
func stroke(halves, width int, ink theme.Ink, ascii string, look theme.Look) string {
	halves = max(min(halves, 2*width), 0)
	heavy := strings.Repeat(draw.Glyph(look, "━", ascii), halves/2) + strings.Repeat("╾", halves%2)
	return look.Paint(ink, heavy) + draw.Repeat(look, theme.Dim, "─", "-", width-(halves+1)/2)
}

// steps rounds a share to steps, of which a cell has perCell. In ASCII the
// result is whole cells. A bar is full only when nothing is left.
func steps(share float64, width, perCell int, look theme.Look) int {
	if look.ASCII && perCell > 1 {
		return perCell * steps(share, width, 1, look)
	}
	all := max(width, 0) * perCell
	if text.Whole(share) >= 100 {
		return all
	}
	return max(min(int(math.Round(share/100*float64(all))), all-1), 0)
}

func track(look theme.Look, n int) string {
	if look.Color(theme.Track) != "" {
		return draw.Repeat(look, theme.Track, "·", ".", n) // the dots show only in a copy of the text
	}
	return draw.Repeat(look, theme.Dim, "·", ".", n)
}
