package dashboard

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/testkit/gen"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

type machine struct {
	*testkit.Machine
	*source
	t *testing.T
}

func newMachine(t *testing.T) machine {
	m := testkit.NewMachine(t)
	return machine{m, newSource(m.Env()), t}
}

func (m machine) logIn(name string) {
	m.Write(".claude.json", fmt.Sprintf(`{"oauthAccount": {"accountUuid": %q, "emailAddress": "%[1]s@example.com"}}`, name))
}

func (m machine) store() *usage.Store { return usage.Open(m.Env(), config.Default()) }

// read stores a 5-hour reading, some time later, of a window that resets at 16:00.
func (m machine) read(later time.Duration, used float64) {
	m.t.Helper()
	m.Now = m.Now.Add(later)
	_, err := (*quota.Store)(m.store()).RecordReply(fmt.Appendf(nil, `{"five_hour": {"utilization": %g, "resets_at": "2026-12-25T16:00:00Z"}}`, used), m.Now)
	m.check(err)
}

func (m machine) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func TestDemoOnlyWithNoLoginAndNoReading(t *testing.T) {
	m := newMachine(t)
	live := m.Live("")
	m.History(live)
	m.Spend(live)
	_, err := m.Allow(live)
	m.check(err)
	if left, _ := os.ReadDir(m.Home); !live.Demo || len(left) > 0 {
		t.Errorf("demo is %v, and the home holds %v", live.Demo, left)
	}

	m.logIn("work")
	if live := m.Live(""); live.Demo || len(live.Snapshot.Limits) > 0 || !live.Gate.OpenUntil.IsZero() {
		t.Errorf("after a login: %+v", live)
	}

	m = newMachine(t)
	m.read(0, 40)
	m.Now = m.Now.Add(24 * time.Hour)
	if live := m.Live(""); live.Demo || live.Snapshot.Poll.State != quota.PollNoLogin {
		t.Errorf("with a history but no login: %+v", live)
	}
}

func TestFollowsTheLoginAndTheConfig(t *testing.T) {
	m := newMachine(t)
	m.logIn("work")
	m.read(0, 70)
	work := m.Live("")
	m.History(work)

	m.logIn("private")
	m.read(time.Minute, 5)
	m.Write(".config/glidepath/config.toml", "nonsense = 1\n[gate]\nmode = \"off\"\n")
	private := m.Live("")
	if private.Account.Label != "private@example.com" || len(private.Accounts) != 2 || private.Gate.Mode != "off" || len(private.Problems) != 1 {
		t.Errorf("after the change: %+v", private)
	}
	for want, live := range map[float64]tuidata.Live{5: private, 70: m.Live(work.Account.Key)} {
		if windows := m.History(live).Windows; live.Snapshot.Limits[0].Used != want || len(windows) != 1 || windows[0].Used != want {
			t.Errorf("want %g%%, got %v and %v", want, live.Snapshot.Limits, windows)
		}
	}
	if said, err := m.Refresh(m.Live(work.Account.Key)); err != nil || !strings.Contains(said, "logged in") {
		t.Errorf("refreshing another account: %q, %v", said, err)
	}
}

func TestHistoryIsReadOnce(t *testing.T) {
	m := newMachine(t)
	m.Now = m.Now.In(time.FixedZone("", 2*3600))
	m.read(0, 10)
	m.read(10*time.Minute, 14)
	early := m.History(m.Live(""))
	m.read(time.Hour, 100)
	late := m.History(m.Live(""))
	if friday := late.Hours[time.Friday]; friday[14] != 4 || friday[15] != 86 || late.Windows[0].RanOutAt.IsZero() || len(late.Trails[usage.FiveHour]) != 3 {
		t.Errorf("later: %+v", late)
	}
	if early.Windows[0].Used != 14 || len(early.Trails[usage.FiveHour]) != 2 {
		t.Errorf("what was handed out has changed: %+v", early)
	}
	kept := m.store().Dir().KeptHistory()
	m.check(os.Remove(kept.Log.Path))
	if restored := m.History(m.Live("")); restored.Hours != late.Hours {
		t.Errorf("after the history was restored: %+v", restored)
	}
	m.check(os.Remove(kept.Log.Path))
	m.check(os.Remove(kept.Copy))
	if gone := m.History(m.Live("")); len(gone.Windows) != 0 {
		t.Errorf("after the history was removed: %+v", gone.Windows)
	}
}

func TestHistoryTakesInLateReadingsOfAnotherMachine(t *testing.T) {
	m := newMachine(t)
	m.read(0, 10)
	m.read(2*time.Hour, 50)
	own := m.History(m.Live("")).Windows[0].Reading
	late, second := own, own
	late.Used, late.At, late.Machine = 30, m.Now.Add(-time.Hour), "devbox"
	second.Used, second.ResetsAt, second.SecondAccount = 96, own.ResetsAt.Add(time.Hour), true
	m.check((*quota.Store)(m.store()).Import([]usage.Reading{late, second}))
	h := m.History(m.Live(""))
	if friday := h.Hours[time.Friday]; len(h.Windows) != 1 || h.Windows[0].Used != 50 || friday[13] != 20 || friday[14] != 20 {
		t.Errorf("windows are %+v, and hours %v", h.Windows, friday)
	}
}

func TestSpendHasFindingsTitlesGuessesAndProjects(t *testing.T) {
	m := newMachine(t)
	m.logIn("work")
	for name, tokens := range map[string]int{"api": 900_000, "web": 100_000} {
		m.Write(".claude/projects/-"+name+"/"+name+".jsonl", fmt.Sprintf(`{"type":"custom-title","customTitle":"Work on %[1]s","sessionId":%[1]q}
{"type":"assistant","sessionId":%[1]q,"cwd":"/%[1]s","timestamp":"2026-12-25T11:30:00Z","message":{"id":"m%[1]s","model":"claude-opus-5-6","usage":{"cache_read_input_tokens":%d}}}
`, name, tokens))
	}
	m.read(0, 90)
	m.check(ledger.New(m.Env(), config.Default(), m.store()).Update())
	b := m.Spend(m.Live("")).Limits[usage.FiveHour]
	if api := b.Projects[0]; api.Name != "api" || !api.Guessed || math.Round(*api.Points) != 81 || b.Unseen != 0 || b.Sessions[0].Name != "Work on api" || b.Machines != nil {
		t.Errorf("got %+v", b)
	}
	if !slices.ContainsFunc(b.Findings, func(f tuidata.Finding) bool { return f.Title == "Long contexts" && f.Size == "~72 points" }) {
		t.Errorf("findings are %+v", b.Findings)
	}
	web := m.ProjectSpend(m.Live(""), b.Projects[1].ID).Limits[usage.FiveHour]
	if len(web.Sessions) != 1 || web.Sessions[0].Name != "Work on web" || math.Round(*web.Agents[0].Points) != 9 {
		t.Errorf("the second project has %+v", web)
	}

	m.check(ledger.New(m.Env(), config.Default(), m.store()).Exchange(time.Minute, func(x *ledger.Exchange) error {
		var copied ledger.Record
		days, _ := x.Changed(0)
		x.Export(days[0], func(r ledger.Record) { copied = r })
		copied.ID++
		copied.Session, copied.Project = "remote", "/infra"
		x.NameMachine("other", "devbox")
		x.Import("other", []ledger.Record{copied})
		return x.Err()
	}))
	b = newSource(m.Env()).Spend(m.Live("")).Limits[usage.FiveHour]
	if len(b.Projects) != 3 || len(b.Machines) != 2 || !slices.ContainsFunc(b.Machines, func(s tuidata.Share) bool { return s.Name == "devbox" }) {
		t.Errorf("with another machine: %+v", b)
	}
}

func TestSessions(t *testing.T) {
	m := newMachine(t)
	m.logIn("work")
	session := func(file, id string, pid int, more string) {
		m.Write(".claude/sessions/"+file, fmt.Sprintf(`{"pid": %d, "sessionId": %q, "cwd": "/home/dev/%[2]s", "status": "busy"%s}`, pid, id, more))
	}
	reply := func(path string, tokens int) {
		m.Write(".claude/projects/"+path, fmt.Sprintf(`{"type":"assistant","message":{"id":"m","model":"claude-opus-5-6","usage":{"input_tokens":%d}}}`+"\n", tokens))
	}
	session("1.json", "web", os.Getpid(), "")
	session("2.json", "api", os.Getpid(), "")
	session("3.json", "ended", math.MaxInt32-2, "")
	session("4.json", "../outside", os.Getpid(), "")
	m.Write(".claude/sessions/5.json", `{"pid": `)
	if runtime.GOOS == "linux" {
		session("6.json", "reused", os.Getpid(), `, "procStart": "1"`)
	}
	reply("started-elsewhere/api.jsonl", 900)
	m.check(state.Write(m.store().Dir().Gate(), policy.Stored{Reservations: []policy.Reservation{{Session: "api", ID: "a", Start: m.Now}}}))

	got := m.Live("").Sessions
	if len(got) != 2 || got[0].Project != "api" || got[0].Model != "claude-opus-5-6" || got[0].Context.String() != "900 tokens" ||
		got[0].Agents != 1 || !got[0].Busy || got[1].Context.String() != "unknown" {
		t.Fatalf("got %+v", got)
	}
	reply("-home-dev-web/web.jsonl", 124_000)
	m.check(os.Remove(filepath.Join(m.Home, ".claude", "sessions", "2.json")))
	if got := m.Live("").Sessions; len(got) != 1 || got[0].Context.String() != "124k tokens" {
		t.Errorf("later: %+v", got)
	}
}

func TestASlowTmuxHoldsUpNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for tmux is a shell script")
	}
	m := newMachine(t)
	m.logIn("work")
	m.read(0, 40)
	m.Write(".claude/sessions/1.json", fmt.Sprintf(`{"pid": %d, "sessionId": "api", "tmux": "s:@1.%%7"}`, os.Getpid()))
	// This tmux answers only once the test lets it.
	m.Write("bin/tmux", "#!/bin/sh\nuntil [ -e \"$HOME/answer\" ]; do sleep 0.02; done\necho %7\n")
	m.check(os.Chmod(filepath.Join(m.Home, "bin", "tmux"), 0o700))
	m.Vars["PATH"], m.Vars["TMUX_PANE"] = "/bin:/usr/bin", "%8"
	t.Setenv("PATH", filepath.Join(m.Home, "bin"))

	live := m.Live("")
	history, spend := m.History(live), m.Spend(live)
	if len(live.Sessions) != 1 || live.Sessions[0].Neighbor || len(history.Windows) != 1 || spend.Err != nil {
		t.Errorf("before tmux has answered: %+v, %+v, %+v", live.Sessions, history, spend)
	}
	// Had a load waited for tmux, that would have timed out, and no answer would come.
	m.Write("answer", "")
	testkit.Await(t, "the session beside the dashboard", func() bool { return m.Changed() && m.Live("").Sessions[0].Neighbor })
}

func TestChangedNoticesWhatShouldShowAtOnce(t *testing.T) {
	m := newMachine(t)
	m.logIn("work")
	m.read(0, 40)
	for name, change := range map[string]func(){
		"a reading":  func() { m.read(time.Minute, 41) },
		"a session":  func() { m.Write(".claude/sessions/1.json", "{}") },
		"the config": func() { m.Write(".config/glidepath/config.toml", "ascii = true") },
		"allow":      func() { _, _ = m.Allow(m.Live("")) },
	} {
		m.Live("")
		// A folder's time can be too coarse to tell two writes apart, so age them all first.
		m.check(filepath.WalkDir(m.Home, func(path string, _ fs.DirEntry, _ error) error {
			return os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0))
		}))
		m.Live("")
		m.Live("")
		if m.Changed() {
			t.Errorf("a change before %s", name)
		}
		change()
		if !m.Changed() {
			t.Errorf("no change after %s", name)
		}
	}
}

func TestRefreshHandsOnTheErrorAndItsHint(t *testing.T) {
	m := newMachine(t)
	m.logIn("work")
	_, err := m.Refresh(m.Live(""))
	if _, hint := host.Explain(err); err == nil || !strings.HasPrefix(err.Error(), "not logged in") || !strings.Contains(hint, "/login") {
		t.Errorf("got %v, with the hint %q", err, hint)
	}
}

func TestSpendFollowsTheLedger(t *testing.T) {
	m := newMachine(t)
	m.logIn("work")
	m.read(0, 6)
	m.read(time.Hour, 36)
	truth, err := gen.Write(filepath.Join(m.Home, ".claude"), gen.Options{Bytes: 200e3, Sessions: 3, Agents: 1, Span: 50 * time.Minute, End: m.Now.Add(-5 * time.Minute)})
	m.check(err)
	if early := m.Spend(m.Live("")); early.Err != nil || len(early.Limits[usage.FiveHour].Projects) > 0 {
		t.Errorf("before the first scan: %+v", early)
	}
	m.check(ledger.New(m.Env(), config.Default(), m.store()).Update())
	b := m.Spend(m.Live("")).Limits[usage.FiveHour]
	for _, list := range [][]tuidata.Share{b.Projects, b.Sessions, b.Models, b.Agents} {
		sum := 0.0
		for _, share := range list {
			sum += *share.Points
		}
		if math.Abs(sum-30) > 1e-6 || b.Unseen != 6 || b.ByPrice {
			t.Errorf("%g points in %+v", sum, b)
		}
	}
	if !slices.ContainsFunc(b.Sessions, func(s tuidata.Share) bool { return s.ID == truth.Session }) {
		t.Errorf("session %s is not in %+v", truth.Session, b.Sessions)
	}
}

// Two dashboards would otherwise make each other read the ledger, without end.
func TestReadingTheLedgerIsNoChangeToIt(t *testing.T) {
	m := newMachine(t)
	m.read(0, 6)
	records := ledger.New(m.Env(), config.Default(), m.store())
	m.check(records.Update())
	before := time.Unix(1, 0)
	m.check(os.Chtimes(state.In(m.Env()).Ledger().Path, before, before))
	var during time.Time
	m.check(records.ReadStored(func(*ledger.View) { during = records.Modified() }))
	if after := records.Modified(); !during.Equal(before) || !after.Equal(before) {
		t.Errorf("modified at %v during a read, and at %v after it", during, after)
	}
}

func TestGate(t *testing.T) {
	m := newMachine(t)
	m.read(0, 20)
	// With an unknown plan an agent costs 1 point, and orange begins past 55.3.
	if fits := m.Live("").Gate.Fits; !slices.Equal(fits, []tuidata.Fit{{Agents: 35}}) {
		t.Errorf("fits are %+v", fits)
	}
	for _, open := range []bool{true, false} {
		_, err := m.Allow(m.Live(""))
		m.check(err)
		if gatestore.ReadOverride(m.Env(), m.store()).Until.IsZero() == open || m.Live("").Gate.OpenUntil.IsZero() == open {
			t.Errorf("the gate's being open is not %v", open)
		}
	}

	swarm := slices.Repeat([]policy.LogEntry{{At: m.Now, Type: "Explore", Agents: 1, Verdict: policy.Pass}}, 30)
	m.check(state.Append(m.store().Dir().Decisions(), append(swarm, policy.LogEntry{At: m.Now, Tool: "Workflow", Agents: 10, Verdict: policy.Ask})...))
	if got := m.log.load(m.store()); len(got) != 2 || got[0].Tool != "Workflow" || got[1].Agents != 30 || len(m.Live("").Gate.Decisions) != 2 {
		t.Errorf("decisions are %+v", got)
	}
}
