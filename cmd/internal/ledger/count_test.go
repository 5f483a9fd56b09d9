package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/session"
)

func costs(row Row) string { return fmt.Sprintf("$%.2f", row.Cost) }

func withUsage(members, row string) string {
	return strings.Replace(row, `"usage":{`, `"usage":{`+members+",", 1)
}

// record changes the record of a session, as its hooks would.
func (r *rig) record(id string, change func(*session.Record)) {
	r.must(session.Update(r.Env(), id, time.Minute, func(record *session.Record) error {
		change(record)
		return nil
	}))
}

// subscribe records that a session takes the quota of the account that is logged in.
func (r *rig) subscribe(id string) {
	r.record(id, func(record *session.Record) { record.Account, record.Subscribed = r.store().Account.Key, true })
}

// linkProjects gives another config folder the same transcripts.
func (r *rig) linkProjects(dir string) {
	r.must(os.MkdirAll(filepath.Join(r.Home, dir), 0o700))
	if err := os.Symlink(filepath.Join(r.Home, ".claude", "projects"), filepath.Join(r.Home, dir, "projects")); err != nil {
		r.t.Skip("this system allows no link:", err)
	}
	if _, err := os.Stat(filepath.Join(r.Home, dir, "projects")); err != nil {
		r.t.Skip("this system makes no link:", err)
	}
}

func TestWorktreesAreOneProject(t *testing.T) {
	r := newRig(t)
	api := filepath.Join(r.Home, "api")
	r.Write("api/.git/worktrees/fix/commondir", "../..\n")
	r.Write("api-fix/.git", "gitdir: ../api/.git/worktrees/fix\n")
	for i, dir := range []string{api, filepath.Join(api, ".claude", "worktrees", "x"), api + "-fix"} {
		r.transcript(fmt.Sprint(i), reply(fmt.Sprint(i), filepath.ToSlash(dir), i, 1<<i))
	}
	if rows := r.report(Query{}).Rows; len(rows) != 1 || filepath.Clean(rows[0].Key) != api || rows[0].Output != 7 {
		t.Errorf("got %+v, want all in %s", rows, api)
	}
}

func TestAllThatAUsageRecordChargesForIsPriced(t *testing.T) {
	r := newRig(t)
	advice := `"iterations":[{"type":"message"},{"type":"advisor_message","model":"claude-opus-4-7","input_tokens":150000,"output_tokens":8000}]`
	r.transcript("a",
		withUsage(advice, reply("m1", "a", 0, 1000)), withUsage(advice, reply("m1", "a", 0, 1000)),
		on("anthropic/claude-sonnet-4.6", withUsage(`"server_tool_use":{"web_search_requests":30,"web_fetch_requests":9}`, reply("m2", "a", 1, 10_000))),
		on("claude-opus-4.6", withUsage(`"speed":"fast"`, reply("m3", "a", 2, 100_000))),
		on("claude-mythos-5-2", withUsage(`"speed":"fast","inference_geo":"us"`, reply("m4", "a", 3, 100_000))))
	r.expect(Query{By: ByModel}, costs, "claude-opus-4.6=$15.00 claude-mythos-5-2=$8.80 claude-opus-4-7=$0.95 anthropic/claude-sonnet-4.6=$0.45 claude-opus-5-6=$0.02")
}

func TestAnAgentInProgressRecordsCountsOnce(t *testing.T) {
	r := newRig(t)
	progress := func(row string) string {
		return `{"type":"progress","sessionId":"s-a","data":{"agentId":"1","message":` + strings.TrimSpace(row) + "}}\n"
	}
	r.transcript("a", reply("m1", "a", 0, 1), progress(reply("m2", "a", 1, 2)), progress(reply("m3", "a", 2, 4)))
	r.agent("1", "Explore", reply("m3", "a", 2, 4))
	r.expect(Query{By: ByAgent}, outputs, "Explore=4 subagent=2 main=1")
}

func TestAgentsKnowTheirFanout(t *testing.T) {
	r := newRig(t)
	calling := func(call, row string) string {
		return strings.Replace(row, `"secret words"`, `[{"type":"tool_use","id":"`+call+`","name":"Agent"}]`, 1)
	}
	for _, id := range []string{"1", "2", "3"} {
		r.transcript("s/subagents/agent-"+id, reply("agent"+id, "a", 5, 1))
		r.Write(".claude/projects/p/s/subagents/agent-"+id+".meta.json", `{"toolUseId":"call`+id+`"}`)
	}
	r.transcript("s/subagents/workflows/wf_1/agent-4", reply("agent4", "a", 5, 1))
	r.report(Query{}) // the calls are written later than the agents' first requests
	r.transcript("s", calling("call1", reply("m1", "a", 0, 1)), calling("call2", reply("m1", "a", 0, 1)), calling("call3", reply("m2", "a", 1, 1)))
	r.report(Query{})
	r.must(r.ledger().read(func(d *db) {
		got := d.texts("SELECT group_concat(agent_id ORDER BY agent_id) FROM thread_details WHERE fanout != '' GROUP BY fanout ORDER BY 1")
		if want := []string{"1,2", "3", "4"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}))
}

func TestTheDesktopAppsTasksCount(t *testing.T) {
	r := newRig(t)
	const mine, other = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"
	r.Write(".claude.json", `{"oauthAccount":{"accountUuid":"`+mine+`","organizationUuid":"org"}}`)
	tasks, err := filepath.Rel(r.Home, filepath.Join(applicationData(r.Env()), "Claude", "local-agent-mode-sessions"))
	r.must(err)
	r.Write(filepath.Join(tasks, mine, "org/task/.claude/projects/p/s.jsonl"), reply("m1", "task", 0, 1))
	r.Write(filepath.Join(tasks, mine, "org/task/audit.jsonl"), reply("m2", "task", 0, 2))
	r.Write(filepath.Join(tasks, mine, "org/task/.claude/projects/p/audit.jsonl"), reply("m2", "task", 0, 2))
	r.Write(filepath.Join(tasks, other, "org/task/.claude/projects/p/s.jsonl"), reply("m3", "theirs", 0, 4))
	r.expect(Query{}, outputs, "task=1")
	r.Write(".claude.json", `{"oauthAccount": {"accountUuid":"`+other+`","organizationUuid":"org"}}`)
	r.expect(Query{}, outputs, "theirs=4")
}

func TestTheStoresDesktopAppCounts(t *testing.T) {
	r := newRig(t)
	r.Vars["LocalAppData"] = filepath.Join(r.Home, "Local [1]")
	const task = "/LocalCache/Roaming/Claude/local-agent-mode-sessions/me/org/task/.claude/projects/p/s.jsonl"
	r.Write("Local [1]/Packages/Claude_pzs8sxrjxfjjc"+task, reply("m1", "task", 0, 1))
	r.Write("Local [1]/Packages/Other_8wekyb3d8bbwe"+task, reply("m2", "other", 0, 2))
	r.expect(Query{}, outputs, "task=1")
}

func TestTwoAccountsWithOneFolderCountTheirOwnSessions(t *testing.T) {
	r := newRig(t)
	for i, name := range []string{"home", "work", "late", "unknown"} {
		r.transcript(name, reply(name, name, 0, 1<<i))
	}
	r.linkProjects("work")
	r.login("work", "work")
	r.subscribe("s-work")
	r.login(".claude", "home")
	r.subscribe("s-home")
	r.expect(Query{}, outputs, "unknown=8 late=4 home=1")
	r.login("work", "work")
	r.subscribe("s-late")
	r.expect(Query{}, outputs, "late=4 work=2")

	// A session that goes on under the other account leaves its past where it was.
	r.subscribe("s-home")
	r.transcript("home", reply("home", "home", 0, 1), reply("more", "home", 9, 16))
	r.expect(Query{}, outputs, "home=16 late=4 work=2")
	r.login(".claude", "home")
	r.expect(Query{}, outputs, "unknown=8 home=1")
}

func TestSessionsWithoutRecordsGoToTheFolderThatHasTheirPrompts(t *testing.T) {
	r := newRig(t)
	for i, name := range []string{"home", "work", "both"} {
		r.transcript(name, reply(name, name, 0, 1<<i))
	}
	r.linkProjects("work")
	r.Write(".claude/history.jsonl", `{"sessionId":"s-home"}`+"\n"+`{"sessionId":"s-both"}`)
	r.Write("work/history.jsonl", `{"sessionId":"s-work"}`+"\n"+`{"sessionId":"s-both"}`)
	r.login(".claude", "home")
	r.report(Query{})
	r.login("work", "work")
	r.expect(Query{}, outputs, "work=2")
	r.login(".claude", "home")
	r.expect(Query{}, outputs, "both=4 home=1")
}

func TestASessionThatBillsElsewhereTakesNoPoints(t *testing.T) {
	r := newRig(t)
	useKey := func(record *session.Record) { record.Billing = "apiKeyHelper" }
	r.read(0, 0, 200)
	r.read(10, 10, 200)
	r.subscribe("s-a")
	r.record("s-key", useKey)
	r.transcript("a", reply("m1", "a", 1, 300))
	r.transcript("key", reply("m2", "key", 2, 200))
	r.transcript("late", reply("m3", "late", 3, 100))
	r.expect(Query{}, points, "a=7.5 late=2.5 key=0")

	r.record("s-late", useKey)
	r.record("s-a", useKey) // it was resumed with a key
	r.transcript("a", reply("m1", "a", 1, 300), reply("m4", "a", 4, 900))
	r.expect(Query{}, points, "a=10 key=0 late=0")
	r.must(os.RemoveAll(filepath.Join(r.Env().StateDir(), "sessions")))
	r.expect(Query{}, points, "a=10 key=0 late=0")
}

func TestTheBackgroundPassLeavesOldTranscriptsToASweep(t *testing.T) {
	r := newRig(t)
	grow := func(name string, output int) string {
		return r.transcript(name, reply(name, name, 0, 0), reply(name+"+", name, 1, output))
	}
	for i := range latestSessions + 5 {
		path, age := r.transcript(fmt.Sprint(i), reply(fmt.Sprint(i), fmt.Sprint(i), 0, 0)), time.Now().Add(time.Duration(i-1000)*time.Hour)
		r.must(os.Chtimes(path, age, age))
	}
	pass := func(want int64) {
		t.Helper()
		r.must(r.ledger().Update())
		if table, err := r.ledger().Stored(Query{By: ByProject}); err != nil || table.Total.Output != want {
			t.Errorf("got %d, %v; want %d", table.Total.Output, err, want)
		}
	}
	latest := fmt.Sprint(latestSessions + 4)
	r.transcript(latest + "/subagents/agent-0")
	pass(0)

	grow("0", 1)
	grow(latest, 2)
	r.transcript(latest+"/subagents/agent-1", reply("agent", "new", 0, 4))
	r.Write(".claude/projects/q/new.jsonl", reply("new", "new", 0, 8))
	pass(2 + 4 + 8)
	if total := r.report(Query{}).Total; total.Output != 15 {
		t.Errorf("a report got %d, want 15", total.Output)
	}

	seen := grow("1", 16)
	r.record("s-1", func(record *session.Record) { record.Transcript = seen })
	grow("2", 32)
	pass(15 + 16)
	r.Now = r.Now.Add(sweepInterval)
	pass(15 + 16 + 32)
}
