package machines

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

// keepCopies leaves a conflict copy of each file as it is now, once the returned function is called.
func (b *box) keepCopies() (deliver func()) {
	before := files(b.t, b.cfg.Sync.Dir, contentsOf)
	return func() {
		for name, contents := range before {
			put(b.t, b.cfg.Sync.Dir, conflictName(name, 0), contents)
		}
	}
}

func TestARequestThatMovesToAnotherAccountMovesEverywhere(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		accounts []string
		all      int64
	}{"that is shared": {[]string{"work", "home"}, 3}, "that is not": {nil, 1}} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			laptop, remote := newBox(t, "laptop", dir), newBox(t, "remote", dir)
			laptop.cfg.Sync.Accounts = c.accounts
			laptop.logIn("home", "me")
			laptop.read(1)
			home := laptop.store().Account.Key
			laptop.logIn("work", "a")
			laptop.request("api", 1)
			laptop.request("diary", 2)
			syncAll(laptop, remote)
			remote.wantOutput(3, 3)
			deliverStale := laptop.keepCopies()

			must(t, session.Update(laptop.Env(), "diary", time.Second, func(r *session.Record) error {
				r.Account, r.Subscribed = home, true
				return nil
			}))
			syncAll(laptop, remote)
			remote.wantOutput(1, c.all)
			laptop.wantInFolder(map[string]bool{"diary": c.accounts != nil, `"v":2`: c.accounts == nil})
			deliverStale()
			newcomer := newBox(t, "newcomer", dir)
			syncAll(laptop, remote, newcomer)
			remote.wantOutput(1, c.all)
			newcomer.wantOutput(1, c.all)
			laptop.wantOutput(1, 3)

			laptop.cfg.Sync.Accounts = []string{"work", "home"}
			syncAll(laptop, remote)
			remote.wantOutput(1, 3)
		})
	}
}

// The ledger two-accounts.db is of the first release, which gave each account's requests keys of their own.
func TestARequestThatTakesANewKeyCountsOnce(t *testing.T) {
	t.Parallel()
	dir, frozen := t.TempDir(), filepath.Join("..", "ledger", "testdata", "format-1")
	laptop, remote := newBox(t, "laptop", dir), newBox(t, "remote", dir)
	put(t, laptop.Env().StateDir(), "ledger.db", contentsOf(filepath.Join(frozen, "two-accounts.db")))
	laptop.cfg.Sync.Accounts = accountsOf(laptop)
	syncAll(laptop, remote)
	before := remote.table(ledger.ByAccount).Total
	deliverStale := laptop.keepCopies()

	must(t, os.CopyFS(filepath.Join(laptop.Home, ".claude", "projects"), os.DirFS(filepath.Join(frozen, "projects"))))
	laptop.cfg.Sync.Accounts = accountsOf(laptop)
	syncAll(laptop, remote)
	laptop.wantInFolder(map[string]bool{`"v":2`: true})
	deliverStale()
	newcomer := newBox(t, "newcomer", dir)
	syncAll(laptop, remote, newcomer)
	const inTranscripts = 511
	for _, b := range []*box{laptop, remote, newcomer} {
		if got := b.table(ledger.ByAccount).Total.Output; got != inTranscripts || before.Requests == 0 {
			t.Errorf("%s has %d output tokens, want %d; before, there were %d requests", b.cfg.Sync.Machine, got, inTranscripts, before.Requests)
		}
	}
}

// accountsOf returns the keys of the accounts that a machine has used.
func accountsOf(b *box) (keys []string) {
	for _, row := range b.table(ledger.ByAccount).Rows {
		keys = append(keys, row.Key)
	}
	return keys
}

func TestASecondAccountsReadingsAreWithdrawn(t *testing.T) {
	t.Parallel()
	for name, pause := range map[string]time.Duration{"at once": time.Minute, "on the next day": 20 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			laptop, remote := newBox(t, "laptop", dir), newBox(t, "remote", dir)
			step := func(pause time.Duration, session string, used float64, resetsIn time.Duration) {
				laptop.Now = laptop.Now.Add(pause)
				laptop.redraw(session, used, resetsIn)
				remote.Now = laptop.Now
				syncAll(laptop, remote)
			}
			step(0, "login", 10, twoDays)
			step(time.Minute, "token", 70, 2*twoDays)
			remote.table(ledger.ByMachine)
			deliverStale := laptop.keepCopies()
			step(pause, "login", 12, twoDays)
			step(time.Minute, "token", 71, 2*twoDays)
			laptop.wantInFolder(map[string]bool{`"used":7`: false, `"used":12`: true})
			deliverStale()
			newcomer := newBox(t, "newcomer", dir)
			newcomer.Now = laptop.Now
			syncAll(laptop, remote, newcomer)
			for _, b := range []*box{laptop, remote, newcomer} {
				if b.wantPoints(2); b.week().Used != 12 {
					t.Errorf("%s shows %v", b.cfg.Sync.Machine, b.week())
				}
			}
		})
	}
}

func TestAWithdrawalBringsBackTheFigureBeforeIt(t *testing.T) {
	t.Parallel()
	b := newBox(t, "laptop", t.TempDir())
	b.redraw("login", 10, twoDays)
	b.Now = b.Now.Add(time.Minute)
	wrong := b.week().Reading
	wrong.Used, wrong.At, wrong.ResetsAt = 98, b.Now, wrong.ResetsAt.Add(twoDays)
	for i, r := range readings(wrong, withdrawal(wrong)) {
		header := Header{Machine: "another-machine", Name: "other", Revision: 1}
		b.put("another-machine/2026-12-25.jsonl.gz", File{Header: header, Accounts: []Account{{b.store().Account.Key, "", readings(r)}}})
		b.sync()
		if origin := Origin(b.store().Read(usage.Query{})); b.week().Used != []float64{98, 10}[i] || strings.Contains(origin, "machine other") != (i == 0) {
			t.Errorf("after file %d the week is %v, and its origin is %q", i, b.week(), origin)
		}
	}
	b.wantPoints(0)
}

func TestALedgerThatHasLostRequestsGetsThemBack(t *testing.T) {
	t.Parallel()
	losses := map[string]func(b *box, earlier string){
		"put back from a copy": func(b *box, earlier string) { put(b.t, b.Env().StateDir(), "ledger.db", earlier) },
		"emptied":              func(b *box, _ string) { put(b.t, b.Env().StateDir(), "ledger.db", "") },
		"deleted with its copy and its counts": func(b *box, _ string) {
			all, _ := filepath.Glob(filepath.Join(b.Env().StateDir(), "ledger.*"))
			for _, path := range all {
				must(b.t, os.Remove(path))
			}
		},
		"cut short": func(b *box, _ string) {
			whole := contentsOf(state.In(b.Env()).Ledger().Path)
			put(b.t, b.Env().StateDir(), "ledger.db", whole[:len(whole)*3/4])
		},
	}
	for name, lose := range losses {
		t.Run(name, func(t *testing.T) {
			laptop, remote, want := pair(t)
			earlier := contentsOf(state.In(laptop.Env()).Ledger().Path)
			want["laptop"] += laptop.work(3, twoDays)
			want["remote"] += remote.work(4, time.Hour)
			remote.read(5)
			laptop.Now = remote.Now
			syncAll(laptop, remote)
			must(t, os.RemoveAll(filepath.Join(laptop.Home, ".claude")))
			lose(laptop, earlier)
			laptop.Now = laptop.Now.Add(time.Minute)
			laptop.work(3, twoDays) // A transcript that is left is read again.
			want["laptop"] += laptop.work(5, time.Hour)
			newcomer := newBox(t, "newcomer", laptop.cfg.Sync.Dir)
			newcomer.Now = laptop.Now
			syncAll(laptop, remote, newcomer)
			for _, b := range []*box{laptop, remote, newcomer} {
				b.wantRequests(want)
			}
			if writers, _ := os.ReadDir(laptop.cfg.Sync.Dir); len(writers) != 2 || !slices.Equal(laptop.history(), []float64{5}) {
				t.Errorf("two machines wrote as %v, and the history is %v", writers, laptop.history())
			}
		})
	}
}

func TestALostLedgerDoesNotMoveRequestsToTheNextLogin(t *testing.T) {
	t.Parallel()
	b := newBox(t, "laptop", t.TempDir())
	b.logIn("work", "a")
	b.request("api", 1)
	b.sync()
	put(t, b.Env().StateDir(), "ledger.db", "")
	b.logIn("work", "me")
	b.Now = b.Now.Add(time.Hour)
	b.sync()
	b.wantOutput(0, 1)
	b.wantInFolder(map[string]bool{"/srv/api": true})
}

func TestNoDamagedBlockChangesWhatIsShared(t *testing.T) {
	t.Parallel()
	const block = 4096
	laptop := twoAccounts(t)
	laptop.logIn("home", "me")
	laptop.request("novel", 4)
	laptop.wantOutput(5, 5)
	laptop.logIn("work", "a")
	laptop.request("web", 8)
	laptop.request("app", 16)
	laptop.sync()
	for _, folder := range []string{"home", "work"} {
		must(t, os.RemoveAll(filepath.Join(laptop.Home, folder, "projects")))
	}
	stateDir, shared := laptop.Env().StateDir(), laptop.folderText()
	before := files(t, stateDir, contentsOf)
	whole := before["ledger.db"]
	for at := 0; at < len(whole); at += block {
		must(t, os.RemoveAll(stateDir))
		for name, contents := range before {
			put(t, stateDir, name, contents)
		}
		put(t, stateDir, "ledger.db", whole[:at]+strings.Repeat("\x00", block)+whole[at+block:])
		laptop.table(ledger.ByAccount)
		laptop.sync()
		if got := laptop.folderText(); len(got) != len(shared) || strings.Contains(got, ledger.Unknown) {
			t.Fatalf("with block %d zeroed, the folder has\n%s", at/block, got)
		}
		outputs := counts{}
		for _, row := range laptop.table(ledger.ByProject).Rows {
			outputs[row.Key] = row.Output
		}
		if outputs["/srv/api"] != 2 || outputs["/srv/web"] != 8 || outputs["/srv/app"] != 16 {
			t.Errorf("with block %d zeroed, the projects have the output %v", at/block, outputs)
		}
	}
}
