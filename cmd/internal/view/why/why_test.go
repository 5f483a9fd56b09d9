package why

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/scope"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/testkit/sim"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// machine returns one on which a made-up world has happened, and a function that runs why there.
func machine(t *testing.T, w sim.World) (*testkit.Machine, func(Options) string) {
	m := testkit.NewMachine(t)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(w.Write(filepath.Join(m.Home, ".claude"), "/src/"))
	must(state.Append(usage.Open(m.Env(), config.Default()).Dir().History(), w.Readings...))
	return m, func(o Options) string {
		t.Helper()
		m.Out.Reset()
		o.Limit = string(usage.SevenDay)
		must(Run(m.Env(), config.Default(), o))
		return m.Out.String()
	}
}

func TestAHeavyWeekFitsEveryWidth(t *testing.T) {
	w := sim.New(sim.Options{Days: 4, End: testkit.Noon()})
	for i := range w.Requests {
		w.Requests[i].Title = strings.Repeat("予算 ", 30)
	}
	m, why := machine(t, w)
	for _, width := range []int{1, 20, 36, 54, 55, 80, 200} {
		m.Vars["COLUMNS"] = strconv.Itoa(width)
		out := why(Options{})
		for row := range strings.Lines(out) {
			if text.Width(strings.TrimSuffix(row, "\n")) > min(width, 80) {
				t.Fatalf("at %d columns: %q", width, row)
			}
		}
		if width >= 20 && (!strings.Contains(out, "Long contexts") || strings.Count(out, "→") != 5) {
			t.Errorf("at %d columns a finding is lost:\n%s", width, out)
		}
	}
	if out := why(Options{}); !strings.Contains(out, "Start with the long contexts") {
		t.Errorf("the largest waste is not named:\n%s", out)
	}
}

func TestAHealthyWeekGivesNoAlarmingFinding(t *testing.T) {
	// Sessions open lean, stay under 100k and never lose the cache. The limit rises by a point in each.
	var w sim.World
	start := testkit.Noon().AddDate(0, 0, -6)
	for session := range 60 {
		r := sim.Request{
			At: start.Add(time.Duration(session) * 2 * time.Hour), Project: "api", Session: strconv.Itoa(session),
			Model: "claude-opus-5-6", Written: 22_000, Output: 600,
		}
		w.Readings = append(w.Readings, usage.Reading{Key: usage.SevenDay, Used: float64(session), At: r.At.Add(-time.Second), ResetsAt: start.AddDate(0, 0, 7).Add(-time.Hour)})
		for range 30 {
			w.Requests = append(w.Requests, r)
			r.At, r.CacheRead, r.Written = r.At.Add(time.Minute), r.CacheRead+r.Written, 2000
		}
	}
	_, why := machine(t, w)
	if out := why(Options{}); !strings.Contains(out, "Nothing stands out as waste") {
		t.Errorf("got:\n%s", out)
	}
	findings := gjson.Get(why(Options{Format: "json"}), "findings.#.[kind,notable]|@ugly").Raw
	if want := `[["opening_context",false],["model",false]]`; findings != want {
		t.Errorf("got %s, want %s", findings, want)
	}
}

func TestACauseUnderAPointIsOnlyInTheJSON(t *testing.T) {
	_, why := machine(t, sim.New(sim.Options{Days: 4, End: testkit.Noon(), Alone: true}))
	flags := scope.Flags{Project: "docs"}
	out, small := why(Options{Flags: flags}), 0
	for _, f := range gjson.Get(why(Options{Flags: flags, Format: "json"}), "findings").Array() {
		words := strings.Fields(f.Get("evidence").Str)[:5]
		shown := strings.Contains(out, strings.Join(words, " "))
		if large := max(f.Get("points").Num, f.Get("saving.points").Num) >= 1; shown != large {
			t.Errorf("%s has %v points, and shown is %v", f.Get("kind"), f.Get("points"), shown)
		}
		if !shown {
			small++
		}
	}
	if small == 0 {
		t.Error("no cause was small")
	}
}

// A month in which long conversations are given up ten days before its end.
func TestAChangeInMidMonthIsNamedAndThenSeenToWork(t *testing.T) {
	var w sim.World
	for ago := 28; ago > 0; ago-- {
		r := sim.Request{At: testkit.Noon().AddDate(0, 0, -ago).Add(time.Hour), Project: "api", Model: "claude-opus-5-6", Written: 22_000, Output: 300}
		for n := range 400 {
			if ago <= 10 && n%50 == 0 {
				r.CacheRead, r.Written = 0, 22_000
			}
			if r.CacheRead == 0 {
				r.Session = strconv.Itoa(1000*ago + n)
			}
			w.Requests = append(w.Requests, r)
			r.At, r.CacheRead, r.Written = r.At.Add(time.Minute), r.CacheRead+r.Written, 1000
		}
	}
	m, why := machine(t, w)
	says := func(flags scope.Flags, want ...string) {
		t.Helper()
		out := why(Options{Flags: flags})
		for _, phrase := range want {
			if !strings.Contains(strings.Join(strings.Fields(out), " "), phrase) {
				t.Errorf("%q is not in:\n%s", phrase, out)
			}
		}
	}
	before, after := scope.Flags{Since: "17d", Until: "10d"}, scope.Flags{Since: "10d", Until: "3d"}
	says(before, "1 Long contexts", `Set "autoCompactWindow": 150000 in ~/.claude/settings.json`)
	says(after, "Long contexts This came to $0.00 (0%), against $", "a week earlier.")
	long := func(flags scope.Flags) gjson.Result {
		return gjson.Get(why(Options{Flags: flags, Format: "json"}), `findings.#(kind=="long_context")`)
	}
	if was, is := long(before), long(after); was.Get("auto_compact_window").Int() != 150_000 || is.Get("week_earlier.cost_usd").Num != was.Get("cost_usd").Num ||
		is.Get("cost_usd").Raw != "0" || is.Get("saving").Raw != "null" {
		t.Errorf("before the change %s, and after it %s", was, is)
	}

	m.Write(".claude/settings.json", `{"autoCompactWindow": 150000}`)
	says(before, `Keep "autoCompactWindow": 150000`)
	m.Write(".claude/settings.json", `{"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "900000"}}`)
	says(before, "Change CLAUDE_CODE_AUTO_COMPACT_WINDOW", "to 150000.")
}

func TestEveryChangeNamesWhatToSet(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Write(".claude/CLAUDE.md", strings.Repeat("word ", 8000))
	row := ledger.Row{Requests: 2, Cost: 1, Weight: 1}
	for want, c := range map[string]struct {
		kind   ledger.Kind
		option ledger.Option
	}{
		`"CLAUDE_CODE_SUBAGENT_MODEL": "sonnet"`:         {ledger.Agents, ledger.Option{Key: "general-purpose", Family: "opus"}},
		`"CLAUDE_CODE_WORKFLOW_SUBAGENT_MODEL": "haiku"`: {ledger.Agents, ledger.Option{Key: "workflow-subagent", Family: "sonnet"}},
		`"Start Explore agents with model opus."`:        {ledger.Agents, ledger.Option{Key: "Explore", Family: "fable"}},
		"`model: sonnet` in the front matter of":         {ledger.Agents, ledger.Option{Key: "reviewer", Family: "opus"}},
		`"subagentPromptCacheTtl": "1h"`:                 {ledger.CacheRebuild, ledger.Option{Key: ledger.LongerAgentCache}},
		"Let MCP servers connect":                        {ledger.CacheRebuild, ledger.Option{Key: ledger.ToolsChanged}},
		"CLAUDE.md to about 200 lines":                   {ledger.OpeningContext, ledger.Option{Tokens: ledger.LeanOpeningTokens}},
	} {
		f := ledger.Finding{Kind: c.kind, Part: ledger.Part{Row: row, Conversations: 1}, Saving: row, Changes: []ledger.Change{{Option: c.option, Saving: row}}}
		if got := (words{env: m.Env()}).advice(f).Change; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}
