package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/usage"
)

// A fall of more points than this is a reset or a change of plan. A smaller one
// is two sources that round or lag differently.
const realFall = 5

// A rise is what a limit gained after one time and up to another. One of 0 points
// is a stretch in which it was watched and did not move.
type rise struct {
	from, to int64
	points   float64
}

// meter is the course of one limit.
type meter struct {
	rises   []rise        // in order, and not overlapping
	windows usage.Windows // by reset
	// first is the earliest reading. What it shows was used before anybody watched.
	first usage.Reading
	moved int64 // the end of the last rise above 0
}

// readings returns those of an account's limit that bear on the time between
// since and until: the windows at both ends whole, and one reading before them.
func (d *db) readings(account string, key usage.Key, since, until int64) (readings []usage.Reading) {
	margin := (key.Length() + time.Hour).Milliseconds()
	d.each(`SELECT at, resets_at, used FROM readings WHERE account = ?1 AND key = ?2 AND at <= ?4
		AND at >= (SELECT ifnull(max(at), 0) FROM readings WHERE account = ?1 AND key = ?2 AND at < ?3)
		ORDER BY at, resets_at, used`, func(row *sqlite3.Stmt) {
		r := usage.Reading{Key: key, At: time.UnixMilli(row.ColumnInt64(0)), Used: row.ColumnFloat(2)}
		if resets := row.ColumnInt64(1); resets != 0 {
			r.ResetsAt = time.UnixMilli(resets)
		}
		readings = append(readings, r)
	}, account, string(key), since-margin, until+margin)
	return readings
}

// follow finds the rises in readings, which are in order of time. A window counts
// from 0 at its start, except the very first, which counts from its first reading.
func follow(readings []usage.Reading) (m meter) {
	var (
		levels     []float64 // the highest figure of each window
		from, ends int64     // where the next rise starts, and when the current window resets
	)
	watch := func(to int64) {
		if to = min(to, ends); to > from {
			m.rises = append(m.rises, rise{from, to, 0})
			from = to
		}
	}
	for n, r := range readings {
		at := r.At.UnixMilli()
		i := m.windows.Add(r)
		if i == len(levels) {
			levels = append(levels, 0)
			start := min(windowStart(r)-1, at)
			watch(start)
			from = max(from, start)
			if r.Used == 0 {
				from = at
			}
		}
		switch {
		case i < 0:
			watch(at)
			ends = 0
			continue
		case n == 0:
			m.first = r
			levels[i], from = r.Used, at
		case r.Used > levels[i]:
			m.rises = append(m.rises, rise{from, at, r.Used - levels[i]})
			levels[i], from, m.moved = r.Used, at, at
		case levels[i]-r.Used > realFall, r.Used == 0 && levels[i] > 1:
			levels[i], from = r.Used, at
		}
		ends = r.ResetsAt.UnixMilli()
	}
	watch(ends)
	slices.SortFunc(m.windows, func(a, b usage.Window) int { return a.ResetsAt.Compare(b.ResetsAt) })
	return m
}

func windowStart(r usage.Reading) int64 { return r.ResetsAt.Add(-r.Key.Length()).UnixMilli() }

// window returns the window that a time is in. After an early reset two overlap,
// and the later one holds.
func (m *meter) window(at int64) (usage.Window, bool) {
	after, _ := slices.BinarySearchFunc(m.windows, at+1, func(w usage.Window, at int64) int { return cmp.Compare(windowStart(w.Reading), at) })
	if after == 0 || m.windows[after-1].ResetsAt.UnixMilli() < at {
		return usage.Window{}, false
	}
	return m.windows[after-1], true
}
