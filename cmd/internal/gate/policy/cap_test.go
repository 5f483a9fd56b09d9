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
	w.now, w.poll, w.readings = w.now.Add(time.Minute), usage.PollOK, nil
	w.read(usage.SevenDay, 10, testkit.Noon().Add(3*day).Sub(w.now))
	w.read("seven_day_opus", math.Round(used), testkit.Noon().Add(3*day).Sub(w.now)).replied(0, "")
	return w
}

func (w *world) replied(n int, model string) {
	w.decide()
	w.InFlight = 0
	w.Replied(slices.Repeat([]string{model}, n), 0)
}

func TestWorkStopsShortOfACapAfterAFewPolls(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		used, each := float64(rapid.IntRange(0, 96).Draw(t, "used")), rapid.SampledFrom([]float64{0.05, 0.3, 1, 2}).Draw(t, "each")
		w, agents, polls := newWorld().polled(used), rapid.IntRange(1, 30).Draw(t, "agents"), 0
		w.credits = rapid.Bool().Draw(t, "credits")
		for verdict := Pass; verdict != Wait; {
			sent := 0
			for ; sent < agents; sent++ {
				if verdict = w.decide(request("a"))[0].Verdict; verdict != Pass {
					break
				}
			}
			used += float64(sent) * each
			if w.replied(sent, "opus"); sent == 0 && verdict == Queue {
				w.polled(used)
				polls++
			}
			if used >= 99 || polls > 8 {
				t.Fatalf("the cap is at %g after %d polls", used, polls)
			}
		}
		if used < 94 {
			t.Fatalf("the work waits at %g", used)
		}
	})
}

func TestOnlyACapsOwnModelQueuesForAPoll(t *testing.T) {
	w := newWorld().polled(90)
	w.replied(50, "sonnet")
	w.want(t, request("a"), Pass)
	w.replied(1, "opus")
	w.want(t, request("a"), Queue)
	w.want(t, &Step{Agent: "b", Model: "sonnet"}, Pass)
	w.want(t, &Step{Model: "opus", Typed: true}, Pass)
	if p := w.Permit(); p == nil || !slices.Equal(p.Except, []string{"opus"}) {
		t.Errorf("the permit is %+v", p)
	}
}

func TestAPermitCountsRequestsUnderACap(t *testing.T) {
	w := newWorld().polled(20)
	if p := w.Permit(); p == nil || p.Requests != 7 || p.Except != nil {
		t.Errorf("the permit is %+v", p)
	}
}

func TestNothingQueuesForAPollThatWillNotCome(t *testing.T) {
	for name, change := range map[string]func(*world){
		"polls fail":           func(w *world) { w.poll = usage.PollRateLimited },
		"polling is off":       func(w *world) { w.poll = usage.PollOff },
		"the reading gets old": func(w *world) { w.now = w.now.Add(31 * time.Minute) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld().polled(50)
			w.replied(500, "opus")
			w.want(t, request("a"), Queue)
			change(w)
			w.InFlight = 3
			w.want(t, request("a"), Pass)
		})
	}
}

func TestADoubtedCapHoldsWhatWouldBePaidOrLost(t *testing.T) {
	w, failed := newWorld().polled(20), &Step{Agent: "a", Model: "opus", Failed: true}
	w.DoubtedAt = w.now.Add(time.Second)
	w.want(t, request("a"), Pass)
	w.want(t, failed, Queue)
	w.credits = true
	w.want(t, request("a"), Queue)

	w.now = w.now.Add(time.Minute)
	w.want(t, failed, Deny)
	w.want(t, request("a"), Queue)
	w.polled(20).want(t, request("a"), Pass)
	w.want(t, failed, Deny)
}
