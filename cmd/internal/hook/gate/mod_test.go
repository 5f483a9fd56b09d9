package gate

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/cmd/internal/hook/brief"
	"github.com/glidepath/glidepath/usage"
)

// message sends what the mod of a client process would. Its error is that a test's machine can start no refresh.
func (r *rig) message(process string, fields object) gjson.Result {
	r.t.Helper()
	fields["hook_event_name"], fields["v"], fields["session_id"], fields["process"] = modEvent, 2, "s", process
	data, _ := json.Marshal(fields)
	r.Out.Reset()
	if err := Run(hook.Invocation{Env: r.Env(), Config: r.cfg, Payload: gjson.ParseBytes(data)}); err != nil && !strings.Contains(err.Error(), "program") {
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
		if reply.Get("orders.1.do").Str != doGo || reply.Get("permits.opus").Exists() != permitted {
			t.Errorf("at %g: %s", used, reply)
		}
	}
}

func TestWaitingIsCountedWhileItsClientLives(t *testing.T) {
	r := newRig(t, 97)
	reply := r.message("p", object{"steps": []object{requestStep("1"), requestStep("2")}})
	r.message("q", object{"steps": []object{requestStep("1")}})
	const notice = "work waits until 14:00, to leave you 3% of the 5-hour limit."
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

	reply = r.message("p", object{"events": []string{"release"}, "steps": []object{requestStep("1")}})
	if reply.Get("orders.1.do").Str != doGo || !strings.Contains(reply.Get("released").Str, "12:30") {
		t.Errorf("after the slash command: %s", reply)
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

func TestRepliesThatTheFigureMayLeaveOutCountAsInFlight(t *testing.T) {
	for overlap, want := range map[int]string{0: doGo, 19: doHold} {
		reply := newRig(t, 80).message("p", object{"replies": 20, "overlap": overlap, "steps": []object{requestStep("1"), requestStep("2")}})
		if reply.Get("orders.1.do").Str != doGo || reply.Get("orders.2.do").Str != want {
			t.Errorf("with an overlap of %d: %s", overlap, reply)
		}
	}
}

func TestRequestsInFlightCountAcrossClients(t *testing.T) {
	r := newRig(t, 95)
	r.message("p", object{"inFlight": 1, "steps": []object{requestStep("1")}})
	if reply := r.message("q", object{"steps": []object{requestStep("1")}}); reply.Get("orders.1.do").Str != doHold || reply.Get("status").Exists() {
		t.Errorf("with two requests under way: %s", reply)
	}
	r.message("p", object{"events": []string{"end"}})
	if reply := r.message("q", object{"steps": []object{requestStep("1")}}); reply.Get("orders.1.do").Str != doGo {
		t.Errorf("with none: %s", reply)
	}
}

func TestTheHookPassesWhatTheModHasDecided(t *testing.T) {
	r := newRig(t, 80)
	steps := []object{callStep("1"), callStep("2")}
	reply := r.message("p", object{"steps": steps})
	if question := reply.Get("question"); !strings.HasSuffix(question.Get("text").Str, "Start these 2 agents?") ||
		question.Get("choices.#.label").Raw != `["Go on","Wait for the reset at 14:00","No"]` {
		t.Errorf("the question is %s", question)
	}
	steps[0]["answer"], steps[1]["answer"] = "wait", "go"
	reply = r.message("p", object{"steps": steps})
	if reply.Get("orders.2.do").Str != doGo || !strings.Contains(reply.Get("orders.1.text").Str, "waits for the reset at 14:00") {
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
	if notices := reply.Get("notices").Array(); len(notices) != 1 || !strings.Contains(notices[0].Str, "5h 95%") || reply.Get("orders.4.do").Str != doRefuse {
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
		before := r.state().Running()["s"]
		works(r)
		if after := r.state().Running()["s"]; before != 0 || after != 1 {
			t.Errorf("%d ran before %s, and %d after", before, name, after)
		}
	}
}
