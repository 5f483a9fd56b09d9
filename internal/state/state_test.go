package state

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
)

type note struct {
	N int `json:"n"`
}

func TestAnyIDNamesOneFileInItsFolder(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		id := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-z./\\:]{0,70}`)).Draw(t, "id")
		if name := Name(id); !filepath.IsLocal(name) || filepath.Base(name) != name || len(name) > 64 {
			t.Fatalf("Name(%q) = %q", id, name)
		}
	})
}

func TestADamagedFileReadsAsZero(t *testing.T) {
	m := testkit.NewMachine(t)
	for _, contents := range []string{"", `{"v":1,"n":5`, `{"n":5}`, `{"v":2,"n":5}`, `{"v":1,"n":"5"}`, `{"v":1,"n":5}}`} {
		if got, err := Read[note](original.At(m.Write("note.json", contents))); err == nil || got != (note{}) {
			t.Errorf("%q read as %v, %v", contents, got, err)
		}
	}
}

func TestWriteLeavesOnlyTheNewFile(t *testing.T) {
	file := original.At(filepath.Join(t.TempDir(), "new", "note.json"))
	if err := errors.Join(Write(file, note{1}), Write(file, note{2})); err != nil {
		t.Fatal(err)
	}
	if got, err := Read[note](file); got.N != 2 {
		t.Errorf("read %v, %v", got, err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(file.Path)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestAHalfWrittenRowCostsOnlyItself(t *testing.T) {
	file := original.At(testkit.NewMachine(t).Write("log.jsonl", `{"v":1,"n":1}`+"\n"+`{"v":1,"n`))
	var got []note
	keep := func(n note) { got = append(got, n) }
	offset, err := Scan(file, 0, keep)
	err = errors.Join(err, Append(file, note{3}, note{4}))
	_, again := Scan(file, offset, keep)
	err = errors.Join(err, again)
	if err != nil || !slices.Equal(got, []note{{1}, {3}, {4}}) {
		t.Errorf("read %v, %v", got, err)
	}
}

func TestAppendsAtOnceAreAllKept(t *testing.T) {
	const writers, each = 8, 250
	file := original.At(filepath.Join(t.TempDir(), "log.jsonl"))
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			for n := range each {
				if err := Append(file, note{n}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	if got, err := Records[note](file); err != nil || len(got) != writers*each {
		t.Errorf("%d of %d records are there, with error %v", len(got), writers*each, err)
	}
}

func TestTrimKeepsTheNewestWholeRecords(t *testing.T) {
	file := original.At(filepath.Join(t.TempDir(), "log.jsonl"))
	for n := 10; n < 100; n++ {
		if err := errors.Join(Append(file, note{n}), Trim(file, 200)); err != nil {
			t.Fatal(err)
		}
	}
	got, err := Records[note](file)
	if err != nil || len(got) < 6 || len(got) > 13 || got[0].N != 100-len(got) {
		t.Errorf("kept %v, %v", got, err)
	}
}

func TestALockHasOneHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "a.lock")
	for range 2 {
		unlock, err := Lock(path, 0)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Lock(path, time.Millisecond); !errors.Is(err, ErrBusy) {
			t.Errorf("a second holder got %v, want ErrBusy", err)
		}
		unlock()
	}
}
