package quota

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/session"
)

// hook returns what a hook of a session sees, which gets no figures in its payload.
func (w *world) hook(id string) Figures {
	return w.store().Figures(Query{Event: &claudecode.Event{Name: "PreToolUse", SessionID: id, Dir: w.Home + "/api"}, Passive: true})
}

func (w *world) wantHook(id, want string) {
	w.t.Helper()
	if got := spell(w.hook(id)); got != want {
		w.t.Errorf("at %s a hook of %s sees %q, want %q", w.Now.Format(time.TimeOnly), id, got, want)
	}
}

// shifted puts a redraw into a window that resets so much later than the world's.
func shifted(d time.Duration) func(*claudecode.Status) {
	return func(s *claudecode.Status) { s.Limits[0].ResetsAt = s.Limits[0].ResetsAt.Add(d) }
}

func withoutLimits(s *claudecode.Status) { s.Limits = nil }

func TestEveryWayToBillElsewhere(t *testing.T) {
	const user, project, local = ".claude/settings.json", "api/.claude/settings.json", "api/.claude/settings.local.json"
	type setup struct{ variable, file, settings, want string }
	cases := []setup{
		{file: user, settings: `{"apiKeyHelper": "pass show key"}`, want: "apiKeyHelper"},
		{file: local, settings: "\ufeff{\r\n\"apiKeyHelper\": \"key.sh\"}", want: "apiKeyHelper"},
		{file: "managed/managed-settings.json", settings: `{"apiKeyHelper": "key.sh"}`, want: "apiKeyHelper"},
		{file: "managed/managed-settings.d/10.json", settings: `{"env": {"CLAUDE_CODE_USE_VERTEX": true}}`, want: "CLAUDE_CODE_USE_VERTEX"},
		{file: user, settings: `{"env": {"CLAUDE_CODE_USE_BEDROCK": 1}}`, want: "CLAUDE_CODE_USE_BEDROCK"},
		{file: project, settings: `{"env": {"ANTHROPIC_AUTH_TOKEN": "made-up"}}`, want: "ANTHROPIC_AUTH_TOKEN"},
		{file: user, settings: `{"apiKeyHelper": "", "env": {"ANTHROPIC_API_KEY": "", "ANTHROPIC_BASE_URL": "http://localhost"}}`},
		{variable: "CLAUDE_CODE_USE_BEDROCK", file: project, settings: `{"env": {"CLAUDE_CODE_USE_BEDROCK": "0"}}`},
		{variable: "CLAUDE_CODE_USE_POWERSHELL_TOOL"},
	}
	for _, provider := range []string{"BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD", "GATEWAY"} {
		cases = append(cases, setup{variable: "CLAUDE_CODE_USE_" + provider, want: "CLAUDE_CODE_USE_" + provider})
	}
	for _, c := range cases {
		w := newWorld(t)
		w.poll(97)
		w.Vars[c.variable], w.Vars["GLIDEPATH_MANAGED_DIR"] = "1", w.Home+"/managed"
		if c.file != "" {
			w.Write(c.file, c.settings)
		}
		snap := w.hook("a")
		record, _ := session.Read(w.Env(), "a")
		if off := c.want != ""; snap.OffSubscription != off || (len(snap.Limits) == 0) != off || record.Billing != c.want {
			t.Errorf("%+v: the hook sees %q, and the record says %q", c, spell(snap), record.Billing)
		}
		w.redraw("a", 1, 97) // limits in a payload prove a subscription
		w.wantHook("a", "5h 97")
	}
}

func TestBillingThatOnlyPayloadsShow(t *testing.T) {
	w := newWorld(t)
	w.poll(97)
	w.redraw("team", 1, 0, withoutLimits)
	if w.redraw("team", 2, 0, withoutLimits).OffSubscription {
		t.Error("a plan whose payloads never carry limits lost the poll's figures")
	}
	w.redraw("subscriber", 1, 97)
	w.redraw("flag", 1, 0, withoutLimits)
	w.redraw("flag", 2, 0, withoutLimits)
	w.wantHook("flag", "")
	w.redraw("script", 0, 0, withoutLimits, fromMod(time.Second))
	w.wantHook("script", "")
	w.redraw("glm", 0, 0, withoutLimits, func(s *claudecode.Status) { s.Model = "glm-5" })
	w.wantHook("glm", "")

	// A session that is resumed with an API key is no longer on its subscription.
	w.Vars["ANTHROPIC_API_KEY"] = "made-up"
	w.wantHook("subscriber", "5h 97")
	w.store().Figures(Query{Event: &claudecode.Event{SessionID: "subscriber"}, Resumed: true, Passive: true})
	w.wantHook("subscriber", "")
}

func TestAVisibleTokenIsNotBoundByTheLoginUntilItsWindowsMatch(t *testing.T) {
	w := newWorld(t)
	w.login("sam", "home")
	w.poll(97)
	w.Write(".claude/settings.json", `{"env": {"CLAUDE_CODE_OAUTH_TOKEN": "made-up"}}`)
	w.wantHook("a", "")
	w.redraw("a", 1, 98)
	w.wantHook("a", "5h 98")
}

func TestTwoAccountsBehindOneLogin(t *testing.T) {
	for _, order := range []string{"abab", "baba", "pbab"} {
		t.Run(order, func(t *testing.T) {
			w := newWorld(t)
			used := map[string]float64{"a": 11, "b": 95}
			for i, who := range order {
				w.later(time.Minute)
				if id := string(who); id == "p" {
					w.poll(used["a"])
				} else {
					used[id]++
					w.redraw(id, i+1, used[id], shifted(map[string]time.Duration{"b": time.Hour}[id]))
				}
				if i > 0 {
					w.wantHook("a", fmt.Sprint("5h ", used["a"]))
					w.wantHook("b", fmt.Sprint("5h ", used["b"]))
				}
			}
			w.wantHook("new", fmt.Sprint("5h ", used["a"]))
			w.later(time.Hour) // old figures still are each session's own
			w.wantHook("a", fmt.Sprint("5h ", used["a"]))
			w.wantHook("b", fmt.Sprint("5h ", used["b"]))

			history, _ := w.store().Readings()
			for _, r := range history {
				if first := history[0]; r.SecondAccount == r.SameWindow(first) {
					t.Errorf("the history, which opens with %v, has %v", first, r)
				}
			}

			a, _ := session.Read(w.Env(), "a")
			b, _ := session.Read(w.Env(), "b")
			if a.Account == b.Account {
				t.Errorf("both sessions are on %s", a.Account)
			}
			w.poll(20) // settles which is the login's
			w.redraw("b", 9, 99, shifted(time.Hour))
			w.want("5h 20")
			w.wantHook("a", "5h 20")
			w.wantHook("b", "5h 99")
		})
	}
}

func TestANewSessionsNewWindowFreesOneThatWaits(t *testing.T) {
	w := newWorld(t)
	w.redraw("waits", 1, 98)
	w.later(time.Minute)
	w.redraw("new", 1, 1, shifted(w.Now.Add(5*time.Hour).Sub(w.resetsAt)))
	w.wantHook("waits", "5h 1")

	// It was another account after all.
	w.later(time.Minute)
	w.redraw("waits", 2, 99)
	w.later(time.Minute)
	w.redraw("new", 2, 2, shifted(w.Now.Add(5*time.Hour-2*time.Minute).Sub(w.resetsAt)))
	w.wantHook("waits", "5h 99")
	w.wantHook("new", "5h 2")
}

func TestAnEarlyResetIntoANewWindowFreesIdleSessions(t *testing.T) {
	for name, reset := range map[string]func(*world){
		"by the endpoint": func(w *world) { w.poll(1) },
		"by a session":    func(w *world) { w.redraw("busy", 2, 1) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.poll(97)
			w.redraw("idle", 1, 98)
			w.redraw("busy", 1, 98)
			w.redraw("slow", 1, 98)
			w.later(time.Minute)
			old := w.resetsAt
			w.resetsAt = w.Now.Add(5 * time.Hour)
			reset(w)
			w.wantHook("idle", "5h 1")

			w.later(time.Minute)
			w.redraw("slow", 2, 99, shifted(old.Sub(w.resetsAt))) // a reply from before the reset
			w.want("5h 1")
			w.redraw("slow", 3, 2)
			w.wantHook("slow", "5h 2")
			w.wantHook("busy", "5h 2")
		})
	}
}

func TestAReplacedTokenFreesNewSessions(t *testing.T) {
	w := newWorld(t)
	w.redraw("old", 1, 100)
	if err := w.store().MarkTokenReplaced(); err != nil {
		t.Fatal(err)
	}
	w.wantHook("new", "")
	w.redraw("new", 1, 4, shifted(time.Hour))
	w.wantHook("new", "5h 4")
	w.wantHook("old", "5h 100")
	w.want("5h 100")
	w.poll(100) // the token is back
	w.wantHook("newer", "5h 100")
}

func TestAccountsHaveNames(t *testing.T) {
	w := newWorld(t)
	for _, dir := range []string{".claude-work", ".claude-club"} {
		w.Vars["CLAUDE_CONFIG_DIR"] = w.Home + "/" + dir
		w.poll(10)
	}
	delete(w.Vars, "CLAUDE_CONFIG_DIR")
	w.login("me", "first")
	w.poll(10)
	first := w.store().Account.Key
	w.login("me", "second")
	far := Reading{Key: FiveHour, Used: 5, ResetsAt: w.resetsAt, At: w.Now, Source: FromSession, Machine: "laptop"}
	if err := w.store().For("0123456789abcdef", "colleague").Import([]Reading{far}); err != nil {
		t.Fatal(err)
	}

	var names []string
	own := Open(w.Env(), configOf("[accounts]\n'.Claude-Work' = 'Work'"))
	for _, store := range append(own.Others(), own) {
		names = append(names, store.Account.Name)
	}
	slices.Sort(names)
	if want := []string{".claude", ".claude (" + first[:4] + ")", ".claude-club", "Work", "colleague"}; !slices.Equal(names, want) {
		t.Errorf("the names are %q, want %q", names, want)
	}
}
