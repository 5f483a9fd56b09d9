package quota

import (
	"slices"
	"time"
)

// Window is one window of one limit, as the history has it.
type Window struct {
	// Reading is the window's last.
	Reading
	// RanOutAt is the time of its first reading of 100 or more, or zero.
	RanOutAt time.Time
	// moved is how much later the reset is than it was at first.
	moved time.Duration
}

// Start returns when the window began, also if its reset has moved since.
func (w Window) Start() time.Time { return w.ResetsAt.Add(-w.moved - w.Key.Length()) }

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
		i, *w = len(*w), append(*w, Window{Reading: r})
	}
	window := &(*w)[i]
	if !r.SameWindow(window.Reading) {
		window.moved += r.ResetsAt.Sub(window.ResetsAt)
	}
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
