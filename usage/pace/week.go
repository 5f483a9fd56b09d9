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

// DayStart returns when the local day begins that is so many days after t's.
func DayStart(t time.Time, days int) time.Time {
	year, month, day := t.Date()
	noon := time.Date(year, month, day+days, 12, 0, 0, 0, t.Location())
	start := time.Date(year, month, day+days, 0, 0, 0, 0, t.Location())
	if start.Day() != noon.Day() { // daylight time skips this midnight
		_, start = start.ZoneBounds()
	}
	return start
}

// DayShare returns the share that a day, given by its start, has of the working
// time from then to a reset. Where none is left, all time counts.
func (w Week) DayShare(start, reset time.Time) float64 {
	if w.Between(start, reset) == 0 {
		w = Week{}
	}
	return min(float64(w.Between(start, DayStart(start, 1)))/float64(w.Between(start, reset)), 1)
}

// NextDay returns the first midnight or weekly reset after now that brings a day with a share.
func (w Week) NextDay(now, reset time.Time) time.Time {
	const week = 7
	for days := 0; days <= week; days++ {
		start, end := DayStart(now, days), DayStart(now, days+1)
		until := reset
		if !reset.After(start) {
			until = reset.AddDate(0, 0, week)
		}
		switch {
		case days > 0 && w.DayShare(start, until) > 0:
			return start
		case reset.After(start) && reset.Before(end) && w.Between(start, end) > 0:
			return reset.In(now.Location())
		}
	}
	return reset.In(now.Location())
}
