package quota

import (
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestRechecksKeepToTheEndpointsBudget(t *testing.T) {
	s, inFirstMinute, inHour := stored{Poll: Poll{State: PollOK}}, 0, 0
	for since := time.Duration(0); since < time.Hour; since += time.Second {
		if s.claimRecheck(testkit.Noon().Add(since)) {
			if inHour++; since < time.Minute {
				inFirstMinute++
			}
		}
		s.Refresh.Running = false
	}
	if inFirstMinute != 4 || inHour != 18 {
		t.Errorf("%d in the first minute and %d in the hour, want 4 and 18", inFirstMinute, inHour)
	}
	if !s.claimRecheck(testkit.Noon()) {
		t.Error("there is none once the clock is set back")
	}
}

func TestNoRecheckBesideAPollOrAfterARefusal(t *testing.T) {
	now := testkit.Noon()
	for _, s := range []stored{{Poll: Poll{State: PollRateLimited}}, {Poll: Poll{State: PollOK}, Refresh: refresh{Started: now, Running: true}}} {
		if s.claimRecheck(now) {
			t.Errorf("there is one with %+v", s.Poll)
		}
	}
}
