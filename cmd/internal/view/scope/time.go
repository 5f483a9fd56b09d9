package scope

import (
	"cmp"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/limitname"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// query reads the flags of the limit and of time.
func (f Flags) query(by ledger.By, snap usage.Snapshot) (q ledger.Query, err error) {
	key, known := limitname.Parse(f.Limit)
	if !known {
		return q, host.Usagef("--limit is %q, want %s", f.Limit, limitname.Choices)
	}
	var limits []usage.Key
	for _, limit := range snap.Limits {
		limits = append(limits, limit.Key)
	}
	q = ledger.Query{By: by, Limit: limitname.Among(limits, usage.Key(key))}
	if f.Until != "" {
		_, q.Until, err = moment("--until", f.Until, snap.Now)
		if err != nil {
			return q, err
		}
	}
	switch {
	case strings.EqualFold(strings.TrimSpace(f.Since), "all"):
	case f.Since != "":
		q.Since, _, err = moment("--since", f.Since, snap.Now)
	case f.Session != "": // a session is shown whole
	case f.Until != "", q.By.IsTime() && q.By != ledger.ByDay:
		// The current window would be one row, or none.
	case q.By == ledger.ByDay:
		q.Since = windowStart(snap, usage.SevenDay)
	default:
		q.Since = windowStart(snap, q.Limit)
	}
	if err == nil && !q.Until.IsZero() && !q.Since.Before(q.Until) {
		err = host.Usagef("--since %s is not before --until %s", f.Since, f.Until)
	}
	return q, err
}

// windowStart returns when a limit's window began or, if that is unknown, the
// time a window's length ago.
func windowStart(snap usage.Snapshot, key usage.Key) time.Time {
	if limit, found := snap.Limit(key); found && limit.Started() {
		return limit.Start()
	}
	return snap.Now.Add(-key.Length())
}

// moment reads a time. A day lasts from its local midnight to the next; anything
// else starts and ends at once.
func moment(flag, typed string, now time.Time) (start, end time.Time, err error) {
	value := strings.ToUpper(strings.TrimSpace(typed))
	if ago, ok := text.ParseSpan(value); ok {
		return now.Add(-ago), now.Add(-ago), nil
	}
	if at, ok := text.ParseTime(value, now.Location()); ok {
		return at, at, nil
	}
	day := map[string]time.Time{"TODAY": now, "YESTERDAY": now.AddDate(0, 0, -1)}[value]
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102"} {
		parsed, _ := time.Parse(layout, value)
		day = cmp.Or(day, parsed)
	}
	if day.IsZero() {
		return start, end, host.Hint(host.Usagef("%s is %q, want a span like 7d or a date like 2026-12-25", flag, typed),
			"a date starts with its year, and a span is like 90m, 3d20h or 2w; --since also takes all")
	}
	return midnight(day, 0, now.Location()), midnight(day, 1, now.Location()), nil
}

// midnight returns the first moment of the day that is some days after a date.
func midnight(date time.Time, days int, zone *time.Location) time.Time {
	at := time.Date(date.Year(), date.Month(), date.Day()+days, 0, 0, 0, 0, zone)
	if at.Hour() == 23 { // summer time skipped this midnight
		_, at = at.ZoneBounds()
	}
	return at
}
