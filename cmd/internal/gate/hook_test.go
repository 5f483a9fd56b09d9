package gate_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	gatehook "github.com/glidepath/glidepath/cmd/internal/gate/hook"
	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

type object = map[string]any

// A rig feeds the gate events, on an account where an agent costs one point.
// At Noon, orange begins at 68.4% and red at 93.7%.
type rig struct {
	*testkit.Machine
	t       testing.TB
	cfg     config.Config
	replies int
}

func newRig(t testing.TB, used float64) *rig {
	r := &rig{Machine: testkit.NewMachine(t), t: t, cfg: config.Default()}
	r.cfg.Poll.Enabled = false
	r.read(used)
	return r
}

func (r *rig) read(used float64) {
	r.replies++
	status := claudecode.ParseStatus(gjson.Parse(testkit.Payload("s", r.replies,
		testkit.Figure{Key: "five_hour", Used: used, ResetsAt: testkit.Noon().Add(2 * time.Hour)})))
	usage.Open(r.Env(), r.cfg).Snapshot(usage.Query{Status: &status})
}

func (r *rig) later(d time.Duration) { r.Now = r.Now.Add(d) }

func (r *rig) state() policy.State {
	store := usage.Open(r.Env(), r.cfg)
	return gatestore.Load(r.Env(), r.cfg, store, store.Snapshot(usage.Query{}))
}

func (r *rig) send(event string, payload object) gjson.Result {
	r.t.Helper()
	payload["hook_event_name"], payload["cwd"] = event, r.Home
	payload["session_id"] = cmp.Or(payload["session_id"], "s")
	data, _ := json.Marshal(payload)
	r.Out.Reset()
	if err := gatehook.Run(r.Env(), r.cfg, gjson.ParseBytes(data)); err != nil {
		r.t.Fatal(err)
	}
	return gjson.Parse(r.Out.String())
}

// call sends PreToolUse, and checks the decision, which is "" for none.
func (r *rig) call(tool, id string, input object, want string) gjson.Result {
	r.t.Helper()
	reply := r.send("PreToolUse", object{"tool_name": tool, "tool_use_id": id, "tool_input": input})
	if got := reply.Get("hookSpecificOutput.permissionDecision").Str; got != want {
		r.t.Fatalf("%s %s: the decision is %q, want %q: %s", tool, id, got, want, reply)
	}
	return reply
}

func (r *rig) ran(tool, id string, input, response object) {
	r.send("PostToolUse", object{"tool_name": tool, "tool_use_id": id, "tool_input": input, "tool_response": response})
}

func (r *rig) agent(event, id, kind string) {
	r.send(event, object{"agent_id": id, "agent_type": kind})
}

func (r *rig) reserved(want float64) {
	r.t.Helper()
	s := r.state()
	if got, _ := s.Reserved(s.Snapshot.Limits[0]); got != want {
		r.t.Fatalf("%v points are reserved, want %v: %+v", got, want, s.Stored)
	}
}

func TestAReservationEnds(t *testing.T) {
	r := newRig(t, 10)
	for _, id := range []string{"done", "limited", "endless"} {
		r.agent("SubagentStart", id, policy.DefaultType)
	}
	r.call("Agent", "failed", nil, "")
	r.call("Agent", "failed", nil, "")
	r.reserved(4)
	r.send("PostToolUseFailure", object{"tool_name": "Agent", "tool_use_id": "failed"})
	r.agent("SubagentStop", "compaction", "")
	r.later(time.Minute)
	r.read(11)
	r.later(time.Minute)
	r.agent("SubagentStop", "done", policy.DefaultType)
	r.agent("StopFailure", "limited", policy.DefaultType)
	r.reserved(3)
	r.later(time.Second)
	r.read(13)
	r.reserved(1)
	r.later(18 * time.Minute)
	r.reserved(0)
	if running := r.state().Running(r.Now)["s"]; running != 1 {
		t.Errorf("%d agents run, want 1", running)
	}
}

func TestEachAgentCountsOnceInAnyOrder(t *testing.T) {
	testkit.Check(t, func(rt *rapid.T) {
		r := newRig(t, rapid.SampledFrom([]float64{10, 66, 80}).Draw(rt, "used"))
		var queues [][]func()
		agents, stopped := rapid.IntRange(1, 4).Draw(rt, "agents"), map[string]bool{}
		for i := range agents {
			call, id, name := fmt.Sprint("call", i), fmt.Sprint("id", i), fmt.Sprint("name", i)
			kind := rapid.SampledFrom([]string{policy.DefaultType, "Explore"}).Draw(rt, "type")
			input := object{"name": name, "subagent_type": kind}
			queue := []func(){
				func() { r.send("PreToolUse", object{"tool_name": "Agent", "tool_use_id": call, "tool_input": input}) },
				func() { r.agent("SubagentStart", id, kind) },
			}
			if stopped[name] = rapid.Bool().Draw(rt, "stops"); stopped[name] {
				queue = append(queue, func() { r.agent("SubagentStop", id, kind) })
			}
			queues = append(queues, slices.Insert(queue, rapid.IntRange(1, len(queue)).Draw(rt, "post"),
				func() { r.ran("Agent", call, input, object{"agentId": id}) }))
		}
		for len(queues) > 0 {
			i := rapid.IntRange(0, len(queues)-1).Draw(rt, "next")
			queues[i][0]()
			if queues[i] = queues[i][1:]; len(queues[i]) == 0 {
				queues = slices.Delete(queues, i, i+1)
			}
		}
		stored := r.state().Stored
		for _, agent := range stored.Reservations {
			if len(stored.Reservations) != agents || agent.Name != strings.Replace(agent.ID, "id", "name", 1) || agent.IsRunning() == stopped[agent.Name] {
				rt.Fatalf("%d agents ran, and the state is %+v", agents, stored)
			}
		}
	})
}

func TestAYesEnds(t *testing.T) {
	for name, c := range map[string]struct {
		then func(*rig)
		tool string
		want string
	}{
		"not while it is orange": {func(r *rig) { r.later(time.Hour); r.read(93) }, "Agent", ""},
		"when agents make it red": {func(r *rig) {
			for i := range 13 {
				r.call("Agent", fmt.Sprint(i), nil, "")
			}
		}, "Agent", "ask"},
		"in red":        {func(r *rig) { r.read(95) }, "Agent", "deny"},
		"at a workflow": {func(*rig) {}, "Workflow", "ask"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 80)
			r.call("Agent", "no", nil, "ask")
			r.call("Agent", "yes", nil, "ask")
			r.reserved(0)
			r.send("PostToolUse", object{"session_id": "another", "tool_name": "Agent", "tool_use_id": "yes"})
			r.reserved(1)
			c.then(r)
			r.call(c.tool, "next", nil, c.want)
		})
	}
}

func TestACallThatWasNotAskedAboutIsNoYes(t *testing.T) {
	r := newRig(t, 80)
	r.call("Agent", "asked", nil, "ask")
	r.ran("Agent", "other", nil, nil)
	r.call("Agent", "next", nil, "ask")
}

func TestAWorkflowReservesForTen(t *testing.T) {
	for used, decision := range map[float64]string{10: "", 60: "ask"} {
		r := newRig(t, used)
		r.call("Workflow", "w", nil, decision)
		for i := range 12 {
			r.agent("SubagentStart", fmt.Sprint(i), policy.WorkflowType)
			if i == 0 {
				r.ran("Workflow", "w", nil, nil)
			}
			r.reserved(max(10, float64(i+1)))
		}
	}
}

func TestMessages(t *testing.T) {
	r := newRig(t, 10)
	r.ran("Agent", "c", object{"name": "worker"}, object{"agentId": "a1"})
	r.agent("SubagentStop", "a1", policy.DefaultType)
	r.later(time.Hour)
	r.call("Agent", "moves the first out of the gate's file", nil, "")
	r.later(21 * time.Minute)

	r.read(99)
	r.call("SendMessage", "m1", object{"to": "worker"}, "deny")
	r.call("SendMessage", "m2", object{"to": "a1"}, "deny")
	r.call("SendMessage", "m3", object{"to": "a stranger"}, "")

	r.read(10)
	r.call("SendMessage", "m4", object{"to": "worker"}, "")
	r.agent("SubagentStart", "a1", policy.DefaultType)
	r.ran("SendMessage", "m4", object{"to": "worker"}, object{"resumedAgentId": "a1"})
	r.reserved(1)
	r.read(99)
	r.call("SendMessage", "stop", object{"to": "worker"}, "")
	r.ran("SendMessage", "stop", object{"to": "worker"}, nil)
	r.reserved(1)
}

func TestSkills(t *testing.T) {
	const forks = "---\ncontext: fork\n---\n"
	r := newRig(t, 95)
	r.Write(".claude/skills/plain/SKILL.md", "---\nmetadata:\n  context: fork\n---\ncontext: fork\n")
	r.Write(".claude/skills/forks/SKILL.md", forks)
	r.Write(".claude/skills/saved/SKILL.md", "\ufeff---\r\nname: saved\r\ncontext : \"Fork\" # apart\r\n---\r\n")
	r.Write(".claude/commands/ops/deploy.md", forks)
	r.Write(".claude/skills/x-dir/SKILL.md", "---\nname: audit\ncontext: fork\n---\n")
	r.Write("cache/skills/y-dir/SKILL.md", "---\nname: lint\ncontext: fork\n---\n")
	r.Write("cache/skills/review/SKILL.md", forks)
	r.Write(".claude/plugins/installed_plugins.json", fmt.Sprintf(`{"plugins": {"kit@shop": [{"installPath": %q}]}}`, r.Home+"/cache"))
	for skill, want := range map[string]string{
		"plain": "", "missing": "", "": "", "../../cache/skills/review": "",
		"forks": "deny", "/saved": "deny", "ops:deploy": "deny", "kit:review": "deny", "audit": "deny", "kit:lint": "deny",
	} {
		r.call("Skill", skill, object{"skill": skill}, want)
	}
}

func TestDowngradeKeepsTheInput(t *testing.T) {
	r := newRig(t, 80)
	r.cfg.Gate.Downgrade = "haiku"
	reply := r.call("Agent", "c", object{"prompt": "SECRET", "model": "opus", "later": []int{1}}, "")
	if got := reply.Get("hookSpecificOutput.updatedInput").Raw; got != `{"later":[1],"model":"haiku","prompt":"SECRET"}` {
		t.Errorf("the input is %s", got)
	}
	if !strings.Contains(reply.Get("systemMessage").Str, "haiku") || !strings.Contains(reply.Get("hookSpecificOutput.additionalContext").Str, "haiku") {
		t.Errorf("not both are told: %s", reply)
	}
	r.call("Agent", "f", object{"subagent_type": "fork", "model": "haiku"}, "ask")
	dir := usage.Open(r.Env(), r.cfg).Dir()
	for _, name := range []string{dir.Gate().Path, dir.Decisions().Path} {
		if data, err := os.ReadFile(name); err != nil || strings.Contains(string(data), "SECRET") {
			t.Errorf("%s: %v: %s", name, err, data)
		}
	}
}

// The order is the real client's: the call, the agent's file, the variable, the parent.
func TestTheModelThatAnAgentRunsOn(t *testing.T) {
	for name, c := range map[string]struct {
		input            object
		variable, forced string
		want             string
	}{
		"the parent's":             {input: object{}, want: "sonnet"},
		"its file's":               {input: object{"subagent_type": "scout"}, variable: "opus", want: "haiku"},
		"a plugin's file's":        {input: object{"subagent_type": "kit:scout"}, want: "haiku"},
		"the variable's":           {input: object{}, variable: "claude-haiku-4-5", want: "claude-haiku-4-5"},
		"the call's over both":     {input: object{"subagent_type": "scout", "model": "opus"}, variable: "haiku", want: "sonnet"},
		"a file that inherits":     {input: object{"subagent_type": "heir"}, variable: "haiku", want: "sonnet"},
		"Explore, which inherits":  {input: object{"subagent_type": "Explore"}, variable: "haiku", want: "sonnet"},
		"the variable's if forced": {input: object{"model": "opus"}, variable: "haiku", forced: "1", want: "haiku"},
	} {
		r := newRig(t, 80)
		r.cfg.Gate.Downgrade = "sonnet"
		r.Vars["CLAUDE_CODE_SUBAGENT_MODEL"], r.Vars["CLAUDE_CODE_SUBAGENT_MODEL_FORCE"] = c.variable, c.forced
		r.Write(".claude/agents/team/look-around.md", "\ufeff---\r\nname: scout\r\nmodel: haiku\r\n---\r\n")
		r.Write(".claude/skills/kit/agents/scout.md", "---\nmodel: haiku\n---\n")
		r.Write(".claude/agents/heir.md", "---\nname: heir\nmodel: inherit\n---\n")
		reply := r.send("PreToolUse", object{"tool_name": "Agent", "tool_use_id": "c", "tool_input": c.input})
		moved := reply.Get("hookSpecificOutput.updatedInput").Exists()
		if stored := r.state().Stored; moved != (c.want == "sonnet") || !moved && c.forced == "" && stored.Reservations[0].Model != c.want {
			t.Errorf("%s: the reservations are %+v after %s", name, stored.Reservations, reply)
		}
	}
}

func TestADamagedFileHeals(t *testing.T) {
	r := newRig(t, 10)
	if err := os.WriteFile(usage.Open(r.Env(), r.cfg).Dir().Gate().Path, []byte(`{"v":1,"reservations":[{`), 0o600); err != nil {
		t.Fatal(err)
	}
	r.call("Agent", "c", nil, "")
	r.reserved(1)
}

func FuzzRun(f *testing.F) {
	for _, sample := range testkit.Samples(f, "hooks") {
		f.Add(string(sample))
	}
	f.Fuzz(func(t *testing.T, payload string) {
		r := newRig(t, 80)
		r.cfg.Gate.Downgrade = "haiku"
		if !json.Valid([]byte(payload)) {
			return
		}
		_ = gatehook.Run(r.Env(), r.cfg, gjson.Parse(payload)) // any fault but a panic will do
		reply := r.Out.String()
		if decision := gjson.Get(reply, "hookSpecificOutput.permissionDecision").Str; reply != "" && !gjson.Valid(reply) || decision != "" && decision != "ask" {
			t.Errorf("in orange the reply is %s", reply)
		}
	})
}

func TestAClaimCountsUntilItsReservationIsStored(t *testing.T) {
	r := newRig(t, 67)
	dir := usage.Open(r.Env(), r.cfg).Dir()
	unlock, err := state.Lock(dir.Lock("gate"), 0)
	if err != nil {
		t.Fatal(err)
	}
	r.call("Agent", "fits", nil, "")
	unlock()
	r.call("Agent", "does not", nil, "ask")
	r.reserved(1)

	quiet := time.Now().Add(-time.Minute)
	if err := os.Chtimes(dir.Claims().Path, quiet, quiet); err != nil {
		t.Fatal(err)
	}
	r.agent("SubagentStart", "a", policy.DefaultType)
	r.reserved(1)
	if _, err := os.Stat(dir.Claims().Path); err == nil {
		t.Error("the claims are still there")
	}
}

func TestAClaimThatAppearsAsTheLogEndsIsCounted(t *testing.T) {
	r := newRig(t, 10)
	account, quiet, runs := usage.Open(r.Env(), r.cfg), time.Now().Add(-time.Minute), 0
	claims := account.Dir().Claims().Path
	if err := errors.Join(os.WriteFile(claims, nil, 0o600), os.Chtimes(claims, quiet, quiet)); err != nil {
		t.Fatal(err)
	}
	err := gatestore.Update(r.Env(), account, r.state(), func(*policy.State) []policy.LogEntry {
		if runs++; runs == 1 {
			r.call("Agent", "without the lock", nil, "")
		}
		return nil
	}, policy.Step{Agents: 1, Call: "c"})
	if err != nil || runs != 2 {
		t.Errorf("the spawn was decided on %d times, want twice: %v", runs, err)
	}
}

func TestAnAgentIsLostOnlyToAJobThatRuns(t *testing.T) {
	for ended, want := range map[bool]int{false: 1, true: 0} {
		r := newRig(t, 99)
		r.Vars[gatestore.JobVariable] = "some-job"
		if err := state.Write(state.In(r.Env()).Job("some-job"), gatestore.JobRecord{Job: policy.Job{Ended: ended}}); err != nil {
			t.Fatal(err)
		}
		r.send("StopFailure", object{"agent_id": "a", "agent_type": "Explore", "error": "rate_limit"})
		if job, err := gatestore.ReadJob(r.Env(), "some-job"); err != nil || job.Lost != want {
			t.Errorf("a job with Ended = %v has lost %d agents: %v", ended, job.Lost, err)
		}
	}
}
