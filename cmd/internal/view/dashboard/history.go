package dashboard

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/glidepath/glidepath/tui"
	"github.com/glidepath/glidepath/usage"
)

// A digest is what is kept of a history: its size grows with the windows, not with the readings.
type digest struct {
	windows usage.Windows
	trails  map[usage.Key][]usage.Reading
	hours   map[usage.Key]*[7][24]float64
}

func (d *digest) add(r usage.Reading, zone *time.Location) {
	i := d.windows.Add(r)
	if i < 0 {
		return
	}
	if d.trails == nil {
		d.trails, d.hours = map[usage.Key][]usage.Reading{}, map[usage.Key]*[7][24]float64{}
	}
	trail := d.trails[r.Key]
	if len(trail) == 0 { // when the first figure was used up is unknown
		d.trails[r.Key], d.hours[r.Key] = []usage.Reading{r}, new([7][24]float64)
		return
	}
	last := trail[len(trail)-1]
	if !last.SameWindow(r) {
		trail, last = nil, usage.Reading{}
	}
	at := r.At.In(zone)
	d.hours[r.Key][at.Weekday()][at.Hour()] += max(r.Used-last.Used, 0)
	// No chart has more columns of dots than this.
	if step := r.Key.Length() / 600; len(trail) > 1 && r.At.Truncate(step).Equal(last.At.Truncate(step)) {
		trail = trail[:len(trail)-1]
	}
	d.trails[r.Key] = append(trail, r)
}

// result returns a copy, which later readings leave alone.
func (d *digest) result() tui.History {
	h := tui.History{Windows: slices.Clone(d.windows), Trails: maps.Clone(d.trails)}
	for key, trail := range h.Trails {
		h.Trails[key] = slices.Clone(trail)
	}
	// The 5-hour limit, where there is one, moves in finer steps.
	for _, key := range []usage.Key{usage.SevenDay, usage.FiveHour} {
		if hours := d.hours[key]; hours != nil {
			h.Hours = *hours
		}
	}
	return h
}

// history follows one account's history, reading only what is new.
type history struct {
	mu      sync.Mutex
	account string
	offset  int64
	digest  digest
	last    tui.History
}

func (h *history) load(store *usage.Store, zone *time.Location) tui.History {
	h.mu.Lock()
	defer h.mu.Unlock()
	if store.Account.Key != h.account || stampOf(store.Dir().History().Path).size < h.offset {
		h.account, h.offset, h.digest, h.last = store.Account.Key, 0, digest{}, tui.History{}
	}
	offset, err := store.History(h.offset, func(r usage.Reading) { h.digest.add(r, zone) })
	if offset != h.offset {
		h.offset, h.last = offset, h.digest.result()
	}
	h.last.Err = err
	return h.last
}
