package text

import (
	"strings"
	"time"
)

// Clock is how the user wants times of day: "12h" for "2:20pm", and otherwise "14:20".
//
// Every time of day that a person or the model reads is spelled here, to the nearest
// minute, because sources give one reset as 14:19:59 and as 14:20:00. A view that lists past
// events truncates their times to the minute first, so that none appears to lie in the future.
type Clock string

// TimeOfDay spells t in its own time zone.
func (c Clock) TimeOfDay(t time.Time) string {
	if c == "12h" {
		return t.Round(time.Minute).Format("3:04pm")
	}
	return t.Round(time.Minute).Format("15:04")
}

// Format spells t for a column, by a layout of package time in which "15:04"
// stands for the time of day. That is as wide at every hour.
func (c Clock) Format(t time.Time, layout string) string {
	t = t.Round(time.Minute)
	before, after, found := strings.Cut(layout, "15:04")
	if !found || c != "12h" {
		return t.Format(layout)
	}
	clock := c.TimeOfDay(t)
	return t.Format(before) + strings.Repeat(" ", len("12:00am")-len(clock)) + clock + t.Format(after)
}

// When spells t in now's time zone: "14:20" when it is near, "Tue 08:00"
// within a week, else "Jan 2 08:00".
func (c Clock) When(t, now time.Time) string {
	t = t.Round(time.Minute).In(now.Location())
	away := t.Sub(now).Abs()
	switch {
	case away < 6*time.Hour, away < 24*time.Hour && t.Day() == now.Day():
		return c.TimeOfDay(t)
	case away <= 7*24*time.Hour:
		return t.Format("Mon ") + c.TimeOfDay(t)
	}
	return t.Format("Jan 2 ") + c.TimeOfDay(t)
}
