// Package transcript reads the JSONL files in which Claude Code records its
// sessions: [LastReply] for a session's context fill, [Find] and [Scan] for
// every request that was made, and [Locate] and [Title] for a session's name.
//
// The format is internal to Claude Code, so whatever is not understood is
// skipped. Files are only read, and nothing but a title holds text of a conversation.
package transcript

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

const (
	// headSize is how much of a line is looked at to rule it out.
	headSize = 512
	// maxLine is the longest record that is parsed, in bytes.
	maxLine = 64 << 20
)

// record is one line of a transcript. Its strings point into the line.
type record struct {
	kind, subtype      string
	sidechain, forked  bool
	uuid, requestID    string
	timestamp, cwd     string
	session            string
	agentID, agentType string
	id, model          string
	hasUsage           bool
	usage              usage
}

type usage struct {
	input, written, written1h, read, output int64
	kind, speed, geo                        string
	iterations                              string // as JSON
}

// ruledOut reports whether the start of a line shows that it is neither a reply
// nor a system record. Most of a transcript's bytes are tool results, which say
// so before their content, and so are never parsed or held in memory.
func ruledOut(line []byte) bool {
	kind := kindOf(line)
	return kind != "" && kind != "assistant" && kind != "system"
}

// kindOf returns the type of a record if the start of its line shows it, or else "".
func kindOf(line []byte) (kind string) {
	w := walk(line[:min(len(line), headSize)])
	w.object(func(key string) {
		switch key {
		case "type":
			kind = w.text()
		case "attachment":
			kind = key
		case "message": // a reply has its type further on
		default:
			w.value()
			return
		}
		w.stop()
	})
	return kind
}

// parse reads a whole line. One that is damaged gives the zero record.
func parse(line []byte) (r record) {
	w := walk(line)
	w.object(func(key string) {
		switch key {
		case "type":
			r.kind = w.text()
		case "subtype":
			r.subtype = w.text()
		case "isSidechain":
			r.sidechain = w.value() == "true"
		case "forkedFrom":
			r.forked = w.value() != "null"
		case "uuid":
			r.uuid = w.text()
		case "requestId":
			r.requestID = w.text()
		case "timestamp":
			r.timestamp = w.text()
		case "cwd":
			r.cwd = w.text()
		case "sessionId":
			r.session = w.text()
		case "agentId":
			r.agentID = w.text()
		case "attributionAgent":
			r.agentType = w.text()
		case "message":
			r.readMessage(&w)
		default:
			w.value()
		}
	})
	if w.broken || w.peek() != 0 {
		return record{}
	}
	return r
}

func (r *record) readMessage(w *walker) {
	w.object(func(key string) {
		switch key {
		case "id":
			r.id = w.text()
		case "model":
			r.model = w.text()
		case "usage":
			r.hasUsage = w.peek() == '{'
			r.usage = readUsage(w)
		default:
			w.value()
		}
	})
}

func readUsage(w *walker) (u usage) {
	w.object(func(key string) {
		switch key {
		case "input_tokens":
			u.input = w.count()
		case "cache_creation_input_tokens":
			u.written = w.count()
		case "cache_read_input_tokens":
			u.read = w.count()
		case "output_tokens":
			u.output = w.count()
		case "cache_creation":
			w.object(func(key string) {
				if n := w.count(); key == "ephemeral_1h_input_tokens" {
					u.written1h = n
				}
			})
		case "type":
			u.kind = w.text()
		case "speed":
			u.speed = w.text()
		case "inference_geo":
			u.geo = w.text()
		case "iterations":
			u.iterations = w.value()
		default:
			w.value()
		}
	})
	return u
}

func (u usage) prompt() int64 { return u.input + u.written + u.read }

// isReply reports whether a model wrote the record. The client writes its own
// errors in the same form, under a made-up model.
func (r *record) isReply() bool {
	return r.kind == "assistant" && r.model != "<synthetic>" && r.hasUsage
}

// at returns the record's time, or the zero time.
func (r *record) at() time.Time {
	at, _ := time.Parse(time.RFC3339, r.timestamp)
	return at.UTC()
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
