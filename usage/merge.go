package usage

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/usage/pace"
)

const (
	// A slow reply carries a figure from its start, up to this long ago.
	replyLag = 10 * time.Minute
	// A session's own figure that falls by more than this was really reset.
	realFall  = 5
	pastWeeks = 4
)

// A batch is what one source said at one time.
type batch struct {
	Readings []Reading `json:"readings,omitempty"`
	// Fell lists the limits whose figure really fell in the reporting session.
	Fell []Key `json:"fell,omitempty"`
	// Left holds the reporting session's last figures of the windows that it has just left.
	Left []Reading `json:"left,omitempty"`
	// Second says that the reporting session is known to be on a second account.
	Second   bool      `json:"second,omitempty"`
	Credits  *Credits  `json:"credits,omitempty"`
	Products []Product `json:"products,omitempty"`
	// Received is when glidepath heard it, which can be long after it was true.
	Received time.Time `json:"received"`
}

// merged is the merge of all batches that came in under one login.
type merged struct {
	// Limits holds the login's own window of each limit, sorted by key.
	Limits   []Reading `json:"limits,omitempty"`
	Credits  *Credits  `json:"credits,omitempty"`
	Products []Product `json:"products,omitempty"`
	// Trail, Finals and Week are what forecasts and today's allowance need of the history.
	Trail  pace.Trail        `json:"trail,omitempty"`
	Finals map[Key][]float64 `json:"finals,omitempty"`
	Week   weekTrail         `json:"week,omitzero"`
	// Heard dates each source's newest reading, whether or not that won.
	Heard map[Source]time.Time `json:"heard,omitempty"`
	// Skew is set while the newest readings are dropped because the clock is behind.
	Skew Skew `json:"skew,omitzero"`

	// Polled says when the endpoint last reported each window in Limits, if it has.
	Polled map[Key]time.Time `json:"polled,omitempty"`
	// Rivals are the windows that are open beside those in Limits.
	Rivals []rival `json:"rivals,omitempty"`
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

func (m *merged) reading(key Key) (Reading, bool) {
	i, found := slices.BinarySearchFunc(m.Limits, Reading{Key: key}, compareReadings)
	if !found {
		return Reading{}, false
	}
	return m.Limits[i], true
}

// merge takes in a batch, and returns the readings that changed a figure.
func (m *merged) merge(b batch) (changes []Reading) {
	m.Rivals = slices.DeleteFunc(m.Rivals, func(r rival) bool { return !r.ResetsAt.After(b.Received) })
	m.noteSkew(b)
	b.Second = m.fromSecondAccount(b)
	for _, next := range b.Readings {
		m.hear(next, b.Received)
		if !next.plausible(b.Received) || next.At.Sub(b.Received) > clockSlack {
			continue
		}
		held, known := m.reading(next.Key)
		same := known && next.SameWindow(held)
		switch {
		case !same && m.keepsApart(b, held, next):
			changes = append(changes, m.mergeRival(b, next)...)
		case b.replaces(held, next):
			if next.Key == SevenDay {
				m.Week = m.Week.follow(next, m.rivalOf(next) != nil)
			}
			if !same {
				changes = append(changes, m.changeWindow(b, held, next)...)
			}
			m.replace(held, next)
			if !same || next.Used != held.Used {
				changes = append(changes, next)
			}
		case next.Key == SevenDay:
			m.Week = m.Week.fillIn(held, next)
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

// replaces reports whether one of the batch's readings wins over the one that is held.
func (b batch) replaces(held, next Reading) bool {
	age := next.At.Sub(held.At)
	slowReply := next.SameWindow(held) && next.Source == FromSession && next.Used < held.Used &&
		age >= 0 && age < replyLag && !slices.Contains(b.Fell, next.Key)
	return newer(next.At, held.At, b.Received) && !slowReply
}

func (m *merged) hear(r Reading, now time.Time) {
	if r.Machine == "" && newer(r.At, m.Heard[r.Source], now) {
		m.Heard = with(m.Heard, r.Source, r.At)
	}
}

// noteSkew records a fresh reading whose reset is too far off to be true, which
// is what a slow clock makes of every window that has just begun.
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

// newer reports whether what was true at one time replaces what is held. A held
// time in the future means that the clock was set back; it yields to the present.
func newer(at, held, now time.Time) bool {
	switch {
	case at.Sub(now) > clockSlack:
		return false
	case held.Sub(now) > clockSlack:
		return now.Sub(at) <= clockSlack
	}
	return !at.Before(held)
}

func (m *merged) replace(held, next Reading) {
	switch {
	case next.Key == FiveHour:
		m.Trail = extend(m.Trail, held, next)
	case !held.ResetsAt.IsZero() && !next.SameWindow(held) && held.ResetsAt.Sub(next.At) <= resetJitter:
		finals := append(slices.Clone(m.Finals[next.Key]), min(held.Used, 100))
		m.Finals = with(m.Finals, next.Key, finals[max(len(finals)-pastWeeks, 0):])
	}
	if i, found := slices.BinarySearchFunc(m.Limits, next, compareReadings); found {
		m.Limits[i] = next
	} else {
		m.Limits = slices.Insert(m.Limits, i, next)
	}
}

// extend adds a reading to a trail, which starts anew with each window and after an early reset.
func extend(trail pace.Trail, held, next Reading) pace.Trail {
	if !next.SameWindow(held) || held.Used-next.Used > realFall {
		trail = nil
	}
	return trail.Add(next.At, next.Used)
}

// with sets a key in a map that may be nil.
func with[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	if m == nil {
		m = map[K]V{}
	}
	m[key] = value
	return m
}
