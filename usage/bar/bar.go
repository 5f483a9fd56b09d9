// Package bar draws budget against time: two bars on one scale, so that the
// longer one tells the story. Every bar is exactly as wide as asked.
package bar

import (
	"math"
	"strings"

	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

// Pair is one limit's two bars. Its shares are in percent; past 100 they fill the bar.
type Pair struct {
	Used, Reserved, Elapsed float64
	Zone                    pace.Zone
}

// Ink returns the colour of a zone.
func Ink(zone pace.Zone) theme.Ink {
	return [...]theme.Ink{theme.Dim, theme.Green, theme.Yellow, theme.Orange, theme.Red}[zone]
}

// Budget draws what is used, then what is reserved.
func (p Pair) Budget(width int, look theme.Look) string {
	used := cells(p.Used, width)
	taken := cells(p.Used+p.Reserved, width)
	if p.Reserved > 0 {
		taken = min(max(taken, used+1), width)
	}
	return run(look, Ink(p.Zone), "█", "#", used) +
		run(look, Ink(p.Zone), "▒", "+", taken-used) +
		track(look, width-taken)
}

// Time draws the part of the window that is gone.
func (p Pair) Time(width int, look theme.Look) string {
	gone := cells(p.Elapsed, width)
	return run(look, theme.Time, "█", "=", gone) + track(look, width-gone)
}

// Folded draws both bars in one row, budget in the upper half and time in the lower.
func (p Pair) Folded(width int, look theme.Look) string {
	used, gone := cells(p.Used, width), cells(p.Elapsed, width)
	return run(look, Ink(p.Zone), "█", "#", min(used, gone)) +
		run(look, Ink(p.Zone), "▀", "^", used-gone) +
		run(look, theme.Time, "▄", "_", gone-used) +
		track(look, width-max(used, gone))
}

// Ticked draws the budget as a thin bar with a tick where the time is. Unlike
// folded bars, several can stand in consecutive rows.
func (p Pair) Ticked(width int, look theme.Look) string {
	if width < 1 {
		return ""
	}
	used, tick := cells(p.Used, width), min(cells(p.Elapsed, width), width-1)
	stretch := func(from, to int) string {
		end := min(max(used, from), to)
		return run(look, Ink(p.Zone), "━", "#", end-from) + run(look, theme.Dim, "─", "-", to-end)
	}
	return stretch(0, tick) + run(look, theme.Time, "╋", "|", 1) + stretch(tick+1, width)
}

// Thin draws a share that has no time to it, such as context fill.
func Thin(share float64, width int, ink theme.Ink, look theme.Look) string {
	full := cells(share, width)
	return run(look, ink, "━", "=", full) + run(look, theme.Dim, "─", "-", width-full)
}

// Share draws a part of a list against the list's largest, in half cells. It is
// padded with spaces: what is missing from it is no budget.
func Share(part, largest float64, width int, ink theme.Ink, look theme.Look) string {
	halves := 0
	if part > 0 {
		halves = int(math.Ceil(min(part/largest, 1) * float64(2*width)))
	}
	return run(look, ink, "━", "=", halves/2) + run(look, ink, "╸", "-", halves%2) + run(look, theme.Plain, " ", " ", width-(halves+1)/2)
}

// cells rounds a share to whole cells. A bar is full only when nothing is left.
func cells(share float64, width int) int {
	if math.Round(share) >= 100 {
		return width
	}
	return max(min(int(math.Round(share/100*float64(width))), width-1), 0)
}

func track(look theme.Look, n int) string { return run(look, theme.Dim, "░", ".", n) }

func run(look theme.Look, ink theme.Ink, glyph, ascii string, n int) string {
	return look.Paint(ink, strings.Repeat(look.Glyph(glyph, ascii), max(n, 0)))
}
