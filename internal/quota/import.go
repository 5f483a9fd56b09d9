package quota

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/order"
	"github.com/glidepath/glidepath/internal/state"
)

// Import adds another machine's readings to the history, and merges those that
// are newer than what is stored like any other reading. They can be of any age and
// in any order, and each names its Machine. One that is marked SecondAccount
// withdraws what other machines have reported of its window so far. With no
// readings, Import stores only the name of an account that is new here.
func (s *Store) Import(readings []Reading) error {
	if len(readings) == 0 && s.read().Account.Name != "" {
		return nil
	}
	readings = slices.Clone(readings)
	order.Stable(readings, func(a, b Reading) int { return a.At.Compare(b.At) })
	var historyErr error
	withdrawn := false
	_, err := s.update(lockTimeout, func(saved *stored) []Reading {
		historyErr = state.Append(s.Dir().History(), readings...)
		now := s.env.Now()
		for _, r := range readings {
			if r.SecondAccount {
				withdrawn = saved.withdraw(r) || withdrawn
				continue
			}
			// The other machine has already checked a fall within its own readings, so believe it.
			b := batch{Readings: []Reading{r}, Received: now}
			if last, _ := saved.reading(r.Key); last.Machine == r.Machine {
				b.Fell = []Key{r.Key}
			}
			saved.merge(b)
		}
		return nil
	})
	if err == nil && withdrawn {
		err = s.refill()
	}
	return cmp.Or(err, historyErr)
}

// withdraw forgets other machines' readings of a window, and reports whether a limit is left without one.
func (m *merged) withdraw(window Reading) bool {
	isWithdrawn := func(r Reading) bool { return r.Machine != "" && r.SameWindow(window) }
	before := len(m.Limits)
	m.Limits = slices.DeleteFunc(m.Limits, isWithdrawn)
	m.OtherWindows = slices.DeleteFunc(m.OtherWindows, func(r otherWindow) bool { return isWithdrawn(r.Reading) })
	return len(m.Limits) < before
}

// refill gives each limit that has no reading the last one in the history.
func (s *Store) refill() error {
	all, err := s.Readings()
	if err != nil {
		return err
	}
	var past Replay
	for _, r := range all {
		past.Add(r)
	}
	_, err = s.update(lockTimeout, func(saved *stored) []Reading {
		for _, r := range past.Limits {
			if _, known := saved.reading(r.Key); known {
				continue
			}
			saved.replace(Reading{}, r, false)
			saved.OtherWindows = slices.DeleteFunc(saved.OtherWindows, func(other otherWindow) bool { return other.SameWindow(r) })
			delete(saved.Polled, r.Key)
			switch r.Key {
			case FiveHour:
				saved.Trail = past.Trail
			case SevenDay:
				saved.Week = past.Week
			}
		}
		return nil
	})
	return err
}

// expired reports whether a reading with no reset is too old to be shown. This
// machine's polls renew or end its own, but nothing ends one from another machine.
func (r Reading) expired(now time.Time) bool {
	return r.Machine != "" && r.ResetsAt.IsZero() && now.Sub(r.At) > r.Key.Length()
}

// trimLimits keeps the store to as many limits as one reply can have, whatever
// other machines report. The limits that count every model stay, and then the
// caps that the plan has, this machine's and the newest first.
func (m *merged) trimLimits() {
	if len(m.Limits) <= maxLimits {
		return
	}
	rank := func(r Reading) int {
		switch {
		case !r.Key.IsCap():
			return 0
		case r.Absent:
			return 3
		case r.Machine != "":
			return 2
		}
		return 1
	}
	order.Stable(m.Limits, func(a, b Reading) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), b.At.Compare(a.At)) })
	m.Limits = m.Limits[:maxLimits]
	order.Stable(m.Limits, compareReadings)
	isGone := func(key Key) bool {
		_, known := m.reading(key)
		return !known
	}
	maps.DeleteFunc(m.Polled, func(key Key, _ time.Time) bool { return isGone(key) })
	maps.DeleteFunc(m.Finals, func(key Key, _ []float64) bool { return isGone(key) })
}
