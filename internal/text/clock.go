package text

import (
	"strings"
	"sync/atomic"
	"time"
)

// Every time of day that a person or the model reads is spelled in this file,
// to the nearest minute, because sources give one reset as 14:19:59 and as
// 14:20:00. A view that lists past events truncates their times to the minute
// first, so that none appears to lie in the future.

// twelveHour belongs to the process, as its time zone does.
var twelveHour atomic.Bool

// UseTwelveHourClock chooses between "2:20pm" and "14:20" for the whole process.
// Only a program's entry point calls it, through the config's UseClock.
func UseTwelveHourClock(on bool) { twelveHour.Store(on) }

// TimeOfDay spells t in its own time zone: "14:20" or "2:20pm".
func TimeOfDay(t time.Time) string {
	if twelveHour.Load() {
		return t.Round(time.Minute).Format("3:04pm")
	}
	return t.Round(time.Minute).Format("15:04")
}

// Format spells t for a column, by a layout of package time in which "15:04"
// stands for the time of day on the user's clock. That is as wide at every hour.
func Format(t time.Time, layout string) string {
	t = t.Round(time.Minute)
	before, after, found := strings.Cut(layout, "15:04")
	if !found || !twelveHour.Load() {
		return t.Format(layout)
	}
	clock := TimeOfDay(t)
	return t.Format(before) + strings.Repeat(" ", len("12:00am")-len(clock)) + clock + t.Format(after)
}

// Clock spells t in now's time zone: "14:20" when it is near, "Tue 08:00"
// within a week, else "Jan 2 08:00".
func Clock(t, now time.Time) string {
	t = t.Round(time.Minute).In(now.Location())
	away := t.Sub(now).Abs()
	switch {
	case away < 6*time.Hour, away < 24*time.Hour && t.Day() == now.Day():
		return TimeOfDay(t)
	case away <= 7*24*time.Hour:
		return t.Format("Mon ") + TimeOfDay(t)
	}
	return t.Format("Jan 2 ") + TimeOfDay(t)
}
