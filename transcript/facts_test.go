package transcript

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// with returns a reply that has more members, at its top level and in its message.
func with(id, top, message string) string {
	return `{` + top + `"type":"assistant","timestamp":"2026-12-25T12:00:00Z","sessionId":"s1","message":{` + message + `"id":"` + id + `","usage":{"output_tokens":5}}}` + "\n"
}

func TestWhoMadeARequest(t *testing.T) {
	for top, want := range map[string]Request{
		`"teamName":"t","agentName":"tester",`:    {Agent: "teammate", AgentID: "s1"},
		`"teamName":"t",`:                         {},
		`"teamName":"t","agentName":"team-lead",`: {},
		`"agentName":"a session's name",`:         {},
		`"entrypoint":"sdk-cli",`:                 {Headless: true},
		`"entrypoint":"claude-vscode",`:           {},
	} {
		got, _ := scanOne(t, write(t, filepath.Join(t.TempDir(), "s1.jsonl"), with("m", top, "")), Cursor{})
		if r := got[0]; r.Agent != want.Agent || r.AgentID != want.AgentID || r.Headless != want.Headless {
			t.Errorf("%s: got %+v", top, r)
		}
		// A ledger that stored a teammate as a main thread takes the new copy only if it ranks as high.
		if rank := got[0].Rank(); rank != (Request{Output: 5}).Rank() {
			t.Errorf("%s: the rank is %d", top, rank)
		}
	}
}

func TestTheCauseOfACacheMissStaysWithItsReply(t *testing.T) {
	const missed = `"diagnostics":{"cache_miss_reason":{"type":"tools_changed","cache_missed_input_tokens":9}},`
	rows := with("m1", "", missed) + with("m1", "", `"diagnostics":null,`) + with("m1", "", "") + with("m2", "", `"diagnostics":{"cache_miss_reason":null},`)
	got, _ := scanOne(t, write(t, filepath.Join(t.TempDir(), "s1.jsonl"), rows), Cursor{})
	if len(got) != 2 || got[0].CacheMiss != "tools_changed" || got[1].CacheMiss != "" {
		t.Errorf("got %+v", got)
	}
}

func TestUsesOfServersAndSkillsAreNoted(t *testing.T) {
	call := func(name, input string) string {
		return `"content":[{"type":"tool_use","id":"x","name":"` + name + `","input":` + input + `}],`
	}
	rows := with("m1", "", call("mcp__linear__create__issue", "{}")) + with("m2", "", call("Skill", `{"skill":"deploy"}`)) +
		with("m3", `"attributionSkill":"kit:review",`, "") + with("m4", "", call("ReadMcpResourceTool", `{"server":"my docs"}`)) +
		with("m5", "", call("Bash", `{"skill":"no"}`)) + with("m6", "", call("Skill", `{"skill":"`+strings.Repeat("x", 300)+`"}`))
	for batch := range Scan([]File{{Path: write(t, filepath.Join(t.TempDir(), "s1.jsonl"), rows)}}) {
		if got, want := slices.Sorted(maps.Keys(batch.Used)), []string{"mcp:linear", "mcp:my docs", "skill:deploy", "skill:kit:review"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
