package rate

import (
	"cmp"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/usage"
)

// lag is how long a request may take to show in a reading.
const lag = int64(5 * time.Minute / time.Millisecond)

// A Rise is what a limit gained after From and up to To. One of 0 points is a
// time in which the limit was watched and did not move.
type Rise struct {
	From, To int64
	Points   float64
	// Guess is set for what the very first reading shows. Nobody saw that rise.
	Guess bool

	// PerWeight is the points that a request in the rise takes for each unit of
	// its weight, and Elsewhere the points that no request takes. Share sets both.
	PerWeight, Elsewhere float64

	window int
	mix    mix
	// last is the time of the rise's last request, or 0. late is the price of
	// those that came so close to its end that its reading may not show them.
	last int64
	late float64
	// foreign is the weight of the use elsewhere that a finer limit showed during the rise.
	foreign float64
}

// Add counts in a request that was made during the rise.
func (r *Rise) Add(at int64, family Family, d Dollars, headless bool) {
	(*Dollars)(r.mix.all[int(family)*kinds:]).Add(d)
	if headless {
		if r.mix.headless == nil {
			r.mix.headless = &vector{}
		}
		(*Dollars)(r.mix.headless[int(family)*kinds:]).Add(d)
	}
	r.last = at
	if r.To-at < lag {
		r.late += d.Sum()
	}
}

// Timeline is how one limit moved.
type Timeline struct {
	Limit usage.Key
	// Rises are in order of time, and do not overlap.
	Rises []Rise
	// First is the earliest reading, and Moved the end of the last rise above 0.
	First usage.Reading
	Moved int64

	windows   quota.Windows // in order of their starts
	stretches []stretch
	shared    bool
}

// Follow finds the rises in a limit's readings, which are in order of time. A
// window counts from 0 at its start. In the very first, that part is a guess.
func Follow(limit usage.Key, readings []usage.Reading) *Timeline {
	t := &Timeline{Limit: limit, Rises: make([]Rise, 0, mostRises(readings))}
	var (
		counter    rise.Counter
		from, ends int64 // where the next rise starts, and when the current window resets
	)
	watch := func(to int64) {
		to = min(to, ends)
		if to > from {
			t.Rises = append(t.Rises, Rise{From: from, To: to})
			from = to
		}
	}
	for n, r := range withinWindows(readings) {
		at := r.At.UnixMilli()
		known := len(t.windows)
		i := t.windows.Add(r)
		if i < 0 {
			counter.Add(limit.Length(), 0, time.Time{}, r.At) // The next window rises from nothing.
			watch(at)
			ends = 0
			continue
		}
		if i == known {
			start := min(t.windows[i].Start().UnixMilli()-1, at)
			watch(start)
			from = max(from, start)
			if r.Used == 0 && n > 0 {
				ends = at
				watch(at)
			}
		}
		switch change := counter.Add(limit.Length(), r.Used, r.ResetsAt, r.At); {
		case change.Kind == rise.First:
			if r.Used > 0 {
				t.Rises = append(t.Rises, Rise{From: from, To: at, Points: r.Used, Guess: true, window: i})
			}
			t.First, from = r, at
		case change.Points > 0:
			t.Rises = append(t.Rises, Rise{From: from, To: at, Points: change.Points, window: i})
			from, t.Moved = at, at
		case change.Kind == rise.Fell:
			from = at
		}
		ends = r.ResetsAt.UnixMilli()
	}
	watch(ends)
	slices.SortFunc(t.windows, func(a, b quota.Window) int { return a.Start().Compare(b.Start()) })
	return t
}

// mostRises returns how many rises some readings can have: one for each, one more
// before each window, and one after the last. Outgrowing a list of them takes megabytes.
func mostRises(readings []usage.Reading) int {
	most := len(readings) + 1
	for i := range readings {
		if i == 0 || !readings[i].SameWindow(readings[i-1]) {
			most++
		}
	}
	return most
}

// withinWindows moves the readings that are dated after their own reset back to it.
func withinWindows(readings []usage.Reading) []usage.Reading {
	late := func(r usage.Reading) bool { return !r.ResetsAt.IsZero() && r.At.After(r.ResetsAt) }
	if !slices.ContainsFunc(readings, late) {
		return readings
	}
	readings = slices.Clone(readings)
	for i, r := range readings {
		if late(r) {
			readings[i].At = r.ResetsAt
		}
	}
	slices.SortStableFunc(readings, func(a, b usage.Reading) int { return a.At.Compare(b.At) })
	return readings
}

// Window returns the window that a time is in. After an early reset two overlap,
// and the later one holds.
func (t *Timeline) Window(at int64) (quota.Window, bool) {
	after, _ := slices.BinarySearchFunc(t.windows, at+1, func(w quota.Window, at int64) int { return cmp.Compare(w.Start().UnixMilli(), at) })
	if after == 0 || t.windows[after-1].ResetsAt.UnixMilli() < at {
		return quota.Window{}, false
	}
	return t.windows[after-1], true
}

// A Cursor finds the rises of times that never go back.
type Cursor []Rise

// At returns the rise that a time is in, or nil if the limit was not watched then.
func (c *Cursor) At(at int64) *Rise {
	for len(*c) > 0 && (*c)[0].To < at {
		*c = (*c)[1:]
	}
	if len(*c) == 0 || (*c)[0].From >= at {
		return nil
	}
	return &(*c)[0]
}
