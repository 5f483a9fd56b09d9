package job

import (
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
