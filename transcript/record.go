// Package transcript reads the JSONL files in which Claude Code records its
// sessions: [LastReply] for a session's context fill, [Find] and [Scan] for
// every request that was made.
//
// The format is internal to Claude Code, so whatever is not understood is
// skipped. Files are only read, and nothing returned holds text of a conversation.
package transcript

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"time"
	"unsafe"

	"github.com/tidwall/gjson"
)

const (
	// headSize is how much of a line is looked at to rule it out.
	headSize = 512
	// maxLine is the longest record that is parsed, in bytes.
	maxLine = 64 << 20
	// maxCount is more tokens than any request has. Sums of such counts cannot overflow.
	maxCount = 1e10

	byteOrderMark = "\xef\xbb\xbf"
)

// record is one line of a transcript. Its strings point into the line, so one
// that is kept must be cloned.
type record struct {
	kind, subtype      string
	sidechain, forked  bool
	uuid, requestID    string
	timestamp, cwd     string
	session            string
	agentID, agentType string
	id, model          string
	usage              gjson.Result
}

// view returns line as a string without copying it, and without a byte order mark.
func view(line []byte) string {
	line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	return unsafe.String(unsafe.SliceData(line), len(line))
}

// ruledOut reports whether the start of a line shows that it is neither a reply
// nor a system record. Most of a transcript's bytes are tool results, which say
// so before their content, and so are never parsed or held in memory.
func ruledOut(line []byte) (out bool) {
	gjson.Parse(view(line[:min(len(line), headSize)])).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			cut := len(value.Raw) != len(value.Str)+len(`""`)
			out = !cut && value.Str != "assistant" && value.Str != "system"
		case "attachment":
			out = true
		case "message": // a reply has its type further on
		default:
			return true
		}
		return false
	})
	return out
}

// parse reads a whole line. One that is not valid JSON gives the zero record.
func parse(line []byte) (r record) {
	text := view(line)
	if !gjson.Valid(text) {
		return r
	}
	gjson.Parse(text).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			r.kind = value.Str
		case "subtype":
			r.subtype = value.Str
		case "isSidechain":
			r.sidechain = value.Type == gjson.True
		case "forkedFrom":
			r.forked = value.Type != gjson.Null
		case "uuid":
			r.uuid = value.Str
		case "requestId":
			r.requestID = value.Str
		case "timestamp":
			r.timestamp = value.Str
		case "cwd":
			r.cwd = value.Str
		case "sessionId":
			r.session = value.Str
		case "agentId":
			r.agentID = value.Str
		case "attributionAgent":
			r.agentType = value.Str
		case "message":
			value.ForEach(r.messageField)
		}
		return true
	})
	return r
}

func (r *record) messageField(key, value gjson.Result) bool {
	switch key.Str {
	case "id":
		r.id = value.Str
	case "model":
		r.model = value.Str
	case "usage":
		r.usage = value
	}
	return true
}

// isReply reports whether a model wrote the record. The client writes its own
// errors in the same form, under a made-up model.
func (r *record) isReply() bool {
	return r.kind == "assistant" && r.model != "<synthetic>" && r.usage.IsObject()
}

// at returns the record's time, or the zero time.
func (r *record) at() time.Time {
	at, _ := time.Parse(time.RFC3339, r.timestamp)
	return at.UTC()
}

// count reads a number of tokens. Nonsense counts as none.
func count(value gjson.Result) int64 {
	if value.Type != gjson.Number || value.Num < 0 || value.Num > maxCount {
		return 0
	}
	return int64(value.Num)
}

// open opens a regular file and returns its size. Opening a pipe could block for ever.
func open(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, &fs.PathError{Op: "open", Path: path, Err: errors.New("not a regular file")}
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}
