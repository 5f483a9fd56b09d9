package machines

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
)

// twoAccounts returns a machine that has used a personal account, and is now logged in for work. It has not synced yet.
func twoAccounts(t *testing.T) *box {
	b := newBox(t, "laptop", t.TempDir())
	b.logIn("home", "me")
	b.request("diary", 1)
	b.read(77)
	b.wantOutput(1, 1)
	b.logIn("work", "a")
	b.request("api", 2)
	b.read(20)
	return b
}

func (b *box) wantSharing(shared, kept string) {
	b.t.Helper()
	if got := b.sync().Sharing; strings.Join(got.Shared, " ") != shared || strings.Join(got.Kept, " ") != kept {
		b.t.Errorf("got %+v, want %q shared and %q kept", got, shared, kept)
	}
}

func TestOnlyTheLoginIsSharedAtFirstAndItStaysSo(t *testing.T) {
	t.Parallel()
	b := twoAccounts(t)
	b.wantSharing("work", "home")
	b.logIn("home", "me")
	b.request("diary", 4)
	stateDir := state.In(b.Env())
	for _, lost := range []string{"", stateDir.Ledger().Path, stateDir.SyncWriter().Path, b.cfg.Sync.Dir} {
		must(t, os.RemoveAll(lost))
		must(t, os.MkdirAll(b.cfg.Sync.Dir, 0o700))
		b.wantSharing("work", "home")
		b.wantInFolder(map[string]bool{"/srv/api": true, `"used":20`: true, "diary": false, `"used":77`: false, b.store().Account.Key: false})
	}
}

func TestAnotherFolderStartsAfreshAndAMovedOneDoesNot(t *testing.T) {
	t.Parallel()
	b := twoAccounts(t)
	b.cfg.Sync.Accounts = []string{"home", "work"}
	b.sync()
	b.cfg.Sync.Accounts = nil
	moved := filepath.Join(t.TempDir(), "moved")
	must(t, os.Rename(b.cfg.Sync.Dir, moved))
	b.cfg.Sync.Dir = moved
	if got := b.sync().Sharing; len(got.Shared) != 2 {
		t.Errorf("in the moved folder: %+v", got)
	}
	b.cfg.Sync.Dir = t.TempDir()
	b.wantSharing("work", "home")
	b.wantInFolder(map[string]bool{"/srv/api": true, "diary": false})
}

func TestAnAccountCanBeAddedAndTakenOut(t *testing.T) {
	t.Parallel()
	b := twoAccounts(t)
	b.sync()
	for _, name := range []string{"home", "HOME", "~/home/", filepath.Join(b.Home, "home"), "Me@Example.com", state.Hash("me/o")} {
		b.cfg.Sync.Accounts = []string{name}
		b.wantSharing("home", "work")
	}
	b.wantInFolder(map[string]bool{"diary": true, `"used":77`: true, "/srv/api": false, `"used":20`: false, `"v":2`: false})
	b.cfg.Sync.Accounts = []string{"wrok"}
	if got := b.sync().Sharing; got.Shared != nil || len(got.Unmatched) != 1 || !strings.Contains(got.Unmatched[0], `"wrok"`) || b.folderText() != "" {
		t.Errorf("with a mistyped name: %+v, and the folder has %s", got, b.folderText())
	}
	b.wantOutput(2, 3)
}

func TestANameDoesNotSpreadToASecondLogin(t *testing.T) {
	t.Parallel()
	b := twoAccounts(t)
	b.cfg.Sync.Accounts = []string{"work"}
	b.sync()
	b.logIn("work", "friend")
	b.read(55)
	b.request("game", 4)
	kept := "work (" + b.store().Account.Key[:4] + ")"
	if got := b.sync().Sharing; !slices.Contains(got.Kept, kept) {
		t.Errorf("got %+v", got)
	}
	b.wantInFolder(map[string]bool{"/srv/api": true, "game": false})
	b.cfg.Sync.Accounts = append(b.cfg.Sync.Accounts, kept)
	b.sync()
	b.wantInFolder(map[string]bool{"/srv/api": true, "game": true})
}

func TestAnAddressOfTwoOrganisationsSharesNeither(t *testing.T) {
	t.Parallel()
	b := twoAccounts(t)
	b.Write("work/.claude.json", strings.NewReplacer(`"a"`, `"me"`, `"o"`, `"firm"`, "dev@", "me@").Replace(login))
	b.cfg.Sync.Accounts = []string{"me@example.com"}
	b.read(3)
	if got := b.sync().Sharing; got.Shared != nil || len(got.Unmatched) != 1 || !strings.Contains(got.Unmatched[0], "could be") {
		t.Errorf("got %+v", got)
	}
}

// containers returns two machines with no named account and one path to their config folder.
func containers(t *testing.T) (one, other *box) {
	dir, config := t.TempDir(), t.TempDir()
	one, other = newBox(t, "one", dir), newBox(t, "other", dir)
	one.Vars["CLAUDE_CONFIG_DIR"], other.Vars["CLAUDE_CONFIG_DIR"] = config, config
	return one, other
}

func TestUnnamedAccountsAreNeverMatched(t *testing.T) {
	t.Parallel()
	one, other := containers(t)
	one.read(10)
	other.Now = one.Now
	other.read(98)
	one.Now = other.Now
	syncAll(one, other)
	if one.week().Used != 10 || other.week().Used != 98 || len((*quota.Store)(one.store()).Others()) != 1 || len(one.sync().Sharing.Unnamed) != 1 {
		t.Errorf("one shows %v and the other %v; the status is %+v", one.week(), other.week(), one.sync())
	}
	one.wantInFolder(map[string]bool{one.store().Account.Key: false})
}

func TestAnUnnamedAccountOfAnEarlierReleaseIsKeptApart(t *testing.T) {
	t.Parallel()
	for _, merged := range []bool{false, true} {
		one, _ := containers(t)
		one.read(8)
		one.read(10)
		stranger := one.week().Reading
		one.Now = one.Now.Add(time.Minute)
		stranger.Used, stranger.At, stranger.Machine = 98, one.Now, "other"
		file := File{Header: Header{Machine: "another-machine", Name: "other"}, Accounts: []Account{{one.store().Account.Key, ".claude", readings(stranger)}}}
		file.Requests = []ledger.Record{{ID: 1, At: one.Now.UnixMilli(), Tokens: [5]int64{4: 8}, Thread: ledger.Thread{Account: file.Accounts[0].Key}}}
		one.put("another-machine/2026-12-25.jsonl.gz", file)
		if merged { // as that release would have left it
			must(t, (*quota.Store)(one.store()).Import(readings(stranger)))
			must(t, ledger.New(one.Env(), one.cfg, one.store()).Exchange(0, func(x *ledger.Exchange) error {
				x.Import(file.Machine, file.Requests)
				return nil
			}))
			one.wantOutput(8, 8)
		}
		file.Written = one.Now
		one.put("another-machine/2026-12-25.jsonl.gz", file)
		one.sync()
		if one.week().Used != 10 {
			t.Errorf("merged before: %v; the week is %v", merged, one.week())
		}
		one.wantOutput(0, 8)
		one.wantPoints(2)
	}
}

func TestALoginInheritsTheSharingOfItsFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	laptop, remote := newBox(t, "laptop", dir), newBox(t, "remote", dir)
	laptop.Vars["CLAUDE_CONFIG_DIR"] = filepath.Join(laptop.Home, "work")
	laptop.request("api", 1)
	syncAll(laptop, remote)
	remote.wantOutput(0, 1)
	laptop.logIn("work", "a")
	syncAll(laptop, remote)
	remote.wantOutput(1, 1)
}

func TestAnUnnamedAccountKeepsItsRequestsUnderANewID(t *testing.T) {
	t.Parallel()
	b := newBox(t, "laptop", t.TempDir())
	b.Vars["CLAUDE_CONFIG_DIR"] = filepath.Join(b.Home, "work")
	b.request("api", 1)
	b.sync()
	must(t, os.RemoveAll(b.Env().StateDir()))
	b.Now = b.Now.Add(time.Hour)
	b.sync()
	b.wantOutput(1, 1)
}
