// Package theme says which colour and glyph stands for what, for every view.
//
// A status line cannot ask the terminal for its background, so the colours are
// mid-tones that read on light and on dark. They are from the 256-colour
// palette, which the client passes through tmux unchanged.
package theme

import (
	"strconv"
	"strings"
)

// Ink is what a colour means.
type Ink int

// The inks. Plain is the terminal's own foreground.
const (
	Plain Ink = iota
	Green
	Yellow
	Orange
	Red
	Time   // time bars, and anything else about the clock
	Accent // names and keys
	Dim    // labels, separators and the dots of a bar's empty part
	Track  // a solid background for bars; there is none until OnBackground or With gives one
	inks
)

// Names lists the themes, the default first.
func Names() []string { return []string{"default", "colorblind", "pastel", "terminal"} }

// Look is a theme with the user's limits on colour and glyphs.
// The zero Look is plain Unicode text.
type Look struct {
	ASCII   bool
	palette [inks]string
	// neutral marks the inks that were chosen for want of knowing the background.
	neutral [inks]bool
}

// New returns the named theme, or one without colours.
func New(name string, ascii, color bool) Look {
	look := Look{ASCII: ascii}
	if !color {
		return look
	}
	switch name {
	case "colorblind": // blue to magenta, with lightness falling from yellow on
		look.palette = [inks]string{"", "33", "178", "166", "163", "245", "33", "244"}
	case "pastel": // for dark backgrounds
		look.palette = [inks]string{"", "114", "222", "215", "204", "111", "183", "245"}
	case "terminal": // the user's own 16 colours, of which none is orange
		look.palette = [inks]string{"", "2", "3", "5", "1", "4", "6", "8"}
	default:
		look.palette = [inks]string{"", "35", "136", "166", "197", "67", "98", "244"}
		for ink := Green; ink < inks; ink++ {
			look.neutral[ink] = true
		}
	}
	return look
}

// OnBackground returns the look for a terminal that is known to be dark or
// light. The default theme then has more contrast, and solid bars. Other themes,
// and colours given by With, stay as they are.
func (l Look) OnBackground(dark bool) Look {
	palette := [inks]string{"", "28", "136", "166", "161", "67", "56", "242", "254"}
	if dark {
		palette = [inks]string{"", "41", "221", "208", "197", "74", "141", "246", "236"}
	}
	for ink, neutral := range l.neutral {
		if neutral {
			l.palette[ink] = palette[ink]
		}
	}
	return l
}

// With returns the look with another colour for one ink: an index in the
// 256-colour palette, such as "208", or "#rrggbb". Anything else changes
// nothing, and a look without colours stays without.
func (l Look) With(ink Ink, color string) Look {
	if l.palette[Green] != "" && IsColor(color) {
		l.palette[ink], l.neutral[ink] = color, false
	}
	return l
}

// IsColor reports whether With takes a colour.
func IsColor(color string) bool {
	if digits, isHex := strings.CutPrefix(color, "#"); isHex {
		_, err := strconv.ParseUint(digits, 16, 24)
		return err == nil && len(digits) == len("rrggbb")
	}
	_, err := strconv.ParseUint(color, 10, 8)
	return err == nil
}

// Color returns an ink's index in the 256-colour palette, the "#rrggbb" that
// With gave it, or "" for none.
func (l Look) Color(ink Ink) string { return l.palette[ink] }

// Paint colours s.
func (l Look) Paint(ink Ink, s string) string {
	if s == "" || l.palette[ink] == "" {
		return s
	}
	return "\x1b[38;" + parameters(l.palette[ink]) + "m" + s + "\x1b[39m"
}

// On sets s on a background of an ink's colour, if the ink has one.
func (l Look) On(ink Ink, s string) string {
	if s == "" || l.palette[ink] == "" {
		return s
	}
	return "\x1b[48;" + parameters(l.palette[ink]) + "m" + s + "\x1b[49m"
}

// parameters returns a colour as an escape sequence names it.
func parameters(color string) string {
	if color[0] != '#' {
		return "5;" + color
	}
	rgb, _ := strconv.ParseUint(color[1:], 16, 24) // With has checked it
	part := func(shift int) string { return ";" + strconv.Itoa(int(rgb>>shift&0xff)) }
	return "2" + part(16) + part(8) + part(0)
}
