package tuidata

import (
	"maps"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/usage"
)

// HistoryBuilder sums up readings as a History. Its size grows with the
// windows, not with the readings. The zero value is ready to use.
type HistoryBuilder struct {
	windows quota.Windows
	trails  map[usage.Key][]usage.Reading
	hours   map[usage.Key]*[7][24]float64
	rises   map[usage.Key]*rise.Counter
}

// Add takes in the next reading in order of time. Use by hour is counted in a time zone.
func (b *HistoryBuilder) Add(r usage.Reading, zone *time.Location) {
	if b.windows.Add(r) < 0 {
		return
	}
	if b.trails == nil {
		b.trails, b.hours, b.rises = map[usage.Key][]usage.Reading{}, map[usage.Key]*[7][24]float64{}, map[usage.Key]*rise.Counter{}
	}
	if b.rises[r.Key] == nil {
		b.hours[r.Key], b.rises[r.Key] = new([7][24]float64), new(rise.Counter)
	}
	at := r.At.In(zone)
	b.hours[r.Key][at.Weekday()][at.Hour()] += b.rises[r.Key].Add(r.Key.Length(), r.Used, r.ResetsAt, r.At).Points

	trail := b.trails[r.Key]
	if len(trail) == 0 || !r.Continues(trail[len(trail)-1]) {
		b.trails[r.Key] = []usage.Reading{r}
		return
	}
	last := trail[len(trail)-1]
	if !r.SameWindow(last) { // The reset has moved, and a chart finds its readings by that.
		for i := range trail {
			trail[i].ResetsAt = r.ResetsAt
		}
	}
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
