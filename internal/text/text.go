// Package text makes outside text safe to draw, measures it in terminal
// cells, and spells times and amounts the one way that every view uses.
package text

import (
	"strings"
	"unicode"

	"github.com/clipperhouse/displaywidth"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a file's text as UTF-8, going by its byte order mark if it has one.
func Decode(data []byte) []byte {
	if len(data) == 0 || data[0] <= unicode.MaxASCII {
		return data // and spare a copy
	}
	decoded, _, _ := transform.Bytes(utf.BOMOverride(transform.Nop), data) // bad bytes are replaced, never an error
	return decoded
}

// Clean removes what could move the cursor, start an escape sequence or
// reorder a row. Tabs and newlines become spaces.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t', r == '\n', r == '\u2028', r == '\u2029':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, s)
}

// Width returns the cells that s takes in a terminal. Colour sequences take none.
func Width(s string) int {
	if cells, known := simpleWidth(s); known {
		return cells
	}
	return displaywidth.Options{ControlSequences: true}.String(s)
}

// simpleWidth measures ASCII, bars and colour sequences. Most status lines hold
// nothing else, and so need not load Unicode's tables from disk.
func simpleWidth(s string) (cells int, known bool) {
	const text, escaped, inSequence = 0, 1, 2
	state := text
	for _, r := range s {
		switch {
		case state == text && (r >= ' ' && r <= '~' || r == '·' || r >= '─' && r <= '▟'):
			cells++
		case state == text && r == '\x1b':
			state = escaped
		case state == escaped && r == '[', state == inSequence && (r >= '0' && r <= '9' || r == ';'):
			state = inSequence
		case state == inSequence && r == 'm':
			state = text
		default:
			return 0, false
		}
	}
	return cells, state == text
}

// Truncate cuts s to at most width cells, ending it with tail if it was cut.
// Colour sequences are kept.
func Truncate(s string, width int, tail string) string {
	if cells, known := simpleWidth(s); known && cells <= width {
		return s
	}
	if Width(tail) > width {
		tail = ""
	}
	return displaywidth.Options{ControlSequences: true}.TruncateString(s, max(width, 0), tail)
}

// Pad adds spaces to the right of s until it is width cells wide.
func Pad(s string, width int) string {
	return s + strings.Repeat(" ", max(width-Width(s), 0))
}

// Name makes a name from outside fit to store and to draw.
func Name(name string) string {
	const longest = 80 // bytes
	return Clean(strings.ToValidUTF8(name[:min(len(name), longest)], ""))
}
