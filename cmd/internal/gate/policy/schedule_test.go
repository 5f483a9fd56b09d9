package policy

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// A world is one session of an account, on which an agent costs one point of the 5-hour limit.
type world struct {
	State
	cfg      config.Config
	now      time.Time
	readings []usage.Reading
	credits  bool
}

func newWorld() *world { return &world{cfg: config.Default(), now: testkit.Noon()} }

func (w *world) read(key usage.Key, used float64, left time.Duration) *world {
	w.readings = append(w.readings, usage.Reading{Key: key, Used: used, At: w.now, ResetsAt: w.now.Add(left)})
	return w
}

func (w *world) allow() { w.Opening = Opening{w.now, w.now.Add(30 * time.Minute)} }

func (w *world) run(job Job) {
	w.Job, w.Process = &job, "p"
	job.Join(JobSession{Process: "p", ID: "s"})
}

// schedule decides on steps as the plugin would have it done, and leaves each with its memo.
func (w *world) schedule(steps ...*Step) []Outcome {
	w.Snapshot = usage.NewSnapshot(w.cfg, w.now, w.readings...).For("opus")
	w.Snapshot.Credits, w.Config, w.Hold = &usage.Credits{CanPay: w.credits}, w.cfg.Gate, w.cfg.Hold
	w.Book.Prune(w.now)
	var values []Step
	for _, step := range steps {
		values = append(values, *step)
	}
	outcomes := w.Schedule("s", values)
	for i, step := range steps {
		step.Memo, step.Answer = outcomes[i].Memo, ""
	}
	return outcomes
}

func (w *world) want(t *testing.T, step *Step, verdict Verdict) Outcome {
	t.Helper()
	o := w.schedule(step)[0]
	if o.Verdict != verdict {
		t.Fatalf("at %s the verdict is %s, want %s: %+v", w.now.Format(time.TimeOnly), o.Verdict, verdict, o)
	}
	w.InFlight = 0
	return o
}

func request(agent string) *Step { return &Step{ID: agent, Agent: agent, Model: "opus"} }

func call(id string) *Step {
	return &Step{ID: id, Launch: &Launch{Reservation: Agent{Session: "s", Call: id}}}
}

func workflowAgent(index int, unattended bool) *Step {
	return &Step{ID: fmt.Sprint(index), Launch: &Launch{
		Spawn: Spawn{Type: WorkflowType, Unattended: unattended}, Reservation: Agent{Session: "s", Call: "w", Index: index},
	}}
}

func TestWhenARequestWaits(t *testing.T) {
	for name, c := range map[string]struct {
		used float64
		then func(*world)
		want Verdict
	}{
		"below the line":  {96.9, nil, Pass},
		"at the line":     {97, nil, Wait},
		"hold.keep":       {80, func(w *world) { w.cfg.Hold.Keep = 20 }, Wait},
		"stale":           {99, func(w *world) { w.now = w.now.Add(31 * time.Minute) }, Pass},
		"a far reset":     {99, func(w *world) { w.cfg.Hold.Max = time.Hour }, Pass},
		"mode ask":        {99, func(w *world) { w.cfg.Gate.Mode = "ask" }, Pass},
		"hold is off":     {99, func(w *world) { w.cfg.Hold.Enabled = false }, Pass},
		"credits":         {99, func(w *world) { w.credits = true }, Pass},
		"exempt":          {99, func(w *world) { w.cfg.Gate.Exempt = []string{"explore"} }, Pass},
		"allow":           {99, (*world).allow, Pass},
		"its model's cap": {10, func(w *world) { w.read("seven_day_opus", 98, time.Hour) }, Wait},
		"another's cap":   {10, func(w *world) { w.read("seven_day_fable", 100, time.Hour) }, Pass},
		"in flight":       {95, func(w *world) { w.InFlight = 2 }, Queue},
		"a job needs no more than the reading and the reset": {99, func(w *world) {
			w.run(Job{})
			w.cfg.Gate.Mode, w.cfg.Hold.Enabled, w.credits, w.now = "off", false, true, w.now.Add(time.Hour)
		}, Wait},
		"allow lifts a job's default line": {99, func(w *world) { w.run(Job{}); w.allow() }, Pass},
		"allow leaves a job's own line":    {70, func(w *world) { w.run(Job{Keep: map[usage.Key]float64{usage.FiveHour: 30}}); w.allow() }, Wait},
		"a reset after --until":            {99, func(w *world) { w.run(Job{Until: w.now.Add(time.Hour)}) }, Stop},
		"--until in place of hold.max":     {99, func(w *world) { w.run(Job{Until: w.now.Add(3 * time.Hour)}); w.cfg.Hold.Max = 0 }, Wait},
		"past --until":                     {10, func(w *world) { w.run(Job{Until: w.now}) }, Stop},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld().read(usage.FiveHour, c.used, 2*time.Hour)
			w.Book.Agents = []Agent{{Session: "s", ID: "a", Type: "Explore", Start: w.now}}
			if c.then != nil {
				c.then(w)
			}
			w.want(t, request("a"), c.want)
		})
	}
}

// Each kind of wait ends in each of these ways, and in no other.
func TestWhatEndsAWait(t *testing.T) {
	for kind, begin := range map[string]func(*testing.T, *world) *Step{
		"a request":          func(*testing.T, *world) *Step { return request("a") },
		"a refused request":  func(*testing.T, *world) *Step { return &Step{Agent: "a", Failed: true} },
		"a workflow's agent": func(*testing.T, *world) *Step { return workflowAgent(1, false) },
		"a deferred agent": func(t *testing.T, w *world) *Step {
			step := call("c")
			step.Answer, w.cfg.Hold.Keep = AnswerWait, 0
			w.want(t, step, Wait)
			w.Started(Agent{Session: "s", ID: "a"})
			w.Ran(*step.Launch, "a", false)
			return request("a")
		},
	} {
		for name, end := range map[string]func(*world){
			"the reset":        func(w *world) { w.now = testkit.Noon().Add(4 * time.Hour) },
			"a suspend":        func(w *world) { w.now = w.now.Add(30 * time.Hour) },
			"a calmer reading": func(w *world) { w.read(usage.FiveHour, 3, 30*time.Minute) },
			"allow":            (*world).allow,
			"the config":       func(w *world) { w.cfg.Gate.Mode = "advise" },
		} {
			t.Run(kind+", "+name, func(t *testing.T) {
				w := newWorld().read(usage.FiveHour, 100, 4*time.Hour)
				step := begin(t, w)
				w.want(t, step, Wait)
				for range 7 { // the reading is stale, and then too old to count
					w.now = w.now.Add(30 * time.Minute)
					if o := w.want(t, step, Wait); !o.Until.Equal(testkit.Noon().Add(4 * time.Hour)) {
						t.Fatalf("it waits until %s", o.Until)
					}
				}
				end(w)
				if o := w.schedule(step)[0]; o.Holds(*step) && !o.Until.Equal(w.now.Add(retryPause)) || o.Verdict == Deny {
					t.Errorf("the verdict is %s", o.Verdict)
				}
			})
		}
	}
}

func TestAFailedRequest(t *testing.T) {
	failed := func(memo Memo) *Step { return &Step{Agent: "a", Failed: true, Memo: memo} }
	newWorld().read(usage.FiveHour, 99, time.Hour).want(t, failed(Memo{}), Deny)
	newWorld().read(usage.SevenDay, 100, 72*time.Hour).read(usage.FiveHour, 100, time.Hour).want(t, failed(Memo{}), Deny)

	// Under allow it is tried once more, and then waits again.
	w, step := newWorld().read(usage.FiveHour, 100, time.Hour), failed(Memo{})
	w.want(t, step, Wait)
	w.now = w.now.Add(40 * time.Minute)
	w.allow()
	w.want(t, step, Pass)
	w.now = w.now.Add(time.Second)
	w.want(t, step, Wait)
	w.want(t, step, Wait)

	// The service's clock is behind, so it still refuses after the reset.
	w.now = testkit.Noon().Add(time.Hour)
	w.want(t, step, Pass)
	w.want(t, step, Wait)
	w.now = w.now.Add(retryPause)
	w.want(t, step, Pass)
	w.now = w.now.Add(resetGrace)
	w.want(t, step, Deny)
}

func TestANewSpawn(t *testing.T) {
	newWorld().read(usage.FiveHour, 99, 5*time.Minute).want(t, call("c"), Wait)
	newWorld().read(usage.FiveHour, 99, 6*time.Minute).want(t, call("c"), Deny)

	// A session's first reply brings the first reading, with its end.
	streaming := call("c")
	streaming.Streaming = true
	newWorld().want(t, streaming, Queue)
	newWorld().read(usage.FiveHour, 10, time.Hour).want(t, streaming, Pass)

	// An open question outlasts red, and goes with its reason.
	w, step := newWorld().read(usage.FiveHour, 80, 2*time.Hour), call("c")
	w.want(t, step, Ask)
	w.read(usage.FiveHour, 95, 2*time.Hour).want(t, step, Ask)
	w.now = w.now.Add(2 * time.Hour)
	w.want(t, step, Pass)

	// A wait for the reset does not end when time alone has eased the zone, and later spawns join it.
	w, step = newWorld().read(usage.FiveHour, 80, 2*time.Hour), call("c")
	step.Answer = AnswerWait
	w.want(t, step, Wait)
	w.want(t, call("d"), Wait)
	w.Started(Agent{Session: "s", ID: "a"})
	w.now = w.now.Add(119 * time.Minute)
	w.want(t, request("a"), Wait)
}

func TestParallelCallsShareOneQuestion(t *testing.T) {
	w := newWorld().read(usage.FiveHour, 66, 2*time.Hour)
	steps := []*Step{call("1"), call("2"), call("3"), call("4")}
	outcomes := w.schedule(steps...)
	dialog, _ := w.Dialog([]Step{*steps[0], *steps[1], *steps[2], *steps[3]}, outcomes, 5)
	if !slices.Equal(dialog.Steps, []string{"3", "4"}) || dialog.Decision.Sums[0].After().Used != 75 || !dialog.Reset.Equal(w.now.Add(2*time.Hour)) {
		t.Errorf("the dialog is for %v: %s", dialog.Steps, dialog.Decision.Question())
	}
	steps[2].Answer, steps[3].Answer = AnswerGo, AnswerNo
	w.want(t, steps[2], Pass)
	w.want(t, steps[3], Deny)
	w.want(t, call("covered by the yes"), Tell)
}

func TestAWorkflowWithAFarReset(t *testing.T) {
	for _, week := range []struct {
		used float64
		left time.Duration
	}{{96, 72 * time.Hour}, {97, 7 * time.Hour}} { // red, and orange at the line
		w := newWorld().read(usage.SevenDay, week.used, week.left)
		w.want(t, workflowAgent(1, true), Deny)
		step := workflowAgent(2, false)
		w.want(t, step, Ask)
		step.Answer = AnswerGo
		w.want(t, step, Pass)
		w.want(t, workflowAgent(3, false), Tell)
	}
}

func TestAJobSpendsAcrossResets(t *testing.T) {
	w := newWorld()
	w.run(Job{Spend: map[usage.Key]float64{usage.FiveHour: 30}})
	observe := func(used float64, left time.Duration) {
		w.Job.Observe(w.read(usage.FiveHour, used, left).readings[len(w.readings)-1], false)
	}
	observe(80, time.Hour)
	observe(97, time.Hour)
	main := request("")
	w.want(t, main, Wait)
	w.now = w.now.Add(time.Hour)
	observe(12, 5*time.Hour)
	w.want(t, main, Pass)
	observe(13, 5*time.Hour)
	w.want(t, main, Stop)
	w.want(t, request("a"), Stop)

	// A loop starts another session, which stands still until the first has ended and `run` ends the loop.
	w.Process = "next"
	w.want(t, request(""), Queue)
	if w.Job.MustBeEnded(w.now) {
		t.Error("the command is ended while a session may be in the middle of a step")
	}
	w.Job.Leave("p")
	if !w.Job.MustBeEnded(w.now) {
		t.Error("the loop is left to spin")
	}
}

func TestThePersonNeverWaitsAndEveryWaitEnds(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		w := newWorld()
		w.cfg.Gate.Mode = rapid.SampledFrom([]string{"enforce", "enforce", "enforce", "ask", "off"}).Draw(t, "mode")
		w.cfg.Hold.Keep, w.credits = float64(rapid.IntRange(0, 99).Draw(t, "keep")), rapid.IntRange(0, 9).Draw(t, "credits") == 0
		w.cfg.Hold.Max = time.Duration(rapid.IntRange(0, 192).Draw(t, "max")) * time.Hour
		for _, key := range []usage.Key{usage.FiveHour, usage.SevenDay, "seven_day_opus"} {
			w.read(key, float64(rapid.IntRange(60, 105).Draw(t, "used")), time.Duration(rapid.Int64Range(1, int64(key.Length()/time.Second)).Draw(t, "left"))*time.Second)
		}
		horizon := w.now.Add(w.cfg.Hold.Max)
		if rapid.Bool().Draw(t, "job") {
			w.run(Job{Keep: map[usage.Key]float64{usage.SevenDay: float64(rapid.IntRange(0, 99).Draw(t, "job's keep"))}})
		} else {
			w.InFlight = rapid.IntRange(0, 100).Draw(t, "in flight")
			if o := w.schedule(&Step{Failed: rapid.Bool().Draw(t, "failed")})[0]; o.Verdict != Pass {
				t.Fatalf("the person's own request got %s", o.Verdict)
			}
		}

		held := []*Step{request("a"), {Agent: "b", Model: "opus", Failed: true}, workflowAgent(1, rapid.Bool().Draw(t, "unattended")), call("c")}
		held[3].Answer = rapid.SampledFrom([]Answer{"", AnswerWait}).Draw(t, "answer")
		for round := 0; len(held) > 0; round++ {
			w.InFlight = 0 // every request ends
			outcomes, next := w.schedule(held...), w.now.Add(24*time.Hour)
			var still []*Step
			for i, o := range outcomes {
				if o.Verdict == Wait && (o.Until.After(horizon) || !o.Until.After(w.now)) {
					t.Fatalf("%+v waits until %s", held[i], o.Until)
				}
				if o.Holds(*held[i]) {
					still = append(still, held[i])
				}
				if o.Verdict == Wait && o.Until.Before(next) {
					next = o.Until
				}
			}
			if round > 20 {
				t.Fatalf("%+v is still held", still)
			}
			held, w.now, horizon = still, next, next.Add(max(w.cfg.Hold.Max, retryPause))
		}
	})
}
