package dashboard

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage/config"
)

// busyMachine has two open sessions, of which one waits, and one that was closed while it waited.
// It also has a job that runs in a third open session, and one that has stopped.
func busyMachine(t *testing.T) machine {
	m := newMachine(t)
	m.logIn("work")
	m.read(0, 97)
	for _, id := range []string{"idle", "in-job", "waits"} {
		m.Write(".claude/sessions/"+id+".json", fmt.Sprintf(`{"pid": %d, "sessionId": %q, "cwd": "/home/dev/%[2]s"}`, os.Getpid(), id))
		m.Write(".claude/projects/p/"+id+".jsonl", fmt.Sprintf(`{"type":"custom-title","customTitle":"Title of %[1]s","sessionId":%[1]q}`+"\n", id))
	}
	for _, id := range []string{"waits", "closed"} {
		m.check(gatestore.WriteClient(m.store(), id, gatestore.Client{
			Session: id, Dir: filepath.Join(m.Home, "gone"), Steps: []policy.Step{{ID: "1"}}, Since: m.Now,
			Waiting: quota.Waiting{Agents: 2, Until: m.Now.Add(4 * time.Hour)}, Reason: "to leave you 3% of the 5-hour limit",
		}))
	}
	m.check(gatestore.CloseClient(m.Env(), m.store(), "closed"))
	for _, id := range []string{"stopped-job", "running-job"} {
		run, err := gatestore.LockJob(m.Env(), id)
		m.check(err)
		record := gatestore.JobRecord{Account: m.store().Account.Key, Command: []gatestore.Verbatim{"SECRET"}, Dir: "/home/dev/infra", StartedAt: m.Now}
		if id == "running-job" {
			record.Conversation = "in-job"
			m.check(run.Begin(record))
			t.Cleanup(run.Close)
			continue
		}
		m.check(run.Begin(record))
		_, err = run.End(record, func(ended *gatestore.JobRecord) { ended.Stopped = "the week is spent" })
		m.check(err)
		run.Close()
	}
	return m
}

func (m machine) row(id string) tuidata.Work {
	rows := m.Live("").Work
	if i := slices.IndexFunc(rows, func(w tuidata.Work) bool { return w.ID == id }); i >= 0 {
		return rows[i]
	}
	return tuidata.Work{}
}

func (m machine) do(action func(tuidata.Live, tuidata.Work) (string, error), id string) {
	m.t.Helper()
	_, err := action(m.Live(""), m.row(id))
	m.check(err)
}

func TestWorkListsSessionsAndJobs(t *testing.T) {
	m := busyMachine(t)
	m.check(state.Append(m.store().Dir().Decisions(), policy.LogEntry{At: m.Now, Session: "waits", Agents: 2, Verdict: policy.Wait}))
	var got []string
	for _, w := range m.Live("").Work {
		got = append(got, fmt.Sprintf("%s %d %q %d", w.ID, w.State, w.Title, len(w.Decisions)))
		if strings.Contains(fmt.Sprint(w), "SECRET") {
			t.Errorf("a row holds its job's command: %+v", w)
		}
	}
	want := []string{`idle 0 "Title of idle" 0`, `waits 2 "Title of waits" 1`, `running-job 1 "Title of in-job" 0`, `stopped-job 3 "" 0`, `closed 3 "" 0`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := m.row("waits").Reason; got != "2 agents wait until 16:00, to leave you 3% of the 5-hour limit." {
		t.Errorf("the reason is %q", got)
	}
}

func TestKeysChangeOneRow(t *testing.T) {
	m := busyMachine(t)
	changed := func() (list []string) {
		for _, w := range m.Live("").Work {
			if !w.FreeUntil.IsZero() {
				list = append(list, w.ID+" free")
			}
			if w.Spare {
				list = append(list, w.ID+" spare")
			}
		}
		return list
	}
	for _, on := range []bool{true, false} {
		m.do(m.GoOn, "waits")
		m.do(m.ToggleSpare, "idle")
		m.do(m.ToggleSpare, "running-job")
		if got := changed(); on && !slices.Equal(got, []string{"idle spare", "waits free", "running-job spare"}) || !on && got != nil {
			t.Errorf("with the keys on (%v): %q", on, got)
		}
	}
	m.do(m.Dismiss, "stopped-job")
	m.do(m.Dismiss, "closed")
	if rows := m.Live("").Work; len(rows) != 3 || gatestore.ReadUnfinished(m.Env(), m.store()).Count != 0 {
		t.Errorf("after two were dismissed: %+v", rows)
	}
}

func TestResumeNamesWhatIsMissing(t *testing.T) {
	m := busyMachine(t)
	if command, err := m.Resume(m.Live(""), m.row("closed")); command != nil || err == nil || !strings.Contains(err.Error(), "the session's folder") {
		t.Errorf("got %v, %v", command, err)
	}
}

func TestPointsTodayStartAtMidnight(t *testing.T) {
	m := newMachine(t)
	m.logIn("work")
	var requests strings.Builder
	m.Now = m.Now.Add(-30 * time.Hour)
	for i, used := range []float64{10, 14, 21} { // Thursday at 06:00 and at 21:00, and Friday at noon
		fmt.Fprintf(&requests, `{"type":"assistant","sessionId":"s","cwd":"/api","timestamp":%q,"message":{"id":"m%d","model":"claude-opus-5-6","usage":{"input_tokens":900000}}}`+"\n",
			m.Now.Add(-time.Second).Format(time.RFC3339), i)
		_, err := (*quota.Store)(m.store()).RecordReply(fmt.Appendf(nil, `{"seven_day": {"utilization": %g, "resets_at": "2026-12-28T00:00:00Z"}}`, used), m.Now)
		m.check(err)
		m.Now = m.Now.Add(15 * time.Hour)
	}
	m.Now = m.Now.Add(-14 * time.Hour)
	m.Write(".claude/projects/-api/s.jsonl", requests.String())
	m.check(ledger.New(m.Env(), config.Default(), m.store()).Update())
	live := m.Live("")
	if points := m.Spend(live).Today["s"].Points; points == nil || fmt.Sprintf("%.1f", *points) != "7.0" || live.Snapshot.Today.Used != 7 {
		t.Errorf("the session has %v points of %+v", points, live.Snapshot.Today)
	}
}

func TestWhatWentBeforeTheFirstReadingIsTodaysOnlyInANewWeek(t *testing.T) {
	for resets, want := range map[string]float64{"2026-12-28T00:00:00Z": 0, "2027-01-01T08:00:00Z": 41} {
		m := newMachine(t)
		m.logIn("work")
		m.Write(".claude/projects/-api/s.jsonl",
			`{"type":"assistant","sessionId":"s","timestamp":"2026-12-25T11:00:00Z","message":{"id":"m","model":"claude-opus-5-6","usage":{"input_tokens":900000}}}`+"\n")
		_, err := (*quota.Store)(m.store()).RecordReply(fmt.Appendf(nil, `{"seven_day": {"utilization": 41, "resets_at": %q}}`, resets), m.Now)
		m.check(errors.Join(err, ledger.New(m.Env(), config.Default(), m.store()).Update()))
		live := m.Live("")
		if points := m.Spend(live).Today["s"].Points; points == nil || math.Round(*points) != want || live.Snapshot.Today.Used != want {
			t.Errorf("with a reset at %s, the session has %v points of %+v", resets, points, live.Snapshot.Today)
		}
	}
}

func TestAReasonIsOnTheUsersClock(t *testing.T) {
	m := busyMachine(t)
	m.Write(".config/glidepath/config.toml", `clock = "12h"`)
	if got := m.row("waits").Reason; !strings.HasPrefix(got, "2 agents wait until 4:00pm") {
		t.Errorf("got %q", got)
	}
}
