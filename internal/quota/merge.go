package quota

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/forecast"
	"github.com/glidepath/glidepath/internal/rise"
)

const (
	// A reply carries the figures from when it began, which can be up to this long ago.
	replyLag = 10 * time.Minute
	// pastWeeks is how many final figures of a weekly limit are kept for its forecast.
	pastWeeks = 4
)

// A batch is what one source said at one time.
type batch struct {
	Readings []Reading `json:"readings,omitempty"`
	// Fell lists the limits whose figure really fell in the reporting session.
	Fell []Key `json:"fell,omitempty"`
	// Left holds the reporting session's last figures of the windows that it has just left.
	Left []Reading `json:"left,omitempty"`
	// Began is when the request behind a session's readings was sent, or zero if that is unknown.
	// It is an estimate unless the mod has Timed the request.
	Began time.Time `json:"began,omitzero"`
	Timed bool      `json:"timed,omitempty"`
	// Second says that the reporting session is known to be on a second account.
	Second   bool      `json:"second,omitempty"`
	Credits  *Credits  `json:"credits,omitempty"`
	Products []Product `json:"products,omitempty"`
	// Received is when glidepath heard it, which can be long after it was true.
	Received time.Time `json:"received"`
}

// merged is the state that results from all batches that came in under one login.
type merged struct {
	// Limits holds the login's own window of each limit, sorted by key.
	Limits   []Reading `json:"limits,omitempty"`
	Credits  *Credits  `json:"credits,omitempty"`
	Products []Product `json:"products,omitempty"`
	// Trail, Finals and Week are what forecasts and today's allowance need of the history.
	Trail  forecast.Trail    `json:"trail,omitempty"`
	Finals map[Key][]float64 `json:"finals,omitempty"`
	Week   weekTrail         `json:"week,omitzero"`
	// Heard has the time of each source's newest reading, whether or not it replaced the stored one.
	Heard map[Source]time.Time `json:"heard,omitempty"`
	// Skew is set while the newest readings are dropped because the clock is behind.
	Skew Skew `json:"skew,omitzero"`

	// Polled says when the endpoint last reported each window in Limits, if it has.
	Polled map[Key]time.Time `json:"polled,omitempty"`
	// OtherWindows are the windows that are open beside those in Limits.
	OtherWindows []otherWindow `json:"rivals,omitempty"`
	// Moved has the reset times that the windows in Limits had before they moved.
	Moved []Reading `json:"moved,omitempty"`
	// EarlyResets lists the early resets that were seen within the last replyLag.
	EarlyResets []earlyReset `json:"early_resets,omitempty"`
	// TokenReplaced is when the login's token was last found to be another account's.
	TokenReplaced time.Time `json:"token_replaced,omitzero"`
}

// Skew is evidence that this machine's clock is behind. The zero Skew is none.
type Skew struct {
	// At is when a reading was last dropped for it, by this machine's clock.
	At time.Time `json:"at"`
	// AtLeast is how much further off that reading's reset was than a whole window.
	AtLeast time.Duration `json:"at_least"`
}

func (m *merged) reading(key Key) (Reading, bool) { return find(m.Limits, key) }

// find returns a limit's reading from a list that is sorted by key.
func find(readings []Reading, key Key) (Reading, bool) {
	i, found := slices.BinarySearchFunc(readings, Reading{Key: key}, compareReadings)
	if !found {
		return Reading{}, false
	}
	return readings[i], true
}

// merge takes in a batch, and returns the readings that changed a figure.
func (m *merged) merge(b batch) (changes []Reading) {
	m.OtherWindows = slices.DeleteFunc(m.OtherWindows, func(r otherWindow) bool { return !r.ResetsAt.After(b.Received) })
	m.EarlyResets = slices.DeleteFunc(m.EarlyResets, func(r earlyReset) bool { return b.Received.Sub(r.At).Abs() > replyLag })
	m.noteSkew(b)
	b.Readings = m.followMoves(b)
	b.Second = m.fromSecondAccount(b)
	// Moves are judged first, since each reading changes what the others are compared with.
	moves := slices.DeleteFunc(slices.Clone(b.Readings), func(r Reading) bool { return !m.isMove(b, r) })
	for _, next := range b.Readings {
		m.hear(next, b.Received)
		if !next.plausible(b.Received) || next.At.Sub(b.Received) > clockSlack || m.predatesReset(b, next) {
			continue
		}
		current, known := m.reading(next.Key)
		sameReset, moved := known && next.SameWindow(current), slices.Contains(moves, next)
		switch {
		case !sameReset && !moved && m.keepsApart(b, current, next):
			changes = append(changes, m.mergeSecondAccount(b, next)...)
		case b.replaces(current, next):
			if next.Key == SevenDay {
				m.Week = m.Week.follow(next, !moved && m.otherWindowOf(next) != nil)
			}
			if moved {
				m.noteMove(current, next)
			} else if !sameReset {
				changes = append(changes, m.changeWindow(b, current, next)...)
			}
			m.noteEarlyReset(current, next)
			m.replace(current, next, sameReset || moved)
			if !sameReset || next.Used != current.Used {
				changes = append(changes, next)
			}
		case next.Key == SevenDay:
			m.Week = m.Week.fillIn(current, next)
		}
		if now, _ := m.reading(next.Key); next.Source != FromSession && now.SameWindow(next) && next.At.After(m.Polled[next.Key]) {
			m.Polled = with(m.Polled, next.Key, next.At)
		}
	}
	m.trimLimits()
	if b.Credits != nil && (m.Credits == nil || newer(b.Credits.At, m.Credits.At, b.Received)) {
		m.Credits = b.Credits
	}
	if b.Products != nil {
		m.Products = b.Products
	}
	return changes
}

// replaces reports whether one of the batch's readings wins over the one that is stored.
func (b batch) replaces(current, next Reading) bool {
	age := next.At.Sub(current.At)
	// A reply that was asked for after the current reading is not slow. The figure can still be
	// a side request's, which the mod does not time, so only a large fall is believed.
	wasReset := b.Timed && b.Began.After(current.At) && isHalved(current, next)
	slowReply := next.SameWindow(current) && next.Source == FromSession && next.Used < current.Used &&
		age >= 0 && age < replyLag && !slices.Contains(b.Fell, next.Key) && !wasReset
	return newer(next.At, current.At, b.Received) && !slowReply
}

func (m *merged) hear(r Reading, now time.Time) {
	if r.Machine == "" && newer(r.At, m.Heard[r.Source], now) {
		m.Heard = with(m.Heard, r.Source, r.At)
	}
}

// noteSkew records a fresh reading whose reset is too far off to be true. On a slow
// clock, the reset of every window that has just begun looks like that.
func (m *merged) noteSkew(b batch) {
	var skew Skew
	heard := false
	for _, r := range b.Readings {
		if r.Machine != "" || r.ResetsAt.IsZero() || !fresh(r.At, b.Received) {
			continue
		}
		heard = true
		if beyond := r.ResetsAt.Sub(b.Received) - r.Key.Length(); beyond > resetSlack {
			skew = Skew{b.Received.UTC(), max(beyond, skew.AtLeast)}
		}
	}
	if heard {
		m.Skew = skew
	}
}

// newer reports whether a value from one time replaces the current one. If that is
// dated in the future, the clock was set back, and a value from now replaces it.
func newer(at, current, now time.Time) bool {
	switch {
	case at.Sub(now) > clockSlack:
		return false
	case current.Sub(now) > clockSlack:
		return now.Sub(at) <= clockSlack
	}
	return !at.Before(current)
}

// replace puts next in the place of current, and keeps what forecasts need of that.
func (m *merged) replace(current, next Reading, sameWindow bool) {
	switch {
	case next.Key == FiveHour:
		if !sameWindow || rise.IsFall(current.Used, next.Used) {
			m.Trail = nil
		}
		m.Trail = m.Trail.Add(next.At, next.Used)
	case !sameWindow && !current.ResetsAt.IsZero() && current.ResetsAt.Sub(next.At) <= rise.ResetJitter:
		finals := append(slices.Clone(m.Finals[next.Key]), min(current.Used, 100))
		m.Finals = with(m.Finals, next.Key, finals[max(len(finals)-pastWeeks, 0):])
	}
	if i, found := slices.BinarySearchFunc(m.Limits, next, compareReadings); found {
		m.Limits[i] = next
	} else {
		m.Limits = slices.Insert(m.Limits, i, next)
	}
}

// with sets a key in a map that may be nil.
func with[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	if m == nil {
		m = map[K]V{}
	}
	m[key] = value
	return m
}
