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
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// headSize is how much of a row is looked at to rule it out.
	headSize = 512
	// maxRow is the longest record that is parsed, in bytes.
	maxRow = 64 << 20
)

// record is one row of a transcript. Its strings point into the row.
type record struct {
	kind, subtype      string
	sidechain          bool
	repeated           bool // whether it repeats a record of another file
	uuid, parent       string
	timestamp, cwd     string
	session            string
	agentID, agentType string
	agentCall          string // the tool call that started the agent
	team, member       string // the team that the session is in, and its name there
	entrypoint         string

	id, requestID, model string
	cacheMiss            string
	skills, servers      []string // those that the reply used
	firstBlock, finished bool
	calls                []agentCall
	hasUsage             bool
	usage                usage
}

// agentCall is a tool call that starts a sub-agent.
type agentCall struct{ id, agentType string }

// ruledOut reports whether the start of a row shows that it is neither a reply
// nor a system record. Most of a transcript's bytes are tool results, which say
// so before their content, and so are never parsed or kept in memory.
func ruledOut(row []byte) bool {
	kind := kindOf(row)
	return kind != "" && kind != "assistant" && kind != "system"
}

// kindOf returns the type of a record if the start of its row shows it, or else "".
func kindOf(row []byte) string {
	w := walk(row[:min(len(row), headSize)])
	for key, more := w.firstKey(); more; key, more = w.nextKey() {
		switch key {
		case "type":
			return w.text()
		case "attachment":
			return key
		case "message": // a reply has its type further on
			return ""
		}
		w.value()
	}
	return ""
}

// parse reads a whole row. One that is damaged gives the zero record.
func parse(row []byte) (r record) {
	w := walk(row)
	data := r.read(&w)
	if w.broken || w.peek() != 0 {
		return record{}
	}
	if r.kind == "progress" {
		r.readProgress(data)
	}
	return r
}

// read fills in the record, and returns its "data" member as JSON.
func (r *record) read(w *walker) (data string) {
	for key, more := w.firstKey(); more; key, more = w.nextKey() {
		switch key {
		case "type":
			r.kind = w.text()
		case "subtype":
			r.subtype = w.text()
		case "isSidechain":
			r.sidechain = w.value() == "true"
		case "forkedFrom":
			r.repeated = w.value() != "null"
		case "uuid":
			r.uuid = w.text()
		case "parentUuid":
			r.parent = w.text()
		case "requestId":
			r.requestID = w.text()
		case "apiBlockIndex":
			r.firstBlock = w.value() == "0"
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
		case "attributionSkill": // the only trace of a skill that the user typed
			r.skills = append(r.skills, w.text())
		case "teamName":
			r.team = w.text()
		case "agentName":
			r.member = w.text()
		case "entrypoint":
			r.entrypoint = w.text()
		case "parentToolUseID":
			r.agentCall = w.text()
		case "message":
			r.readMessage(w)
		case "data":
			data = w.value()
		default:
			w.value()
		}
	}
	return data
}

// readProgress turns a progress record into the agent's record that it holds.
// Clients 2.1.41 to 2.1.81 repeat an agent's records in the main file this way.
func (r *record) readProgress(data string) {
	w := walker{json: data}
	for key, more := w.firstKey(); more; key, more = w.nextKey() {
		switch key {
		case "agentId":
			r.agentID = w.text()
		case "message":
			r.read(&w)
		default:
			w.value()
		}
	}
	r.sidechain, r.repeated = true, true
}

func (r *record) readMessage(w *walker) {
	for key, more := w.firstKey(); more; key, more = w.nextKey() {
		switch key {
		case "id":
			r.id = w.text()
		case "model":
			r.model = w.text()
		case "stop_reason":
			r.finished = w.text() != ""
		case "content":
			w.array(func() { r.readBlock(w) })
		case "usage":
			r.hasUsage = w.peek() == '{'
			r.usage.readFrom(w)
		case "diagnostics":
			if diagnostics := w.value(); diagnostics != "null" {
				r.cacheMiss = gjson.Get(diagnostics, "cache_miss_reason.type").Str
			}
		default:
			w.value()
		}
	}
}

// readBlock reads a block of content, and keeps it if it calls an agent, a skill or an MCP server.
func (r *record) readBlock(w *walker) {
	var id, tool, input string
	for key, more := w.firstKey(); more; key, more = w.nextKey() {
		switch key {
		case "id":
			id = w.text()
		case "name":
			tool = w.text()
		case "input":
			input = w.value()
		default:
			w.value()
		}
	}
	switch name, isMCP := strings.CutPrefix(tool, "mcp__"); {
	case tool == "Agent" || tool == "Task":
		r.calls = append(r.calls, agentCall{id, gjson.Get(input, "subagent_type").Str})
	case tool == "Skill":
		r.skills = append(r.skills, gjson.Get(input, "skill").Str)
	case isMCP:
		server, _, _ := strings.Cut(name, "__")
		r.servers = append(r.servers, server)
	case strings.Contains(tool, "McpResource"):
		r.servers = append(r.servers, gjson.Get(input, "server").Str)
	}
}

// isTeammate reports whether the record is from a session that a team's lead
// started. The lead's own records can name the team too.
func (r *record) isTeammate() bool {
	return r.team != "" && r.member != "" && r.member != "team-lead"
}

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

// open opens a regular file and returns its size. To open a pipe could block for ever.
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
