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
	Fell    []Key    `json:"fell,omitempty"`
	Credits *Credits `json:"credits,omitempty"`
	// Received is when glidepath heard it, which can be long after it was true.
	Received time.Time `json:"received"`
}

// merged is the merge of all batches about one account.
type merged struct {
	Limits  []Reading `json:"limits,omitempty"` // sorted by key
	Credits *Credits  `json:"credits,omitempty"`
	// Trail and Finals are what forecasts need of the history.
	Trail  pace.Trail        `json:"trail,omitempty"`
	Finals map[Key][]float64 `json:"finals,omitempty"`
	// Heard dates each source's newest reading, whether or not that won.
	Heard map[Source]time.Time `json:"heard,omitempty"`
}

func (m *merged) reading(key Key) (Reading, bool) {
	i, found := slices.BinarySearchFunc(m.Limits, Reading{Key: key}, compareReadings)
	if !found {
		return Reading{}, false
	}
	return m.Limits[i], true
}

// merge takes in a batch, and returns the readings that changed a figure.
func (m *merged) merge(r batch) (changes []Reading) {
	for _, next := range r.Readings {
		m.hear(next, r.Received)
		held, known := m.reading(next.Key)
		if !next.plausible(r.Received) || !newer(next.At, held.At, r.Received) {
			continue
		}
		same := known && next.SameWindow(held)
		age := next.At.Sub(held.At)
		if same && next.Source == FromSession && next.Used < held.Used && age >= 0 && age < replyLag && !slices.Contains(r.Fell, next.Key) {
			continue
		}
		m.replace(held, next)
		if !same || next.Used != held.Used {
			changes = append(changes, next)
		}
	}
	if r.Credits != nil && (m.Credits == nil || newer(r.Credits.At, m.Credits.At, r.Received)) {
		m.Credits = r.Credits
	}
	return changes
}

func (m *merged) hear(r Reading, now time.Time) {
	if m.Heard == nil {
		m.Heard = map[Source]time.Time{}
	}
	if newer(r.At, m.Heard[r.Source], now) {
		m.Heard[r.Source] = r.At
	}
}

// newer batchs whether what was true at one time replaces what is held. A held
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
		if !next.SameWindow(held) || held.Used-next.Used > realFall {
			m.Trail = nil
		}
		m.Trail = m.Trail.Add(next.At, next.Used)
	case !held.ResetsAt.IsZero() && !next.SameWindow(held) && held.ResetsAt.Sub(next.At) <= resetJitter:
		if m.Finals == nil {
			m.Finals = map[Key][]float64{}
		}
		finals := append(slices.Clone(m.Finals[next.Key]), min(held.Used, 100))
		m.Finals[next.Key] = finals[max(len(finals)-pastWeeks, 0):]
	}
	if i, found := slices.BinarySearchFunc(m.Limits, next, compareReadings); found {
		m.Limits[i] = next
	} else {
		m.Limits = slices.Insert(m.Limits, i, next)
	}
}
