package machines

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// Readings of two machines whose clocks differ sort in the wrong order. The figure
// then seems to fall and rise again, and the rise is counted twice. There are
// three signs of it:
//
//   - A file arrives before the time at which it was written.
//   - The other machine has seen that happen to a file from here, and says so.
//   - Its readings and the stored ones make no sense in order of time.
//
// After any of them, that machine's readings are left out where they contradict stored ones.

const (
	// clockSlack is how far two clocks can differ without being called wrong.
	clockSlack = time.Minute
	// clockReach is the largest error that is looked for, and how long a sign of one
	// is remembered. A wrong time zone stays within it.
	clockReach = 26 * time.Hour
	// A reply can carry a figure from this long ago, which also puts readings out of order.
	replyLag = 10 * time.Minute
)

// Clock is a sign that another machine's clock differs from this one's. The zero Clock is none.
type Clock struct {
	// Seen is when the sign was last seen.
	Seen time.Time `json:"seen"`
	// Ahead is the least that the other clock is ahead by. It is negative if that
	// clock is behind, and 0 if the only sign is readings that are out of order.
	Ahead time.Duration `json:"ahead,omitempty"`
}

// ClockTrouble says how the machine's clock differs from this one's, or returns "".
func (m Machine) ClockTrouble(now time.Time) string {
	if m.Clock.Seen.IsZero() {
		return ""
	}
	how, by := "seemed to differ from", text.Span(m.Clock.Ahead.Abs())
	if m.Clock.Ahead > 0 {
		how = "was at least " + by + " ahead of"
	} else if m.Clock.Ahead < 0 {
		how = "was at least " + by + " behind"
	}
	return "the clock of " + m.Name + " " + how + " this machine's " + text.Span(now.Sub(m.Clock.Seen)) + " ago, so its readings are left out where they contradict others"
}

// clockOf returns the latest sign that a machine's clock differs, unless that is old.
func (p *pass) clockOf(machine string) Clock {
	if c := note[Clock](p.notes, clockPrefix+machine); p.env.Now().Sub(c.Seen).Abs() <= clockReach {
		return c
	}
	return Clock{}
}

// noteClock records a sign. A file's time on its way hides part of an error, so the largest one stays.
func (p *pass) noteClock(machine string, ahead time.Duration) {
	if last := p.clockOf(machine).Ahead; ahead == 0 || (last > 0) == (ahead > 0) && last.Abs() > ahead.Abs() {
		ahead = last
	}
	if machine != p.self.ID {
		p.notes.set(clockPrefix+machine, Clock{p.env.Now().UTC(), ahead})
	}
}

// checkClock looks for signs in the header of a file that has just been read.
func (p *pass) checkClock(h Header) {
	const year = 365 * 24 * 60 * 60
	ahead := h.Written.Sub(p.env.Now())
	if behind := time.Duration(min(h.Ahead[p.self.ID], 100*year)) * time.Second; ahead > clockSlack {
		p.noteClock(h.Machine, ahead)
	} else if behind > clockSlack && -ahead <= behind+clockReach {
		p.noteClock(h.Machine, -behind)
	}
}

// clocksAhead returns what a header says of other machines' clocks.
func (p *pass) clocksAhead() map[string]int64 {
	// A sign is passed on for only a while, so that doctor stops naming a clock that has been set right.
	const lately, most = 2 * time.Hour, 500
	ahead := map[string]int64{}
	for key := range p.notes.all {
		if id, isClock := strings.CutPrefix(key, clockPrefix); isClock && len(ahead) < most {
			if c := p.clockOf(id); c.Ahead > 0 && p.env.Now().Sub(c.Seen) <= lately+c.Ahead {
				ahead[id] = int64(c.Ahead.Seconds())
			}
		}
	}
	return ahead
}

// A candidate is a reading of one window, which is stored already or is new.
type candidate struct {
	usage.Reading
	isNew bool
}

// inOrder returns the stored and the new readings of one window, oldest first.
func inOrder(stored, added []usage.Reading) []candidate {
	all := make([]candidate, 0, len(stored)+len(added))
	for i, r := range slices.Concat(stored, added) {
		all = append(all, candidate{r, i >= len(stored)})
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return a.At.Compare(b.At) })
	return all
}

// disorder looks for a fall from one machine's figure to another's that was no
// reset, and returns for how long the higher figures had stood by then.
func disorder(all []candidate) (span time.Duration, found bool) {
	last, tried := map[string]float64{}, false // by machine
	for i, low := range all {
		before, known := last[low.Machine]
		last[low.Machine] = low.Used
		if i == 0 {
			continue
		}
		high := all[i-1]
		if high.Machine == low.Machine || !high.isNew && !low.isNew || !rise.IsFall(high.Used, low.Used) || low.At.Sub(high.At) > clockReach {
			continue
		}
		// After a real reset, the machine with the low figure would have seen its own fall.
		climbsOn := known && low.Used >= before && low.Used > rise.RealFall
		if climbsOn || !tried && takeTurns(all[:i], all[i:]) {
			first := i - 1
			for first > 0 && rise.IsFall(all[first-1].Used, low.Used) {
				first--
			}
			return low.At.Sub(all[first].At), true
		}
		tried = true
	}
	return 0, false
}

// takeTurns reports whether the figures after a fall fill the gaps in those before
// it. They are then one climb that two machines saw in turns, and not two climbs.
func takeTurns(before, after []candidate) bool {
	const enough = 6
	isAfter := map[float64]bool{} // by figure
	for _, r := range before {
		isAfter[r.Used] = false
	}
	for _, r := range after {
		if side, seen := isAfter[r.Used]; seen && !side {
			return false
		}
		isAfter[r.Used] = true
	}
	figures, turns := slices.Sorted(maps.Keys(isAfter)), 0
	for i := 1; i < len(figures); i++ {
		if isAfter[figures[i]] != isAfter[figures[i-1]] {
			turns++
		}
	}
	return turns >= enough
}

// consistent returns the new readings that contradict no other machine's. A fall
// to nearly nothing is taken for a reset.
func consistent(all []candidate) (kept []usage.Reading) {
	var previous *candidate
	next := 0 // the first stored reading of another machine after the one at hand
	for i, r := range all {
		if r.isNew {
			for next = max(next, i); next < len(all) && all[next].Machine == r.Machine; {
				next++
			}
			tooLate := previous != nil && previous.Machine != r.Machine && r.Used < previous.Used && r.Used > rise.RealFall
			tooEarly := next < len(all) && r.Used > all[next].Used && all[next].At.Sub(r.At) <= clockReach
			if tooLate || tooEarly {
				continue
			}
			kept = append(kept, r.Reading)
		}
		previous = &all[i]
	}
	return kept
}
