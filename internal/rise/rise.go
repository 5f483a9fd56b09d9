// Package rise is the one place that works out how far a limit has risen. It is
// pure, and a Counter can be stored as JSON.
//
// Sources round and lag differently, so a rise counts from the highest figure
// so far, and a dip counts for nothing. A fall of more than RealFall is an early
// reset. A reset time that moves before it has come, with no such fall, belongs
// to the same window.
package rise

import "time"

const (
	// RealFall is the most points by which a figure can fall without having been reset.
	RealFall = 5
	// ResetJitter is how far two reports of one reset time can be apart.
	ResetJitter = 2 * time.Minute
	// After this many rises since a fall, a jump to the old figure is real use.
	risesToSettle = 20
)

// Kind says how a reading relates to those before it.
type Kind int

// The kinds of reading.
const (
	// First is the first reading. Nobody saw it rise, so it has no points.
	First Kind = iota
	// Same continues the window, whose reset time may have moved.
	Same
	// NewWindow begins a window, on time or early. All of its figure is points.
	NewWindow
	// Fell is a real fall under an unchanged reset time. The plan may have grown, so it has no points.
	Fell
	// Returned goes back to the figure from before the last early reset, and counts from there.
	Returned
	// Outdated is older than what has been counted, and says nothing new.
	Outdated
)

// Change is what one reading adds.
type Change struct {
	Kind Kind
	// Points is how far the limit rose. It is never negative.
	Points float64
}

// Peak is the highest figure of a window, in percent.
type Peak struct {
	Used float64 `json:"used"`
	// ResetsAt is zero for a window that has not started.
	ResetsAt time.Time `json:"resets_at,omitzero"`
}

// Counter follows one limit of one account. The zero value has seen no reading.
type Counter struct {
	Peak
	// At dates the newest reading, and Since the last one that showed a reset.
	At    time.Time `json:"at,omitzero"`
	Since time.Time `json:"since,omitzero"`
	// Before is the peak that the last early reset ended. A slow reply can bring
	// it back, which must not count as a rise.
	Before Peak `json:"before,omitzero"`
	// Rises counts the rises since Before was set.
	Rises int `json:"rises,omitempty"`
}

// Add takes in a reading of a limit whose windows have a length. Adding the same
// reading again adds no points. Leave out absent limits and other accounts' readings.
func (c *Counter) Add(length time.Duration, used float64, resetsAt, at time.Time) Change {
	next := Peak{used, resetsAt}
	change := Change{Kind: c.kindOf(length, next, at)}
	switch change.Kind {
	case Outdated:
		return change
	case First:
		c.Peak = next
	case NewWindow, Fell:
		if change.Kind == NewWindow {
			change.Points = used
		}
		// A second fall in a row leaves Before at the figure that could still come back.
		if change.Kind == NewWindow || !c.mayReturn() || !SameReset(c.Before.ResetsAt, resetsAt) {
			c.Before = c.Peak
		}
		if !c.Before.ResetsAt.After(at) {
			c.Before = Peak{}
		}
		c.Peak, c.Since, c.Rises = next, at, 0
	case Returned:
		c.Peak, c.Before = c.Before, c.Peak
		if SameReset(c.Before.ResetsAt, resetsAt) {
			c.Before = Peak{}
		}
		fallthrough
	case Same:
		change.Points = max(used-c.Used, 0)
		c.Peak = Peak{max(used, c.Used), resetsAt}
		if change.Points > 0 && c.mayReturn() {
			c.Rises++
		}
	}
	if at.After(c.At) {
		c.At = at
	}
	return change
}

func (c *Counter) kindOf(length time.Duration, next Peak, at time.Time) Kind {
	same, fell := SameReset(c.ResetsAt, next.ResetsAt), IsFall(c.Used, next.Used)
	switch {
	case c.At.IsZero() && c.Peak == Peak{}:
		return First
	case at.Before(c.Since), at.Before(c.At) && (fell || !same):
		return Outdated
	case !same && !next.ResetsAt.IsZero() && !next.ResetsAt.After(at) && next.ResetsAt.Before(c.ResetsAt):
		return Outdated // Its window is over, and the next one has been seen.
	case c.returns(next, same):
		return Returned
	case same && fell:
		return Fell
	case same, Moved(length, c.Peak, next, at):
		return Same
	}
	return NewWindow
}

func (c *Counter) mayReturn() bool { return !c.Before.ResetsAt.IsZero() && c.Rises < risesToSettle }

// returns reports whether a reading belongs to Before and not to the current peak.
func (c *Counter) returns(next Peak, sameReset bool) bool {
	switch {
	case c.Before.ResetsAt.IsZero() || !SameReset(c.Before.ResetsAt, next.ResetsAt):
		return false
	case sameReset:
		return c.mayReturn() && next.Used >= c.Before.Used-1 && next.Used-c.Used > RealFall // Sources can be a point apart.
	}
	return !IsFall(c.Before.Used, next.Used)
}

// SameReset reports whether two reports give the same reset time.
func SameReset(a, b time.Time) bool { return a.Sub(b).Abs() <= ResetJitter }

// IsFall reports whether a figure went down by more than sources can disagree.
func IsFall(from, to float64) bool { return from-to > RealFall || to == 0 && from > 1 }

// Moved reports whether next, which was read at a time and has another reset
// time than last, is still last's window.
func Moved(length time.Duration, last, next Peak, at time.Time) bool {
	if last.ResetsAt.IsZero() || next.ResetsAt.IsZero() || IsFall(last.Used, next.Used) {
		return false
	}
	// A window that follows another resets a whole length later. One that would overlap it by a
	// day is therefore the same, even if the move was seen only after the old reset time.
	later := next.ResetsAt.Sub(last.ResetsAt)
	if later < length-24*time.Hour {
		return true
	}
	// The clocks can differ a little, so a full step ahead just before the reset is the next window.
	if later >= length-time.Hour {
		at = at.Add(ResetJitter)
	}
	return at.Before(last.ResetsAt)
}
