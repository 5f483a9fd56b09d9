package machines

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

// conflictName renames a file as Syncthing, Dropbox, rclone or a file manager does.
func conflictName(name string, kind int) string {
	stem := strings.TrimSuffix(name, ".gz")
	return []string{
		stem + ".sync-conflict-20261225-120000-ABCDEFG.gz", stem + " (box's conflicted copy 2026-12-25).gz",
		name + ".conflict1", strings.Replace(name, "/", " 2/", 1),
	}[kind]
}

func TestFilesCanArriveInAnyWay(t *testing.T) {
	// Two machines work in three rounds, and each round leaves a version of their files.
	source := t.TempDir()
	laptop, remote := newBox(t, "laptop", source), newBox(t, "remote", source)
	type version struct{ name, contents string }
	var versions []version
	want := counts{}
	for round := range 3 {
		for i, b := range []*box{laptop, remote} {
			b.Now = testkit.Noon().Add(time.Duration(2*round+i) * 5 * time.Hour)
			want[b.cfg.Sync.Machine] += b.work(uint64(2*round+i), 4*time.Hour)
			b.read(float64(5 * (2*round + i)))
			b.sync()
		}
		all := files(t, source, contentsOf)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			versions = append(versions, version{name, all[name]})
		}
	}
	remote.wantRequests(want)
	final, wantTable := files(t, source, contentsOf), remote.table(ledger.ByMachine)
	if math.Abs(wantTable.Total.Points-25) > 1e-9 {
		t.Fatalf("the readings rose by 25, and the table is %+v", wantTable)
	}

	testkit.Check(t, func(r *rapid.T) {
		reader := newBox(t, "reader", t.TempDir())
		reader.Now = remote.Now
		dir, arrivals := reader.cfg.Sync.Dir, 0
		arrive := func(name, contents string) {
			if kind := rapid.IntRange(-4, 3).Draw(r, "conflict"); kind >= 0 {
				name = conflictName(name, kind)
			}
			put(t, dir, name, contents)
			arrivals++ // Sync programs keep a file's time, which can go backward.
			must(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, testkit.Noon().Add(-time.Duration(arrivals)*time.Second)))
			if rapid.IntRange(0, 2).Draw(r, "merge") == 2 {
				reader.sync()
			}
		}
		early := func(most int) {
			for _, v := range rapid.SliceOfN(rapid.SampledFrom(versions), 0, most).Draw(r, "versions") {
				arrive(v.name, v.contents[:min(len(v.contents), rapid.IntRange(0, 2*len(v.contents)).Draw(r, "length"))])
			}
		}
		early(6)
		for _, name := range rapid.Permutation(slices.Sorted(maps.Keys(final))).Draw(r, "order") {
			arrive(name, final[name])
		}
		reader.sync()
		early(3)
		reader.sync()

		if got := reader.table(ledger.ByMachine); !reflect.DeepEqual(got, wantTable) {
			r.Fatalf("the table is\n%+v\nwant\n%+v", got, wantTable)
		}
		if limit, _ := reader.store().Read(usage.Query{}).Limit(usage.SevenDay); limit.Used != 25 {
			r.Fatalf("the weekly limit is %v", limit)
		}
	})
}
