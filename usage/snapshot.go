package usage

import (
	"cmp"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// Snapshot is the state of a budget at one time.
type Snapshot struct {
	// Now is in the user's time zone.
	Now time.Time
	// Clock is the config's, for sentences about the snapshot.
	Clock text.Clock
	// Limits are those with a reading: 5-hour, weekly, then the caps.
	Limits []Limit
	// NotStarted lists the limits whose window has reset with no reading since. A
	// window starts on first use, but its use is unknown, so it is not in Limits.
	NotStarted []Key
	// Today is the day's part of the weekly limit, or nil if that is unknown.
	Today *quota.Today
	// Model is the one whose cap can bind, or "" for none.
	Model string
	// Credits is nil unless they are on or some were spent. With no Limits
	// beside them, they are those of a plan that has none.
	Credits *quota.Credits
	// Products splits the week's use by product, where the endpoint does.
	Products []quota.Product
	Context  quota.Context
	Poll     quota.Poll
	// CanRecheck is set if a query with Recheck would get a new poll.
	CanRecheck bool
	Waiting    quota.Waiting
	// OffSubscription is set for a session that no limit applies to.
	OffSubscription bool
	// StateErr is why glidepath's state could not be read or stored, or nil.
	// While it is set, Limits may be behind what a status line has seen.
	StateErr error
}

// NewSnapshot merges readings, oldest first, and judges them at a time. A zero
// cfg acts as the default one.
func NewSnapshot(cfg config.Config, now time.Time, readings ...Reading) Snapshot {
	return Replay(cfg)(now, readings...)
}

// Replay returns a NewSnapshot that remembers the readings of its earlier calls, for a walk through the past.
func Replay(cfg config.Config) func(now time.Time, more ...Reading) Snapshot {
	cfg = cfg.OrDefault()
	var past quota.Replay
	return func(now time.Time, more ...Reading) Snapshot {
		for _, r := range more {
			past.Add(r)
		}
		return snapshotOf(past.Figures(cfg, now))
	}
}

func snapshotOf(f quota.Figures) Snapshot {
	snap := Snapshot{
		Now: f.Now, Clock: text.Clock(f.Config.Clock), NotStarted: f.NotStarted, Today: f.Today, Model: f.Model, Credits: f.Credits, Products: f.Products, Context: f.Context,
		Poll: f.Poll, CanRecheck: f.CanRecheck, Waiting: f.Waiting, OffSubscription: f.OffSubscription, StateErr: f.StateErr,
	}
	for _, r := range f.Limits {
		snap.Limits = append(snap.Limits, judge(&f, r))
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

// When spells a time as seen from the snapshot's: "14:20" if it is near, and else with its day.
func (s Snapshot) When(t time.Time) string { return s.Clock.When(t, s.Now) }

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

// Expiring returns the points of the week that the forecast leaves unused, if they
// are a quarter of it or more and the reset is within a day. Otherwise it returns 0.
func (s Snapshot) Expiring() float64 {
	const quarter = 25
	week, _ := s.Limit(SevenDay)
	if !week.Started() || week.Left() > 24*time.Hour {
		return 0
	}
	if unused := 100 - week.Forecast(week.ResetsAt); text.Whole(unused) >= quarter {
		return unused
	}
	return 0
}
