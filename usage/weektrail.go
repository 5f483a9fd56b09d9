package usage

import (
	"math"
	"os"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/state"
)

// A weekTrail is what today's allowance needs of the history, kept ready for the
// hot path. It holds times and not dates, so it is right in any time zone.
type weekTrail struct {
	// ResetsAt names the window that the trail is of.
	ResetsAt time.Time `json:"resets_at,omitzero"`
	// Began is the earliest that the count can have started from 0.
	Began time.Time `json:"began,omitzero"`
	// Highs are pairs of Unix time and use, each higher than the one before it.
	Highs [][2]float64 `json:"highs,omitempty"`
	// Partial is set while the history may have earlier readings than the trail.
	Partial bool `json:"partial,omitempty"`
}

const (
	// Every time zone's midnight is on a quarter hour, so one figure for each is enough.
	trailStep = 15 * time.Minute
	// A day has 26 hours at most, where the clocks go back by two.
	longestDay = 26 * time.Hour
)

func (t weekTrail) window() Reading { return Reading{Key: SevenDay, ResetsAt: t.ResetsAt} }

func (t weekTrail) highest() float64 { return t.Highs[len(t.Highs)-1][1] }

// before returns the last figure before a time, or 0 if the count began after
// it, or else the first figure.
func (t weekTrail) before(at time.Time) (used float64, known bool) {
	for _, high := range slices.Backward(t.Highs) {
		if high[0] < float64(at.Unix()) {
			return high[1], true
		}
	}
	switch {
	case len(t.Highs) == 0:
		return 0, false
	case at.Sub(t.Began) <= resetJitter:
		return 0, true
	}
	return t.Highs[0][1], !t.Partial
}

// follow returns the trail after next has replaced held. With switched set, the
// two may be of different accounts.
func (t weekTrail) follow(held, next Reading, switched bool) weekTrail {
	same, fell := next.SameWindow(held), held.Used-next.Used > realFall
	began := next.ResetsAt.Add(-SevenDay.Length()).UTC()
	// A reset that moves before it has come is of the same window, unless the count starts anew.
	anew := fell || next.Used < held.Used && next.latestStart().After(held.At)
	moved := held.ResetsAt.Sub(next.At) > resetJitter && !anew
	switch {
	case next.ResetsAt.IsZero():
		return weekTrail{}
	case same && fell:
		t = weekTrail{Began: held.At.UTC()}
	case held.Key == "":
		t = weekTrail{Began: began, Partial: t.Partial}
	case !same && (switched || !moved):
		t = weekTrail{Began: began, Partial: switched}
	}
	t.ResetsAt = next.ResetsAt.UTC()
	// After the clock was set back, the figures that it dated ahead are as of now.
	t.Highs = slices.Clone(t.Highs)
	for i := range t.Highs {
		t.Highs[i][0] = min(t.Highs[i][0], float64(next.At.Unix()))
	}
	return t.add(next)
}

// fillIn returns the trail with a reading that came after a newer one, as from a
// machine that worked while this one was off.
func (t weekTrail) fillIn(held, late Reading) weekTrail {
	// A higher figure than the held one is from before an early reset.
	if !late.SameWindow(t.window()) || !late.At.Before(held.At) || !late.At.After(t.Began) || late.Used > held.Used {
		return t
	}
	return t.add(late)
}

// add puts a reading in its place, and drops what no start of a day can need.
func (t weekTrail) add(r Reading) weekTrail {
	point := [2]float64{float64(r.At.Unix()), r.Used}
	place := len(t.Highs)
	for place > 0 && t.Highs[place-1][0] > point[0] {
		place--
	}
	step := func(high [2]float64) float64 { return math.Floor(high[0] / trailStep.Seconds()) }
	var kept [][2]float64
	for _, high := range slices.Concat(t.Highs[:place], [][2]float64{point}, t.Highs[place:]) {
		switch last := len(kept) - 1; {
		case last >= 0 && high[1] <= kept[last][1]:
		case last >= 1 && step(high) == step(kept[last]): // the first figure stays as it is
			kept[last] = high
		default:
			kept = append(kept, high)
		}
	}
	for len(kept) > 1 && kept[len(kept)-1][0]-kept[1][0] > longestDay.Seconds() {
		kept = kept[1:]
	}
	t.Highs = kept
	return t
}

// startWeek gives a trail to a store that has none, because an earlier version
// wrote it or it was lost.
func (s *Store) startWeek(m *merged) {
	if week, known := m.reading(SevenDay); known && len(m.Week.Highs) == 0 {
		m.Week = weekTrail{Partial: true}.follow(Reading{}, week, false)
	} else if len(m.Limits) == 0 {
		_, err := os.Stat(s.Dir().History().Path)
		m.Week.Partial = err == nil
	}
}

// completeWeek fills a partial trail from the history, which the hot path never reads.
func (s *Store) completeWeek(m *merged) {
	week, known := m.reading(SevenDay)
	if !known || !m.Week.Partial {
		return
	}
	past, err := s.Readings()
	if err != nil {
		return
	}
	var replay Replay
	for _, r := range append(past, week) {
		if r.Key == SevenDay && !r.At.After(week.At) {
			replay.Add(r)
		}
	}
	whole := replay.Week
	whole.Partial = false
	m.Week = whole
	_, err = s.update(lockTimeout, func(held *stored) []Reading {
		if latest, _ := held.reading(SevenDay); held.Week.Partial {
			held.Week = whole.follow(week, latest, false)
		}
		return nil
	})
	state.LogFault(s.env, "store", err)
}
