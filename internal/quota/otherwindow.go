package quota

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/rise"
)

// A session can be on another account than the stored login, through a token
// that no hook can see. The only sign is in its windows: one account has one
// open window of each limit. Unless its reset has merely moved (see reset.go), a
// second window means that the first was reset early, or that there are two
// accounts. What happens next tells them apart:
//
//   - The first window has ended if the endpoint, or a session, goes from it to the second.
//   - They are two accounts if both go on getting readings.
//
// The login's window is the one that the endpoint reports. Without a poll it is
// the newest window, or of two accounts the one that was seen first.

// An otherWindow is an open window of a limit, other than the login's own.
type otherWindow struct {
	// Reading is the window's latest. Its SecondAccount is set once that is certain.
	Reading
	// Ended is when the window was found to have been reset early, or zero.
	Ended time.Time `json:"ended,omitzero"`
}

const (
	maxOtherWindows = 16
	// A poll renews TokenReplaced every 6 hours, so an older one is from before
	// polling was turned off, and no longer counts.
	tokenMarkLifetime = 7 * time.Hour
)

func (m *merged) otherWindowOf(r Reading) *otherWindow {
	if i := slices.IndexFunc(m.OtherWindows, func(other otherWindow) bool { return other.SameWindow(r) }); i >= 0 {
		return &m.OtherWindows[i]
	}
	return nil
}

// isLogins reports whether a reading is of the login's own window.
func (m *merged) isLogins(r Reading) bool {
	current, known := m.reading(r.Key)
	return known && current.SameWindow(r)
}

// ofSecondAccount reports whether a reading is of a window that is known to be a second account's.
func (m *merged) ofSecondAccount(r Reading) bool {
	other := m.otherWindowOf(r)
	return other != nil && other.SecondAccount
}

func (m *merged) tokenIsReplaced(now time.Time) bool {
	return !m.TokenReplaced.IsZero() && now.Sub(m.TokenReplaced) < tokenMarkLifetime
}

// fromSecondAccount reports whether a session's batch is a second account's. The
// weekly window goes on saying so when that account opens a new 5-hour one.
func (m *merged) fromSecondAccount(b batch) bool {
	return !slices.ContainsFunc(b.Readings, m.isLogins) &&
		(b.Second || m.tokenIsReplaced(b.Received) || slices.ContainsFunc(b.Readings, m.ofSecondAccount))
}

// keepsApart reports whether a reading of another window than the stored one
// belongs among the other windows, rather than in its place.
func (m *merged) keepsApart(b batch, current, next Reading) bool {
	if next.Source != FromSession || next.ResetsAt.IsZero() {
		return false
	}
	if slices.ContainsFunc(b.Left, current.SameWindow) { // the session was in the stored window until now
		return m.tokenIsReplaced(b.Received)
	}
	if b.Second {
		return true
	}
	polled, open := m.Polled[next.Key], current.ResetsAt.After(b.Received)
	if other := m.otherWindowOf(next); other != nil {
		return other.SecondAccount || !other.Ended.IsZero() || !polled.IsZero() && (open || fresh(polled, b.Received))
	}
	// The endpoint has just reported the stored window, and this one was open by then.
	return open && fresh(polled, b.Received) && next.latestStart().Before(polled)
}

// latestStart returns when a reading's window began at the latest. The service puts that on a 10-minute mark.
func (r Reading) latestStart() time.Time {
	return r.ResetsAt.Add(10*time.Minute + rise.ResetJitter - r.Key.Length())
}

// beganAfter reports whether the login's window began after a reading of another
// one, and is less used. That is how an early reset looks to a session which sends
// nothing, as when its agents wait. If it is wrong, that session's next reply says so.
func (m *merged) beganAfter(r Reading) bool {
	current, known := m.reading(r.Key)
	return known && current.At.After(r.At) && current.Used < r.Used && current.latestStart().After(r.At)
}

// mergeSecondAccount takes in a second account's reading, and returns it if it changed a figure.
func (m *merged) mergeSecondAccount(b batch, next Reading) []Reading {
	next.SecondAccount = true
	other := m.otherWindowOf(next)
	if other == nil {
		m.addOther(otherWindow{Reading: next})
		return []Reading{next}
	}
	last := other.Reading
	// A slow reply can come from a window that has ended. A later one shows that it has not.
	if !b.replaces(last, next) || next.At.Sub(other.Ended) < replyLag {
		return nil
	}
	*other = otherWindow{Reading: next}
	if last.SecondAccount && last.Used == next.Used {
		return nil
	}
	return []Reading{next}
}

// changeWindow sets the current window aside for a reading of another one. If the
// current one turns out to be a second account's, it returns the
// window's last reading with the mark, for the history.
func (m *merged) changeWindow(b batch, current, next Reading) (marked []Reading) {
	old := otherWindow{Reading: current}
	switch {
	case slices.ContainsFunc(b.Left, current.SameWindow), next.Source != FromSession && !m.Polled[next.Key].IsZero():
		old.Ended = next.At
	case m.otherWindowOf(next) != nil: // a window that was put aside has had another reading, so both are in use
		old.SecondAccount = current.ResetsAt.After(b.Received)
	}
	m.OtherWindows = slices.DeleteFunc(m.OtherWindows, func(other otherWindow) bool { return other.SameWindow(next) })
	m.Moved = slices.DeleteFunc(m.Moved, func(former Reading) bool { return former.Key == next.Key })
	if current.ResetsAt.After(b.Received) && !current.Key.IsCap() {
		m.addOther(old)
	}
	delete(m.Polled, next.Key)
	if old.SecondAccount {
		return []Reading{old.Reading}
	}
	return nil
}

func (m *merged) addOther(r otherWindow) {
	m.OtherWindows = append(m.OtherWindows[max(len(m.OtherWindows)+1-maxOtherWindows, 0):], r)
}

// MarkTokenReplaced records that the client's token is another account's than
// this one, as after a switcher replaced only the credentials. Until a poll for
// this account succeeds, its figures bind only the sessions that have reported them.
func (s *Store) MarkTokenReplaced() error {
	_, err := s.update(lockTimeout, func(current *stored) []Reading {
		current.TokenReplaced = s.env.Now().UTC()
		return nil
	})
	return err
}
