package ledger

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/testkit/gen"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// rig is a machine with transcripts and readings. Its times are minutes from noon.
type rig struct {
	*testkit.Machine
	t        *testing.T
	cfg      config.Config
	warnings []string
}

func newRig(t *testing.T) *rig {
	return &rig{Machine: testkit.NewMachine(t), t: t, cfg: config.Default()}
}

func minute(n int) time.Time { return testkit.Noon().Add(time.Duration(n) * time.Minute) }

// reply is a request that has only output. Its session is named after its project.
func reply(id, project string, at, output int) string {
	return fmt.Sprintf(`{"type":"assistant","timestamp":%q,"cwd":%q,"sessionId":"s-%[2]s","message":{"id":%q,"model":"claude-opus-5-6","content":"secret words","usage":{"output_tokens":%d}}}`+"\n",
		minute(at).Format(time.RFC3339), project, id, output)
}

func on(model, row string) string { return strings.Replace(row, "claude-opus-5-6", model, 1) }

func (r *rig) transcript(name string, rows ...string) string {
	return r.Write(".claude/projects/p/"+name+".jsonl", strings.Join(rows, ""))
}

func (r *rig) agent(id, kind string, rows ...string) {
	r.transcript("s/subagents/agent-"+id, rows...)
	r.Write(".claude/projects/p/s/subagents/agent-"+id+".meta.json", `{"agentType":"`+kind+`"}`)
}

func (r *rig) login(dir, account string) {
	r.Vars["CLAUDE_CONFIG_DIR"] = filepath.Dir(r.Write(dir+"/.claude.json", `{"oauthAccount":{"accountUuid":"`+account+`"}}`))
}

func (r *rig) store() *usage.Store { return usage.Open(r.Env(), r.cfg) }

// read stores a reading of the 5-hour limit. A reset of 0 is a window that has not started.
func (r *rig) read(at int, used float64, resets int) {
	reading := usage.Reading{Key: usage.FiveHour, Used: used, At: minute(at)}
	if resets != 0 {
		reading.ResetsAt = minute(resets)
	}
	r.must(state.Append(r.store().Dir().History(), reading))
}

func (r *rig) ledger() *Ledger {
	l := New(r.Env(), r.cfg, r.store())
	l.Warn = func(err error) { r.warnings = append(r.warnings, err.Error()) }
	return l
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) report(q Query) Table {
	r.t.Helper()
	q.By, q.Limit = cmp.Or(q.By, ByProject), usage.FiveHour
	table, err := r.ledger().Report(q)
	r.must(err)
	return table
}

// expect checks each row's key and figure, in order.
func (r *rig) expect(q Query, figure func(Row) string, want string) {
	r.t.Helper()
	var got []string
	for _, row := range r.report(q).Rows {
		got = append(got, row.Key+"="+figure(row))
	}
	if strings.Join(got, " ") != want {
		r.t.Errorf("got %q, want %q", strings.Join(got, " "), want)
	}
}

func outputs(row Row) string { return fmt.Sprint(row.Output) }

func totals(row Row) gen.Totals {
	return gen.Totals{Requests: row.Requests, Input: row.Input, Output: row.Output, CacheWrite: row.CacheWrite, CacheRead: row.CacheRead}
}

func (r *rig) generate(size int64) gen.Truth {
	truth, err := gen.Write(filepath.Join(r.Home, ".claude"), gen.Options{Bytes: size, Sessions: 20, Agents: 3, Span: 20 * 24 * time.Hour, End: r.Now})
	r.must(err)
	return truth
}

func TestTotalsAreTheGeneratorsInEveryGrouping(t *testing.T) {
	r := newRig(t)
	truth := r.generate(5e6)
	for _, by := range []By{ByDay, ByWeek, ByMonth, ByWindow, ByProject, BySession, ByModel, ByAgent} {
		table := r.report(Query{By: by})
		rows := map[string]gen.Totals{}
		for _, row := range table.Rows {
			rows[row.Key] = totals(row)
		}
		if want, known := truth.By[string(by)]; totals(table.Total) != truth.Totals || known && !reflect.DeepEqual(rows, want) {
			t.Errorf("by %s: got %v in %v, want %v in %v", by, totals(table.Total), rows, truth.Totals, want)
		}
	}
}

func TestARequestCountsOnceAcrossFilesAndRuns(t *testing.T) {
	r := newRig(t)
	r.transcript("a", reply("m1", "a", 0, 1))
	r.expect(Query{}, outputs, "a=1")
	r.transcript("a", reply("m1", "a", 0, 1), reply("m2", "a", 1, 5), reply("m1", "a", 30, 350), reply("m2", "a", 1, 0))
	r.expect(Query{}, outputs, "a=355")
	r.expect(Query{Until: minute(10)}, outputs, "a=5") // the finished copy took its place

	r.agent("1", "fork", reply("m1", "a", 30, 350), reply("m3", "a", 31, 7))
	r.transcript("resumed", reply("m1", "b", 30, 350), reply("m4", "b", 40, 2))
	r.expect(Query{}, outputs, "a=362 b=2")
	r.expect(Query{By: ByAgent}, outputs, "main=357 fork=7")
}

func TestTheOriginalOutranksAForkThatWasReadFirst(t *testing.T) {
	r := newRig(t)
	r.transcript("fork", strings.Replace(reply("m1", "b", 0, 9), "{", `{"forkedFrom":{"sessionId":"s-a"},`, 1))
	r.expect(Query{}, outputs, "b=9")
	r.transcript("a", reply("m1", "a", 0, 9))
	r.expect(Query{}, outputs, "a=9")
}

func TestAnAgentBelongsToItsSessionsProject(t *testing.T) {
	r := newRig(t)
	r.agent("1", "Explore", strings.Replace(reply("m1", "a", 0, 1), `"cwd":"a"`, `"cwd":"worktree"`, 1))
	r.expect(Query{}, outputs, "worktree=1")
	r.transcript("a", reply("m2", "a", 1, 2), strings.Replace(reply("m3", "a", 2, 4), `"cwd":"a"`, `"cwd":"a/sub"`, 1))
	r.expect(Query{}, outputs, "a=7")
}

func TestRequestsOutliveTheirFiles(t *testing.T) {
	r := newRig(t)
	r.transcript("a", reply("m1", "a", 0, 1), reply("m2", "a", 1, 2))
	r.expect(Query{}, outputs, "a=3")
	path := r.transcript("a", reply("m3", "a", 2, 40))
	r.expect(Query{}, outputs, "a=43")
	r.must(os.Remove(path))
	r.expect(Query{}, outputs, "a=43")
	r.transcript("a", reply("m1", "a", 0, 1))
	r.expect(Query{}, outputs, "a=43")
}

func TestOnlyWhatWasAppendedIsRead(t *testing.T) {
	r := newRig(t)
	old, added := reply("m1", "a", 0, 1), reply("m2", "a", 1, 2)
	r.transcript("a", old)
	r.transcript("b", reply("m0", "b", 0, 1))
	l := r.ledger()
	r.must(l.Update())
	stored, _ := os.ReadFile(l.path())
	if len(stored) == 0 || bytes.Contains(stored, []byte("secret")) {
		t.Error("the ledger is empty, or holds words of a conversation")
	}

	var read int64
	l.Progress = func(_, total int64) { read = total }
	r.must(l.Update())
	if again, _ := os.ReadFile(l.path()); read != 0 || !bytes.Equal(again, stored) {
		t.Errorf("with nothing new it read %d bytes, or wrote", read)
	}
	r.transcript("a", old, added)
	if r.must(l.Update()); read != int64(len(added)) {
		t.Errorf("read %d bytes, want %d", read, len(added))
	}
}

func TestAccountsAreKeptApart(t *testing.T) {
	r := newRig(t)
	for i, name := range []string{"home", "work"} {
		r.login(name, name)
		r.Write(name+"/projects/p/s.jsonl", reply("m-"+name, name, 1, 100))
		r.read(0, 0, 200)
		r.read(2, float64(10+i), 200)
		r.expect(Query{}, points, fmt.Sprintf("%s=%d", name, 10+i))
	}
	// A second folder of one account adds to it, and a copied transcript does not.
	r.login("laptop", "home")
	r.Write("laptop/projects/p/s.jsonl", reply("m-home", "home", 1, 100))
	r.Write("laptop/projects/p/t.jsonl", reply("m2", "laptop", 1, 400))
	r.expect(Query{}, points, "laptop=8 home=2")
}

func TestRequestsStayWithTheLoginTheyWereMadeUnder(t *testing.T) {
	r := newRig(t)
	r.transcript("early", reply("m0", "early", 0, 1))
	r.expect(Query{}, outputs, "early=1")
	r.login(".claude", "first")
	r.transcript("a", reply("m1", "a", 0, 10), reply("m2", "a", 0, 20))
	r.expect(Query{}, outputs, "a=30 early=1")
	r.login(".claude", "second one")
	r.transcript("a", reply("m2", "a", 0, 20), reply("m3", "a", 5, 400))
	r.expect(Query{}, outputs, "a=400")
	r.login(".claude", "first")
	r.expect(Query{}, outputs, "a=30 early=1")
}

func TestRequestsThatAreReadAfterAChangeOfLoginGoByWhenItWasTyped(t *testing.T) {
	r := newRig(t)
	typed := func(prompt string, at int) string {
		return fmt.Sprintf(`{"display":%q,"timestamp":%d,"sessionId":"s-a"}`+"\n", prompt, minute(at).UnixMilli())
	}
	r.login(".claude", "first")
	r.expect(Query{}, outputs, "")
	// The first /login was to the first account, and the last was cancelled.
	r.Write(".claude/history.jsonl", typed("/login", -9)+typed("/login is broken, fix it", 1)+typed("/login ", 20)+typed("/login", 40))
	r.transcript("a", reply("m1", "a", 10, 1), reply("m2", "a", 30, 2))
	r.Now = minute(60)
	r.login(".claude", "second one")
	r.expect(Query{}, outputs, "a=2")
	r.transcript("late", reply("m3", "a", 11, 4), reply("m4", "a", 61, 8))
	r.expect(Query{}, outputs, "a=10")

	// Where no /login was typed, what is new goes to the account that is logged in.
	r.transcript("b", reply("m5", "a", 62, 16))
	r.login(".claude", "first")
	r.expect(Query{}, outputs, "a=21")
}

func TestUpdateLeavesTheWorkToAWriterThatIsAtIt(t *testing.T) {
	r := newRig(t)
	r.transcript("a", reply("m1", "a", 0, 5))
	l := r.ledger()
	unlock, err := state.Lock(filepath.Join(r.Env().StateDir(), "ledger.lock"), 0)
	r.must(err)
	r.must(l.Update())
	if table, err := l.Stored(Query{By: ByProject}); err != nil || table.Rows != nil {
		t.Errorf("got %v, %v; want nothing yet", table.Rows, err)
	}
	l.Progress = func(_, total int64) {
		if total == 0 {
			unlock()
		}
	}
	if table, err := l.Report(Query{By: ByProject}); err != nil || table.Total.Output != 5 {
		t.Errorf("after waiting: got %v, %v", table.Total, err)
	}
}

func TestManyUseItAtOnce(t *testing.T) {
	r := newRig(t)
	truth := r.generate(2e6)
	var all sync.WaitGroup
	for range 6 {
		l := r.ledger()
		all.Go(func() {
			if _, err := l.Stored(Query{By: ByDay}); err != nil {
				t.Error(err)
			}
			if table, err := l.Report(Query{By: ByDay}); err != nil || totals(table.Total) != truth.Totals {
				t.Errorf("got %v, %v; want %v", totals(table.Total), err, truth.Totals)
			}
		})
	}
	all.Wait()
}

func TestAKillLosesAndDoublesNothing(t *testing.T) {
	r := newRig(t)
	if home := os.Getenv("LEDGER_VICTIM_HOME"); home != "" {
		r.Vars = testkit.HomeVars(home)
		l := r.ledger()
		l.Progress = func(done, total int64) {
			if done > total*9/10 {
				r.die()
			}
		}
		r.must(l.Update())
		return
	}

	const count = commitSize * 3 / 2
	var rows []string
	for i := range count {
		rows = append(rows, reply(fmt.Sprint(i), "a", i/10, 1), reply(fmt.Sprint(i), "a", i/10, 2))
	}
	r.transcript("a", rows...)
	out, err := r.runVictim()
	partial, readErr := r.ledger().Stored(Query{By: ByProject})
	if n := partial.Total.Requests; err == nil || readErr != nil || n == 0 || n >= count {
		t.Fatalf("the victim ended with %v and left %d requests, %v:\n%s", err, n, readErr, out)
	}
	if total := r.report(Query{}).Total; total.Requests != count || total.Output != 2*count || r.warnings != nil {
		t.Errorf("got %+v and warnings %q, want %d requests", total, r.warnings, count)
	}
}

func TestDaysAreLocal(t *testing.T) {
	r := newRig(t)
	r.Now = r.Now.In(time.FixedZone("Kathmandu", (5*60+45)*60))
	const midnight, day = 6*60 + 15, 24 * 60 // Friday ends at 18:15 UTC
	r.transcript("a", reply("fri", "a", midnight-1, 1), reply("sat", "a", midnight, 2), reply("sun", "a", midnight+2*day-1, 4),
		reply("mon", "a", midnight+2*day, 8), reply("jan", "a", midnight+6*day, 16))
	r.expect(Query{By: ByDay}, outputs, "2026-12-25=1 2026-12-26=2 2026-12-27=4 2026-12-28=8 2027-01-01=16")
	r.expect(Query{By: ByWeek}, outputs, "2026-12-21=7 2026-12-28=24")
	r.expect(Query{By: ByMonth}, outputs, "2026-12=15 2027-01=16")
	r.expect(Query{Since: minute(midnight), Until: minute(midnight + 2*day)}, outputs, "a=6")
}

func TestAReaderOutlastsAWriter(t *testing.T) {
	for _, isLocked := range []bool{false, true} {
		r, unlock := newRig(t), func() {}
		r.transcript("a", reply("m1", "a", 0, 5))
		r.must(r.ledger().Update())
		r.must(r.ledger().ReadStored(func(*View) {
			r.transcript("b", reply("m2", "b", 1, 7))
			r.report(Query{By: ByProject})
			if isLocked { // as by a writer that has just closed the file
				var err error
				unlock, err = state.Lock(filepath.Join(r.Env().StateDir(), "ledger.lock"), 0)
				r.must(err)
			}
		}))
		unlock()
		if table, err := r.ledger().Stored(Query{By: ByProject}); err != nil || table.Total.Output != 12 {
			t.Errorf("got %v, %v", table.Total, err)
		}
		if logs, _ := filepath.Glob(filepath.Join(r.Env().StateDir(), "ledger.db-*")); logs != nil {
			t.Errorf("%v are left", logs)
		}
	}
}
