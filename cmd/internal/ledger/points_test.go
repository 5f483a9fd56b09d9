package ledger

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

func points(row Row) string {
	if !row.HasPoints() {
		return "?"
	}
	return fmt.Sprintf("%.4g", row.Points)
}

func TestPoints(t *testing.T) {
	type reading struct {
		at     int
		used   float64
		resets int
	}
	// a, b and c make requests at minutes 10, 20 and 110, and b's weighs three of the others'.
	for name, c := range map[string]struct {
		readings []reading
		query    Query
		want     string
	}{
		"no readings":                {nil, Query{}, "b=? a=? c=?"},
		"shared by price":            {[]reading{{0, 10, 200}, {30, 18, 200}}, Query{}, "b=6 a=2 c=0"},
		"each rise on its own":       {[]reading{{0, 0, 200}, {10, 9, 200}, {20, 10, 200}, {120, 12, 200}}, Query{}, "a=9 c=2 b=1"},
		"an equal reading between":   {[]reading{{0, 10, 200}, {15, 10, 200}, {30, 18, 200}}, Query{}, "b=6 a=2 c=0"},
		"no local request":           {[]reading{{0, 0, 200}, {30, 4, 200}, {60, 9, 200}}, Query{}, "b=3 a=1 c=0 elsewhere=5"},
		"before the first reading":   {[]reading{{15, 40, 200}, {120, 44, 200}}, Query{}, "a=? b=3 c=1"},
		"a dip is no new rise":       {[]reading{{0, 10, 200}, {15, 12, 200}, {16, 11, 200}, {25, 12, 200}, {120, 16, 200}}, Query{}, "b=3 a=2 c=1"},
		"reset in the same window":   {[]reading{{0, 50, 200}, {30, 54, 200}, {60, 0, 200}, {120, 7, 200}}, Query{}, "c=7 b=3 a=1"},
		"a new window counts from 0": {[]reading{{0, 80, 100}, {15, 81, 100}, {120, 5, 400}}, Query{}, "c=5 a=1 b=0"},
		"a window not started":       {[]reading{{0, 0, 0}, {30, 4, 310}}, Query{}, "b=3 a=1 c=0"},
		"a window unseen":            {[]reading{{0, 1, 15}, {120, 5, 400}}, Query{}, "c=5 b=? a=0"},
		"a reset that jitters":       {[]reading{{0, 10, 200}, {30, 18, 201}}, Query{}, "b=6 a=2 c=0"},
		"since cuts a rise":          {[]reading{{0, 10, 200}, {30, 18, 200}}, Query{Since: minute(15)}, "b=6 c=0"},
		"until cuts a rise":          {[]reading{{0, 10, 200}, {30, 18, 200}, {60, 30, 200}}, Query{Until: minute(15)}, "a=2"},
		"long after other readings":  {[]reading{{-9000, 30, -8900}, {120, 5, 400}}, Query{Since: minute(100)}, "c=5"},
		"by window": {
			[]reading{{0, 80, 15}, {12, 81, 15}, {120, 5, 400}}, Query{By: ByWindow}, "2026-12-25T12:15:00Z=1 2026-12-25T18:40:00Z=5 unknown=?",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.transcript("a", reply("m1", "a", 10, 100))
			r.transcript("b", reply("m2", "b", 20, 300))
			r.transcript("c", reply("m3", "c", 110, 100))
			for _, reading := range c.readings {
				r.read(reading.at, reading.used, reading.resets)
			}
			r.expect(c.query, points, c.want)
		})
	}
}

func TestARequestWrittenLateTakesItsPointsFromElsewhere(t *testing.T) {
	r := newRig(t)
	r.read(0, 0, 200)
	r.read(5, 3, 200)
	r.expect(Query{}, points, "elsewhere=3")
	r.transcript("a", reply("m1", "a", 5, 0))
	r.expect(Query{}, points, "a=3")
}

func TestPointsAddUpToTheRiseHoweverTheyAreCut(t *testing.T) {
	testkit.Check(t, func(rt *rapid.T) {
		r := newRig(t)
		var rows []string
		for i, at := range rapid.SliceOfN(rapid.IntRange(1, 900), 0, 30).Draw(rt, "requests") {
			model := rapid.SampledFrom([]string{"claude-opus-5-6", "claude-haiku-5-5", "new-model"}).Draw(rt, "model")
			rows = append(rows, on(model, reply(fmt.Sprint(i), fmt.Sprint(i%3), at, rapid.IntRange(0, 5000).Draw(rt, "output"))))
		}
		r.transcript("a", rows...)
		r.read(0, 0, 0)
		var rise, used float64
		for at, resets := 0, 0; at < 900; {
			if at += rapid.IntRange(1, 200).Draw(rt, "wait"); at >= resets {
				used, resets = 0, at+rapid.IntRange(250, 300).Draw(rt, "left")
			}
			step := float64(rapid.IntRange(0, 20).Draw(rt, "step"))
			rise, used = rise+step, used+step
			r.read(at, used, resets)
		}
		by := rapid.SampledFrom([]By{ByDay, ByWindow, BySession, ByModel}).Draw(rt, "by")
		cut := minute(rapid.IntRange(0, 900).Draw(rt, "cut"))
		var sum float64
		var requests int64
		for _, q := range []Query{{By: by, Until: cut}, {By: by, Since: cut}} {
			for _, row := range r.report(q).Rows {
				sum, requests = sum+row.Points, requests+row.Requests
			}
		}
		if math.Abs(sum-rise) > 1e-6 || requests != int64(len(rows)) {
			rt.Fatalf("got %v points in %d requests, want %v in %d", sum, requests, rise, len(rows))
		}
	})
}

func TestPrices(t *testing.T) {
	million := [kinds]int64{1e6, 1e6, 1e6, 1e6, 1e6}
	overrides := map[string]config.Price{"claude-opus-4-1": {Output: new(1.0)}, "nova-1": {Input: new(7.0)}}
	for _, c := range []struct {
		model string
		entry
		want  float64
		known bool
	}{
		{"claude-opus-5-6", entry{tokens: million}, 37.2, true},
		{"Claude-Opus-5-6[1m]", entry{tokens: million, options: fast | usOnly}, 37.2 * 2.2, true},
		{"us.anthropic.claude-sonnet-4-5-20250929-v1:0", entry{tokens: million, options: fast}, 28.05, true},
		{"claude-haiku-4-5@20251001", entry{tokens: million}, 9.35, true},
		{"claude-opus-4-20250514", entry{tokens: million}, 140.25, true},
		{"claude-haiku-5-5", entry{tokens: [kinds]int64{input: 100_000}}, 0.01, true},
		{"claude-haiku-5-5", entry{tokens: [kinds]int64{input: 100_000, cacheRead: 100_000}}, 0.055, true},
		{"claude-opus-4-1-20250805", entry{tokens: million}, 66.25, true},
		{"claude-sonnet-5-7", entry{tokens: million}, 18.6, false},
		{"claude-nova-1", entry{tokens: [kinds]int64{input: 1e6}}, 7, true},
		{"claude-nova-1", entry{tokens: million}, 40.2, false},
	} {
		price := priceOf(c.model, overrides)
		dollars, known := price.of(&c.entry), price.covers(&c.entry)
		if got := dollars.Sum(); math.Abs(got-c.want) > 1e-9 || known != c.known {
			t.Errorf("%s: got $%v, known %v; want $%v, %v", c.model, got, known, c.want, c.known)
		}
	}
}

func TestAnUnknownModelIsUnpricedAndTakesItsShare(t *testing.T) {
	r := newRig(t)
	r.transcript("a", reply("m1", "a", 1, 100), on("claude-nova-1", reply("m2", "a", 2, 300)))
	r.read(0, 0, 200)
	r.read(5, 8, 200)
	r.expect(Query{By: ByModel}, func(row Row) string { return fmt.Sprint(points(row), ",", row.HasCost()) }, "claude-nova-1=6,false claude-opus-5-6=2,true")
}

func TestLearningWhatAnAgentCosts(t *testing.T) {
	r := newRig(t)
	r.Now = minute(100)
	r.read(0, 0, 200)
	check := func(kind, model string, points float64, agents int) {
		t.Helper()
		r.must(r.ledger().Update())
		if got := profile.Load(r.store()).Of(usage.FiveHour, kind, model); got.Points != points || got.Agents != agents {
			t.Errorf("%s on %s: got %+v, want %v points from %d agents", kind, model, got, points, agents)
		}
	}
	const standard = 1
	run := func(id, kind string, at int) {
		r.agent(id, kind, reply(id+"-1", "a", at, 100), reply(id+"-2", "a", at, 200))
	}
	// Each agent takes 3 of a rise's 4 points, and the main thread the other.
	var main []string
	for i := 1; i <= minAgents; i++ {
		check("Explore", "opus", standard, 0)
		run(fmt.Sprint(i), "Explore", 10*i)
		main = append(main, reply(fmt.Sprint("main", i), "a", 10*i, 100))
		r.transcript("a", strings.Join(main, ""))
		r.read(10*i+1, float64(4*i), 200)
	}
	check("Explore", "opus", 3, minAgents)
	check("Plan", "claude-opus-5-6", 3, minAgents)
	check("Explore", "haiku", standard, 0)

	// An agent counts once the meter has caught up with it, and it has gone quiet.
	run("late", "Explore", 98)
	r.read(99, 29, 200)
	run("unread", "Explore", 100)
	check("Explore", "opus", 3, minAgents)
	r.Now = minute(120) // and nothing else is new
	check("Explore", "opus", 4, minAgents+1)

	r.Now = r.Now.Add(learnSpan + time.Hour)
	check("Explore", "opus", standard, 0)
}

func TestAnAgentOfNoKnownFamilyIsLearnedOnce(t *testing.T) {
	r := newRig(t)
	r.Now = minute(200)
	r.read(0, 0, 250)
	for i := 1; i <= minAgents; i++ {
		r.agent(fmt.Sprint(i), "Explore", on("claude-", reply(fmt.Sprint(i), "a", 10*i, 100)))
		r.read(10*i+1, float64(i), 250)
	}
	r.must(r.ledger().Update())
	if got := profile.Load(r.store()).Of(usage.FiveHour, "Explore", ""); got.Agents != minAgents {
		t.Errorf("got %+v, want it learned from %d agents", got, minAgents)
	}
}

func TestASmallRequestIsNotBlamedForAnotherMachinesNight(t *testing.T) {
	for _, risesBefore := range []int{1, 3, 12} {
		r := newRig(t)
		r.read(0, 0, 290)
		var rows []string
		for i := 1; i <= risesBefore; i++ {
			rows = append(rows, reply(fmt.Sprint(i), "day", 10*i, 25_000))
			r.read(10*i+1, float64(5*i), 290)
		}
		r.transcript("day", rows...)
		r.transcript("morning", reply("small", "morning", 280, 50))
		r.read(281, float64(5*risesBefore+20), 290)
		r.expect(Query{}, points, fmt.Sprintf("day=%d morning=0.01 elsewhere=19.99", 5*risesBefore))
		if got := r.findings(Query{}).of(UsedElsewhere).Points; math.Abs(got-19.99) > 1e-6 {
			t.Errorf("the finding has %v points", got)
		}
	}
}

func TestAModelThatIsNotClaudeTakesNoPoints(t *testing.T) {
	r := newRig(t)
	r.transcript("a", reply("m1", "a", 1, 100))
	r.transcript("b", on("glm-5", reply("m2", "b", 2, 900)))
	r.read(0, 0, 200)
	r.read(5, 10, 200)
	r.expect(Query{}, points, "a=10 b=0")
}

func TestTheFirstReadingIsSpreadAsAGuess(t *testing.T) {
	r := newRig(t)
	r.transcript("a", reply("m0", "a", -200, 900), reply("m1", "a", 1, 100), reply("m2", "a", 20, 100))
	r.transcript("b", reply("m3", "b", 2, 200))
	r.read(10, 81, 200)
	r.read(30, 83, 200)
	both := func(row Row) string { return fmt.Sprintf("%s~%.4g", points(row), row.Guessed) }
	r.expect(Query{}, both, "b=?~54 a=2~27")
	r.expect(Query{Project: "a", Since: minute(0)}, both, "a=2~27")
}

func TestAnyReadingsDatedAheadAddNoPoints(t *testing.T) {
	for _, ahead := range []int{20, 120, 24 * 60} {
		for _, wrong := range [][]int{{10, 20}, {10, 11}, {1, 29}, {5, 6, 7, 8, 9, 10, 11, 12}} {
			r := newRig(t)
			r.transcript("a", reply("m1", "a", 1, 100))
			for i := range 31 {
				if slices.Contains(wrong, i) {
					r.read(5*i+ahead, float64(2*i), 290)
				} else {
					r.read(5*i, float64(2*i), 290)
				}
			}
			if got := r.report(Query{}).Total.Points; math.Abs(got-60) > 1e-6 {
				t.Errorf("readings %v are %d minutes ahead: got %v points, want 60", wrong, ahead, got)
			}
		}
	}
}

func TestACapIsChargedByItsOwnRises(t *testing.T) {
	const fableCap = usage.Key("seven_day_fable")
	r := newRig(t)
	r.Now = minute(200)
	var main []string
	for i := range minAgents + 1 {
		if i > 0 {
			r.agent(fmt.Sprint(i), "Plan", on("claude-fable-5-2", reply(fmt.Sprint("agent", i), "a", 10*i, 1000)))
			main = append(main, reply(fmt.Sprint("main", i), "a", 10*i, 3600)) // on Opus, as heavy as the agent
		}
		for limit, step := range map[usage.Key]int{usage.SevenDay: 2, fableCap: 3} {
			r.must(state.Append(r.store().Dir().History(), usage.Reading{Key: limit, Used: float64(step * i), At: minute(10*i + 1), ResetsAt: minute(5000)}))
		}
	}
	r.transcript("a", main...)
	r.must(r.ledger().Update())
	p := profile.Load(r.store())
	if week, own := p.Of(usage.SevenDay, "Plan", "fable").Points, p.Of(fableCap, "Plan", "fable").Points; week != 1 || own != 3 {
		t.Errorf("an agent takes %v of the week and %v of the cap, want 1 and 3", week, own)
	}
	if got, known := p.Points(fableCap, "fable", profile.Tokens{Output: 1000}); !known || math.Abs(got-3) > 0.01 {
		t.Errorf("an agent's tokens take %v of the cap, want 3", got)
	}
}

func TestEachMachineAndAccountHasItsRow(t *testing.T) {
	r := newRig(t)
	r.cfg.Sync.Machine = "laptop"
	r.transcript("a", reply("m1", "a", 1, 100))
	r.read(0, 0, 200)
	r.read(5, 8, 200)
	r.must(r.ledger().Update())
	own := r.store().Account.Key
	r.must(r.ledger().Exchange(time.Minute, func(x *Exchange) error {
		var records []Record
		for i, account := range []string{own, "colleague"} {
			records = append(records, Record{
				ID: int64(i + 1), At: minute(2).UnixMilli(), Tokens: [kinds]int64{output: 300},
				Thread: Thread{Account: account, Session: fmt.Sprint("s", i), Project: "b", Model: "claude-opus-5-6"},
			})
		}
		x.NameMachine("key", "box")
		x.Import("key", records)
		return x.Err()
	}))
	r.expect(Query{By: ByMachine}, points, "box=6 laptop=2")
	r.expect(Query{By: ByAccount}, points, own+"=8 colleague=?")
}
