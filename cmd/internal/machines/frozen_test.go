package machines

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/testkit"
)

// testdata/format-1 is frozen. The first release with sync (db902bf) wrote it: the
// shared folder, and the state folders of two machines. Each request's output is
// another power of two, so a sum says which were counted.
//
//   - The laptop upgraded a ledger of format 1 that had two config folders, and
//     synced. Only then did it use the second, whose requests (4, 8, 16) took new
//     keys. One (32) had lost its transcript, and kept its old key. A conflict copy
//     still has the old keys, and the box's ledger has both.
//   - The laptop's other account has the requests 1 and 2.
//   - The box made the request 64, and 128 on a token of its own. It sent that token's
//     reading of 70 before it knew, and a key that the same release could not read.
const frozenOwn, frozenAll = 4 + 8 + 16 + 32 + 64, 255

// frozen returns a machine that shares a copy of the frozen folder, with a frozen state folder if it has a name.
func frozen(t *testing.T, name, dir string) *box {
	b := newBox(t, name, dir)
	b.Now = testkit.Noon().Add(time.Hour)
	source := filepath.Join("testdata", "format-1")
	if _, err := os.Stat(dir); err != nil {
		must(t, os.CopyFS(dir, os.DirFS(filepath.Join(source, "shared"))))
	}
	if _, err := os.Stat(filepath.Join(source, name)); err != nil {
		return b
	}
	must(t, os.CopyFS(b.Env().StateDir(), os.DirFS(filepath.Join(source, name))))
	// The state folder is meant to be where it was.
	must(t, ledger.New(b.Env(), b.cfg, b.store()).Exchange(0, func(x *ledger.Exchange) error {
		me := note[self](notes{all: x.Notes()}, selfKey)
		me.StateDir = b.Env().StateDir()
		data, err := json.Marshal(me)
		x.SetNote(selfKey, string(data))
		return err
	}))
	return b
}

func TestAFolderOfFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	b := frozen(t, "newcomer", filepath.Join(t.TempDir(), "shared"))
	if status := b.sync(); status.Skipped != nil || len(status.Machines) != 2 || b.week().Used != 15 {
		t.Errorf("the status is %+v, and the week %v", status, b.week())
	}
	b.wantOutput(frozenOwn, frozenAll)
	b.wantRequests(counts{"laptop": 4, "box": 1})
	b.wantPoints(5)
}

func TestMachinesOfFormat1GoOnWhereTheyWere(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "shared")
	laptop, remote := frozen(t, "laptop", dir), frozen(t, "box", dir)
	remote.wantOutput(frozenOwn, frozenAll) // Its ledger has three requests twice.
	syncAll(laptop, remote)
	newcomer := frozen(t, "newcomer", dir)
	newcomer.sync()
	for _, b := range []*box{laptop, remote, newcomer} {
		b.wantOutput(frozenOwn, frozenAll)
		b.wantPoints(5)
	}
	if writers, _ := os.ReadDir(dir); len(writers) != 2 || len(laptop.sync().Sharing.Shared) != 2 {
		t.Errorf("two machines wrote as %v, and the laptop shares %+v", writers, laptop.sync().Sharing)
	}
	laptop.wantInFolder(map[string]bool{`"used":70`: false})
}
