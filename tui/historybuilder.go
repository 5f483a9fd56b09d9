package tui

import (
	"maps"
	"slices"
	"time"

	"github.com/glidepath/glidepath/usage"
)

// HistoryBuilder sums up readings as a History. Its size grows with the
// windows, not with the readings. The zero value is ready to use.
type HistoryBuilder struct {
	windows usage.Windows
	trails  map[usage.Key][]usage.Reading
	hours   map[usage.Key]*[7][24]float64
}

// Add takes in the next reading in order of time. Use by hour is counted in a time zone.
func (b *HistoryBuilder) Add(r usage.Reading, zone *time.Location) {
	i := b.windows.Add(r)
	if i < 0 {
		return
	}
	if b.trails == nil {
		b.trails, b.hours = map[usage.Key][]usage.Reading{}, map[usage.Key]*[7][24]float64{}
	}
	trail := b.trails[r.Key]
	if len(trail) == 0 { // It is unknown when the first figure was used up.
		b.trails[r.Key], b.hours[r.Key] = []usage.Reading{r}, new([7][24]float64)
		return
	}
	last := trail[len(trail)-1]
	if !last.SameWindow(r) {
		trail, last = nil, usage.Reading{}
	}
	at := r.At.In(zone)
	b.hours[r.Key][at.Weekday()][at.Hour()] += max(r.Used-last.Used, 0)
	// No chart has more columns of dots than this.
	if step := r.Key.Length() / 600; len(trail) > 1 && r.At.Truncate(step).Equal(last.At.Truncate(step)) {
		trail = trail[:len(trail)-1]
	}
	b.trails[r.Key] = append(trail, r)
}

// History returns the readings so far. Later readings leave the result alone.
func (b *HistoryBuilder) History() History {
	h := History{Windows: slices.Clone(b.windows), Trails: maps.Clone(b.trails)}
	for key, trail := range h.Trails {
		h.Trails[key] = slices.Clone(trail)
	}
	// The 5-hour limit, where there is one, moves in finer steps.
	for _, key := range []usage.Key{usage.SevenDay, usage.FiveHour} {
		if hours := b.hours[key]; hours != nil {
			h.Hours = *hours
		}
	}
	return h
}
