package quota

import (
	"math"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/rise"
)

// The service can reset a limit early, and it can move a reset that has not come
// yet. Replies that were under way then still carry the old figure or the old
// reset time. This file keeps those from undoing the change.

// maxMoved is how many former reset times are kept, of all limits together.
const maxMoved = 16

// An earlyReset is a figure that fell by more than half before its reset time.
type earlyReset struct {
	// Before is the last reading before the reset.
	Before Reading `json:"before"`
	// At is the time of the reading that showed the reset.
	At time.Time `json:"at"`
}

func isHalved(from, to Reading) bool { return rise.IsFall(from.Used, to.Used) && to.Used < from.Used/2 }

// noteEarlyReset records an early reset, if next shows one.
func (m *merged) noteEarlyReset(current, next Reading) {
	fell := isHalved(current, next) && current.ResetsAt.After(next.At)
	// A window that was open beside the current one is another account's.
	if fell && (next.SameWindow(current) || next.ResetsAt.IsZero() || next.latestStart().After(current.At)) {
		m.EarlyResets = slices.DeleteFunc(slices.Clone(m.EarlyResets), func(r earlyReset) bool { return r.Before.Key == next.Key })
		m.EarlyResets = append(m.EarlyResets, earlyReset{current, next.At})
	}
}

// predatesReset reports whether a session's reading brings back the figure from before
// an early reset. It is believed if its request is known to have been sent after that.
func (m *merged) predatesReset(b batch, next Reading) bool {
	current, _ := m.reading(next.Key)
	return next.Source == FromSession && slices.ContainsFunc(m.EarlyResets, func(reset earlyReset) bool {
		old := reset.Before.Used
		nearerOld := current.Used < old/2 && next.Used > (current.Used+old)/2 && next.Used-current.Used > rise.RealFall
		return next.SameWindow(reset.Before) && b.Began.Before(reset.At) && (nearerOld || !next.SameWindow(current))
	})
}

// isMove reports whether a reading is of the login's window, with another reset time.
func (m *merged) isMove(b batch, next Reading) bool {
	current, known := m.reading(next.Key)
	if !known || next.SameWindow(current) || !next.Continues(current) {
		return false
	}
	if next.Source != FromSession && !m.Polled[next.Key].IsZero() || slices.ContainsFunc(b.Left, current.SameWindow) {
		return !m.tokenIsReplaced(b.Received) // The same source gave the old reset time.
	}
	// A source that is new to the window could be on a second account. It is not if
	// its figure is much the same, and one more thing ties it to the login.
	if b.Second || math.Abs(next.Used-current.Used) > rise.RealFall {
		return false
	}
	if slices.ContainsFunc(b.Readings, m.isLogins) {
		return true
	}
	const day = 24 * time.Hour
	shift := next.ResetsAt.Sub(current.ResetsAt)
	byWholeDays := (shift - shift.Round(day)).Abs() <= rise.ResetJitter
	return byWholeDays && m.otherWindowOf(next) == nil && !slices.ContainsFunc(b.Readings, func(r Reading) bool {
		own, _ := m.reading(r.Key)
		return r.Key.Length() != next.Key.Length() && own.ResetsAt.After(b.Received) // Its other window differs too.
	})
}

// noteMove records that the current window's reset has moved to next's.
func (m *merged) noteMove(current, next Reading) {
	m.OtherWindows = slices.DeleteFunc(m.OtherWindows, func(other otherWindow) bool { return other.SameWindow(next) })
	m.Moved = slices.DeleteFunc(slices.Clone(m.Moved), next.SameWindow)
	m.Moved = append(m.Moved[max(len(m.Moved)+1-maxMoved, 0):], current)
}

// followMoves returns a batch's readings, with the current reset time for those that have a
// former one. The endpoint is believed, and so is a session that has itself gone back to it.
func (m *merged) followMoves(b batch) []Reading {
	if len(m.Moved) == 0 {
		return b.Readings
	}
	readings := slices.Clone(b.Readings)
	for i, r := range readings {
		if current, _ := m.reading(r.Key); r.Source == FromSession && !slices.ContainsFunc(b.Left, current.SameWindow) {
			readings[i] = m.withMovedReset(r, b.Received)
		}
	}
	return readings
}

// withMovedReset returns a reading with the reset time that its window has now.
func (m *merged) withMovedReset(r Reading, now time.Time) Reading {
	if current, _ := m.reading(r.Key); current.ResetsAt.After(now) && slices.ContainsFunc(m.Moved, r.SameWindow) {
		r.ResetsAt = current.ResetsAt
	}
	return r
}
