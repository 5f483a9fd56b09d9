package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/state"
)

// revisionCursor counts the transactions that changed a page.
const revisionCursor = "revision"

// counts says what the ledger contained after the last write. It is kept in a file of
// its own, since a database that is damaged or gone cannot say what it has lost.
type counts struct {
	Revision int64 `json:"revision"`
	// Backfilled is the last revision that changed requests older than copyInterval.
	Backfilled int64 `json:"backfilled"`
	// Latest is the time of the latest request.
	Latest int64 `json:"latest"`
	// Covered names the files that were set aside while these counts were kept.
	Covered []string   `json:"covered,omitempty"`
	Days    []dayCount `json:"days"`
}

// A dayKey stands for the requests of a day, either this machine's or all the others'.
type dayKey struct {
	day    int64
	others bool
}

func dayOf(page, machine int64) dayKey { return dayKey{page / pagesPerDay, machine != thisMachine} }

type dayCount struct {
	Day      int64 `json:"day"`
	Others   bool  `json:"others,omitempty"`
	Requests int64 `json:"n"`
}

// written sums up the pages that a connection has written.
type written struct {
	gained map[dayKey]int64
	// earliest is the start of the earliest page, and latest the time of the latest request.
	earliest, latest int64
	// unrevised is set while the current transaction has yet to count as a revision.
	unrevised bool
}

// add takes note of a page that had so many requests, and now has entries, in order of time.
func (w *written) add(page, machine int64, had int, entries []*entry) {
	if w.gained == nil {
		w.gained = map[dayKey]int64{}
	}
	w.gained[dayOf(page, machine)] += int64(len(entries) - had)
	w.earliest, w.unrevised = min(cmp.Or(w.earliest, endOfTime), max(page*pageSpan, 1)), true
	if len(entries) > 0 {
		w.latest = max(w.latest, entries[len(entries)-1].at)
	}
}

// checkCounts fails if fewer requests were found than there should be, on a day that
// is wholly within a range of pages. That shows a block that is sound but out of date,
// as after a write that the disk lost, or a file that was put back beside a newer log.
func (d *db) checkCounts(first, last int64, found map[dayKey]int64) {
	for _, day := range d.expected {
		key := dayKey{day.Day, day.Others}
		if day.Day*pagesPerDay >= first && (day.Day+1)*pagesPerDay-1 <= last && found[key] < day.Requests+d.written.gained[key] {
			d.fail(fmt.Errorf("day %d lacks requests: %w", day.Day, sqlite3.CORRUPT))
		}
	}
}

func (d *db) countRevision() {
	if d.written.unrevised {
		d.written.unrevised = false
		d.setCursor(revisionCursor, d.cursor(revisionCursor)+1)
	}
}

// follow brings the counts up to a database's last commit. Unless they were right
// before it wrote, as they are not after a kill or a repair, it counts everything again.
func (c *counts) follow(d *db, wereRight bool, now time.Time) {
	c.Revision = d.cursor(revisionCursor)
	days := map[dayKey]int64{}
	if wereRight {
		maps.Copy(days, d.written.gained)
		for _, day := range c.Days {
			days[dayKey{day.Day, day.Others}] += day.Requests
		}
		c.Latest = max(c.Latest, d.written.latest)
	} else {
		d.pages(0, endOfTime, func(page, machine int64, entries []entry) {
			days[dayOf(page, machine)] += int64(len(entries))
			if len(entries) > 0 {
				c.Latest = max(c.Latest, entries[len(entries)-1].at)
			}
		})
	}
	if !wereRight || d.written.earliest < now.Add(-copyInterval).UnixMilli() {
		c.Backfilled = c.Revision
	}
	c.Days = nil
	for key, requests := range days {
		c.Days = append(c.Days, dayCount{key.day, key.others, requests})
	}
	slices.SortFunc(c.Days, func(a, b dayCount) int { return cmp.Compare(a.Day, b.Day) })
}

// loadCounts returns the counts, or none if they cannot be read. The next write then counts again.
func (l *Ledger) loadCounts() counts {
	saved, _ := state.Read[counts](state.In(l.env).LedgerCounts())
	return saved
}

func (l *Ledger) saveCounts(saved counts) {
	if err := state.Write(state.In(l.env).LedgerCounts(), saved); err != nil && !state.IsNewer(err) {
		l.Warn(err)
	}
}
