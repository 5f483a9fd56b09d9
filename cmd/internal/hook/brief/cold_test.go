package brief

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/cmd/internal/hook/redraw"
	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// A coldSession has 300,000 tokens in a cache that expired a minute ago. Writing
// them again takes 12 points for an hour, and 7.5 for 5 minutes.
type coldSession struct {
	*testkit.Machine
	t          *testing.T
	transcript string
}

func newColdSession(t *testing.T) coldSession {
	s := coldSession{Machine: testkit.NewMachine(t), t: t}
	s.transcript = s.Write("s1.jsonl", "")
	s.learn(map[string]profile.Rate{"opus": {Million: [5]float64{4, 5, 8, 0.2, 20}}})
	s.redraw(time.Hour, "1h", "300000")
	s.Now = s.Now.Add(61 * time.Minute)
	return s
}

func (s coldSession) learn(rates map[string]profile.Rate) {
	p := profile.Profile{Rates: rates, Scales: map[usage.Key]float64{usage.FiveHour: 5}}
	if err := profile.Save(usage.Open(s.Env(), config.Default()), p); err != nil {
		s.t.Fatal(err)
	}
}

func (s coldSession) run(command func(hook.Invocation) error, fields string) string {
	s.Out.Reset()
	hook.Run(s.Env(fmt.Sprintf(`{"session_id": "s1", "transcript_path": %q, %s}`, s.transcript, fields)), "test", nil, command)
	return s.Out.String()
}

func (s coldSession) redraw(left time.Duration, ttl, tokens string) string {
	return s.run(redraw.Run, fmt.Sprintf(`"model": {"id": "claude-opus-5-6"},
		"prompt_cache": {"ttl": %q, "expires_at": %d, "recache_tokens_if_cold": %s}`, ttl, s.Now.Add(left).Unix(), tokens))
}

func (s coldSession) submit(prompt string) string {
	return s.run(Run, fmt.Sprintf(`"hook_event_name": "UserPromptSubmit", "prompt": %q`, prompt))
}

func (s coldSession) stops(prompt string) bool {
	return strings.Contains(s.submit(prompt), `"decision":"block"`)
}

func (s coldSession) typed(ago time.Duration) {
	s.Write(".claude/sessions/7.json", fmt.Sprintf(`{"sessionId": "s1", "promptedAt": %d}`, time.Now().Add(-ago).UnixMilli()))
}

func TestAColdPromptIsStoppedOnceForEachBreak(t *testing.T) {
	s := newColdSession(t)
	s.Write(".config/glidepath/config.toml", `brief.prompts = "off"`)
	if row := s.redraw(-time.Minute, "1h", "300000"); !strings.Contains(row, "about 12 points of 5h") {
		t.Errorf("the status line is %q", row)
	}
	if reply := s.submit("go on"); !strings.Contains(reply, `"decision":"block"`) || !strings.Contains(reply, "300k tokens") || !strings.Contains(reply, "12 points") {
		t.Errorf("the first prompt got %q", reply)
	}
	s.redraw(-time.Minute, "1h", "300000")
	if s.stops("go on") || s.stops("or this") {
		t.Error("a second prompt was stopped")
	}

	s.redraw(5*time.Minute, "5m", "300000")
	if s.stops("warm") {
		t.Error("a warm prompt was stopped")
	}
	s.Now = s.Now.Add(6 * time.Minute)
	if reply := s.submit("after the next break"); !strings.Contains(reply, "8 points") {
		t.Errorf("after the next break, the prompt got %q", reply)
	}
}

func TestTheFirstPromptAfterAResume(t *testing.T) {
	for resume, want := range map[string]bool{
		`"seconds_since_last_response": 9000, "prompt_cache_likely_expired": true`:  true,
		`"seconds_since_last_response": 600, "prompt_cache_likely_expired": true`:   true,
		`"seconds_since_last_response": 600, "prompt_cache_likely_expired": false`:  false,
		`"seconds_since_last_response": 9000, "prompt_cache_likely_expired": false`: false,
	} {
		s := newColdSession(t)
		s.redraw(time.Hour, "1h", "1000")
		s.run(Run, `"hook_event_name": "SessionStart", "source": "resume", "context_tokens": 200000, `+resume)
		row := s.run(redraw.Run, `"context_window": {"current_usage": {"input_tokens": 200000}}`)
		if strings.Contains(row, "cache cold") != want || s.stops("go on") != want {
			t.Errorf("%s: want a price and a stop to be %v; the status line is %q", resume, want, row)
		}
	}
}

func TestNothingElseIsStopped(t *testing.T) {
	s := newColdSession(t)
	for _, prompt := range []string{
		"/compact", " /my-skill now", "<task-notification>\n<task-id>a1</task-id>", `<teammate-message teammate_id="a">hi`,
		"Your claude.ai usage limit has reset. Continue the task", "",
	} {
		if s.stops(prompt) {
			t.Errorf("%q was stopped", prompt)
		}
	}
	if !s.stops("go on") {
		t.Error("those prompts used up the one stop")
	}

	setting := func(row string) func(coldSession) {
		return func(s coldSession) { s.Write(".config/glidepath/config.toml", row) }
	}
	for name, change := range map[string]func(coldSession){
		"turned off":            setting("gate.cold_prompt = 0"),
		"under the threshold":   setting("gate.cold_prompt = 13"),
		"the gate only advises": setting(`gate.mode = "advise"`),
		"no rate":               func(s coldSession) { s.learn(nil) },
		"claude -p":             func(s coldSession) { s.Vars["CLAUDE_CODE_SESSION_ATTENDED"] = "0" },
		"another billing":       func(s coldSession) { s.Vars["CLAUDE_CODE_USE_BEDROCK"] = "1" },
		"a scheduled prompt":    func(s coldSession) { s.typed(time.Hour) },
		"after a compaction":    func(s coldSession) { s.redraw(-time.Minute, "1h", "null") },
		"a reply that no status line reported": func(s coldSession) {
			s.Write("s1.jsonl", fmt.Sprintf(`{"type":"assistant","timestamp":%q,"message":{"id":"m","model":"claude-opus-5-6","usage":{"input_tokens":300000}}}`+"\n",
				s.Now.Add(-time.Minute).Format(time.RFC3339)))
		},
		"the stop cannot be stored": func(s coldSession) {
			unlock, err := state.Lock(state.In(s.Env()).SessionLock("s1"), 0)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(unlock)
		},
	} {
		s := newColdSession(t)
		change(s)
		if s.stops("go on") {
			t.Errorf("%s: the prompt was stopped", name)
		}
	}
}
