package policy

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

// anyWorld has three limits anywhere in their windows, under any settings that let work wait.
func anyWorld(t *rapid.T) *world {
	w := newWorld()
	sometimes := func(name string) bool { return rapid.IntRange(0, 3).Draw(t, name) == 3 }
	w.cfg.Hold.Keep, w.cfg.Hold.Daily = rapid.SampledFrom([]float64{3, 3, 0, 30}).Draw(t, "keep"), sometimes("hold.daily")
	w.credits, w.cfg.Hold.Credits, w.Session.Spare = rapid.Bool().Draw(t, "credits"), sometimes("hold.credits"), sometimes("spare")
	if sometimes("hold.max") {
		w.cfg.Hold.Max = time.Duration(rapid.IntRange(0, 192).Draw(t, "hours")) * time.Hour
	}
	for _, key := range []usage.Key{usage.FiveHour, usage.SevenDay, "seven_day_opus"} {
		used := rapid.OneOf(rapid.IntRange(0, 90), rapid.IntRange(90, 102)).Draw(t, "used")
		w.read(key, float64(used), time.Duration(rapid.Int64Range(1, int64(key.Length()/time.Second)).Draw(t, "left"))*time.Second)
	}
	w.InFlight = rapid.SampledFrom([]int{0, 0, 1, 50}).Draw(t, "in flight")
	return w
}

func TestThePersonNeverWaits(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		w := anyWorld(t)
		w.Session.TypedAtReserve = rapid.Bool().Draw(t, "begun at the reserve")
		step := &Step{
			Agent: rapid.SampledFrom([]string{"", "a"}).Draw(t, "agent"), Failed: rapid.Bool().Draw(t, "failed"),
			Typed: !w.Session.TypedAtReserve, BegunByPerson: true,
		}
		if d := w.decide(step)[0]; d.Verdict != map[bool]Verdict{false: Pass, true: Deny}[step.Failed] {
			t.Fatalf("the person's request got %+v", d)
		}
	})
}

func TestAnAwaitedRequestThatThePlanCoversNeverWaits(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		w := anyWorld(t)
		w.Session.Editor = rapid.Bool().Draw(t, "editor")
		w.Session.Script = !w.Session.Editor
		d := w.decide(&Step{Agent: rapid.SampledFrom([]string{"", "a"}).Draw(t, "agent"), Foreground: w.Session.Editor})[0]
		isCovered := true
		for _, l := range w.Snapshot.Limits {
			isCovered = isCovered && l.Used < 100
		}
		// Only to keep a crowd from being paid for does it queue behind others.
		if isCovered && d.Verdict != Pass && (d.Verdict != Queue || !w.credits) || d.Verdict == Wait && d.Until.Sub(w.now) > 6*time.Hour {
			t.Fatalf("an awaited request got %+v", d)
		}
	})
}

// The lines are worked out here a second time, as the manual gives them.
func TestNoUnattendedRequestPassesItsLineOrIsPaidWithoutAYes(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		w, weekKept := anyWorld(t), -1.0
		if rapid.Bool().Draw(t, "job") {
			weekKept = float64(rapid.IntRange(0, 99).Draw(t, "--keep"))
			w.run(Job{Keep: map[usage.Key]float64{usage.SevenDay: weekKept}, Spare: w.Session.Spare})
		}
		if w.decide(request(rapid.SampledFrom([]string{"", "a"}).Draw(t, "agent")))[0].Verdict != Pass {
			return
		}
		saidYes := w.credits && w.cfg.Hold.Credits
		mayRunOn := w.cfg.Hold.Max >= 0 && w.Job == nil && !w.Session.Spare
		for _, l := range w.Snapshot.Limits {
			line := math.Inf(1)
			if l.Key == usage.SevenDay && w.Job != nil {
				line = 100 - weekKept
			} else if !saidYes && (!mayRunOn || l.Left() <= w.cfg.Hold.Max) {
				line = 100 - w.cfg.Hold.Keep
			}
			if today := w.Snapshot.Today; w.cfg.Hold.Daily && l.Key == usage.SevenDay && today != nil && !mayRunOn {
				line = min(line, today.Start+today.Allowance)
			}
			if w.Session.Spare {
				line = min(line, (100-w.cfg.Hold.Keep)*(1-math.Sqrt(l.Left().Hours()/l.Key.Length().Hours())))
			}
			if l.Used >= line || l.Used >= 100 && w.credits && !saidYes {
				t.Fatalf("a request went at %s, with the line at %g", l, line)
			}
		}
	})
}

func TestEveryWaitEnds(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		w := anyWorld(t)
		if rapid.Bool().Draw(t, "job") {
			w.run(Job{Keep: map[usage.Key]float64{usage.SevenDay: float64(rapid.IntRange(0, 99).Draw(t, "--keep"))}, Spare: w.Session.Spare})
		}
		w.Session.NobodyToAsk = true
		pending := []*Step{request(""), request("a"), {Agent: "b", Model: "opus", Failed: true}, workflowAgent(), call("c")}
		pending[4].Answer = rapid.SampledFrom([]Answer{"", AnswerWait}).Draw(t, "answer")
		for round := 0; len(pending) > 0; round++ {
			var still []*Step
			next := w.now.Add(30 * day)
			for i, d := range w.decide(pending...) {
				if d.Verdict == Wait && (!d.Until.After(w.now) || d.Until.After(testkit.Noon().Add(7*day))) || round > 20 {
					t.Fatalf("at %s the decision is %+v", w.now, d)
				}
				if d.IsPending() {
					still = append(still, pending[i])
				}
				if d.Verdict == Queue {
					next = w.now
				} else if d.Verdict == Wait && d.Until.Before(next) {
					next = d.Until
				}
			}
			pending, w.now, w.InFlight = still, next, 0
		}
	})
}
