// Package calendar divides a week into local days, also across a change of daylight time.
package calendar

import (
	"time"

	"github.com/glidepath/glidepath/usage/pace"
)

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
func DayShare(w pace.Week, start, reset time.Time) float64 {
	if w.Between(start, reset) == 0 {
		w = pace.Week{}
	}
	return min(float64(w.Between(start, DayStart(start, 1)))/float64(w.Between(start, reset)), 1)
}

// NextDay returns the first midnight or weekly reset after now that brings a day with a share.
func NextDay(w pace.Week, now, reset time.Time) time.Time {
	const week = 7
	for days := 0; days <= week; days++ {
		start, end := DayStart(now, days), DayStart(now, days+1)
		until := reset
		if !reset.After(start) {
			until = reset.AddDate(0, 0, week)
		}
		switch {
		case days > 0 && DayShare(w, start, until) > 0:
			return start
		case reset.After(start) && reset.Before(end) && w.Between(start, end) > 0:
			return reset.In(now.Location())
		}
	}
	return reset.In(now.Location())
}
