package ledger

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestTheCacheChangesNoAnswer(t *testing.T) {
	newRig(t).exchange(func(x *Exchange) {
		var records []Record
		for i := range int64(40) {
			records = append(records, Record{ID: i, At: i * pageSpan / 2})
		}
		x.Import("box", records)
		testkit.Check(t, func(rt *rapid.T) {
			// Empty chunks take up room, so that the cache runs full.
			x.d.cache = cache{chunks: make([][]entry, maxChunks-rapid.IntRange(0, 4).Draw(rt, "room"))}
			for range 6 {
				first := rapid.Int64Range(0, 22).Draw(rt, "first")
				last := rapid.Int64Range(first-2, 22).Draw(rt, "last")
				var got, want []int64
				x.d.entries(first, last, func(e *entry) { got = append(got, e.id) })
				x.d.merged(first, last, func(e *entry) { want = append(want, e.id) })
				if !slices.Equal(got, want) {
					rt.Fatalf("got %v, want %v", got, want)
				}
			}
		})
	})
}
