package transcript

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// scanOne returns the requests of a file from a cursor on, and the cursor after them.
func scanOne(t *testing.T, path string, from Cursor) (requests []Request, cursor Cursor) {
	t.Helper()
	for batch := range Scan([]File{{Path: path, ModTime: noon.AddDate(0, 0, 1), Cursor: from}}) {
		if batch.Err != nil {
			t.Fatal(batch.Err)
		}
		requests, cursor = append(requests, batch.Requests...), batch.Cursor
	}
	return requests, cursor
}

func ids(requests []Request) string {
	var all []string
	for _, r := range requests {
		all = append(all, r.ID)
	}
	return strings.Join(all, " ")
}

func TestScanReadsARequest(t *testing.T) {
	row := assistant("m1", 4, 100, 9000, 350)
	plain := Request{ID: "m1", At: noon, Model: "claude-opus-5-6", Session: "s1", Project: "/home/dev/api", Input: 4, CacheWrite5m: 100, CacheRead: 9000, Output: 350}
	for name, c := range map[string]struct {
		path, content, meta string
		differs             func(*Request)
	}{
		"the finished copy":     {content: assistant("m1", 4, 100, 9000, 1) + row + assistant("m1", 0, 0, 0, 0)},
		"the later of equals":   {content: assistant("m1", 9, 9, 9, 350) + row},
		"among other records":   {content: toolResult(2*readSize) + synthetic + boundary + "not json\n\n" + row + swap(row, `"type":"assistant"`, `"type":"api-request-blob"`)},
		"a long reply":          {content: padded(row, 3*readSize)},
		"no final newline":      {content: strings.TrimSpace(row)},
		"BOM, CRLF and spaces":  {content: byteOrderMark + strings.NewReplacer("\n", "\r\n", `":`, `": `, `,"`, `, "`).Replace(row)},
		"a record in its input": {content: swap(row, `"content":[]`, `"content":[{"input":`+strings.TrimSpace(assistant("m2", 7, 7, 7, 999))+`},"\\\"}]\\"]`)},
		"after a torn write":    {content: row[:150] + assistant("m2", 1, 1, 1, 1) + row},
		"options": {
			content: swap(row, `"output_tokens"`, `"cache_creation":{"ephemeral_1h_input_tokens":60},"speed":"fast","inference_geo":"us","output_tokens"`),
			differs: func(r *Request) { r.CacheWrite5m, r.CacheWrite1h, r.Fast, r.USOnly = 40, 60, true, true },
		},
		"the first folder": {
			content: `{"type":"mode"}` + "\n" + `{"type":"user","cwd":"C:\\dev\\caf\u00e9"}` + "\n" + row,
			differs: func(r *Request) { r.Project = `C:\dev\café` },
		},
		"no ids and no time": {
			content: `{"type":"assistant","requestId":"r1","message":{"usage":{"output_tokens":3}}}` + "\n",
			differs: func(r *Request) { *r = Request{ID: "r1", At: noon.AddDate(0, 0, 1), Session: "file", Output: 3} },
		},
		"a workflow's agent": {
			path: "s1/subagents/workflows/wf_1/agent-a7", content: row, meta: `{"agentType": "Explore"}`,
			differs: func(r *Request) { r.Agent, r.AgentID = "Explore", "a7" },
		},
		"an agent without its meta file": {
			path: "s1/subagents/agent-a7", content: swap(row, `"cwd"`, `"attributionAgent":"Plan","cwd"`),
			differs: func(r *Request) { r.Agent, r.AgentID = "Plan", "a7" },
		},
		"an inline sidechain": {content: swap(row, "false", "true"), differs: func(r *Request) { r.Agent = "subagent" }},
	} {
		t.Run(name, func(t *testing.T) {
			stem, want := filepath.Join(t.TempDir(), "file"), plain
			if c.path != "" {
				stem = filepath.Join(t.TempDir(), c.path)
			}
			if c.meta != "" {
				write(t, stem+".meta.json", c.meta)
			}
			if c.differs != nil {
				c.differs(&want)
			}
			if got, _ := scanOne(t, write(t, stem+".jsonl", c.content), Cursor{}); !slices.Equal(got, []Request{want}) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestScanGoesOnFromItsCursor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	reply := func(id string) string { return assistant(id, 1, 1, 1, 1) }
	var cursor Cursor
	for _, step := range []struct{ name, content, want string }{
		{"half a row", reply("a") + reply("b")[:100], "a"},
		{"its other half", reply("a") + reply("b"), "b"},
		{"nothing new", reply("a") + reply("b"), ""},
		{"shrunk", reply("b"), "b"},
		{"replaced and longer", reply("c") + reply("d"), "c d"},
	} {
		var got []Request
		if got, cursor = scanOne(t, write(t, path, step.content), cursor); ids(got) != step.want {
			t.Fatalf("%s: got %q, want %q", step.name, ids(got), step.want)
		}
	}
}

func TestEveryBatchEndsAtACursorToGoOnFrom(t *testing.T) {
	var content strings.Builder
	const count = 2*batchSize + 10
	for i := range count {
		content.WriteString(assistant(fmt.Sprint(i), 1, 1, 1, 1))
	}
	path := write(t, filepath.Join(t.TempDir(), "s.jsonl"), content.String())
	for batch := range Scan([]File{{Path: path}}) {
		if rest, _ := scanOne(t, path, batch.Cursor); batch.Last || len(batch.Requests)+len(rest) != count || rest[0].Project != "/home/dev/api" {
			t.Errorf("got %d requests and then %d, want %d in all", len(batch.Requests), len(rest), count)
		}
		break
	}
}

func TestScanHoldsNoLongToolResult(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "s.jsonl"), toolResult(15<<20)+assistant("m1", 1, 1, 1, 1))
	var got []Request
	if used := allocated(func() { got, _ = scanOne(t, path, Cursor{}) }); ids(got) != "m1" || used > 1<<20 {
		t.Errorf("got %q in %d bytes", ids(got), used)
	}
}

func TestScanReportsAFileThatVanished(t *testing.T) {
	got := slices.Collect(Scan([]File{{Path: filepath.Join(t.TempDir(), "gone.jsonl")}}))
	if len(got) != 1 || !got[0].Last || !errors.Is(got[0].Err, fs.ErrNotExist) {
		t.Errorf("got %+v", got)
	}
}

func TestFind(t *testing.T) {
	dir := t.TempDir()
	if files, err := Find(dir); files != nil || err != nil {
		t.Errorf("without projects: got %v, %v", files, err)
	}
	want := []string{"projects/p/s/subagents/agent-a.jsonl", "projects/p/s/subagents/workflows/wf/agent-b.jsonl", "projects/p/s.jsonl"}
	for _, path := range append([]string{"history.jsonl", "moved/t.jsonl", "projects/p/s/subagents/workflows/wf/journal.jsonl", "projects/p/s/subagents/agent-a.meta.json"}, want...) {
		write(t, filepath.Join(dir, path), "{}")
	}
	// Windows allows links only to some users.
	if os.Symlink(filepath.Join(dir, "moved"), filepath.Join(dir, "projects", "q")) == nil && os.Symlink(filepath.Join(dir, "moved"), filepath.Join(dir, "moved", "loop")) == nil {
		write(t, filepath.Join(dir, "further", "u.jsonl"), "{}")
		if err := os.Symlink(filepath.Join(dir, "further"), filepath.Join(dir, "moved", "on")); err != nil {
			t.Fatal(err)
		}
		want = append(want, "projects/q/t.jsonl", "projects/q/on/u.jsonl")
	}
	files, err := Find(dir)
	var got []string
	for _, file := range files {
		got = append(got, filepath.ToSlash(file.Path[len(dir)+1:]))
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// FuzzParse holds the walker to encoding/json on whatever that accepts.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		assistant("m1", 1, 2, 3, 4), synthetic, boundary, toolResult(600), `{"a":"\\","cwd":"\"\\\u00e9"}`, `{ "a" : [ {"cwd":"}"} ] , "cwd" : "x" }`, `{"a":`, `{"`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, row []byte) {
		r, out := parse(row), ruledOut(row)
		var want map[string]any
		// The client escapes no key and writes no half of a character.
		if json.Unmarshal(row, &want) != nil || strings.Contains(string(row), `\u`) || strings.ToValidUTF8(string(row), "") != string(row) {
			return
		}
		text := func(key string) string { s, _ := want[key].(string); return s }
		if got := []string{r.kind, r.cwd, r.session}; !reflect.DeepEqual(got, []string{text("type"), text("cwd"), text("sessionId")}) {
			t.Fatalf("got %q from %v", got, want)
		}
		if out && r.isReply() && want["attachment"] == nil && strings.Count(string(row), `"type"`) == 1 {
			t.Fatal("a reply was ruled out")
		}
	})
}
