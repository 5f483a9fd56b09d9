package job

import (
	"strconv"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/transcript"
)

func TestAModIsLostOnlyWhenAThreadGoesOnWithoutIt(t *testing.T) {
	heard := testkit.Noon()
	reply := func(agent string, after time.Duration) transcript.Request {
		return transcript.Request{AgentID: agent, At: heard.Add(after)}
	}
	for name, c := range map[string]struct {
		replies []transcript.Request
		lost    bool
	}{
		"requests that were let off asking": {[]transcript.Request{reply("", time.Second), reply("", 20*time.Second), reply("", time.Minute)}, false},
		"slow replies of several threads":   {[]transcript.Request{reply("", 5*time.Minute), reply("a", 6*time.Minute), reply("b", time.Hour)}, false},
		"a request after a slow reply":      {[]transcript.Request{reply("a", 5*time.Minute), reply("a", 6*time.Minute)}, true},
	} {
		if got := (&client{replies: c.replies, since: heard}).hasLostItsMod(); got != c.lost {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestHowManyRequestsAreUnderWay(t *testing.T) {
	now := testkit.Noon()
	for _, c := range []struct {
		threads, want int
		apart, ago    time.Duration
	}{
		{1, 1, 5 * time.Second, time.Second},
		{3, 3, 5 * time.Second, time.Second},
		{1, 5, 50 * time.Millisecond, 140 * time.Millisecond},
		{1, 0, 50 * time.Millisecond, time.Hour},
	} {
		var replies []transcript.Request
		for i := range 10 {
			replies = append(replies, transcript.Request{AgentID: strconv.Itoa(i % c.threads), At: now.Add(-c.ago - time.Duration(i)*c.apart)})
		}
		if got := (&client{replies: replies}).underWay(now); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
