package policy

import (
	"cmp"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// reading has 40% of its window left: yellow begins at 55.7, orange at 68.4 and red at 93.7.
func reading(key usage.Key, used float64, age time.Duration) usage.Reading {
	return usage.Reading{Key: key, Used: used, At: testkit.Noon().Add(-age), ResetsAt: testkit.Noon().Add(key.Length() * 2 / 5)}
}

// stateOf is on an unknown plan, where an agent costs one point of the 5-hour limit.
func stateOf(reserved int, readings ...usage.Reading) State {
	s := State{Snapshot: usage.NewSnapshot(config.Default(), testkit.Noon(), readings...).For("claude-opus-5-6")}
	s.Book.reserve(Agent{Start: testkit.Noon()}, reserved)
	return s
}

func TestDecide(t *testing.T) {
	haiku := config.Gate{Downgrade: "haiku"}
	for name, c := range map[string]struct {
		used, opus float64
		age        time.Duration
		reserved   int
		credits    bool
		config     config.Gate
		spawn      Spawn
		want       Verdict
	}{
		"green":                      {used: 20, want: Pass},
		"its own cost makes yellow":  {used: 55, want: Tell},
		"orange":                     {used: 80, want: Ask},
		"red":                        {used: 95, want: Deny},
		"red on credits":             {used: 100, credits: true, want: Ask},
		"stale red":                  {used: 95, age: 31 * time.Minute, want: Ask},
		"too old to count":           {used: 95, age: 3*time.Hour + time.Minute, want: Pass},
		"orange sum":                 {used: 20, reserved: 48, want: Ask},
		"red sum":                    {used: 20, reserved: 73, want: Ask},
		"unattended orange":          {used: 80, spawn: Spawn{Unattended: true}, want: Tell},
		"unattended red sum":         {used: 20, reserved: 73, spawn: Spawn{Unattended: true}, want: Deny},
		"unattended stale red sum":   {used: 20, reserved: 73, age: time.Hour, spawn: Spawn{Unattended: true}, want: Tell},
		"unattended red on credits":  {used: 95, credits: true, spawn: Spawn{Unattended: true}, want: Tell},
		"mode ask":                   {used: 95, config: config.Gate{Mode: "ask"}, want: Ask},
		"mode ask, unattended":       {used: 95, config: config.Gate{Mode: "ask"}, spawn: Spawn{Unattended: true}, want: Tell},
		"mode advise":                {used: 95, config: config.Gate{Mode: "advise", Downgrade: "haiku"}, want: Tell},
		"mode off":                   {used: 95, config: config.Gate{Mode: "off"}, want: Pass},
		"exempt":                     {used: 95, config: config.Gate{Exempt: []string{"explore"}}, spawn: Spawn{Type: "Explore"}, want: Pass},
		"another type is not exempt": {used: 95, config: config.Gate{Exempt: []string{"Explore"}}, want: Deny},
		"the session's cap":          {opus: 99, want: Deny},
		"another model's cap":        {opus: 99, spawn: Spawn{Model: "sonnet"}, want: Pass},
		"downgrade in orange":        {used: 80, config: haiku, want: Downgrade},
		"downgrade unattended":       {used: 80, config: haiku, spawn: Spawn{Unattended: true}, want: Downgrade},
		"downgrade from a spent cap": {opus: 100, config: haiku, want: Downgrade},
		"no downgrade in yellow":     {used: 60, config: haiku, want: Tell},
		"no downgrade in red":        {used: 95, config: haiku, want: Deny},
		"no downgrade at a red sum":  {used: 80, reserved: 13, config: haiku, want: Ask},
		"no downgrade of a fork":     {used: 80, config: haiku, spawn: Spawn{Pinned: true}, want: Ask},
		"no upgrade":                 {used: 80, config: config.Gate{Downgrade: "sonnet"}, spawn: Spawn{Model: "haiku"}, want: Tell},
		"no move to a short cap":     {used: 80, opus: 80, config: config.Gate{Downgrade: "opus"}, spawn: Spawn{Model: "fable"}, want: Ask},
	} {
		t.Run(name, func(t *testing.T) {
			s := stateOf(c.reserved, reading(usage.FiveHour, c.used, c.age), reading("seven_day_opus", c.opus, c.age))
			s.Config, s.Snapshot.Credits = c.config, &usage.Credits{CanPay: c.credits}
			if d := s.Decide(c.spawn); d.Verdict != c.want {
				t.Errorf("the verdict is %s, want %s: %s", d.Verdict, c.want, d.Reason())
			}
		})
	}
}

func TestAStaleLimitDoesNotHideAFreshOne(t *testing.T) {
	d := stateOf(0, reading(usage.SevenDay, 100, time.Hour), reading(usage.FiveHour, 95, 0)).Decide(Spawn{})
	if d.Verdict != Deny || d.Sums[0].Limit.Key != usage.FiveHour {
		t.Errorf("%s: %s", d.Verdict, d.Reason())
	}
}

func TestFitIsWhatTheGateLetsThrough(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		s := stateOf(rapid.IntRange(0, 20).Draw(t, "reserved"),
			reading(usage.FiveHour, float64(rapid.IntRange(0, 1000).Draw(t, "5h"))/10, 0),
			reading(usage.SevenDay, float64(rapid.IntRange(0, 1000).Draw(t, "week"))/10, 0))
		if sums := s.Decide(Spawn{}).Sums; rapid.Bool().Draw(t, "yes") {
			s.Book.note(Question{Call: "c", Limits: map[usage.Key]int{sums[0].Limit.Key: sums[0].severity()}})
			s.approve("c", 0)
		}
		fit, known := s.Fit(Spawn{})
		passed := 0
		for d := s.Decide(Spawn{}); !d.Verdict.Stops(); d = s.Decide(Spawn{}) {
			s.admit(Launch{}, d)
			passed++
		}
		if !known || fit != passed {
			t.Fatalf("%d fit, and %d passed", fit, passed)
		}
	})
}

func TestMoreUseIsNeverMilder(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		used, reserved := rapid.Float64Range(0, 100).Draw(t, "used"), rapid.IntRange(0, 50).Draw(t, "reserved")
		spawn := Spawn{Unattended: rapid.Bool().Draw(t, "unattended")}
		less := stateOf(reserved, reading(usage.FiveHour, used, 0)).Decide(spawn)
		more := stateOf(reserved+rapid.IntRange(0, 50).Draw(t, "agents"),
			reading(usage.FiveHour, used+rapid.Float64Range(0, 50).Draw(t, "points"), 0)).Decide(spawn)
		if cmp.Less(more.Verdict.severity(), less.Verdict.severity()) {
			t.Fatalf("%s is %s, but %s is %s", less.Reason(), less.Verdict, more.Reason(), more.Verdict)
		}
	})
}
