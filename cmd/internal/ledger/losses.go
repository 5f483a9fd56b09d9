package ledger

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/text"
)

// A repair notes how many requests a day had, up to a time. Whatever the ledger
// holds less than that is missing, so a loss ends by itself when its requests come
// back from a transcript, from the shared folder or from another damaged file.

// uncountedCursor, with a damaged file's name, holds the time before which it may have lost any number of requests.
const uncountedCursor = "uncounted loss in "

const dayLength = pagesPerDay * pageSpan

// Missing says what damage has cost. Its zero value is nothing.
type Missing struct {
	// Requests is how many are missing at least. They were made between From and To.
	Requests int64
	From, To time.Time
	// Unnamed requests are counted, but their session, project and account are lost.
	Unnamed int64
	// Uncounted is the path of a damaged file that cannot tell how many requests it
	// lost. They were made before UncountedBefore.
	Uncounted       string
	UncountedBefore time.Time
}

// Missing returns what is missing from one time to another. Zero leaves that end open.
func (v *View) Missing(since, until time.Time) (m Missing) {
	d, from, to := v.db, int64(0), int64(endOfTime)
	if !since.IsZero() {
		from = max(since.UnixMilli(), 0)
	}
	if !until.IsZero() {
		to = until.UnixMilli() - 1
	}
	worst := map[dayKey]int64{}
	d.eachLoss(from/dayLength, to/dayLength, func(day dayKey, until, _, missing int64) {
		if missing > worst[day] && until >= from {
			m.Requests += missing - worst[day]
			worst[day] = missing
			m.From = cmp.Or(m.From, time.UnixMilli(day.day*dayLength))
			m.To = time.UnixMilli(max(m.To.UnixMilli(), min((day.day+1)*dayLength, until, v.now.UnixMilli())))
		}
	})
	if d.number("SELECT count(*) FROM sessions WHERE name = ?", lostSession) > 0 {
		d.entries(from/pageSpan, to/pageSpan, func(e *entry) {
			if e.at >= from && e.at <= to && d.thread(e.thread).isUnnamed() {
				m.Unnamed++
			}
		})
	}
	d.each("SELECT name, value FROM cursors WHERE name GLOB ? AND value > ? ORDER BY value", func(row *sqlite3.Stmt) {
		// Nothing can ever show that such a loss is made good, so it ends when the user deletes the file.
		path := filepath.Join(filepath.Dir(v.ledger.path()), strings.TrimPrefix(row.ColumnText(0), uncountedCursor))
		if _, err := os.Stat(path); err == nil {
			m.Uncounted, m.UncountedBefore = path, time.UnixMilli(row.ColumnInt64(1))
		}
	}, uncountedCursor+"*", from)
	return m
}

// Sentence says what is missing, or is "". now gives the time zone and the year.
func (m Missing) Sentence(clock text.Clock, now time.Time) string {
	date := func(t time.Time) string {
		if t = t.In(now.Location()); t.Year() != now.Year() {
			return clock.Format(t, "Jan 02 2006 15:04")
		}
		return clock.Format(t, "Jan 02 15:04")
	}
	var parts []string
	if m.Requests > 0 {
		parts = append(parts, fmt.Sprintf("at least %s made between %s and %s", text.Count(int(m.Requests), "request"), date(m.From), date(m.To)))
	}
	if m.Uncounted != "" {
		parts = append(parts, fmt.Sprintf("any requests from before %s that could not be read from %s", date(m.UncountedBefore), filepath.Base(m.Uncounted)))
	}
	if m.Unnamed > 0 {
		parts = append(parts, fmt.Sprintf("the session and project of %s, listed as %s", text.Count(int(m.Unnamed), "request"), Unknown))
	}
	if parts == nil {
		return ""
	}
	return "Missing since the ledger was damaged: " + strings.Join(parts, "; ") + "."
}

func (d *db) addLoss(day dayKey, until, requests int64) {
	d.exec("INSERT OR IGNORE INTO losses VALUES (?, ?, ?, ?)", day.day, day.others, until, requests)
}

// eachLoss calls each for the losses of a range of days, oldest first, with how many requests each still lacks.
func (d *db) eachLoss(first, last int64, each func(day dayKey, until, requests, missing int64)) {
	d.each("SELECT day, others, until, requests FROM losses WHERE day BETWEEN ? AND ? ORDER BY day", func(row *sqlite3.Stmt) {
		day, until, requests := dayKey{row.ColumnInt64(0), row.ColumnBool(1)}, row.ColumnInt64(2), row.ColumnInt64(3)
		missing := requests
		d.pages(day.day*pagesPerDay, (day.day+1)*pagesPerDay-1, func(page, machine int64, entries []entry) {
			for i := range entries {
				if dayOf(page, machine) == day && entries[i].at <= until {
					missing--
				}
			}
		})
		each(day, until, requests, missing)
	}, first, last)
}

// forgetMadeGood removes the losses of which nothing is missing any more.
func (d *db) forgetMadeGood() {
	var rows [][]any
	d.eachLoss(0, endOfTime, func(day dayKey, until, requests, missing int64) {
		if missing <= 0 {
			rows = append(rows, []any{day.day, day.others, until, requests})
		}
	})
	for _, row := range rows {
		d.begin()
		d.exec("DELETE FROM losses WHERE (day, others, until, requests) = (?, ?, ?, ?)", row...)
	}
	d.commit()
}

// boundUncounted ends the uncounted losses where the transcripts that were just read begin.
func (d *db) boundUncounted() {
	d.exec(`UPDATE cursors SET value = oldest FROM (SELECT min(modified) / 1000 AS oldest FROM files WHERE size >= 0)
		WHERE name GLOB ? AND value > oldest`, uncountedCursor+"*")
}
