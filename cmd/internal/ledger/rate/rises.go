package rate

import (
	"cmp"
	"slices"
	"time"

	"github.com/glidepath/glidepath/usage"
)

const (
	// A fall of more points than this is a reset or a change of plan. A smaller
	// one is two sources that round or lag differently.
	realFall = 5
	// lag is how long a request may take to show in a reading.
	lag = int64(5 * time.Minute / time.Millisecond)
)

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
func (r *Rise) Add(at int64, family Family, d Dollars) {
	for kind, dollars := range d {
		r.mix[int(family)*kinds+kind] += dollars
	}
	r.last = at
	if r.To-at < lag {
		r.late += d.Sum()
	}
}

// Course is how one limit moved.
type Course struct {
	Limit usage.Key
	// Rises are in order of time, and do not overlap.
	Rises []Rise
	// First is the earliest reading, and Moved the end of the last rise above 0.
	First usage.Reading
	Moved int64

	windows   usage.Windows // in order of their resets
	stretches []stretch
	shared    bool
}

// Follow finds the rises in a limit's readings, which are in order of time. A
// window counts from 0 at its start. In the very first, that part is a guess.
func Follow(limit usage.Key, readings []usage.Reading) *Course {
	c := &Course{Limit: limit, Rises: make([]Rise, 0, mostRises(readings))}
	var (
		levels     [][]float64 // the figures that each window has climbed through
		from, ends int64       // where the next rise starts, and when the current window resets
	)
	watch := func(to int64) {
		to = min(to, ends)
		if to > from {
			c.Rises = append(c.Rises, Rise{From: from, To: to})
			from = to
		}
	}
	readings = withinWindows(readings)
	for n, r := range readings {
		at := r.At.UnixMilli()
		i := c.windows.Add(r)
		if i < 0 {
			watch(at)
			ends = 0
			continue
		}
		if i == len(levels) {
			levels = append(levels, []float64{0})
			start := min(windowStart(r)-1, at)
			watch(start)
			from = max(from, start)
			if r.Used == 0 && n > 0 {
				ends = at
				watch(at)
			}
		}
		level := levels[i][len(levels[i])-1]
		switch {
		case n == 0:
			if r.Used > 0 {
				c.Rises = append(c.Rises, Rise{From: from, To: at, Points: r.Used, Guess: true, window: i})
			}
			c.First, levels[i][0], from = r, r.Used, at
		case r.Used > level:
			c.Rises = append(c.Rises, Rise{From: from, To: at, Points: r.Used - level, window: i})
			levels[i], from, c.Moved = append(levels[i], r.Used), at, at
		case fell(levels[i], readings[n:]):
			levels[i], from = []float64{r.Used}, at
		}
		ends = r.ResetsAt.UnixMilli()
	}
	watch(ends)
	slices.SortFunc(c.windows, func(a, b usage.Window) int { return a.ResetsAt.Compare(b.ResetsAt) })
	return c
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

// fell reports whether the first of some readings shows that a window's figure
// really fell from the last of its levels. A reading that a wrong clock dated
// ahead looks like a fall too, but it is a step that is missing from the climb,
// or the figure jumps back soon after it.
func fell(levels []float64, readings []usage.Reading) bool {
	const soon = 20 // readings
	r, level := readings[0], levels[len(levels)-1]
	if level-r.Used <= realFall && (r.Used > 0 || level <= 1) {
		return false
	}
	if position, seen := slices.BinarySearch(levels, r.Used); !seen && position > 0 {
		return false
	}
	before := r.Used
	for _, next := range readings[1:min(len(readings), soon)] {
		if !next.SameWindow(r) {
			continue
		}
		if next.Used >= level {
			return next.Used-before <= realFall
		}
		before = next.Used
	}
	return true
}

func windowStart(r usage.Reading) int64 { return r.ResetsAt.Add(-r.Key.Length()).UnixMilli() }

// Window returns the window that a time is in. After an early reset two overlap,
// and the later one holds.
func (c *Course) Window(at int64) (usage.Window, bool) {
	after, _ := slices.BinarySearchFunc(c.windows, at+1, func(w usage.Window, at int64) int { return cmp.Compare(windowStart(w.Reading), at) })
	if after == 0 || c.windows[after-1].ResetsAt.UnixMilli() < at {
		return usage.Window{}, false
	}
	return c.windows[after-1], true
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
