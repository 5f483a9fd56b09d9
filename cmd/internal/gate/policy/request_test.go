package policy

import (
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

func TestWhenAnAgentsRequestWaits(t *testing.T) {
	keep30 := map[usage.Key]float64{usage.FiveHour: 30}
	for name, c := range map[string]struct {
		used float64
		then func(*world)
		want Verdict
	}{
		"below the reserve":             {96.9, nil, Pass},
		"at the reserve":                {97, nil, Wait},
		"hold.keep":                     {80, func(w *world) { w.cfg.Hold.Keep = 20 }, Wait},
		"an old reading":                {99, func(w *world) { w.now = w.now.Add(time.Hour) }, Wait},
		"the week, six days off":        {10, func(w *world) { w.read(usage.SevenDay, 97, 6*day) }, Wait},
		"beyond hold.max":               {99, func(w *world) { w.cfg.Hold.Max = time.Hour }, Pass},
		"beyond hold.max, and paid for": {100, func(w *world) { w.cfg.Hold.Max, w.credits = time.Hour, true }, Stop},
		"mode ask":                      {99, func(w *world) { w.cfg.Gate.Mode = "ask" }, Pass},
		"hold is off":                   {99, func(w *world) { w.cfg.Hold.Enabled = false }, Pass},
		"credits":                       {99, func(w *world) { w.credits = true }, Wait},
		"hold.credits":                  {100, func(w *world) { w.credits, w.cfg.Hold.Credits = true, true }, Pass},
		"hold.credits with none":        {99, func(w *world) { w.cfg.Hold.Credits = true }, Wait},
		"exempt":                        {99, func(w *world) { w.cfg.Gate.Exempt = []string{"explore"} }, Pass},
		"exempt, and paid for":          {100, func(w *world) { w.cfg.Gate.Exempt, w.credits = []string{"explore"}, true }, Wait},
		"allow":                         {99, (*world).allow, Pass},
		"/glidepath-go":                 {100, func(w *world) { w.free(); w.credits = true }, Pass},
		"its model's cap":               {10, func(w *world) { w.read("seven_day_opus", 98, time.Hour) }, Wait},
		"another's cap":                 {10, func(w *world) { w.read("seven_day_fable", 100, time.Hour) }, Pass},
		"in flight":                     {95, func(w *world) { w.InFlight = 2 }, Queue},
		"a crowd that just fits":        {50, func(w *world) { w.InFlight = 44 }, Queue},

		"in a script":                          {99.9, func(w *world) { w.script(); w.InFlight = 5 }, Pass},
		"in a script, paid for":                {100, func(w *world) { w.script(); w.credits = true }, Wait},
		"in a script, paid for, for days":      {10, func(w *world) { w.script(); w.read(usage.SevenDay, 100, day).credits = true }, Stop},
		"in a script, in a spare folder":       {50, func(w *world) { w.script(); w.Session.Spare = true }, Pass},
		"in the background of an editor":       {97, func(w *world) { w.Session.Editor = true }, Wait},
		"a job, whatever the settings":         {99, func(w *world) { w.run(Job{}); w.cfg.Gate.Mode, w.cfg.Hold.Enabled, w.credits = "off", false, true }, Wait},
		"a job, with the reset days off":       {10, func(w *world) { w.run(Job{}); w.read(usage.SevenDay, 97, day) }, Stop},
		"allow lifts a job's reserve":          {99, func(w *world) { w.run(Job{}); w.allow() }, Pass},
		"allow leaves a job's --keep":          {70, func(w *world) { w.run(Job{Keep: keep30}); w.allow() }, Wait},
		"a reset after --until":                {99, func(w *world) { w.run(Job{Until: w.now.Add(time.Hour)}) }, Stop},
		"--until in place of hold.max":         {99, func(w *world) { w.run(Job{Until: w.now.Add(3 * time.Hour)}); w.cfg.Hold.Max = 0 }, Wait},
		"past --until":                         {10, func(w *world) { w.run(Job{Until: w.now}) }, Stop},
		"--spare waits for as long as it must": {10, func(w *world) { w.run(Job{Spare: true}); w.read(usage.SevenDay, 90, 5*day).cfg.Hold.Max = time.Hour }, Wait},

		// With 40% of the window left, the glide path stands at 35.65.
		"spare, below the path":         {34, func(w *world) { w.Session.Spare = true }, Pass},
		"spare, a request from it":      {35, func(w *world) { w.Session.Spare = true }, Wait},
		"spare, under allow":            {50, func(w *world) { w.Session.Spare = true; w.allow() }, Wait},
		"spare, after /glidepath-go":    {50, func(w *world) { w.Session.Spare = true; w.free() }, Pass},
		"--spare, after /glidepath-go":  {50, func(w *world) { w.run(Job{Spare: true}); w.free() }, Wait},
		"spare, with no window started": {99, func(w *world) { w.Session.Spare, w.now = true, w.now.Add(3*time.Hour) }, Pass},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld().read(usage.FiveHour, c.used, 2*time.Hour)
			w.Reservations = []Reservation{{Session: "s", ID: "a", Type: "Explore", Start: w.now}}
			if c.then != nil {
				c.then(w)
			}
			w.want(t, request("a"), c.want)
		})
	}
}

func TestWhoseWorkWaitsAtTheReserve(t *testing.T) {
	for name, c := range map[string]struct {
		step    Step
		session Session
		want    Verdict
	}{
		"a turn that has gone on by itself":   {Step{}, Session{}, Wait},
		"a turn that was just typed":          {Step{Typed: true}, Session{Spare: true}, Pass},
		"a long turn begun below the reserve": {Step{BegunByPerson: true}, Session{}, Wait},
		"a long turn begun at the reserve":    {Step{BegunByPerson: true}, Session{TypedAtReserve: true}, Pass},
		"that turn once it has tried to end":  {Step{}, Session{TypedAtReserve: true}, Wait},
		"an editor's main turn":               {Step{}, Session{Editor: true}, Pass},
		"its foreground agent":                {Step{Agent: "a", Foreground: true}, Session{Editor: true}, Pass},
		"its workflow's next agent":           {*workflowAgent(), Session{Editor: true}, Wait},
		"a script's main turn":                {Step{}, Session{Script: true}, Pass},
		"its workflow's next agent, too":      {*workflowAgent(), Session{Script: true}, Wait},
		"an agent that nobody saw start":      {Step{Agent: "a", Untraced: true}, Session{}, Pass},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld().read(usage.FiveHour, 98, time.Hour)
			w.Session = c.session
			w.want(t, &c.step, c.want)
		})
	}
}

func TestAWorkflowThatRunsIsNotAskedAbout(t *testing.T) {
	for _, isScript := range []bool{false, true} {
		w := newWorld().read(usage.SevenDay, 96, 3*day)
		w.Session.Script = isScript
		w.want(t, workflowAgent(), Pass)
		d := w.read(usage.SevenDay, 97, 3*day).want(t, workflowAgent(), map[bool]Verdict{false: Wait, true: Stop}[isScript])
		if notice := w.Notice(d); isScript != strings.Contains(notice, "further agents of this workflow are not started") {
			t.Errorf("the notice is %q", notice)
		}
	}
}

func TestHoldDailyKeepsToTodaysAllowance(t *testing.T) {
	w := newWorld()
	w.now = w.now.Add(-13 * time.Hour)
	w.read(usage.SevenDay, 37, 4*day+time.Hour).now = testkit.Noon() // 60 points for four days
	w.read(usage.SevenDay, 51, 3*day+12*time.Hour).cfg.Hold.Daily = true
	step := request("a")
	w.want(t, step, Pass)
	if d := w.read(usage.SevenDay, 52, 3*day+12*time.Hour).want(t, step, Wait); !d.Until.Equal(w.now.Add(12*time.Hour)) || !strings.Contains(d.Reason, "15 points") {
		t.Errorf("it waits until %s, %s", d.Until, d.Reason)
	}
	w.want(t, &Step{Typed: true}, Pass)
	w.now = w.now.Add(12 * time.Hour)
	w.want(t, step, Pass)
}

func TestSpareWorkWaitsForAStretch(t *testing.T) {
	w, step := newWorld().read(usage.FiveHour, 36, 2*time.Hour), request("a")
	w.Session.Spare = true
	// The path is at 41 with (1 − 41/97)² of five hours left.
	until := w.want(t, step, Wait).Until
	if left := testkit.Noon().Add(2 * time.Hour).Sub(until); left.Round(time.Minute) != 100*time.Minute {
		t.Errorf("it waits until %s before the reset", left)
	}
	w.now = until.Add(-time.Second)
	w.want(t, step, Wait)
	w.now = until
	w.want(t, step, Pass)
	w.want(t, call("c"), Pass)
}

// Each kind of wait ends in each of these ways, and not by growing old.
func TestWhatEndsAWait(t *testing.T) {
	for kind, begin := range map[string]func(*testing.T, *world) *Step{
		"a request":          func(*testing.T, *world) *Step { return request("a") },
		"the main turn":      func(*testing.T, *world) *Step { return request("") },
		"a refused request":  func(*testing.T, *world) *Step { return &Step{Agent: "a", Failed: true} },
		"a workflow's agent": func(*testing.T, *world) *Step { return workflowAgent() },
		"a deferred agent": func(t *testing.T, w *world) *Step {
			step := call("c")
			step.Answer, w.cfg.Hold.Keep = AnswerWait, 0
			w.want(t, step, Wait)
			w.Started(Reservation{Session: "s", ID: "a"})
			w.Ran(*step, "a", false)
			return request("a")
		},
	} {
		for name, end := range map[string]func(*world){
			"the reset":        func(w *world) { w.now = testkit.Noon().Add(4 * time.Hour) },
			"a suspend":        func(w *world) { w.now = w.now.Add(30 * time.Hour) },
			"a calmer reading": func(w *world) { w.read(usage.FiveHour, 3, 30*time.Minute) },
			"allow":            (*world).allow,
			"/glidepath-go":    (*world).free,
			"the config":       func(w *world) { w.cfg.Gate.Mode = "advise" },
		} {
			t.Run(kind+", "+name, func(t *testing.T) {
				w := newWorld().read(usage.FiveHour, 100, 4*time.Hour)
				step := begin(t, w)
				w.want(t, step, Wait)
				for range 7 {
					w.now = w.now.Add(30 * time.Minute)
					if d := w.want(t, step, Wait); !d.Until.Equal(testkit.Noon().Add(4 * time.Hour)) {
						t.Fatalf("it waits until %s", d.Until)
					}
				}
				end(w)
				w.want(t, step, Pass)
			})
		}
	}
}

func TestAFailedRequest(t *testing.T) {
	failed := func() *Step { return &Step{Agent: "a", Failed: true} }
	w := newWorld().read(usage.FiveHour, 50, time.Hour)
	if w.want(t, failed(), Deny); !w.IsUnexplained(*failed()) || w.IsUnexplained(Step{Failed: true, Typed: true}) {
		t.Error("an agent's failure far from every line is not looked into, or the person's is")
	}
	w.read("seven_day_opus", 100, 3*day).want(t, failed(), Wait)
	w.script()
	w.want(t, failed(), Deny)

	w = newWorld().read(usage.FiveHour, 100, time.Hour)
	w.credits, w.cfg.Hold.Credits = true, true // The service refuses all the same.
	w.want(t, failed(), Wait)
	w.want(t, &Step{Failed: true, Typed: true}, Deny)

	// Under allow it is tried once more, and then waits again.
	w, step := newWorld().read(usage.FiveHour, 100, time.Hour), failed()
	w.want(t, step, Wait)
	w.now = w.now.Add(40 * time.Minute)
	w.allow()
	w.want(t, step, Pass)
	w.now = w.now.Add(time.Second)
	w.want(t, step, Wait)
	if !w.want(t, step, Wait).Firm {
		t.Error("the person is offered a way to go on that they have just tried")
	}

	// The service's clock is behind, so it still refuses after the reset.
	w.now = testkit.Noon().Add(time.Hour)
	w.want(t, step, Pass)
	step.FreedAt = w.now
	w.want(t, step, Queue)
	w.now = w.now.Add(retryPause)
	w.want(t, step, Pass)
	w.now = w.now.Add(resetGrace)
	w.want(t, step, Deny)
}

func TestAPermit(t *testing.T) {
	w := newWorld().read(usage.FiveHour, 10, time.Hour).read(usage.SevenDay, 91, day).read("seven_day_fable", 96, day)
	w.decide()
	if p := w.Permit(); p == nil || p.UpTo[usage.FiveHour] != 15 || p.UpTo[usage.SevenDay] != 93 || p.InFlight != 2 || len(p.Except) != 1 || p.Except[0] != "fable" {
		t.Errorf("the permit is %+v", p)
	}
	if w.read(usage.SevenDay, 94, day).decide(); w.Permit() != nil {
		t.Error("there is a permit three points from the reserve")
	}
}

func TestSpareWorkStartsAWindowWithNoCrowdAndNoPermit(t *testing.T) {
	w := newWorld()
	w.Session.Spare = true
	if w.decide(); w.Permit() != nil {
		t.Error("there is a permit")
	}
	if d := w.decide(request("a"), request("b")); d[0].Verdict != Pass || d[1].Verdict != Queue {
		t.Errorf("the verdicts are %s and %s", d[0].Verdict, d[1].Verdict)
	}
}
