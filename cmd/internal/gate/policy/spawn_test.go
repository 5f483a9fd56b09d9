package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/quota"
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
	s.addReservations(Reservation{Start: testkit.Noon()}, reserved)
	return s
}

func TestWhatTheZonesMakeOfASpawn(t *testing.T) {
	haiku := config.Gate{Downgrade: "haiku"}
	for name, c := range map[string]struct {
		used, opus float64
		age        time.Duration
		reserved   int
		credits    bool // with hold.credits
		config     config.Gate
		spawn      Step
		unattended bool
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
		"unattended orange":          {used: 80, unattended: true, want: Tell},
		"unattended red sum":         {used: 20, reserved: 73, unattended: true, want: Deny},
		"unattended stale red sum":   {used: 20, reserved: 73, age: time.Hour, unattended: true, want: Tell},
		"unattended red on credits":  {used: 95, credits: true, unattended: true, want: Tell},
		"mode ask":                   {used: 95, config: config.Gate{Mode: "ask"}, want: Ask},
		"mode ask, unattended":       {used: 95, config: config.Gate{Mode: "ask"}, unattended: true, want: Tell},
		"mode advise":                {used: 95, config: config.Gate{Mode: "advise", Downgrade: "haiku"}, want: Tell},
		"mode off":                   {used: 95, config: config.Gate{Mode: "off"}, want: Pass},
		"exempt":                     {used: 95, config: config.Gate{Exempt: []string{"explore"}}, spawn: Step{Type: "Explore"}, want: Pass},
		"another type is not exempt": {used: 95, config: config.Gate{Exempt: []string{"Explore"}}, want: Deny},
		"the session's cap":          {opus: 99, want: Deny},
		"another model's cap":        {opus: 99, spawn: Step{Model: "sonnet"}, want: Pass},
		"downgrade in orange":        {used: 80, config: haiku, want: Downgrade},
		"downgrade unattended":       {used: 80, config: haiku, unattended: true, want: Downgrade},
		"downgrade from a spent cap": {opus: 100, config: haiku, want: Downgrade},
		"no downgrade in yellow":     {used: 60, config: haiku, want: Tell},
		"no downgrade in red":        {used: 95, config: haiku, want: Deny},
		"no downgrade at a red sum":  {used: 80, reserved: 13, config: haiku, want: Ask},
		"no downgrade of a fork":     {used: 80, config: haiku, spawn: Step{Pinned: true}, want: Ask},
		"no upgrade":                 {used: 80, config: config.Gate{Downgrade: "sonnet"}, spawn: Step{Model: "haiku"}, want: Tell},
		"no move to a short cap":     {used: 80, opus: 80, config: config.Gate{Downgrade: "opus"}, spawn: Step{Model: "fable"}, want: Ask},
	} {
		t.Run(name, func(t *testing.T) {
			s := stateOf(c.reserved, reading(usage.FiveHour, c.used, c.age), reading("seven_day_opus", c.opus, c.age))
			s.Config, s.Snapshot.Credits = c.config, &quota.Credits{CanPay: true}
			s.Hold.Credits, s.Session.NobodyToAsk, c.spawn.Agents = c.credits, c.unattended, 1
			if d := s.Preview(c.spawn); d.Verdict != c.want {
				t.Errorf("the verdict is %s, want %s: %s", d.Verdict, c.want, s.Why(d))
			}
		})
	}
}

func TestAStaleLimitDoesNotHideAFreshOne(t *testing.T) {
	d := stateOf(0, reading(usage.SevenDay, 100, time.Hour), reading(usage.FiveHour, 95, 0)).Preview(*call("c"))
	if d.Verdict != Deny || d.Sums[0].Limit.Key != usage.FiveHour {
		t.Errorf("the decision is %+v", d)
	}
}

func TestFitIsWhatTheGateLetsThrough(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		s := stateOf(rapid.IntRange(0, 20).Draw(t, "reserved"),
			reading(usage.FiveHour, float64(rapid.IntRange(0, 1000).Draw(t, "5h"))/10, 0),
			reading(usage.SevenDay, float64(rapid.IntRange(0, 1000).Draw(t, "week"))/10, 0))
		if rapid.Bool().Draw(t, "yes") {
			s.approve(s.Preview(*call("c")).question(s.Snapshot.Now))
		}
		fit, known := s.Fit(Step{})
		passed := 0
		for !s.Decide(Step{Agents: 1})[0].Verdict.Blocks() {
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
		less := stateOf(reserved, reading(usage.FiveHour, used, 0))
		more := stateOf(reserved+rapid.IntRange(0, 50).Draw(t, "agents"), reading(usage.FiveHour, used+rapid.Float64Range(0, 50).Draw(t, "points"), 0))
		less.Session.NobodyToAsk = rapid.Bool().Draw(t, "unattended")
		more.Session = less.Session
		if a, b := less.Preview(*call("c")), more.Preview(*call("c")); b.Verdict.rank() < a.Verdict.rank() {
			t.Fatalf("%s: %s, but %s: %s", a.Verdict, less.Why(a), b.Verdict, more.Why(b))
		}
	})
}

func TestWhenASpawnWaits(t *testing.T) {
	newWorld().read(usage.FiveHour, 99, 5*time.Minute).want(t, call("c"), Wait)
	newWorld().read(usage.FiveHour, 99, 6*time.Minute).want(t, call("c"), Deny)
	w := newWorld().read(usage.FiveHour, 96, 4*time.Minute)
	w.script()
	w.want(t, call("c"), Tell)

	// A session's first reply brings the first reading, with its end.
	streaming := call("c")
	streaming.Streaming = true
	newWorld().want(t, streaming, Queue)
	newWorld().read(usage.FiveHour, 10, time.Hour).want(t, streaming, Pass)

	// A wait for the reset does not end when time alone has eased the zone, and later spawns join it.
	w, step := newWorld().read(usage.FiveHour, 80, 2*time.Hour), call("c")
	step.Answer = AnswerWait
	w.want(t, step, Wait)
	w.Started(Reservation{Session: "s", ID: "a"})
	agent := request("a")
	w.want(t, agent, Wait)
	if d := w.decide(agent, call("d"))[1]; d.Verdict != Wait {
		t.Errorf("beside an agent that waits, the verdict is %s", d.Verdict)
	}
	w.want(t, call("e"), Ask) // The agent has been stopped, so there is nothing to join.
	w.now = w.now.Add(119 * time.Minute)
	w.want(t, agent, Wait)
}

func TestAWaitForTheResetOutlastsClearAndEnds(t *testing.T) {
	for _, step := range []*Step{request("a"), workflowAgent()} {
		w, spawn := newWorld().read(usage.FiveHour, 80, 2*time.Hour), call("w")
		spawn.Answer = AnswerWait
		w.want(t, spawn, Wait)
		w.Started(Reservation{Session: "s", ID: step.Agent})
		w.want(t, step, Wait)
		w.Session.ID = "cleared"
		w.want(t, step, Wait)
		w.now = w.now.Add(2 * time.Hour)
		w.want(t, step, Pass)
	}
}

func TestHowAQuestionEnds(t *testing.T) {
	for name, c := range map[string]struct {
		then func(*world, *Step)
		want Verdict
		says string
	}{
		"yes":               {func(_ *world, s *Step) { s.Answer = AnswerYes }, Pass, ""},
		"no":                {func(_ *world, s *Step) { s.Answer = AnswerNo }, Deny, "The user said no"},
		"a text":            {func(_ *world, s *Step) { s.Answer = AnswerText }, Deny, "They answered: "},
		"the call after it": {func(_ *world, s *Step) { s.Answer = AfterText }, Pass, ""},
		"no answer":         {func(w *world, _ *Step) { w.Session.NobodyToAsk = true }, Tell, "nobody is there to ask"},
		"the reset":         {func(w *world, _ *Step) { w.now = w.now.Add(2 * time.Hour) }, Pass, ""},
		"not by red":        {func(w *world, _ *Step) { w.read(usage.FiveHour, 95, 2*time.Hour) }, Ask, ""},
		"red with no answer": {func(w *world, _ *Step) {
			w.read(usage.FiveHour, 95, 2*time.Hour).Session.NobodyToAsk = true
		}, Deny, "budget policy"},
	} {
		t.Run(name, func(t *testing.T) {
			w, step := newWorld().read(usage.FiveHour, 80, 2*time.Hour), call("c")
			w.want(t, step, Ask)
			c.then(w, step)
			said := w.ForModel(w.want(t, step, c.want))
			if !strings.Contains(said, c.says) || name != "no" && strings.Contains(said, "said no") {
				t.Errorf("the model hears %q", said)
			}
		})
	}
}

func TestANoLeavesAnExemptAgentAlone(t *testing.T) {
	w, step := newWorld().read(usage.FiveHour, 80, 2*time.Hour), call("c")
	w.cfg.Gate.Exempt, step.Type, step.Answer = []string{"Explore"}, "Explore", AnswerNo
	w.want(t, step, Pass)
}

func TestParallelCallsShareOneQuestion(t *testing.T) {
	w := newWorld().read(usage.FiveHour, 66, 2*time.Hour)
	question, ids := w.Together(w.decide(call("1"), call("2"), call("3"), call("4")), 5)
	const cost = "These 7 agents would take about 7% of it, and those already started about 2%."
	if !slices.Equal(ids, []string{"3", "4"}) || !strings.Contains(w.Question(question), cost) || !question.Until.Equal(w.now.Add(2*time.Hour)) {
		t.Errorf("the question is for %v: %s", ids, w.Question(question))
	}
}

func TestOneYesLastsThroughOrange(t *testing.T) {
	w, step := newWorld().read(usage.FiveHour, 70, 2*time.Hour), call("first")
	step.Answer = AnswerYes
	w.want(t, step, Pass)
	for used := 71.0; used < 93; used += 3 {
		w.Reservations = nil
		d := w.read(usage.FiveHour, used, 2*time.Hour).want(t, call(fmt.Sprint(used)), Tell)
		if said := w.ForModel(d) + w.Instruction(false) + w.Instruction(true); strings.Contains(said, "inline") || strings.Contains(said, "no further") {
			t.Errorf("after a yes the model hears %q", said)
		}
	}
	w.want(t, &Step{Tool: WorkflowTool, Call: "w", Agents: 1}, Ask)
	w.read(usage.FiveHour, 94, 2*time.Hour).want(t, call("red"), Deny)
}
