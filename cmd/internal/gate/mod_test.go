package gate_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/gate/mod"
	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/cmd/internal/hook/brief"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/usage"
)

// message sends what the mod of a client process would. Its error is that a test's machine can start no refresh.
func (r *rig) message(process string, fields object) gjson.Result {
	r.t.Helper()
	fields["hook_event_name"], fields["v"], fields["process"], fields["canAsk"] = "GlidepathMod", 2, process, fields["canAsk"] != false
	fields["session_id"], fields["cwd"] = cmp.Or(fields["session_id"], "s"), cmp.Or(fields["cwd"], any(r.Home))
	data, _ := json.Marshal(fields)
	r.Out.Reset()
	if err := mod.Run(r.Env(), r.cfg, gjson.ParseBytes(data)); err != nil && !strings.Contains(err.Error(), "program") {
		r.t.Fatal(err)
	}
	return gjson.Parse(r.Out.String())
}

func requestStep(id string) object {
	return object{"id": id, "agentId": "agent-" + id, "model": "opus"}
}

func callStep(id string) object {
	return object{"id": id, "call": object{"tool": "Agent", "tool_use_id": "call-" + id}}
}

func TestFarFromTheLineTheModGetsAPermit(t *testing.T) {
	for used, permitted := range map[float64]bool{10: true, 93: true, 94: false} {
		reply := newRig(t, used).message("p", object{"steps": []object{requestStep("1")}})
		if reply.Get("orders.1.do").Str != "go" || reply.Get("permit").Exists() != permitted {
			t.Errorf("at %g: %s", used, reply)
		}
	}
}

func TestWaitingIsCountedWhileItsClientLives(t *testing.T) {
	r := newRig(t, 97)
	reply := r.message("p", object{"steps": []object{requestStep("1"), requestStep("2")}})
	r.message("q", object{"steps": []object{requestStep("1")}})
	const notice = "work waits until 14:00, to leave you 3% of the 5-hour limit. To go on now: /glidepath-go."
	if reply.Get("orders.2.label").Str != "waits until 14:00" || reply.Get("notices.0").Str != notice {
		t.Errorf("the reply is %s", reply)
	}
	store := usage.Open(r.Env(), r.cfg)
	touch := func(at time.Time) {
		files, _ := os.ReadDir(store.Dir().Clients())
		for _, file := range files {
			if err := os.Chtimes(store.Dir().Client(file.Name()).Path, at, at); err != nil {
				t.Fatal(err)
			}
		}
	}
	touch(time.Now().Add(4 * time.Second))
	if waiting := store.Read(usage.Query{}).Waiting; waiting.Sentence(r.Now) != "3 agents wait until 14:00" {
		t.Errorf("%+v wait", waiting)
	}
	touch(time.Now().Add(-time.Minute))
	if waiting := store.Read(usage.Query{}).Waiting; waiting.Agents != 0 {
		t.Errorf("%+v of killed clients wait", waiting)
	}
}

func TestTheSlashCommandFreesItsOwnSessionOnly(t *testing.T) {
	r := newRig(t, 97)
	command := func(args string) gjson.Result {
		return r.message("p", object{"command": object{"name": "glidepath-go", "args": args}, "steps": []object{requestStep("1")}})
	}
	if reply := command("soon"); reply.Get("orders.1.do").Str != "hold" || !strings.Contains(reply.Get("output").Str, "45m or 2h") {
		t.Errorf("after a wrong duration: %s", reply)
	}
	if reply := command("2h"); reply.Get("orders.1.do").Str != "go" || !strings.Contains(reply.Get("output").Str, "until 14:00") {
		t.Errorf("after the slash command: %s", reply)
	}
	if reply := r.message("q", object{"session_id": "other", "steps": []object{requestStep("1")}}); reply.Get("orders.1.do").Str != "hold" {
		t.Errorf("in another session: %s", reply)
	}
	if reply := command("off"); reply.Get("orders.1.do").Str != "hold" {
		t.Errorf("after off: %s", reply)
	}
}

func TestWhatMakesASessionSpare(t *testing.T) {
	r := newRig(t, 50)
	r.cfg.Hold.Spare = []string{"", "~/backlog"}
	waits := func(fields object) bool {
		fields["steps"] = []object{requestStep("1")}
		return r.message("p", fields).Get("orders.1.label").Exists()
	}
	toggle := object{"name": "glidepath-spare"}
	for i, c := range []struct {
		fields object
		want   bool
	}{
		{object{}, false},
		{object{"cwd": r.Home + "/backlog/api"}, true},
		{object{"cwd": r.Home + "/backlog-2"}, false},
		{object{"command": toggle}, true},
		{object{"session_id": "cleared", "previousSession": "s", "events": []string{"start"}}, true},
		{object{"command": toggle, "cwd": r.Home + "/backlog"}, false},
		{object{"session_id": "cleared", "previousSession": "s", "events": []string{"start"}}, true}, // by /resume
	} {
		if waits(c.fields) != c.want {
			t.Errorf("message %d: waiting is not %v", i, c.want)
		}
	}
}

func TestATurnThatWasBegunAtTheReserveIsThePersons(t *testing.T) {
	for used, want := range map[float64]string{90: "hold", 97: "go"} {
		r := newRig(t, used)
		r.message("p", object{"events": []string{"typed"}})
		r.read(98)
		if reply := r.message("p", object{"steps": []object{{"id": "1", "begunByPerson": true}}}); reply.Get("orders.1.do").Str != want {
			t.Errorf("begun at %g: %s", used, reply)
		}
	}
}

func TestWorkThatWaitedInAClosedClientIsKeptUntilItsSessionIsResumed(t *testing.T) {
	r := newRig(t, 97)
	account := usage.Open(r.Env(), r.cfg)
	r.message("p", object{"steps": []object{requestStep("1"), {"id": "2"}}})
	r.message("p", object{"events": []string{"end"}})
	waits := gatestore.Waits(r.Env(), account)
	if len(waits) != 1 || !waits[0].Closed || waits[0].Waiting.Sentence(r.Now) != "1 turn and 1 agent wait until 14:00" || account.Read(usage.Query{}).Waiting.Agents != 0 {
		t.Errorf("the waits are %+v", waits)
	}
	r.message("q", object{"events": []string{"start"}})
	if waits := gatestore.Waits(r.Env(), account); len(waits) != 0 {
		t.Errorf("after the resume the waits are %+v", waits)
	}
}

func TestTheHookAndTheModDecideAlike(t *testing.T) {
	for name, c := range map[string]struct {
		used     float64
		then     func(*rig)
		want     string
		reserved float64
	}{
		"green":             {10, nil, "", 1},
		"yellow":            {60, nil, "tell", 1},
		"orange":            {80, nil, "ask", 0},
		"red":               {95, nil, "deny", 0},
		"nobody to ask":     {80, func(r *rig) { r.Vars["CLAUDE_CODE_SESSION_ATTENDED"] = "0" }, "tell", 1},
		"the gate is off":   {95, func(r *rig) { r.cfg.Gate.Mode = "off" }, "", 0},
		"advise":            {95, func(r *rig) { r.cfg.Gate.Mode = "advise" }, "tell", 1},
		"exempt":            {95, func(r *rig) { r.cfg.Gate.Exempt = []string{policy.DefaultType} }, "", 1},
		"downgrade":         {80, func(r *rig) { r.cfg.Gate.Downgrade = "haiku" }, "haiku", 1},
		"on Bedrock":        {95, func(r *rig) { r.Vars["CLAUDE_CODE_USE_BEDROCK"] = "1" }, "", 0},
		"/glidepath-go":     {95, func(r *rig) { _ = gatestore.SetOverride(r.Env(), "new", time.Hour) }, "", 1},
		"another's session": {95, func(r *rig) { _ = gatestore.SetOverride(r.Env(), "s", time.Hour) }, "deny", 0},
	} {
		for adapter, decide := range map[string]func(*rig) string{
			"hook": func(r *rig) string {
				reply := r.send("PreToolUse", object{"session_id": "new", "tool_name": "Agent", "tool_use_id": "c", "tool_input": object{"model": "opus"}}).Get("hookSpecificOutput")
				return cmp.Or(reply.Get("permissionDecision").Str, reply.Get("updatedInput.model").Str, map[bool]string{true: "tell"}[reply.Get("additionalContext").Exists()])
			},
			"mod": func(r *rig) string {
				reply := r.message("p", object{"session_id": "new", "steps": []object{{"id": "1", "call": object{"tool": "Agent", "tool_use_id": "c", "model": "opus"}}}})
				order := reply.Get("orders.1")
				return cmp.Or(map[string]string{"hold": "ask", "refuse": "deny"}[order.Get("do").Str], order.Get("model").Str, map[bool]string{true: "tell"}[order.Get("text").Exists()])
			},
		} {
			t.Run(name+", by the "+adapter, func(t *testing.T) {
				r := newRig(t, c.used)
				if c.then != nil {
					c.then(r)
				}
				if got := decide(r); got != c.want {
					t.Errorf("got %q, want %q", got, c.want)
				}
				r.reserved(c.reserved)
			})
		}
	}
}

func TestAgentsThatEndLeaveNothingBehind(t *testing.T) {
	for name, set := range map[string]func(*rig){
		"on an API key":     func(r *rig) { r.Vars["ANTHROPIC_API_KEY"] = "made-up" },
		"with the gate off": func(r *rig) { r.cfg.Gate.Mode = "off" },
	} {
		r := newRig(t, 55)
		set(r)
		for i := range 20 {
			r.send("SubagentStart", object{"session_id": "new", "agent_id": fmt.Sprint("agent-", i), "agent_type": "Explore"})
			r.message("p", object{"session_id": "new", "steps": []object{requestStep(fmt.Sprint(i))}})
			r.send("SubagentStop", object{"session_id": "new", "agent_id": fmt.Sprint("agent-", i), "agent_type": "Explore"})
		}
		if s := r.state(); len(s.Reservations) > 0 {
			t.Errorf("%s there are %d reservations", name, len(s.Reservations))
		}
	}
}

func TestAClaimThatAppearsInMidUpdateCountsNoReplyTwice(t *testing.T) {
	r := newRig(t, 10)
	r.message("p", object{})
	account, s, runs := usage.Open(r.Env(), r.cfg), r.state(), 0
	err := gatestore.Update(r.Env(), account, s, func(s *policy.State) []policy.LogEntry {
		if runs++; runs == 1 {
			if err := os.WriteFile(account.Dir().Claims().Path, nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		s.Replied(make([]string, 5), 0)
		return nil
	}, policy.Step{Agents: 1, Call: "c"})
	if counted := r.state().Costs[usage.FiveHour].Requests; err != nil || runs != 2 || counted != 5 {
		t.Errorf("after %d runs %g replies are counted: %v", runs, counted, err)
	}
}

func TestAnAgentThatGoesOnIsNoLongerTakenForCutOff(t *testing.T) {
	r := newRig(t, 10)
	for _, id := range []string{"paused", "failed"} {
		r.send("StopFailure", object{"agent_id": id, "agent_type": policy.WorkflowType, "error": "rate_limit"})
	}
	r.message("p", object{"threads": []string{"paused"}})
	if record, _ := session.Read(r.Env(), "s"); record.Agents["paused"].CutOff || !record.Agents["failed"].CutOff {
		t.Errorf("the agents are %+v", record.Agents)
	}
}

func TestTheModBriefsEachThreadOnce(t *testing.T) {
	r := newRig(t, 95)
	threads := object{"threads": []string{"", "a1"}}
	if briefs := r.message("p", threads).Get("briefs").Map(); len(briefs) != 2 || !strings.Contains(briefs["a1"].Str, "RED") {
		t.Errorf("the briefs are %v", briefs)
	}
	if reply := r.message("p", threads); reply.Get("briefs").Exists() {
		t.Errorf("the second reply is %s", reply)
	}
	if reply := newRig(t, 97).message("p", threads); reply.Get("briefs").Exists() {
		t.Errorf("work that is about to wait gets %s", reply)
	}
}

func TestATeammateInAPaneWaitsAndAScriptDoesNot(t *testing.T) {
	for headless, want := range map[bool]string{false: "hold", true: "go"} {
		r := newRig(t, 97)
		r.Vars["CLAUDE_CODE_SESSION_ATTENDED"] = "0"
		if reply := r.message("p", object{"headless": headless, "steps": []object{{"id": "1"}}}); reply.Get("orders.1.do").Str != want {
			t.Errorf("with headless %v: %s", headless, reply)
		}
	}
}

// An agent that had a permit reports its reply only with its next step, which can be after a long tool call.
func TestAReplyThatIsReportedLateKeepsItsTime(t *testing.T) {
	r := newRig(t, 40)
	store := usage.Open(r.Env(), r.cfg)
	before, _ := store.Read(usage.Query{}).Limit(usage.FiveHour)
	report := func(used float64, age time.Duration) time.Duration {
		r.message("p", object{"replies": 1, "replyAgeMs": age.Milliseconds(), "usage": object{
			"rateLimits": []object{{"kind": "five_hour", "percentUsed": used, "resetsAt": before.ResetsAt}},
		}})
		limit, _ := store.Read(usage.Query{}).Limit(usage.FiveHour)
		return r.Now.Sub(limit.At)
	}
	r.later(25 * time.Minute)
	if age := report(40, 20*time.Minute); age != 20*time.Minute {
		t.Errorf("the reading is %s old", age)
	}
	// A figure that has moved is from a reply that is still under way.
	if age := report(41, 20*time.Minute); age != 0 {
		t.Errorf("a new figure is %s old", age)
	}
}

func TestASlowReplyThatOthersOvertookIsNoEarlyReset(t *testing.T) {
	r := newRig(t, 10)
	r.message("p", object{"events": []string{"start"}})
	stored := func() usage.Limit {
		limit, _ := usage.Open(r.Env(), r.cfg).Read(usage.Query{}).Limit(usage.FiveHour)
		return limit
	}
	reply := func(used float64, took time.Duration) float64 {
		r.later(time.Minute)
		r.message("p", object{"replies": 1, "requestAgeMs": took.Milliseconds(), "usage": object{
			"rateLimits": []object{{"kind": "five_hour", "percentUsed": used, "resetsAt": stored().ResetsAt}},
		}})
		return stored().Used
	}
	reply(60, time.Second)
	if used := reply(18, 2*time.Minute); used != 60 {
		t.Errorf("after the slow reply the figure is %g", used)
	}
	if r.read(18); stored().Used != 60 {
		t.Errorf("once the status line has shown it the figure is %g", stored().Used)
	}
	if used := reply(2, time.Second); used != 2 {
		t.Errorf("after an early reset the figure is %g", used)
	}
}

func TestRepliesThatTheFigureMayLeaveOutCountAsInFlight(t *testing.T) {
	for overlap, want := range map[int]string{0: "go", 19: "hold"} {
		reply := newRig(t, 80).message("p", object{"replies": 20, "overlap": overlap, "steps": []object{requestStep("1"), requestStep("2")}})
		if reply.Get("orders.1.do").Str != "go" || reply.Get("orders.2.do").Str != want {
			t.Errorf("with an overlap of %d: %s", overlap, reply)
		}
	}
}

func TestRequestsInFlightCountAcrossClients(t *testing.T) {
	r := newRig(t, 95)
	r.message("p", object{"inFlight": 1, "steps": []object{requestStep("1")}})
	if reply := r.message("q", object{"steps": []object{requestStep("1")}}); reply.Get("orders.1.do").Str != "hold" || reply.Get("status").Exists() {
		t.Errorf("with two requests under way: %s", reply)
	}
	r.message("p", object{"events": []string{"end"}})
	if reply := r.message("q", object{"steps": []object{requestStep("1")}}); reply.Get("orders.1.do").Str != "go" {
		t.Errorf("with none: %s", reply)
	}
}

func TestTheHookPassesWhatTheModHasDecided(t *testing.T) {
	r := newRig(t, 80)
	steps := []object{callStep("1"), callStep("2")}
	reply := r.message("p", object{"steps": steps})
	if question := reply.Get("question"); !strings.HasSuffix(question.Get("text").Str, "Start these 2 agents?") ||
		question.Get("choices.#.0").Raw != `["Yes, go on","Wait for the reset at 14:00","No, work without agents"]` {
		t.Errorf("the question is %s", question)
	}
	steps[0]["answer"], steps[1]["answer"] = "wait", "yes"
	reply = r.message("p", object{"steps": steps})
	if reply.Get("orders.2.do").Str != "go" || !strings.Contains(reply.Get("orders.1.text").Str, "waits for the reset at 14:00") {
		t.Errorf("after the answers: %s", reply)
	}
	r.read(95)
	r.call("Agent", "call-1", nil, "")
	r.call("Agent", "call-2", nil, "")
	r.call("Agent", "call-3", nil, "deny")
	r.reserved(1)
}

func TestADenialIsShownOnce(t *testing.T) {
	reply := newRig(t, 95).message("p", object{"steps": []object{callStep("1"), callStep("2"), callStep("3"), callStep("4")}})
	if notices := reply.Get("notices").Array(); len(notices) != 1 || !strings.Contains(notices[0].Str, "5-hour limit is at 95%") || reply.Get("orders.4.do").Str != "refuse" {
		t.Errorf("the reply is %s", reply)
	}
}

func TestAPausedWorkflowAgentCountsAgainOnceItWorks(t *testing.T) {
	for name, works := range map[string]func(*rig){
		"a request": func(r *rig) { r.message("p", object{"steps": []object{requestStep("1")}}) },
		"a tool call": func(r *rig) {
			payload := gjson.Parse(`{"hook_event_name": "PostToolUse", "session_id": "s", "agent_id": "agent-1"}`)
			if err := brief.Run(hook.Invocation{Env: r.Env(), Config: r.cfg, Payload: payload}); err != nil {
				t.Fatal(err)
			}
		},
	} {
		r := newRig(t, 10)
		r.agent("SubagentStart", "agent-1", policy.WorkflowType)
		r.send("StopFailure", object{"agent_id": "agent-1", "agent_type": policy.WorkflowType, "error": "rate_limit"})
		r.later(4 * time.Hour)
		before := r.state().Running(r.Now)["s"]
		works(r)
		if after := r.state().Running(r.Now)["s"]; before != 0 || after != 1 {
			t.Errorf("%d ran before %s, and %d after", before, name, after)
		}
	}
}
