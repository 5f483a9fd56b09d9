// Package draw has the small pieces that glidepath's own views draw with a theme.Look.
package draw

import (
	"math"
	"strings"

	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

// Ink returns the colour of a zone.
func Ink(zone pace.Zone) theme.Ink {
	return [...]theme.Ink{theme.Dim, theme.Green, theme.Yellow, theme.Orange, theme.Red}[zone]
}

// HasColor reports whether a look uses escape sequences at all.
func HasColor(look theme.Look) bool { return look.Color(theme.Green) != "" }

// Bold colours s and makes it bold.
func Bold(look theme.Look, ink theme.Ink, s string) string { return weighted(look, "\x1b[1m", ink, s) }

// Faint colours s and tones it down, for the area under a curve.
func Faint(look theme.Look, ink theme.Ink, s string) string { return weighted(look, "\x1b[2m", ink, s) }

func weighted(look theme.Look, weight string, ink theme.Ink, s string) string {
	if s == "" || !HasColor(look) {
		return s
	}
	return weight + look.Paint(ink, s) + "\x1b[22m"
}

// Glyph picks between a Unicode glyph and its ASCII stand-in.
func Glyph(look theme.Look, unicode, ascii string) string {
	if look.ASCII {
		return ascii
	}
	return unicode
}

// Repeat draws a glyph n times.
func Repeat(look theme.Look, ink theme.Ink, unicode, ascii string, n int) string {
	return look.Paint(ink, strings.Repeat(Glyph(look, unicode, ascii), max(n, 0)))
}

// Separator is what stands between the parts of a row.
func Separator(look theme.Look) string { return look.Paint(theme.Dim, Glyph(look, " · ", " | ")) }

// Ellipsis ends text that was cut.
func Ellipsis(look theme.Look) string { return Glyph(look, "…", "~") }

// Share draws a part of a list against the list's largest, in half cells. It is
// padded with spaces and has no track, since the empty part is not budget that is left.
func Share(part, largest float64, width int, ink theme.Ink, look theme.Look) string {
	halves := 0
	if part > 0 {
		halves = int(math.Ceil(min(part/largest, 1) * float64(2*width)))
	}
	return Repeat(look, ink, "━", "=", halves/2) + Repeat(look, ink, "╸", "-", halves%2) + Repeat(look, theme.Plain, " ", " ", width-(halves+1)/2)
}
