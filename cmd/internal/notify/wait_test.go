package notify

import (
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

func TestWhichWaitsAreNews(t *testing.T) {
	account, noon := state.Account(t.TempDir()), testkit.Noon()
	for _, step := range []struct {
		hour, until int // until is 0 if nothing waits
		spare       bool
		events      string
	}{
		{0, 2, false, "waiting_began"},
		{1, 3, false, ""},
		{2, 72, false, "waiting_began"}, // The 5-hour limit has reset, and the week has not.
		{72, 0, false, "waiting_ended"},
		{73, 75, true, "waiting_began"},
		{75, 0, true, "waiting_ended"},
		{76, 78, true, ""},
		{78, 0, true, ""},
		{79, 80, false, "waiting_began"},
		{80, 0, false, "waiting_ended"},
		{98, 99, true, "waiting_began"},
	} {
		snap := usage.Snapshot{Now: noon.Add(time.Duration(step.hour) * time.Hour)}
		snap.Waiting = quota.Waiting{Agents: min(step.until, 1), Until: noon.Add(time.Duration(step.until) * time.Hour)}
		var events []string
		err := watch(account, func() news { return news{snap: snap, wait: wait{spare: step.spare}} }, outlets{command: func(e event) error {
			events = append(events, e.Name)
			return nil
		}})
		if err != nil || strings.Join(events, " ") != step.events {
			t.Errorf("%+v gave %q, %v", step, events, err)
		}
	}
}

func TestAWaitSaysHowLongItIsAndWhatGoingOnCosts(t *testing.T) {
	snap := usage.Snapshot{Now: testkit.Noon(), Credits: &quota.Credits{CanPay: true}}
	snap.Waiting = quota.Waiting{Agents: 3, Until: snap.Now.Add(74 * time.Hour)}
	const reason, start = "to leave you 3% of the weekly limit", "It waits for 3d02h, to leave you 3% of the weekly limit. It then goes on by itself, if its session is still open."
	for want, client := range map[string]gatestore.Client{
		start + " To go on now, type /glidepath-go in that session. " + policy.CostsMoney: {Reason: reason},
		start + " To go on now, run `glidepath allow`. " + policy.CostsMoney:              {Reason: reason, InJob: true},
		start: {Reason: reason, InJob: true, Firm: true},
	} {
		if title, body := (news{snap: snap, wait: wait{last: client}, waitChanged: true}).summary(); title != "3 agents wait until Mon 14:00" || body != want {
			t.Errorf("got %q and %q", title, body)
		}
	}
}
