package pace

import "time"

// Week is the time that counts in a weekly window. The zero Week counts all of it.
type Week struct {
	// Off marks the days that do not count, by time.Weekday.
	Off [7]bool
	// From and To are the hours that count, by the wall clock. If To is not
	// after From, they run into the next day.
	From, To time.Duration
}

// Between returns the working time from start to end, in start's time zone.
func (w Week) Between(start, end time.Time) time.Duration {
	if w == (Week{}) {
		return max(end.Sub(start), 0)
	}
	to := w.To
	if to <= w.From {
		to += 24 * time.Hour
	}
	year, month, first := start.Date()
	clock := func(day int, since time.Duration) time.Time {
		return time.Date(year, month, day, 0, int(since.Minutes()), 0, 0, start.Location())
	}
	var total time.Duration
	for day := first - 1; clock(day, w.From).Before(end); day++ {
		if !w.Off[clock(day, 12*time.Hour).Weekday()] {
			opens, closes := clock(day, w.From).Sub(start), clock(day, to).Sub(start)
			total += max(min(closes, end.Sub(start))-max(opens, 0), 0)
		}
	}
	return total
}
