package ledger

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/usage"
)

// takeReadings takes in the new rows of an account's history.
//
// A row can correct earlier ones of its window, by marking a second account or by
// showing that the clock ran ahead. Store.Readings makes those corrections, so
// such a window is taken from there again.
func (l *Ledger) takeReadings(d *db, store *usage.Store) {
	account := store.Account.Key
	cursor := "history of " + account // in bytes
	from := d.cursor(cursor)
	rows := d.inserter("INSERT OR IGNORE INTO readings", 5)
	add := func(r usage.Reading) { rows.add(account, string(r.Key), r.At.UnixMilli(), resetMillis(r), r.Used) }
	var (
		latest  = map[usage.Key]int64{}
		doubted []usage.Reading // one of each window
	)
	to, err := store.History(from, func(r usage.Reading) {
		if _, known := latest[r.Key]; !known && from > 0 {
			latest[r.Key] = d.number("SELECT ifnull(max(at), 0) FROM readings WHERE account = ? AND key = ?", account, string(r.Key))
		}
		at := r.At.UnixMilli()
		if (r.SecondAccount || r.Machine == "" && at < latest[r.Key]) && !slices.ContainsFunc(doubted, r.SameWindow) {
			doubted = append(doubted, r)
		}
		if !r.SecondAccount {
			latest[r.Key] = max(latest[r.Key], at)
			add(r)
		}
	})
	rows.flush()
	if err == nil {
		err = retakeWindows(d, store, doubted, add)
		rows.flush()
	}
	if err != nil {
		l.Warn(err)
	} else if to != from {
		d.setCursor(cursor, to)
	}
}

// retakeWindows replaces the stored readings of some windows with the corrected history's.
func retakeWindows(d *db, store *usage.Store, windows []usage.Reading, add func(usage.Reading)) error {
	const ofWindow = " FROM readings WHERE account = ? AND key = ? AND abs(resets_at - ?) <= ?"
	args := func(r usage.Reading) []any {
		return []any{store.Account.Key, string(r.Key), resetMillis(r), int64(rise.ResetJitter / time.Millisecond)}
	}
	// A second account's later readings find nothing to correct, and must not cost a read of the whole history.
	windows = slices.DeleteFunc(windows, func(r usage.Reading) bool {
		return resetMillis(r) == 0 || d.number("SELECT 1"+ofWindow+" LIMIT 1", args(r)...) == 0
	})
	if len(windows) == 0 {
		return nil
	}
	all, err := store.Readings()
	if err != nil {
		return err
	}
	d.begin()
	for _, window := range windows {
		d.exec("DELETE"+ofWindow, args(window)...)
	}
	for _, r := range all {
		if !r.SecondAccount && slices.ContainsFunc(windows, r.SameWindow) {
			add(r)
		}
	}
	return nil
}

// resetMillis returns a reading's reset time as the ledger stores it, which is 0 outside a window.
func resetMillis(r usage.Reading) int64 {
	if r.Absent || r.ResetsAt.IsZero() {
		return 0
	}
	return r.ResetsAt.UnixMilli()
}
