package transcript

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// tally returns how many requests some transcripts hold, and their output. Each is
// read whole, or else row by row as if it were still being written.
func tally(t *testing.T, growing bool, transcripts ...[]string) (requests int, output int64) {
	t.Helper()
	best := map[string]Request{}
	for _, rows := range transcripts {
		path := filepath.Join(t.TempDir(), "s.jsonl")
		var cursor Cursor
		for n := range rows {
			if !growing && n < len(rows)-1 {
				continue
			}
			var got []Request
			got, cursor = scanOne(t, write(t, path, strings.Join(rows[:n+1], "")), cursor)
			for _, r := range got {
				if r.Rank() >= best[r.ID].Rank() {
					best[r.ID] = r
				}
			}
		}
	}
	for _, r := range best {
		output += r.Output
	}
	return len(best), output
}

// block is one row of a reply that has no requestId.
type block struct {
	id, session, uuid, parent, stop string
	second, input, output           int
}

func (b block) String() string {
	return fmt.Sprintf(`{"parentUuid":%q,"message":{"id":%q,"stop_reason":%q,"usage":{"input_tokens":%d,"output_tokens":%d}},"type":"assistant","uuid":%q,"timestamp":%q,"sessionId":%q}`+"\n",
		b.parent, b.id, b.stop, b.input, b.output, b.uuid, noon.Add(time.Duration(b.second)*time.Second).Format(time.RFC3339), b.session)
}

func TestRepliesThatShareAnIDAreToldApart(t *testing.T) {
	const random = "msg_bdrk_01Xq7Lm2Pz9Rk4Tw8Vn3"
	rows := func(blocks ...block) (all []string) {
		for _, b := range blocks {
			all = append(all, b.String())
		}
		return all
	}
	twoReplies := func(id, session, uuid1, uuid2 string) []string {
		return rows(block{id, session, uuid1, "", "end_turn", 0, 5, 10}, block{id, session, uuid2, "", "end_turn", 60, 5, 10})
	}
	streamed := rows(block{"gw", "a", "1", "", "", 0, 0, 1}, block{"gw", "a", "2", "1", "", 90, 5, 2}, block{"gw", "a", "3", "result", "tool_use", 92, 5, 10},
		block{"gw", "a", "4", "result", "", 95, 9, 1}, block{"gw", "a", "5", "4", "end_turn", 96, 9, 20})
	for name, c := range map[string]struct {
		transcripts [][]string
		requests    int
		output      int64
		onlyWhole   bool // the first reply looks like any other until the second is there
	}{
		"two sessions":          {[][]string{twoReplies("gw", "a", "1", "2"), twoReplies("gw", "b", "3", "4")}, 4, 40, false},
		"one reply each":        {[][]string{twoReplies("gw", "a", "1", "2")[:1], twoReplies("gw", "b", "3", "4")[:1]}, 2, 20, false},
		"a resumed copy":        {[][]string{twoReplies("gw", "a", "1", "2"), twoReplies("gw", "b", "1", "2")}, 2, 20, false},
		"a row for each block":  {[][]string{streamed, streamed}, 2, 30, false},
		"an id that looks real": {[][]string{twoReplies(random, "a", "1", "2"), twoReplies(random, "b", "3", "4")}, 4, 40, true},
		"no uuids":              {[][]string{twoReplies("gw", "a", "", ""), twoReplies("gw", "b", "", "")}, 4, 40, true},
		"a real id, and a fork that repeats its last block": {[][]string{
			rows(block{random, "a", "1", "", "", 0, 5, 1}, block{random, "a", "2", "result", "tool_use", 90, 5, 10}),
			rows(block{random, "a", "9", "", "tool_use", 95, 5, 10}),
		}, 1, 10, false},
	} {
		for _, growing := range []bool{false, !c.onlyWhole} {
			if requests, output := tally(t, growing, c.transcripts...); requests != c.requests || output != c.output {
				t.Errorf("%s, growing %v: got %d requests with %d tokens, want %d with %d", name, growing, requests, output, c.requests, c.output)
			}
		}
	}
}

func TestIterationsAreChargedOnce(t *testing.T) {
	iteration := func(kind, model string, input, output int) string {
		return fmt.Sprintf(`{"type":%q,"model":%q,"input_tokens":%d,"output_tokens":%d}`, kind, model, input, output)
	}
	answer := iteration("message", "", 5, 1)
	for name, c := range map[string]struct {
		input, output int
		iterations    []string
		want          string
	}{
		"the top level is their sum": {10, 2, []string{answer, answer}, "claude-opus-5-6 10 2"},
		"a zeroed top level":         {0, 0, []string{answer, answer}, "claude-opus-5-6 10 2"},
		"an advisor":                 {5, 1, []string{answer, iteration("advisor_message", "claude-opus-4-7", 150, 8)}, "claude-opus-5-6 5 1, extra claude-opus-4-7 150 8"},
		"a compaction":               {5, 1, []string{iteration("compaction", "", 180, 3), answer}, "claude-opus-5-6 5 1, extra claude-opus-5-6 180 3"},
		"declined at once":           {4, 2, []string{iteration("message", "claude-fable-5", 5, 0), iteration("fallback_message", "claude-opus-5-6", 4, 2)}, "claude-opus-5-6 4 2"},
		"declined partway":           {4, 2, []string{iteration("message", "claude-fable-5", 5, 9), iteration("fallback_message", "claude-opus-5-6", 4, 2)}, "claude-opus-5-6 4 2, extra claude-fable-5 5 9"},
		"nonsense":                   {5, 1, []string{"null", `"x"`, "[]", "{}"}, "claude-opus-5-6 5 1"},
	} {
		row := swap(assistant("m1", c.input, 0, 0, c.output), `"usage":{`, `"usage":{"iterations":[`+strings.Join(c.iterations, ",")+"],")
		requests, _ := scanOne(t, write(t, filepath.Join(t.TempDir(), "s.jsonl"), row), Cursor{})
		var got []string
		for _, r := range requests {
			got = append(got, fmt.Sprintf("%s%s %d %d", map[bool]string{true: "extra "}[r.Extra], r.Model, r.Input, r.Output))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAProgressRecordHoldsAnAgentsRequest(t *testing.T) {
	call := swap(assistant("m1", 1, 0, 0, 1), `"content":[]`, `"content":[{"type":"tool_use","id":"t1","name":"Task","input":{"subagent_type":"Explore"}}]`)
	progress := `{"isSidechain":false,"sessionId":"s1","type":"progress","data":{"message":` + strings.TrimSpace(padded(assistant("m2", 7, 0, 0, 2), 2*readSize)) +
		`,"type":"agent_progress","agentId":"a7"},"parentToolUseID":"t1"}` + "\n"
	path := write(t, filepath.Join(t.TempDir(), "s.jsonl"), call+progress+`{"type":"progress","data":{"type":"bash_progress","message":"x"}}`+"\n")
	for batch := range Scan([]File{{Path: path}}) {
		if ids(batch.Requests) != "m1 m2" || batch.Requests[1].Agent != "Explore" || batch.StartedBy["a7"] != "t1" || batch.Calls["t1"] != "m1" {
			t.Errorf("got %+v", batch)
		}
	}
	if reply, err := LastReply(path); reply.Tokens != 1 || err != nil {
		t.Errorf("the context is %+v, %v; want the main thread's", reply, err)
	}
}
