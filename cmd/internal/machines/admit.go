package machines

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/usage"
)

// The limits of the usage endpoint's reply, which readings from the folder meet too.
const (
	maxCaps    = 14 // With the 5-hour and the weekly limit, that makes 16.
	maxKey     = len("seven_day_") + 24
	resetSlack = time.Hour
)

// An admission decides which readings from the folder go into one account's history.
type admission struct {
	*pass
	seen map[readingID]bool
	caps map[usage.Key]bool
	// stored has the readings that count.
	stored map[window][]usage.Reading
	// withdrawn says up to when other machines have withdrawn a window's readings,
	// and second has the windows that this machine knows to be a second account's.
	withdrawn map[window]time.Time
	second    map[window]bool
	admitted  []usage.Reading
}

// An offer is one file's new readings of an account.
type offer struct {
	machine  string // its id
	readings []usage.Reading
}

// admit returns those of the offered readings that are to be stored, in order.
func (p *pass) admit(store *quota.Store, offers []offer) ([]usage.Reading, error) {
	var first, last time.Time
	for _, o := range offers {
		for _, r := range o.readings {
			if first.IsZero() || r.At.Before(first) {
				first = r.At
			}
			if r.At.After(last) {
				last = r.At
			}
		}
	}
	if first.IsZero() {
		return nil, nil
	}
	h, err := p.historyOf(store, first.Add(-clockReach))
	if err != nil {
		return nil, err
	}
	a := admission{
		pass: p, seen: map[readingID]bool{}, caps: map[usage.Key]bool{},
		stored: map[window][]usage.Reading{}, withdrawn: map[window]time.Time{}, second: map[window]bool{},
	}
	for _, r := range h.readings {
		if r.At.Sub(last) <= clockReach {
			a.remember(r)
		}
	}
	for _, o := range offers {
		a.consider(o)
	}
	h.readings = append(h.readings, a.admitted...)
	return a.admitted, nil
}

func (a *admission) remember(r usage.Reading) {
	w := windowOf(r)
	a.seen[idOf(r)] = true
	if r.Key.IsCap() && !r.Absent && len(a.caps) < maxCaps {
		a.caps[r.Key] = true
	}
	if r.Machine == "" {
		a.second[w] = r.SecondAccount
	}
	if !r.SecondAccount {
		a.stored[w] = append(a.stored[w], r)
		return
	}
	a.stored[w] = slices.DeleteFunc(a.stored[w], func(other usage.Reading) bool { return r.Machine == "" || other.Machine != "" })
	if r.Machine != "" && r.At.After(a.withdrawn[w]) {
		a.withdrawn[w] = r.At
	}
}

func (a *admission) take(r usage.Reading) {
	a.remember(r)
	a.admitted = append(a.admitted, r)
}

// allows reports whether a reading is new, and within the limits on input.
func (a *admission) allows(r usage.Reading) bool {
	ahead := r.ResetsAt.Sub(r.At)
	if a.seen[idOf(r)] || len(r.Key) > maxKey || !r.ResetsAt.IsZero() && (ahead < -resetSlack || ahead > r.Key.Length()+resetSlack) {
		return false
	}
	if r.Key.IsCap() && !a.caps[r.Key] {
		if len(a.caps) == maxCaps {
			return false
		}
		a.caps[r.Key] = true
	}
	return true
}

func (a *admission) consider(o offer) {
	readings := slices.DeleteFunc(o.readings, func(r usage.Reading) bool { return !a.allows(r) })
	for _, r := range readings {
		if r.SecondAccount && !a.seen[idOf(r)] {
			a.take(r)
		}
	}
	var windows []window
	added, now := map[window][]usage.Reading{}, a.env.Now().UTC()
	for _, r := range readings {
		w := windowOf(r)
		if a.seen[idOf(r)] || r.Source == quota.FromSession && a.second[w] || !r.At.After(a.withdrawn[w]) {
			continue
		}
		a.seen[idOf(r)] = true
		if r.At.After(now) {
			r.At = now // It cannot have been taken later than it arrived.
		}
		if added[w] == nil {
			windows = append(windows, w)
		}
		added[w] = append(added[w], r)
	}
	for _, w := range windows {
		for _, r := range a.checkOrder(o.machine, a.stored[w], added[w]) {
			a.take(r)
		}
	}
}

// checkOrder returns a machine's new readings of one window, without those that its clock has put out of order.
func (a *admission) checkOrder(machine string, stored, added []usage.Reading) []usage.Reading {
	if len(stored) == 0 || added[0].ResetsAt.IsZero() {
		return added
	}
	all := inOrder(stored, added)
	span, found := disorder(all)
	if found && span > replyLag && a.env.Now().Sub(all[len(all)-1].At) <= clockReach {
		a.noteClock(machine, 0)
	}
	if found || !a.clockOf(machine).Seen.IsZero() {
		return consistent(all)
	}
	return added
}

// withdrawDetours adds a withdrawal for each window that a machine's sessions
// went to and came back from while it was still open. Such a window is a second account's.
func withdrawDetours(readings []usage.Reading) []usage.Reading {
	type trail struct{ before, last usage.Reading }
	trails := map[usage.Key]trail{}
	for _, r := range readings {
		t := trails[r.Key]
		if r.SecondAccount || r.ResetsAt.IsZero() {
			continue
		}
		if !r.SameWindow(t.last) {
			differs := rise.IsFall(t.last.Used, r.Used) || rise.IsFall(r.Used, t.last.Used) // Otherwise the reset may have moved.
			if r.SameWindow(t.before) && t.last.Source == quota.FromSession && t.last.ResetsAt.After(r.At) && differs {
				readings = append(readings, withdrawal(t.last))
			}
			t.before = t.last
		}
		t.last = r
		trails[r.Key] = t
	}
	return readings
}
