package text

import (
	"bytes"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// JSONWriter returns a writer for a JSON encoder. It escapes the characters that
// encoding/json leaves as they are, although a terminal acts on them, such as U+009B
// and U+202E. Programs read the same text as before.
func JSONWriter(w io.Writer) io.Writer { return jsonWriter{w} }

type jsonWriter struct{ io.Writer }

// Write takes whole characters, as an encoder writes a document at once.
func (w jsonWriter) Write(data []byte) (int, error) {
	var escaped []byte
	rest := data
	for i := bytes.IndexFunc(rest, actsOnTerminal); i >= 0; i = bytes.IndexFunc(rest, actsOnTerminal) {
		r, size := utf8.DecodeRune(rest[i:])
		escaped, rest = fmt.Appendf(append(escaped, rest[:i]...), `\u%04x`, r), rest[i+size:]
	}
	if escaped != nil {
		rest = append(escaped, rest...)
	}
	if _, err := w.Writer.Write(rest); err != nil {
		return 0, err
	}
	return len(data), nil
}

func actsOnTerminal(r rune) bool {
	return r >= unicode.MaxASCII && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}
