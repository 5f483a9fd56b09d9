package statusline

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

func now() time.Time { return testkit.Noon().Add(20 * time.Minute) }

func limit(key usage.Key, used float64, resetsIn, age time.Duration) usage.Reading {
	return usage.Reading{Key: key, Used: used, ResetsAt: now().Add(resetsIn), At: now().Add(-age)}
}

func view(readings ...usage.Reading) View {
	snap := usage.NewSnapshot(config.Default(), now(), readings...).For("claude-opus-5-6")
	snap.Context = quota.Context{Tokens: new(int64(124_000)), Percent: new(31.0)}
	return View{Snapshot: snap, Model: "Opus 5.6", Effort: "high", Dir: "/home/dev/api", Branch: "main", CostUSD: new(1.5), CacheExpires: now().Add(42 * time.Minute)}
}

const weekLeft = 91*time.Hour + 40*time.Minute

func busy() View {
	return view(limit(usage.FiveHour, 80, 2*time.Hour, 0), limit(usage.SevenDay, 41, weekLeft, 0), limit("seven_day_fable", 14, weekLeft, 0))
}

func waiting() View {
	v := view(limit(usage.FiveHour, 97, 2*time.Hour, 0))
	v.Snapshot.Waiting = quota.Waiting{Agents: 3, Until: now().Add(2 * time.Hour)}
	return v
}

func TestWaitingShowsAtEveryWidth(t *testing.T) {
	var b strings.Builder
	for _, layout := range []string{"stacked", "line"} {
		for _, width := range []int{116, 76, 56, 36, 20} {
			fmt.Fprintf(&b, "-- %s, %d\n%s", layout, width, Draw(waiting(), config.Parse(fmt.Appendf(nil, "layout = %q", layout)), theme.Look{}, width))
		}
	}
	testkit.Golden(t, "waiting", b.String())
}

func TestARowHasOnlyItsSegments(t *testing.T) {
	open := busy()
	open.GateOpenUntil, open.Account = now().Add(time.Hour), "work"
	for _, c := range []struct {
		view           View
		segments, want string
	}{
		{open, "seven_day,model", "week ████▖····· 41% 3d19h · Opus 5.6\n"},
		{open, "zone", "ORANGE · account work · gate open 1h00m\n"},
		{waiting(), "context", "ctx 31% · 3 agents wait until 14:20 · /glidepath-go lets them go\n"},
		{view(limit(usage.SevenDay, 40, 10*time.Hour, 0)), "today", "today 0 of 57 · about 57% of the week will expire unused at 22:20\n"},
		{View{}, "five_hour,folder,agents,reset,today", ""},
	} {
		if got := Row(c.view, strings.Split(c.segments, ","), config.Config{}, theme.Look{}, 0); got != c.want {
			t.Errorf("%s: got %q, want %q", c.segments, got, c.want)
		}
	}
}

func TestLayoutsAtEveryWidth(t *testing.T) {
	for _, layout := range []string{"stacked", "compact", "line"} {
		var b strings.Builder
		for _, width := range []int{0, 96, 76, 56, 44, 36, 26, 20} {
			fmt.Fprintf(&b, "-- %d\n%s", width, Draw(busy(), config.Parse(fmt.Appendf(nil, "layout = %q", layout)), theme.Look{}, width))
		}
		testkit.Golden(t, layout, b.String())
	}
}

func TestPlansAndStates(t *testing.T) {
	with := func(v View, edit func(*View)) View {
		edit(&v)
		return v
	}
	euros := &quota.Credits{Used: 18.75, Limit: new(50.0), Currency: "EUR", Decimals: 2}
	var b strings.Builder
	for _, c := range []struct {
		name, config string
		view         View
	}{
		{"green", "", view(limit(usage.FiveHour, 20, 2*time.Hour, 0), limit(usage.SevenDay, 30, weekLeft, 0))},
		{"an even pace", "", view(limit(usage.FiveHour, 77, 70*time.Minute, 0))},
		{"spent, with credits", "", with(view(limit(usage.FiveHour, 103, 2*time.Hour, 0)), func(v *View) { v.Snapshot.Credits = euros })},
		{"over today's allowance", "", view(limit(usage.SevenDay, 29, weekLeft, 14*time.Hour), limit(usage.SevenDay, 56, weekLeft, 0))},
		{"much of the week will expire", "", view(limit(usage.SevenDay, 40, 10*time.Hour, 0))},
		{"the same, without the segment today", `statusline.segments = ["week"]`, view(limit(usage.SevenDay, 40, 10*time.Hour, 0))},
		{"no 5-hour limit", "", view(limit(usage.SevenDay, 41, weekLeft, 0))},
		{"not started", "", view(usage.Reading{Key: usage.FiveHour, At: now()}, limit(usage.SevenDay, 9, weekLeft, 0))},
		{"spend only", "", with(view(), func(v *View) { v.Snapshot.Credits = euros })},
		{"stale", "", with(view(limit(usage.SevenDay, 41, weekLeft, 2*time.Hour)), func(v *View) { v.Snapshot.Poll.State = quota.PollRateLimited })},
		{"no reading", "", with(view(), func(v *View) { v.Snapshot.Poll.State = quota.PollExpired })},
		{"an API key", "", with(view(), func(v *View) { v.Snapshot.OffSubscription = true })},
		{"nothing at all", "statusline.segments = []", View{}},
		{"an open gate and a wrong config", "layout = 1", with(busy(), func(v *View) { v.GateOpenUntil = now().Add(25 * time.Minute) })},
		{"chosen segments", `statusline.segments = ["zone", "cache", "cost", "effort", "seven_day", "five_hour"]`, busy()},
		{"ascii", "ascii = true", busy()},
		{"the session's own segments", `statusline = { segments = ["session", "agents", "reset", "5h"], separator = " / ", resets = "clock" }`,
			with(busy(), func(v *View) { v.Session, v.Agents = "fix the login", 3 })},
		{"agents wait, whatever the segments", `statusline.segments = ["model"]`, waiting()},
		{"agents wait in another session", `statusline.segments = []`, with(waiting(), func(v *View) { v.OthersWait = true })},
		{"agents wait, and credits can pay", `statusline.segments = []`, with(waiting(), func(v *View) { v.Snapshot.Credits = &quota.Credits{CanPay: true} })},
		{"spare work that was let go", `statusline.segments = ["zone"]`, with(busy(), func(v *View) { v.SpareWork, v.FreeUntil = true, now().Add(25*time.Minute) })},
		{"an unfinished job", `statusline.segments = []`, with(View{}, func(v *View) {
			v.Unfinished.Count, v.Unfinished.Dir, v.Unfinished.Command = 1, "/home/dev/api", "glidepath resume 7q2m"
		})},
		{"more that is unfinished", `statusline.segments = []`, with(View{}, func(v *View) {
			v.Unfinished.Count, v.Unfinished.IsSession, v.Unfinished.Dir = 3, true, "/home/dev/api"
		})},
		{"after a reset", "", view(limit(usage.FiveHour, 97, -time.Minute, time.Hour), limit(usage.SevenDay, 41, weekLeft, 0))},
		{"after a reset, in one row", `layout = "line"`, view(limit(usage.FiveHour, 97, -time.Minute, time.Hour), limit(usage.SevenDay, 41, weekLeft, 0))},
		{"a full disk", "", with(busy(), func(v *View) { v.Snapshot.StateErr = errors.New("no space") })},
		{"a cold cache", "", with(busy(), func(v *View) { v.ColdPoints = 11.6 })},
		{"a cold cache, as a segment", `statusline.segments = ["cache"]`, with(busy(), func(v *View) { v.ColdPoints = 1 })},
		{"a cold cache under a point", `statusline.segments = ["cache"]`, with(busy(), func(v *View) { v.ColdPoints, v.CacheExpires = 0.9, now() })},
		{"another account has room", "", with(view(limit(usage.FiveHour, 97, 2*time.Hour, 0)), func(v *View) {
			v.Account, v.Alternative.Name = "work", "personal"
			v.Alternative.Limit, _ = view(limit(usage.FiveHour, 12, time.Hour, 50*time.Minute)).Snapshot.Binding()
		})},
	} {
		cfg := config.Parse([]byte(c.config))
		fmt.Fprintf(&b, "-- %s\n%s", c.name, Draw(c.view, cfg, theme.Look{ASCII: cfg.ASCII}, 0))
	}
	testkit.Golden(t, "states", b.String())
}

func TestThemes(t *testing.T) {
	var b strings.Builder
	for _, name := range theme.Names() {
		fmt.Fprintf(&b, "-- %s\n%s", name, Draw(busy(), config.Parse([]byte(`layout = "line"`)), theme.New(name, false, true), 60))
	}
	testkit.Golden(t, "themes", strings.ReplaceAll(b.String(), "\x1b", "␛"))
}

func TestAnyViewFitsAndKeepsWhatMatters(t *testing.T) {
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	testkit.Check(t, func(t *rapid.T) {
		var readings []usage.Reading
		for _, key := range []usage.Key{usage.FiveHour, usage.SevenDay, "seven_day_opus", "seven_day_a_long_model_name"} {
			if rapid.Bool().Draw(t, string(key)) {
				span := func(name string, most time.Duration) time.Duration {
					return time.Duration(rapid.Int64Range(1, int64(most/time.Minute)).Draw(t, name)) * time.Minute
				}
				age := span("age", time.Hour)
				readings = append(readings, limit(key, rapid.Float64Range(0, 120).Draw(t, "used"), span("left", key.Length()), age))
			}
		}
		v := view(readings...)
		cfg := config.Default()
		cfg.Layout = rapid.SampledFrom([]string{"stacked", "compact", "line"}).Draw(t, "layout")
		ascii, coloured := rapid.Bool().Draw(t, "ascii"), rapid.Bool().Draw(t, "colour")
		if !ascii {
			outside := rapid.StringOf(rapid.RuneFrom([]rune("a 予算管理👩‍💻\x1b[2J\n\r\a\u009b\u202e")))
			v.Model, v.Dir, v.Branch = outside.Draw(t, "model"), outside.Draw(t, "folder"), outside.Draw(t, "branch")
		}
		if rapid.Bool().Draw(t, "extras") {
			v.Snapshot.Credits = &quota.Credits{Used: 12345.67, Limit: new(50000.0), Currency: "USD", Decimals: 2}
			v.GateOpenUntil, cfg.Problems = now().Add(time.Hour), []config.Problem{{}}
		}
		if rapid.Bool().Draw(t, "notices") {
			v.Snapshot.Waiting, v.Snapshot.StateErr, v.ColdPoints = waiting().Snapshot.Waiting, errors.New("no space"), 12
			v.Account, v.Alternative.Name = v.Branch, v.Model
			v.SpareWork, v.FreeUntil = true, now().Add(time.Hour)
			v.Unfinished.Count, v.Unfinished.Dir, v.Unfinished.Command = rapid.IntRange(1, 2).Draw(t, "unfinished"), v.Dir, v.Branch
		}

		for width := 20; width < 160; width += 1 + width/20 {
			out := Draw(v, cfg, theme.New("default", ascii, coloured), width)
			plain := colour.ReplaceAllString(out, "")
			if !coloured && plain != out {
				t.Fatalf("colour in %q", out)
			}
			for row := range strings.Lines(plain) {
				row = strings.TrimSuffix(row, "\n")
				if ansi.StringWidth(row) > width || strings.ContainsFunc(row, func(r rune) bool { return unicode.IsControl(r) || r == '\u202e' || ascii && r > '~' }) {
					t.Fatalf("at %d: %q", width, row)
				}
			}
			if l, found := v.Snapshot.Binding(); found && (!strings.Contains(plain, text.Percent(l.Used)) || !strings.Contains(plain, strings.ToUpper(l.Zone.String()))) {
				t.Fatalf("at %d, %s is missing from %q", width, l, plain)
			}
		}
	})
}
