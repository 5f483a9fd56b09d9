package quota

import (
	"math"
	"os"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/internal/state"
)

// A weekTrail is what today's allowance needs of the history, kept ready for the
// hot path. It holds times and not dates, so it is right in any time zone.
type weekTrail struct {
	Counter rise.Counter `json:"counter,omitzero"`
	climb
	// Before is the climb that an early reset ended, kept while that reset may still prove false.
	Before climb `json:"before,omitzero"`
	// Partial is set while the history may have earlier readings than the trail.
	Partial bool `json:"partial,omitempty"`
}

// A climb is how one window's figure rose during the last day.
type climb struct {
	// Began is the earliest time at which the figure can have been 0.
	Began time.Time `json:"began,omitzero"`
	// Highs are pairs of Unix time and use, each higher than the one before it.
	Highs [][2]float64 `json:"highs,omitempty"`
}

const (
	// Every time zone's midnight is on a quarter hour, so one figure for each is enough.
	trailStep = 15 * time.Minute
	// A day has 26 hours at most, where the clocks go back by two.
	longestDay = 26 * time.Hour
)

func (t weekTrail) window() Reading { return Reading{Key: SevenDay, ResetsAt: t.Counter.ResetsAt} }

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
	case at.Sub(t.Began) <= rise.ResetJitter:
		return 0, true
	}
	return t.Highs[0][1], !t.Partial
}

// follow returns the trail with a reading that has won the merge. With switched
// set, the readings before it may be another account's.
func (t weekTrail) follow(next Reading, switched bool) weekTrail {
	if next.ResetsAt.IsZero() {
		return weekTrail{}
	}
	if switched {
		t = weekTrail{Partial: true}
	}
	last := t.Counter.At
	if next.At.Before(last) { // The clock was set back, so what it dated ahead is as of now.
		last, t.Counter.At, t.Counter.Since = next.At, next.At, time.Time{}
		t.Highs = slices.Clone(t.Highs)
		for i := range t.Highs {
			t.Highs[i][0] = min(t.Highs[i][0], float64(next.At.Unix()))
		}
	}
	window := climb{Began: next.ResetsAt.Add(-SevenDay.Length()).UTC()}
	switch t.Counter.Add(SevenDay.Length(), next.Used, next.ResetsAt.UTC(), next.At.UTC()).Kind {
	case rise.First:
		t.climb = window
	case rise.NewWindow:
		t.climb, t.Before, t.Partial = window, t.climb, false
	case rise.Fell:
		t.climb, t.Before, t.Partial = climb{}, t.climb, false
		if next.Used <= rise.RealFall { // A fall that ends higher can be a plan that has grown.
			t.Began = last.UTC()
		}
	case rise.Returned:
		t.climb, t.Before = t.Before, t.climb
	case rise.Same, rise.Outdated:
	}
	if t.Counter.Before == (rise.Peak{}) {
		t.Before = climb{}
	}
	return t.add(next)
}

// fillIn returns the trail with a reading that came after a newer one, as from a
// machine that worked while this one was off.
func (t weekTrail) fillIn(current, late Reading) weekTrail {
	beforeAFall := late.Used > current.Used || late.At.Before(t.Began)
	if !late.SameWindow(t.window()) || !late.At.Before(current.At) || beforeAFall {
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
		m.Week = weekTrail{Partial: true}.follow(week, false)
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
	_, err = s.update(lockTimeout, func(saved *stored) []Reading {
		if latest, _ := saved.reading(SevenDay); saved.Week.Partial {
			saved.Week = whole.follow(latest, false)
		}
		return nil
	})
	state.LogFault(s.env, "store", err)
}
