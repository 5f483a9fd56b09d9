package usage

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/state"
)

// History calls each for every change of a figure, in the order they were
// stored, and returns an offset. Given that, a later call goes on from there.
func (s *Store) History(offset int64, each func(Reading)) (int64, error) {
	if _, p, _ := s.loadAll(s.env.Now()); len(p.changes) > 0 {
		_, err := s.update(lockTimeout, func(*stored) []Reading { return nil })
		state.LogFault(s.env, "store", err)
	}
	return state.Scan(s.Dir().History(), offset, each)
}

// Window is one window of one limit, as the history has it.
type Window struct {
	// Reading is the window's last.
	Reading
	// RanOutAt is the time of its first reading of 100 or more, or zero.
	RanOutAt time.Time
}

// Windows is a list of windows in the order they first appeared.
type Windows []Window

// Add counts in the next reading, and returns the index of its window, or -1
// for a reading that belongs to none.
func (w *Windows) Add(r Reading) int {
	if r.Absent || r.ResetsAt.IsZero() {
		return -1
	}
	// Enough to reach the start of a week across its 5-hour windows and caps.
	const recent = 200
	first := max(len(*w)-recent, 0)
	i := len(*w)
	for j, window := range slices.Backward((*w)[first:]) {
		if window.SameWindow(r) {
			i = first + j
			break
		}
	}
	if i == len(*w) {
		*w = append(*w, Window{})
	}
	window := &(*w)[i]
	if window.Reading = r; r.Used >= 100 && window.RanOutAt.IsZero() {
		window.RanOutAt = r.At
	}
	return i
}
