package job

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// machine has a 5-hour limit and a Fable cap that both reset at 14:00.
func machine(t *testing.T, fiveHour, fable int) *testkit.Machine {
	m := testkit.NewMachine(t)
	report(m, fiveHour, fable)
	return m
}

func report(m *testkit.Machine, fiveHour, fable int) {
	m.Write(".claude.json", fmt.Sprintf(`{"oauthAccount": {"accountUuid": "a"}, "cachedUsageUtilization": {
		"accountUuid": "a", "fetchedAtMs": %d, "utilization": {
		"five_hour": {"utilization": %d, "resets_at": "2026-12-25T14:00:00Z"},
		"limits": [{"kind": "weekly_scoped", "percent": %d, "resets_at": "2026-12-25T14:00:00Z", "scope": {"model": {"display_name": "Fable"}}}]
		}}}`, m.Now.UnixMilli(), fiveHour, fable))
}

// onWrite lets a test act at each frame of the countdown.
type onWrite struct {
	io.Writer
	frame func()
}

func (w onWrite) Write(p []byte) (int, error) {
	if strings.HasPrefix(string(p), wrapOff) {
		w.frame()
	}
	return w.Writer.Write(p)
}

func awaitRoom(t *testing.T, m *testkit.Machine, model string, frame func()) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	tick := make(chan time.Time)
	close(tick)
	env := m.Env()
	env.Err = onWrite{&m.Err, frame}
	m.Vars["NO_COLOR"] = "1"
	if err := Wait(ctx, env, config.Default(), WaitOptions{Zone: pace.Yellow, Model: model, Tick: tick, Countdown: true}); err != nil {
		t.Fatal(err)
	}
}

func TestTimeAloneEndsTheWait(t *testing.T) {
	for _, c := range []struct {
		fiveHour, fable   int
		model, first, end string
	}{
		{80, 0, "", "1:00:00  ORANGE 5h 80%, waiting for yellow until 13:00", "13:00"},
		{100, 0, "", "2:00:00  RED 5h 100%", "14:00"},
		{10, 100, "claude-fable-5", "2:00:00  RED Fable 100%", "14:00"},
		{10, 100, "opus", "", "12:00"},
	} {
		m := machine(t, c.fiveHour, c.fable)
		awaitRoom(t, m, c.model, func() { m.Now = m.Now.Add(6 * time.Minute) })
		if end := m.Now.Format("15:04"); end != c.end || !strings.HasPrefix(strings.TrimPrefix(m.Err.String(), wrapOff), c.first) {
			t.Errorf("%+v: ended at %s after %q", c, end, &m.Err)
		}
	}
}

func TestAnEarlyResetEndsTheWait(t *testing.T) {
	m := machine(t, 100, 0)
	frames := 0
	awaitRoom(t, m, "", func() {
		frames++
		m.Now = m.Now.Add(time.Second)
		report(m, 2, 0)
	})
	if frames != 1 || !strings.HasSuffix(m.Err.String(), clearLine+"The zone is green now.\n") {
		t.Errorf("after %d frames: %q", frames, &m.Err)
	}
}

func TestLostReadingsAreNoReset(t *testing.T) {
	m := machine(t, 99, 0)
	awaitRoom(t, m, "", func() {
		m.Now = m.Now.Add(30 * time.Minute)
		m.Write(".claude.json", `{"oauthAccount": {"accountUuid": "a"}}`)
		if err := os.RemoveAll(state.In(m.Env()).Accounts()); err != nil {
			t.Fatal(err)
		}
	})
	if end := m.Now.Format("15:04"); end != "14:00" || !strings.HasSuffix(m.Err.String(), "The limit has reset.\n") {
		t.Errorf("ended at %s after %q", end, &m.Err)
	}
}

func TestAnotherLoginIsNoReset(t *testing.T) {
	m := machine(t, 99, 0)
	awaitRoom(t, m, "", func() { m.Write(".claude.json", `{"oauthAccount": {"accountUuid": "another"}}`) })
	if !strings.HasSuffix(m.Err.String(), "Usage is unknown, so there is nothing to wait for.\n") {
		t.Errorf("got %q", &m.Err)
	}
}
