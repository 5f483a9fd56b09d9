package quota

import (
	"time"

	"github.com/glidepath/glidepath/internal/forecast"
	"github.com/glidepath/glidepath/usage/config"
)

// Figures is what the readings come to at one time. usage.Snapshot describes the fields that it shares.
type Figures struct {
	Now    time.Time
	Config config.Config
	// Limits has the current reading of each limit: 5-hour, weekly, then the caps.
	Limits []Reading
	// Lagging lists those whose use may be higher by now, as new readings cannot be stored.
	Lagging    []Key
	NotStarted []Key
	// Trail is how the 5-hour limit has risen, and Finals how the last weeks of each other limit ended.
	Trail  forecast.Trail
	Finals map[Key][]float64

	Today           *Today
	Model           string
	Credits         *Credits
	Products        []Product
	Context         Context
	Poll            Poll
	CanRecheck      bool
	Waiting         Waiting
	OffSubscription bool
	StateErr        error
}

func (m *merged) figures(cfg config.Config, now time.Time) Figures {
	f := Figures{Now: now, Config: cfg, Trail: m.Trail, Finals: m.Finals}
	limited := false
	for _, r := range m.Limits {
		limited = limited || !r.Absent && !r.Key.IsCap()
		if !r.Absent && r.plausible(now) && !r.expired(now) {
			f.Limits = append(f.Limits, r)
		} else if since := now.Sub(r.ResetsAt); r.Key == FiveHour && since >= 0 && since <= SevenDay.Length() {
			f.NotStarted = append(f.NotStarted, r.Key)
		}
	}
	if week, known := find(f.Limits, SevenDay); known {
		f.Today = m.today(week, cfg, now)
		if m.Polled[SevenDay].After(week.ResetsAt.Add(-SevenDay.Length())) {
			f.Products = m.Products
		}
	}
	// Credits have no reset to end them, and alone they would pass for a plan with no limit.
	lapsed := limited && len(f.Limits) == 0
	if m.Credits.shown() && !lapsed && now.Sub(m.Credits.At) <= SevenDay.Length() {
		f.Credits = m.Credits
	}
	return f
}

// Replay runs past readings through the same merge as live ones. The zero Replay has seen nothing.
type Replay struct{ merged }

// Add takes in the next reading, as of its own time. It has won its merge
// before, so a lower figure or another window is believed. A second account's
// reading is left out.
func (r *Replay) Add(next Reading) {
	if !next.SecondAccount {
		current, _ := r.reading(next.Key)
		r.merge(batch{Readings: []Reading{next}, Fell: []Key{next.Key}, Left: []Reading{current}, Began: next.At, Received: next.At})
	}
}

// Figures returns what the readings so far come to at a time.
func (r *Replay) Figures(cfg config.Config, now time.Time) Figures { return r.figures(cfg, now) }
