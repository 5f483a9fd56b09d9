package notify

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

func TestEachEventIsClaimedOnce(t *testing.T) {
	account, now := state.Account(t.TempDir()), testkit.Noon()
	reset := now.Add(2 * time.Hour)
	for _, step := range []struct {
		at           time.Time
		used         float64
		agents       int
		events, show string
	}{
		{now, 80, 0, "orange", "ORANGE"},
		{now, 98, 3, "red waiting_began", "3 agents wait until 14:00"},
		{now, 98, 5, "", ""},
		{now, 98, 0, "waiting_ended", "No work is waiting"},
		{now, 98, 1, "waiting_began", "1 agent waits until 14:00"},
		{reset, 98, 0, "reset waiting_ended", "The 5-hour limit has reset"},
	} {
		snap := usage.NewSnapshot(config.Default(), step.at, usage.Reading{Key: usage.FiveHour, Used: step.used, ResetsAt: reset, At: now})
		snap.Waiting = quota.Waiting{Agents: step.agents, Until: reset}
		var mu sync.Mutex
		var events, shown []string
		note := func(list *[]string, item string) error {
			mu.Lock()
			defer mu.Unlock()
			*list = append(*list, item)
			return nil
		}
		out := outlets{func(title, _ string) error { return note(&shown, title) }, func(e event) error { return note(&events, e.Name) }}
		var watchers sync.WaitGroup
		for range 10 {
			watchers.Go(func() {
				if err := watch(account, func() news { return news{snap: snap} }, out); err != nil {
					t.Error(err)
				}
			})
		}
		watchers.Wait()
		if strings.Join(events, " ") != step.events || len(shown) != min(len(events), 1) || !strings.HasPrefix(strings.Join(shown, ""), step.show) {
			t.Errorf("%+v gave the events %q and the notifications %q", step, events, shown)
		}
	}
}

func TestCommandArgs(t *testing.T) {
	m := testkit.NewMachine(t)
	spaced, beside := m.Write("my bin/tell me", ""), m.Write(".config/glidepath/tell", "")
	for _, c := range []struct{ configured, want []string }{
		{[]string{spaced}, []string{spaced}},
		{[]string{"~/my bin/tell me"}, []string{spaced}},
		{[]string{"tell --loud"}, []string{beside, "--loud"}},
		{[]string{"./tell", "$(id); a b"}, []string{beside, "$(id); a b"}},
		{[]string{`python3 "~/my bin/tell me"`}, []string{"python3", spaced}},
		{[]string{"cat | mail me"}, nil},
	} {
		if got, err := commandArgs(m.Env(), c.configured); !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%q gave %q, %v", c.configured, got, err)
		}
	}
}

func withCommand(t *testing.T, script string) (*testkit.Machine, config.Config) {
	if runtime.GOOS == "windows" {
		t.Skip("the command is a shell script")
	}
	m, cfg := testkit.NewMachine(t), config.Default()
	m.Vars["PATH"] = "/usr/bin:/bin"
	cfg.Alerts.Command = []string{"/bin/sh", "-c", script}
	return m, cfg
}

func TestAStoppedJobReachesTheCommandAsData(t *testing.T) {
	m, cfg := withCommand(t, `cat >"$HOME/event"`)
	const reason, resume = `it kept 30% of the week'; $(exit 1)`, "glidepath resume abcd2345"
	if err := JobStopped(m.Env(), cfg, false, "abcd2345", reason); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(filepath.Join(m.Home, "event"))
	if e := gjson.ParseBytes(data); e.Get("event").Str != "job_stopped" || !strings.HasSuffix(e.Get("reason").Str, reason) || e.Get("resume").Str != resume {
		t.Errorf("the command read %s", data)
	}
}

func TestACommandThatHangsIsEnded(t *testing.T) {
	m, cfg := withCommand(t, "sleep 600 & sleep 600")
	if err := runCommand(m.Env(), cfg, event{}, 50*time.Millisecond); err == nil || err.Error() != "alerts.command: sh: did not end within 50ms" {
		t.Errorf("got %v", err)
	}
}
