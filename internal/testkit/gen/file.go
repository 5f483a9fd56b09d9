package gen

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"
)

// file is one transcript: what to write, and how far that has got.
type file struct {
	session, project, model string
	agent, agentID          string
	size                    int64
	start                   time.Time
	length                  time.Duration

	out     *bufio.Writer
	written int64
	parent  string // the last record's id, as JSON
	context int64
}

func (g *generator) write(path string, f file) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	f.out, f.parent, f.context = bufio.NewWriterSize(out, 256<<10), "null", 18_000
	for turn := 0; f.written < f.size; turn++ {
		if turn%15 == 0 {
			g.record(&f, `"type":"user","message":{"role":"user","content":"Fix the failing retry test. %s"}`, g.text(150))
		}
		if f.context > 170_000 {
			g.record(&f, `"type":"system","subtype":"compact_boundary","content":"Conversation compacted","compactMetadata":{"trigger":"auto","preTokens":%d,"postTokens":25000}`, f.context)
			f.context = 25_000
		}
		g.turn(&f)
	}
	g.truth.Files++
	g.truth.Bytes += f.written
	end := f.start.Add(f.length)
	return errors.Join(f.out.Flush(), out.Close(), os.Chtimes(path, end, end))
}

// turn writes a reply that calls a tool, and the tool's result.
func (g *generator) turn(f *file) {
	message, request, tool := "msg_01"+g.id(22), "req_011"+g.id(21), "toolu_01"+g.id(22)
	used := Totals{Requests: 1, Input: 1 + g.Int64N(8), Output: 60 + g.Int64N(900), CacheWrite: 200 + g.Int64N(3500), CacheRead: f.context}
	var blocks []string
	if g.IntN(2) == 0 {
		blocks = append(blocks, `{"type":"thinking","thinking":"`+g.text(300)+`","signature":"`+g.id(400)+`"}`)
	}
	if g.IntN(3) > 0 {
		blocks = append(blocks, `{"type":"text","text":"`+g.text(150)+`"}`)
	}
	blocks = append(blocks, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{"file_path":"%s/pkg/f%d.go"}}`,
		tool, g.pick("Read", "Read", "Bash", "Grep", "Edit"), f.project, g.IntN(200)))
	var at time.Time
	for i, block := range blocks {
		output, stop := 1+g.Int64N(9), "null"
		if i == len(blocks)-1 { // only the last has the final count
			output, stop = used.Output, `"tool_use"`
		}
		at = g.record(f, `"message":{"model":%q,"id":%q,"type":"message","role":"assistant","content":[%s],"stop_reason":%s,"stop_sequence":null,`+
			`"usage":{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,`+
			`"cache_creation":{"ephemeral_5m_input_tokens":0,"ephemeral_1h_input_tokens":%d},"output_tokens":%d,"service_tier":"standard"}},"requestId":%q,"type":"assistant"`,
			f.model, message, block, stop, used.Input, used.CacheWrite, used.CacheRead, used.CacheWrite, output, request)
	}
	g.truth.count(used, map[string]string{
		"project": f.project, "session": f.session, "model": f.model, "agent": cmp.Or(f.agent, "main"), "day": at.Format(time.DateOnly),
	})
	f.context += used.CacheWrite
	if f.agent == "" {
		g.truth.Context = used.Input + f.context
	}
	// Sizes are log-normal with a median of 3 KB, and the client stores a result twice.
	result := g.text(int(min(math.Exp(8+1.4*g.NormFloat64()), 600e3, float64(f.size)/8)))
	g.record(f, `"type":"user","message":{"role":"user","content":[{"tool_use_id":%q,"type":"tool_result","content":"%s"}]},`+
		`"toolUseResult":{"stdout":"%[2]s","stderr":"","interrupted":false,"isImage":false}`, tool, result)
}

// record writes a row with the keys that all have, and returns its time. Flush reports a failure.
func (g *generator) record(f *file, format string, args ...any) time.Time {
	at := f.start.Add(time.Duration(float64(f.length) * min(1, float64(f.written)/float64(f.size)))).UTC()
	id, agent := g.uuid(), ""
	if f.agentID != "" {
		agent = `"agentId":"` + f.agentID + `",`
	}
	head, _ := fmt.Fprintf(f.out, `{"parentUuid":%s,"isSidechain":%t,%s`, f.parent, f.agentID != "", agent)
	body, _ := fmt.Fprintf(f.out, format, args...)
	tail, _ := fmt.Fprintf(f.out, `,"uuid":%q,"timestamp":%q,"userType":"external","entrypoint":"cli","cwd":%q,"sessionId":%q,"version":"2.1.200","gitBranch":"main"}`+"\n",
		id, at.Format("2006-01-02T15:04:05.000Z"), f.project, f.session)
	f.written += int64(head + body + tail)
	f.parent = `"` + id + `"`
	return at
}
