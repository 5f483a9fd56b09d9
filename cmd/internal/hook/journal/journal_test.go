package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/cmd/internal/journalfile"
	view "github.com/glidepath/glidepath/cmd/internal/view/journal"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

type fields = map[string]any

// An event is a hook's payload without what all have.
type event struct {
	name, turn string
	fields
}

func prompt(turn, text string) event { return event{"UserPromptSubmit", turn, fields{"prompt": text}} }

func stop(turn, text string) event {
	return event{"Stop", turn, fields{"last_assistant_message": text}}
}

func tool(turn, name string) event { return event{"PostToolUse", turn, fields{"tool_name": name}} }

func ask(name, call string, answers fields) event {
	return event{name, "a", fields{
		"tool_name": "AskUserQuestion", "tool_use_id": call, "tool_response": fields{"answers": answers},
		"tool_input": fields{"questions": []fields{{"question": call + ".*?"}}},
	}}
}

// A fixture is one session in one project.
type fixture struct {
	*testkit.Machine
	t       *testing.T
	cfg     config.Config
	project string
}

func newFixture(t *testing.T) *fixture {
	m := testkit.NewMachine(t)
	m.Vars["PATH"], m.Vars["GIT_CONFIG_NOSYSTEM"], m.Vars["GIT_CEILING_DIRECTORIES"] = os.Getenv("PATH"), "1", m.Home
	return &fixture{m, t, config.Default(), filepath.Join(m.Home, "api")}
}

func (d *fixture) recordAt(at time.Time, e event) {
	payload := fields{"session_id": "a-session", "cwd": d.project, "hook_event_name": e.name, "prompt_id": e.turn}
	maps.Copy(payload, e.fields)
	data, _ := json.Marshal(payload)
	env := d.Env()
	env.Now = func() time.Time { return at }
	if err := Record(hook.Invocation{Env: env, Config: d.cfg, Payload: gjson.ParseBytes(data)}); err != nil {
		d.t.Error(err)
	}
}

func (d *fixture) record(events ...event) {
	for _, e := range events {
		d.Now = d.Now.Add(time.Second)
		d.recordAt(d.Now, e)
	}
}

// expect checks the journal after its head, with spaces folded and its rows joined by " / ".
func (d *fixture) expect(want string) {
	d.t.Helper()
	d.Out.Reset()
	if err := view.Print(d.Env(), theme.Look{}, "24h", journalfile.Folder(d.Env(), d.cfg, d.project), ""); err != nil {
		d.t.Fatal(err)
	}
	var got []string
	for _, row := range strings.Split(d.Out.String(), "\n")[4:] {
		if row != "" {
			got = append(got, strings.Join(strings.Fields(strings.TrimPrefix(row, "12:00")), " "))
		}
	}
	if got := strings.Join(got, " / "); got != want {
		d.t.Errorf("the journal is\n%s\nwant\n%s", got, want)
	}
}

func TestTurnsInAnyOrderOfArrival(t *testing.T) {
	const notice = "<task-notification>\n<summary>Agent finished</summary>\n<result>x</result>\n</task-notification>"
	agent := func(name, turn string) event {
		return event{name, turn, fields{"agent_id": "x", "agent_type": "Explore", "tool_name": "Grep", "model": "haiku"}}
	}
	// The second event is at 12:00:01, and so on.
	stopOfTurnFrom := func(second string) event {
		e := stop("b", "B")
		e.fields["transcript_path"] = testkit.NewMachine(t).Write("t.jsonl", `{"promptId":"a","timestamp":"2026-12-25T12:00:00Z"}`+"\n"+
			`{"promptId":"b","timestamp":"2026-12-25T12:00:`+second+`Z"}`+"\n")
		return e
	}
	compact := func(turn, trigger string) event { return event{"PostCompact", turn, fields{"trigger": trigger}} }
	for name, c := range map[string]struct {
		events []event
		want   string
	}{
		"a message that the turn reads, and one that it does not": {
			[]event{prompt("a", "go"), prompt("a", "early"), tool("a", "Bash"), prompt("a", "late"), prompt("a", "later"), stop("a", "A"), stop("b", "B")},
			"Turn 1 · 5s / prompt go / queued early / tools 1 Bash / answer A / Turn 2 · 1s / prompt late / queued later / answer B",
		},
		"the same words twice": {
			[]event{prompt("a", "go"), stop("a", "A"), prompt("b", "go"), stop("b", "B")},
			"Turn 1 · 1s / prompt go / answer A / Turn 2 · 1s / prompt go / answer B",
		},
		"a queued message sent again after an interruption": {
			[]event{prompt("a", "go"), prompt("a", "no"), prompt("b", "no"), stop("b", "B")},
			"Turn 1 · interrupted or still running / prompt go / Turn 2 · 1s / prompt no / answer B",
		},
		"a message typed into a turn that a queued one began": {
			[]event{prompt("a", "go"), prompt("a", "second"), stop("a", "A"), prompt("b", "third"), tool("b", "Bash"), stopOfTurnFrom("02.1")},
			"Turn 1 · 2s / prompt go / answer A / Turn 2 · 3s / prompt second / queued third / tools 1 Bash / answer B",
		},
		"and one that this turn does not read either": {
			[]event{prompt("a", "go"), prompt("a", "second"), stop("a", "A"), prompt("b", "third"), stopOfTurnFrom("02.1"), stop("c", "C")},
			"Turn 1 · 2s / prompt go / answer A / Turn 2 · 2s / prompt second / answer B / Turn 3 · 1s / prompt third / answer C",
		},
		"a queued message that was taken back": {
			[]event{prompt("a", "go"), prompt("a", "oops"), stop("a", "A"), prompt("b", "on"), stopOfTurnFrom("02.9")},
			"Turn 1 · 2s / prompt go / queued oops / answer A / Turn 2 · 1s / prompt on / answer B",
		},
		"what the client submits": {
			[]event{
				prompt("a", notice), prompt("a", notice), stop("a", "A"), stop("b", "B"),
				prompt("c", "Continue the task you were working on when the limit was reached; do not repeat work that is already complete."),
			},
			"Turn 1 · 2s / task Agent finished / answer A / Turn 2 · 1s / task Agent finished / answer B / Turn 3 · interrupted or still running / " +
				"client Continue the task you were working on when the limit was reached; do not repeat work that is already complete.",
		},
		"an agent that outlives its turn": {
			[]event{prompt("a", "go"), stop("a", "A"), agent("SubagentStart", "a"), prompt("b", "on"), agent("PostToolUse", "b"), agent("StopFailure", "b"), stop("b", "B")},
			"Turn 1 · 1s / prompt go / agents 1 Explore / their tools: 1 Grep / answer A / Turn 2 · 3s / prompt on / answer B",
		},
		"a question answered and one dismissed": {
			[]event{prompt("a", "go"), ask("PreToolUse", "x", nil), ask("PostToolUse", "x", fields{"x.*?": "Yes"}), ask("PreToolUse", "y", nil)},
			"Turn 1 · interrupted or still running / prompt go / asked x.*? / answered Yes / asked y.*? / answered (no answer) / tools 2 AskUserQuestion",
		},
		"compactions": {
			[]event{prompt("a", "go"), compact("a", "auto"), stop("a", "A"), {"SessionStart", "c", fields{"source": "compact"}}, compact("c", "manual")},
			"Turn 1 · 2s / prompt go / context compacted (auto) / answer A / Compacted · manual",
		},
		"a client without prompt ids": {
			[]event{prompt("", "go"), prompt("", "too"), tool("", "Bash"), stop("", "A"), prompt("", "on"), stop("", "B")},
			"Turn 1 · 3s / prompt go / queued too / tools 1 Bash / answer A / Turn 2 · 1s / prompt on / answer B",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(5) {
				d := newFixture(t)
				for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(c.events)) {
					d.recordAt(d.Now.Add(time.Duration(i)*time.Second), c.events[i])
				}
				d.expect(c.want)
			}
		})
	}
}

func TestHooksAtTheSameMomentLoseNothing(t *testing.T) {
	d := newFixture(t)
	var hooks sync.WaitGroup
	for i := range 60 {
		hooks.Go(func() {
			// Some are on the next day.
			d.recordAt(d.Now.Add(time.Duration(i)*time.Hour), event{"SubagentStart", "a", fields{"agent_id": fmt.Sprint(i), "agent_type": "w"}})
		})
	}
	hooks.Wait()
	d.record(prompt("a", "go"), stop("a", "A"))
	d.expect("Turn 1 · 1s / prompt go / agents 60 w / answer A")

	files, _ := filepath.Glob(filepath.Join(d.Env().StateDir(), "journal", "*", "*"))
	if len(files) != 1 {
		t.Fatalf("the files are %q", files)
	}
	for _, path := range []string{files[0], filepath.Dir(files[0])} {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v", path, err)
		}
	}
}

func TestADamagedRowIsLeftOutAndCounted(t *testing.T) {
	d := newFixture(t)
	d.record(prompt("a", "delete 1 file"), tool("a", "Read"), stop("a", "A"))
	files, _ := filepath.Glob(filepath.Join(d.Env().StateDir(), "journal", "*", "*"))
	data, err := os.ReadFile(files[0])
	if err := errors.Join(err, os.WriteFile(files[0], bytes.Replace(data, []byte("1 file"), []byte("9 file"), 1), 0o600)); err != nil {
		t.Fatal(err)
	}
	d.expect("Turn 1 · 1s / tools 1 Read / answer A")
	if want := "1 damaged row of " + files[0]; !strings.Contains(d.Err.String(), want) {
		t.Errorf("stderr is %q, want %q", d.Err.String(), want)
	}
}

func FuzzAnyPayloadPrintsAsText(f *testing.F) {
	for _, sample := range testkit.Samples(f, "hooks") {
		f.Add(string(sample), strings.ReplaceAll(string(sample), `":"`, `":"\u001b`))
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		entries := []journalfile.Entry{{Kind: journalfile.KindPrompt}}
		for _, payload := range []gjson.Result{gjson.Parse(first), gjson.Parse(second)} {
			event := claudecode.ParseEvent(payload)
			event.Name = text.Clean(event.Name)
			if e, wanted := parse(payload, event, event.Dir); wanted {
				entries = append(entries, e)
			}
		}
		m := testkit.NewMachine(t)
		err := state.Append(state.Journal(filepath.Join(m.Home, "2026-12-25", "id.jsonl")), entries...)
		if err := errors.Join(err, view.Print(m.Env(), theme.Look{}, "24h", m.Home, "")); err != nil {
			t.Fatal(err)
		}
		out := &m.Out
		if strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("printed %q", out.String())
		}
	})
}
