package policy

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

// A crowd is fifty agents that go on together at a reset. The service charges a
// request when it arrives, and the reply has the figure of that moment.
type crowd struct {
	*world
	each, used, shown float64
	idle, replies     int
	underWay          []sent
}

type sent struct {
	figure        float64
	repliesBefore int
}

func newCrowd(each float64) *crowd {
	c := &crowd{world: newWorld(), each: each, idle: 50}
	c.read(usage.FiveHour, 90, time.Minute).decide()
	c.Replied(nil, 0)
	c.read(usage.FiveHour, 90+each, time.Minute).decide()
	c.Replied([]string{"opus"}, 0)
	c.now = c.now.Add(time.Minute)
	return c
}

// send sends all the requests that may go, and reports whether the service has any to answer.
func (c *crowd) send() bool {
	for ; c.idle > 0 && c.decide(request("a"))[0].Verdict == Pass; c.idle-- {
		c.used += c.each
		c.underWay = append(c.underWay, sent{c.used, c.replies})
	}
	return len(c.underWay) > 0 && c.used <= 100
}

// end ends n requests, each the one that pick names. One message reports them, with the figure of the last.
func (c *crowd) end(n int, pick func() int) {
	var last sent
	for range n {
		i := pick()
		last = c.underWay[i]
		c.underWay = slices.Delete(c.underWay, i, i+1)
	}
	c.idle, c.replies, c.InFlight = c.idle+n, c.replies+n, c.InFlight-n
	c.shown, c.readings = max(c.shown, last.figure), nil
	c.read(usage.FiveHour, c.shown, 5*time.Hour).decide()
	c.Replied(make([]string, n), c.replies-1-last.repliesBefore)
}

func (c *crowd) isAtTheLine() bool { return c.used <= 97 && c.used > 97-2*c.each }

func TestACrowdStopsAtTheLine(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		c := newCrowd(rapid.SampledFrom([]float64{0.25, 1, 2, 3}).Draw(t, "each"))
		for c.send() {
			c.end(rapid.IntRange(1, len(c.underWay)).Draw(t, "replies"), func() int {
				return rapid.IntRange(0, len(c.underWay)-1).Draw(t, "reply")
			})
		}
		if !c.isAtTheLine() {
			t.Fatalf("the agents stopped at %g", c.used)
		}
	})
}

func TestACrowdStopsAtTheLineThoughItsFirstReplyEndsLast(t *testing.T) {
	c := newCrowd(2)
	var waves []int
	for c.send() {
		waves = append(waves, len(c.underWay))
		c.end(len(c.underWay), func() int { return len(c.underWay) - 1 })
	}
	if c.used != 96 || !slices.Equal(waves, []int{43, 4, 1}) {
		t.Errorf("the agents stopped at %g, after waves of %v", c.used, waves)
	}
}

func TestACrowdOfCheapRequestsQueuesOnlyNearTheLine(t *testing.T) {
	c := newCrowd(0.05)
	for c.send() {
		if isMeasured := c.replies >= 100; isMeasured && c.idle > 0 && c.used < 85 {
			t.Fatalf("%d agents are queued at %g", c.idle, c.used)
		}
		c.end(1, func() int { return 0 })
	}
	if !c.isAtTheLine() {
		t.Errorf("the agents stopped at %g", c.used)
	}
}
