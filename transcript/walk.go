package transcript

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

const (
	// maxCount is more tokens than any request has. Sums of such counts cannot overflow.
	maxCount      = 1<<31 - 1
	shortString   = 48 // bytes
	byteOrderMark = "\xef\xbb\xbf"
)

// A walker reads one row of JSON in a single pass, and leaps over the strings
// that it does not need. A general parser looks at each of their bytes, and made
// a scan twice as slow. It checks the row's structure, which a torn write
// breaks, and not its spelling.
//
// An object is read like this, where each turn must read the key's value:
//
//	for key, more := w.firstKey(); more; key, more = w.nextKey() { … }
type walker struct {
	json   string
	at     int
	broken bool
}

// walk starts on a row without copying it, so a string that is kept must be cloned.
func walk(row []byte) walker {
	row = bytes.TrimPrefix(row, []byte(byteOrderMark))
	return walker{json: unsafe.String(unsafe.SliceData(row), len(row))}
}

func (w *walker) stop() { w.at, w.broken = len(w.json), true }

// peek skips white space, and returns the next byte or 0.
func (w *walker) peek() byte {
	for ; w.at < len(w.json); w.at++ {
		if c := w.json[w.at]; c > ' ' {
			return c
		}
	}
	return 0
}

// take steps over the next byte if it is c.
func (w *walker) take(c byte) bool {
	if w.peek() != c {
		return false
	}
	w.at++
	return true
}

// firstKey enters the next value and returns its first key. It skips a value
// that is not an object.
func (w *walker) firstKey() (key string, found bool) {
	if !w.take('{') {
		w.value()
		return "", false
	}
	if w.take('}') {
		return "", false
	}
	return w.key()
}

// nextKey returns the next key of the current object, or leaves that at its end.
func (w *walker) nextKey() (key string, found bool) {
	// The client writes no white space, and a scan spends much of its time here.
	if s, start := w.json, w.at+2; start < len(s) && s[start-2:start] == `,"` {
		if end := endOfString(s, start); end+1 < len(s) && s[end+1] == ':' {
			w.at = end + 2
			return s[start:end], true
		}
	}
	if w.take(',') {
		return w.key()
	}
	if !w.take('}') {
		w.stop()
	}
	return "", false
}

func (w *walker) key() (key string, found bool) {
	if w.peek() == '"' {
		start := w.at + 1
		end := endOfString(w.json, start)
		w.at = end + 1
		if w.take(':') {
			return w.json[start:end], true
		}
	}
	w.stop()
	return "", false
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
	s, start := w.json, w.at
	if start < len(s) && s[start] == '"' {
		if end := endOfString(s, start+1); end < len(s) {
			w.at = end + 1
			return s[start:w.at]
		}
	}
	for i, depth := start, 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			i = endOfString(s, i+1)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth < 0 {
				w.at = i
				return s[start:i]
			}
		case ',', ' ', '\t':
			if depth == 0 {
				w.at = i
				return s[start:i]
			}
		}
	}
	w.stop()
	return ""
}

// endOfString returns the index of the quote that ends the string which starts at
// i, or else the length of s.
func endOfString(s string, i int) int {
	// Most strings are too short to repay the start of a vectorised search.
	for end := min(i+shortString, len(s)-7); i < end; i += 8 {
		if quotes := quotesAt(s, i); quotes != 0 {
			i += bits.TrailingZeros64(quotes) / 8
			if s[i-1] != '\\' {
				return i
			}
			break
		}
	}
	for ; ; i++ {
		quote := strings.IndexByte(s[i:], '"')
		if quote < 0 {
			return len(s)
		}
		i += quote
		escapes := 0
		for s[i-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return i
		}
	}
}

// quotesAt tests the eight bytes at i at once. The lowest bit that is set in the
// result is in the byte of the first quote.
func quotesAt(s string, i int) uint64 {
	const ones = 0x0101010101010101
	word := binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(s), len(s))[i:]) ^ ones*'"'
	return (word - ones) &^ word & (ones << 7)
}

// text returns the next value if it is a string, or else "".
func (w *walker) text() string {
	if w.peek() != '"' {
		w.value()
		return ""
	}
	start := w.at
	end := endOfString(w.json, start+1)
	if end == len(w.json) {
		w.stop()
		return ""
	}
	w.at = end + 1
	if strings.IndexByte(w.json[start:end], '\\') >= 0 {
		return gjson.Parse(w.json[start:w.at]).Str
	}
	return w.json[start+1 : end]
}

// count returns the next value as a number of tokens. Nonsense counts as none.
func (w *walker) count() (n int64) {
	for _, digit := range []byte(strings.TrimSuffix(w.value(), ".0")) {
		n = 10*n + int64(digit-'0')
		if digit < '0' || digit > '9' || n > maxCount {
			return 0
		}
	}
	return n
}
