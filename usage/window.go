package usage

import (
	"slices"
	"time"
)

// Window is one window of one limit, as the history has it.
type Window struct {
	// Reading is the window's last.
	Reading
	// StartsAt is a window's length before the first reset time that was reported for it.
	StartsAt time.Time
	// RanOutAt is the time of its first reading of 100 or more, or zero.
	RanOutAt time.Time
}

// Windows is a list of windows in the order they first appeared.
type Windows []Window

// Add counts in the next reading, and returns the index of its window, or -1
// for a reading that belongs to none. A window whose reset moves stays one window.
func (w *Windows) Add(r Reading) int {
	if r.Absent || r.ResetsAt.IsZero() {
		return -1
	}
	i := w.index(r)
	if i < 0 {
		i, *w = len(*w), append(*w, Window{StartsAt: r.ResetsAt.Add(-r.Key.Length())})
	}
	window := &(*w)[i]
	window.Reading = r
	if r.Used >= 100 && window.RanOutAt.IsZero() {
		window.RanOutAt = r.At
	}
	return i
}

// index returns the index of a reading's window, or -1 if that is new.
func (w Windows) index(r Reading) int {
	// This many windows reach back to the start of a week, across its 5-hour windows and caps.
	const recent = 200
	first, latest := max(len(w)-recent, 0), -1
	for i, window := range slices.Backward(w[first:]) {
		if window.SameWindow(r) {
			return first + i
		}
		if window.Key == r.Key && !window.SecondAccount && (latest < 0 || window.At.After(w[latest].At)) {
			latest = first + i
		}
	}
	if latest >= 0 && !r.SecondAccount && r.Continues(w[latest].Reading) {
		return latest
	}
	return -1
}
