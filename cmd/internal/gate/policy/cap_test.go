package policy

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

// polled has a poll report the Opus cap, in whole points, and the mod's next message take it in.
func (w *world) polled(used float64) *world {
	w.now, w.rechecks, w.readings = w.now.Add(time.Minute), w.rechecks-1, nil
	w.read(usage.SevenDay, 10, testkit.Noon().Add(3*day).Sub(w.now))
	w.read("seven_day_opus", math.Round(used), testkit.Noon().Add(3*day).Sub(w.now)).replied(0, "")
	if w.Job != nil {
		w.Job.Observe(w.readings[1], true)
	}
	return w
}

func (w *world) replied(n int, model string) {
	w.decide()
	w.InFlight = 0
	w.Replied(slices.Repeat([]string{model}, n), 0)
}

// withCap returns a world in which four polls can be had.
func withCap(used float64) *world {
	w := newWorld()
	w.rechecks = 5
	return w.polled(used)
}

// work has some agents make requests of a cost until they have made so many or wait, and returns the cap's use then.
func (w *world) work(used, each float64, agents, requests int) (float64, Verdict) {
	for verdict := Pass; ; {
		sent := 0
		for ; sent < min(agents, requests); sent++ {
			if verdict = w.decide(request("a"))[0].Verdict; verdict != Pass {
				break
			}
		}
		used, requests = used+float64(sent)*each, requests-sent
		if w.replied(sent, "opus"); requests == 0 || verdict == Wait || verdict == Stop {
			return used, verdict
		} else if sent == 0 {
			w.polled(used)
		}
	}
}

func TestWorkStopsShortOfACap(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		start, each := float64(rapid.IntRange(0, 96).Draw(t, "used")), rapid.SampledFrom([]float64{0.3, 1, 2}).Draw(t, "each")
		w := withCap(start)
		w.credits = rapid.Bool().Draw(t, "credits")
		if used, _ := w.work(start, each, rapid.IntRange(1, 30).Draw(t, "agents"), 1000); used < 94 || used >= 100 || w.rechecks < 0 {
			t.Fatalf("the work waits at %g, with %d polls left", used, w.rechecks)
		}
	})
}

func TestAJobsFlagsHoldOnACap(t *testing.T) {
	const key = "seven_day_opus"
	for want, job := range map[float64]Job{70: {Keep: map[usage.Key]float64{key: 30}}, 65: {Spend: map[usage.Key]float64{key: 5}}} {
		w := withCap(60)
		w.run(job)
		w.Job.Observe(w.readings[1], true)
		if used, verdict := w.work(60, 1, 1, 100); used != want || verdict != Stop {
			t.Errorf("the verdict at %g is %s, want a stop at %g", used, verdict, want)
		}
	}
}

func TestWorkThatFitsUnderACapGoesOnWhenNoPollIsLeft(t *testing.T) {
	w := withCap(96)
	if _, verdict := w.work(96, 0.01, 1, 25); verdict != Pass || w.rechecks != 0 {
		t.Errorf("the verdict is %s, with %d polls left", verdict, w.rechecks)
	}
}

func TestOtherUseIsNotTakenForTheCostOfARequest(t *testing.T) {
	w := withCap(86)
	w.replied(2, "opus")
	if used, verdict := w.polled(94.6).work(94.6, 0.05, 2, 30); verdict != Pass {
		t.Errorf("the verdict at %g is %s", used, verdict)
	}
}

func TestWithNoPollLeftACapGoesByTheMeasuredCost(t *testing.T) {
	w := withCap(80)
	w.replied(3, "opus")
	w.polled(83).rechecks = 0
	if used, verdict := w.work(83, 1, 3, 100); used != 97 || verdict != Wait {
		t.Errorf("the verdict at %g is %s", used, verdict)
	}
}

func TestOnlyACapsOwnModelQueuesForAPoll(t *testing.T) {
	w := withCap(90)
	w.replied(50, "sonnet")
	w.want(t, request("a"), Pass)
	w.replied(1, "opus")
	w.want(t, request("a"), Queue)
	w.want(t, workflowAgent(), Queue)
	w.want(t, &Step{Agent: "b", Model: "sonnet"}, Pass)
	w.want(t, &Step{Model: "opus", Typed: true}, Pass)
	if p := w.Permit(); p == nil || !slices.Equal(p.Except, []string{"opus"}) {
		t.Errorf("the permit is %+v", p)
	}
}

func TestAPermitCountsRequestsUnderACap(t *testing.T) {
	if p := withCap(20).Permit(); p == nil || p.Requests != 7 || p.Except != nil {
		t.Errorf("the permit is %+v", p)
	}
}

func TestADoubtedCapHoldsWhatWouldBePaidOrLost(t *testing.T) {
	w, failed := withCap(20), &Step{Agent: "a", Model: "opus", Failed: true}
	w.Doubt(w.now.Add(time.Second))
	w.want(t, request("a"), Pass)
	w.want(t, failed, Queue)
	w.credits = true
	w.want(t, request("a"), Queue)

	w.rechecks = 0
	w.want(t, request("a"), Wait)
	w.want(t, failed, Wait)
	w.polled(20).want(t, request("a"), Pass)
	w.want(t, failed, Pass)

	for _, later := range []time.Duration{time.Second, time.Hour} { // soon after a false alarm, and long after the last poll
		w.now = w.now.Add(later)
		w.Doubt(w.now)
		w.want(t, request("a"), Pass)
	}
}
