package ledger

import (
	"os"
	"time"

	"github.com/glidepath/glidepath/usage"
)

// takeReadings takes in the new lines of an account's history.
func (l *Ledger) takeReadings(d *db, store *usage.Store) {
	account := store.Account.Key
	cursor := "history of " + account // in bytes
	from := d.cursor(cursor)
	if info, err := os.Stat(store.Dir().History().Path); err != nil || info.Size() < from {
		from = 0
	}
	rows := d.inserter("INSERT OR IGNORE INTO readings", 5)
	latest, removed := map[usage.Key]int64{}, map[usage.Key]int64{}
	to, err := store.History(from, func(r usage.Reading) {
		key, at, resets := string(r.Key), r.At.UnixMilli(), int64(0)
		if !r.Absent && !r.ResetsAt.IsZero() {
			resets = r.ResetsAt.UnixMilli()
		}
		const slack = int64(2 * time.Minute / time.Millisecond)
		if r.SecondAccount {
			// The window's first readings were stored before it was known to be another account's.
			if removed[r.Key] != resets {
				removed[r.Key] = resets
				rows.flush()
				d.begin()
				d.exec("DELETE FROM readings WHERE account = ? AND key = ? AND abs(resets_at - ?) <= ?", account, key, resets, slack)
			}
			return
		}
		if _, known := latest[r.Key]; !known && from > 0 {
			latest[r.Key] = d.number("SELECT ifnull(max(at), 0) FROM readings WHERE account = ? AND key = ?", account, key)
		}
		// Lower figures of this window that came earlier but are dated later were
		// taken while the clock was ahead. They get this one's time, as in Store.Readings.
		if r.Machine == "" && latest[r.Key] > at+slack {
			rows.flush()
			d.begin()
			d.exec(`UPDATE OR REPLACE readings SET at = ?3 WHERE account = ?1 AND key = ?2
				AND at > ?3 + ?4 AND at <= ?5 AND abs(resets_at - ?6) <= ?4 AND used < ?7`, account, key, at, slack, latest[r.Key], resets, r.Used)
		}
		latest[r.Key] = max(latest[r.Key], at)
		rows.add(account, key, at, resets, r.Used)
	})
	rows.flush()
	if err != nil {
		l.Warn(err)
	}
	if to != from {
		d.setCursor(cursor, to)
	}
}
