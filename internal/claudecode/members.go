package claudecode

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/tidwall/gjson"
)

// readMembers returns the values of some top-level keys of the JSON object in r.
// It keeps nothing else, so its memory does not grow with the input. whole is
// false if the input ends before the object does and before all keys are found.
//
// No JSON library at hand skips a value without holding it. This follows only
// strings and nesting, and the caller checks the values that it uses.
func readMembers(r io.Reader, keys ...string) (values map[string]gjson.Result, whole bool, err error) {
	s := memberScanner{keys: keys, values: map[string]gjson.Result{}}
	buffer := make([]byte, 64<<10)
	for !s.done {
		n, err := r.Read(buffer)
		s.scan(buffer[:n])
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, false, err
		}
	}
	return s.values, s.done, nil
}

// maxMember is the size in bytes past which a member is dropped.
const maxMember = 1 << 20

type memberScanner struct {
	keys   []string
	values map[string]gjson.Result
	done   bool

	depth             int
	inString, escaped bool
	// member is the text of the top-level member so far, unless it is being skipped.
	member   []byte
	skipping bool
}

func (s *memberScanner) scan(chunk []byte) {
	start := 0 // of the current member in this chunk
	for i := 0; i < len(chunk) && !s.done; i++ {
		if s.inString {
			i += s.skipString(chunk[i:]) - 1
			continue
		}
		switch c := chunk[i]; {
		case c == '"':
			s.inString = true
		case c == '{' || c == '[':
			s.depth++
			if s.depth == 1 {
				start = i + 1
			}
		case s.depth == 1 && c == ':':
			s.keep(chunk[start:i])
			s.skipping, start = s.skipping || !slices.Contains(s.keys, gjson.ParseBytes(s.member).Str), i
		case s.depth == 1 && (c == ',' || c == '}'):
			s.keep(chunk[start:i])
			s.endMember()
			s.done, start = c == '}' || len(s.values) == len(s.keys), i+1
		case c == '}' || c == ']':
			s.depth--
		}
	}
	if s.depth > 0 {
		s.keep(chunk[start:])
	}
}

// skipString returns how many bytes of data belong to the open string, with its closing quote.
func (s *memberScanner) skipString(data []byte) int {
	if s.escaped {
		s.escaped = false
		return 1
	}
	end := bytes.IndexByte(data, '"')
	if end < 0 {
		end = len(data)
	}
	// An odd run of backslashes escapes the quote, or the first byte of the next chunk.
	odd := (end-len(bytes.TrimRight(data[:end], `\`)))%2 == 1
	if end == len(data) {
		s.escaped = odd
		return end
	}
	s.inString = odd
	return end + 1
}

func (s *memberScanner) keep(text []byte) {
	s.skipping = s.skipping || len(s.member)+len(text) > maxMember
	if !s.skipping {
		s.member = append(s.member, text...)
	}
}

func (s *memberScanner) endMember() {
	if !s.skipping {
		gjson.Parse("{" + string(s.member) + "}").ForEach(func(key, value gjson.Result) bool {
			s.values[key.Str] = value
			return false
		})
	}
	s.member, s.skipping = s.member[:0], false
}
