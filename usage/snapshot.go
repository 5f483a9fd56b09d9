package usage

import (
	"cmp"
	"time"

	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// Snapshot is the state of a budget at one time.
type Snapshot struct {
	// Now is in the user's time zone.
	Now time.Time
	// Limits are those with a reading: 5-hour, weekly, then the caps.
	Limits []Limit
	// NotStarted lists the limits whose window has reset with no reading since. A
	// window starts on first use, but its use is unknown, so it is not in Limits.
	NotStarted []Key
	// Today is the day's part of the weekly limit, or nil if that is unknown.
	Today *Today
	// Model is the one whose cap can bind, or "" for none.
	Model string
	// Credits is nil unless they are on or some were spent. With no Limits
	// beside them, they are those of a plan that has none.
	Credits *Credits
	// Products splits the week's use by product, where the endpoint does.
	Products []Product
	Context  Context
	Poll     Poll
	// CanRecheck is set if a query with Recheck would get a new poll.
	CanRecheck bool
	Waiting    Waiting
	// OffSubscription is set for a session that no limit applies to.
	OffSubscription bool
	// StateErr is why glidepath's state could not be read or stored, or nil.
	// While it is set, Limits may be behind what a status line has seen.
	StateErr error
}

// NewSnapshot merges readings, oldest first, and judges them at a time. A zero
// cfg acts as the default one.
func NewSnapshot(cfg config.Config, now time.Time, readings ...Reading) Snapshot {
	replay := NewReplay(cfg)
	for _, r := range readings {
		replay.Add(r)
	}
	return replay.Snapshot(now)
}

// Replay runs past readings through the same merge as live ones.
type Replay struct {
	cfg config.Config
	merged
}

// NewReplay returns a Replay that has seen nothing.
func NewReplay(cfg config.Config) *Replay { return &Replay{cfg: cfg.OrDefault()} }

// Add takes in the next reading, as of its own time. It has won its merge
// before, so a lower figure or another window is believed. A second account's
// reading is left out.
func (r *Replay) Add(next Reading) {
	if !next.SecondAccount {
		current, _ := r.reading(next.Key)
		r.merge(batch{Readings: []Reading{next}, Fell: []Key{next.Key}, Left: []Reading{current}, Began: next.At, Received: next.At})
	}
}

// Snapshot judges what was added so far.
func (r *Replay) Snapshot(now time.Time) Snapshot { return r.snapshot(r.cfg, now) }

func (m *merged) snapshot(cfg config.Config, now time.Time) Snapshot {
	snap := Snapshot{Now: now}
	limited := false
	for _, r := range m.Limits {
		limited = limited || !r.Absent && !r.Key.IsCap()
		if !r.Absent && r.plausible(now) && !r.expired(now) {
			snap.Limits = append(snap.Limits, m.judge(cfg, now, r))
		} else if since := now.Sub(r.ResetsAt); r.Key == FiveHour && since >= 0 && since <= SevenDay.Length() {
			snap.NotStarted = append(snap.NotStarted, r.Key)
		}
	}
	if week, known := snap.Limit(SevenDay); known {
		snap.Today = m.today(week, cfg.Hold.Keep)
		if m.Polled[SevenDay].After(week.Start()) {
			snap.Products = m.Products
		}
	}
	// Credits have no reset to end them, and alone they would pass for a plan with no limit.
	lapsed := limited && len(snap.Limits) == 0
	if m.Credits.shown() && !lapsed && now.Sub(m.Credits.At) <= SevenDay.Length() {
		snap.Credits = m.Credits
	}
	return snap
}

// For returns the snapshot as it is for work on a model, given by id or alias.
func (s Snapshot) For(model string) Snapshot {
	s.Model = model
	return s
}

// Limit returns the limit with a key, if it has a reading.
func (s Snapshot) Limit(key Key) (Limit, bool) {
	for _, l := range s.Limits {
		if l.Key == key {
			return l, true
		}
	}
	return Limit{}, false
}

// Binding returns the tightest of the limits that count the snapshot's model.
func (s Snapshot) Binding() (binding Limit, found bool) {
	for _, l := range s.Limits {
		if l.Key.Counts(s.Model) && (!found || l.Tighter(binding)) {
			binding, found = l, true
		}
	}
	return binding, found
}

// Zone returns the binding limit's zone, or pace.Unknown.
func (s Snapshot) Zone() pace.Zone {
	binding, _ := s.Binding()
	return binding.Zone
}

// Tighter reports whether l binds before other: by zone, then by cushion, and
// of two spent limits the one that resets later.
func (l Limit) Tighter(other Limit) bool {
	return cmp.Or(cmp.Compare(l.Zone, other.Zone), cmp.Compare(other.cushion(), l.cushion()), l.ResetsAt.Compare(other.ResetsAt)) > 0
}
