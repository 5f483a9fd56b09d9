package transcript

import (
	"bytes"
	"strconv"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

const (
	// maxCount is more tokens than any request has. Sums of such counts cannot overflow.
	maxCount      = 1<<31 - 1
	byteOrderMark = "\xef\xbb\xbf"
)

// A walker reads one line of JSON in a single pass, and leaps over the strings
// that it does not need. A general parser looks at each of their bytes, and made
// a scan twice as slow. It checks the line's structure, which a torn write
// breaks, and not its spelling.
type walker struct {
	rest   string
	broken bool
}

// walk starts on a line without copying it, so a string that is kept must be cloned.
func walk(line []byte) walker {
	line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	return walker{rest: unsafe.String(unsafe.SliceData(line), len(line))}
}

func (w *walker) stop() { w.rest, w.broken = "", true }

// peek skips white space, and returns the next byte or 0.
func (w *walker) peek() byte {
	for ; w.rest != ""; w.rest = w.rest[1:] {
		if c := w.rest[0]; c > ' ' {
			return c
		}
	}
	return 0
}

// take steps over the next byte if it is c.
func (w *walker) take(c byte) bool {
	found := w.peek() == c
	if found {
		w.rest = w.rest[1:]
	}
	return found
}

// object calls member with each key of the next value, if that is an object.
// Each call must read the key's value.
func (w *walker) object(member func(key string)) {
	if !w.take('{') {
		w.value()
		return
	}
	for first := true; !w.broken && !w.take('}'); first = false {
		if !first && !w.take(',') || w.peek() != '"' {
			w.stop()
		} else if key := w.quoted(); w.take(':') {
			member(key[1 : len(key)-1])
		} else {
			w.stop()
		}
	}
}

// array calls element for each element of the next value, if that is an array.
// Each call must read one value.
func (w *walker) array(element func()) {
	if !w.take('[') {
		w.value()
		return
	}
	for first := true; !w.broken && !w.take(']'); first = false {
		if first || w.take(',') {
			element()
		} else {
			w.stop()
		}
	}
}

// value returns the next value as it is written, or "" if it has no end.
func (w *walker) value() string {
	w.peek()
	from := w.rest
	for depth := 0; w.rest != ""; {
		switch w.rest[0] {
		case '"':
			w.quoted()
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth < 0 {
				return from[:len(from)-len(w.rest)]
			}
		case ',', ' ', '\t':
			if depth == 0 {
				return from[:len(from)-len(w.rest)]
			}
		}
		w.rest = w.rest[1:]
	}
	w.stop()
	return ""
}

// quoted returns the string that comes next, with its quotes.
func (w *walker) quoted() string {
	s := w.rest
	for end := 1; ; {
		quote := strings.IndexByte(s[end:], '"')
		if quote < 0 {
			w.stop()
			return ""
		}
		end += quote + 1
		escapes := 0
		for s[end-2-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			w.rest = s[end:]
			return s[:end]
		}
	}
}

// text returns the next value if it is a string, or else "".
func (w *walker) text() string {
	if w.peek() != '"' {
		w.value()
		return ""
	}
	quoted := w.quoted()
	if quoted == "" || strings.IndexByte(quoted, '\\') >= 0 {
		return gjson.Parse(quoted).Str
	}
	return quoted[1 : len(quoted)-1]
}

// count returns the next value as a number of tokens. Nonsense counts as none.
func (w *walker) count() int64 {
	if n, err := strconv.Atoi(strings.TrimSuffix(w.value(), ".0")); err == nil && n >= 0 && n <= maxCount {
		return int64(n)
	}
	return 0
}
