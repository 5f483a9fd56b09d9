package usage

import (
	"slices"
	"sort"
	"time"

	"github.com/glidepath/glidepath/internal/forecast"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// Limit is a reading, judged at the time of its Snapshot.
type Limit struct {
	Reading
	// Elapsed is the percent of the window that is gone, in working time.
	Elapsed float64
	Zone    pace.Zone
	// Stale is set for a reading over 30 minutes old, which is shown with its age.
	Stale bool
	// MayLag is set while new readings cannot be stored, so that use may be higher by now.
	MayLag bool

	now   time.Time
	clock text.Clock
	lines pace.Lines
	week  pace.Week
	rate  float64 // points a minute, or for a weekly limit points a window
	added float64 // the points that Plus put on the reading
}

func judge(f *quota.Figures, r Reading) Limit {
	now := f.Now
	l := Limit{Reading: r, Stale: r.IsStale(now), MayLag: slices.Contains(f.Lagging, r.Key), now: now, clock: text.Clock(f.Config.Clock), lines: linesFor(&f.Config, r.Key)}
	if r.Key != FiveHour {
		l.week = f.Config.Week
	}
	l.Elapsed = l.ElapsedAt(now)
	l = l.Plus(0)
	if r.Key == FiveHour {
		l.rate = f.Trail.Rate(now, r.Used, now.Sub(l.Start()))
	} else {
		l.rate = forecast.WeeklyRate(r.Used, l.Elapsed/100, f.Finals[r.Key])
	}
	return l
}

func linesFor(cfg *config.Config, key Key) pace.Lines {
	zones := cfg.Zones
	if zones.Policy != "fixed" {
		return pace.Lines{Yellow: zones.Yellow, Orange: zones.Orange, Red: zones.Red}
	}
	from := zones.FixedWeekly
	if key == FiveHour {
		from = zones.FixedFiveHour
	}
	return pace.Lines{Fixed: true, Yellow: from[0], Orange: from[1], Red: from[2]}
}

// Start returns when a started window began.
func (l Limit) Start() time.Time { return l.ResetsAt.Add(-l.Key.Length()).In(l.now.Location()) }

// Left returns the time until a started window resets.
func (l Limit) Left() time.Duration { return l.ResetsAt.Sub(l.now) }

// Age returns how old the reading is.
func (l Limit) Age() time.Duration { return l.now.Sub(l.At).Abs() }

// ElapsedAt returns the percent of the window that is gone at a time, which is
// also the use of an even pace.
func (l Limit) ElapsedAt(t time.Time) float64 {
	if !l.Started() {
		return 0
	}
	week := l.week
	whole := week.Between(l.Start(), l.ResetsAt)
	if whole == 0 { // a change of daylight time can remove all of the working hours
		week, whole = pace.Week{}, l.Key.Length()
	}
	return min(100*float64(week.Between(l.Start(), t))/float64(whole), 100)
}

// cushion returns what is left of the budget, weighed by the time it must last.
func (l Limit) cushion() float64 { return pace.Cushion(l.counted(), 1-l.Elapsed/100) }

// counted is the use that the zone goes by: a window that has not started has none of its own.
func (l Limit) counted() float64 {
	if l.Started() {
		return l.Used
	}
	return l.added
}

// Plus returns the limit as it would be with more points used.
func (l Limit) Plus(points float64) Limit {
	l.Used += points
	l.added += points
	l.Zone = l.lines.Zone(l.counted(), 1-l.Elapsed/100)
	return l
}

// Room returns the points that can be used now before a zone begins.
func (l Limit) Room(zone pace.Zone) float64 {
	return max(l.lines.Start(zone, 1-l.Elapsed/100)-l.counted(), 0)
}

// Forecast returns the use expected at a time up to the reset, 100 at most.
// It is for people and for the model; no zone depends on it.
func (l Limit) Forecast(t time.Time) float64 {
	further := l.rate * (l.ElapsedAt(t) - l.Elapsed) / 100
	if l.Key == FiveHour {
		further = forecast.Burst(l.rate, t.Sub(l.now).Minutes())
	}
	return min(l.Used+max(further, 0), 100)
}

// RunsOut returns the minute at which the forecast reaches 100, if that is
// still to come and before the reset. Warning says it in words.
func (l Limit) RunsOut() (time.Time, bool) {
	if !l.Started() || l.Used >= 100 || l.Forecast(l.ResetsAt) < 100 {
		return time.Time{}, false
	}
	after := func(seconds int) time.Time { return l.now.Add(time.Duration(seconds) * time.Second) }
	at := after(sort.Search(int(l.Left().Seconds()), func(seconds int) bool { return l.Forecast(after(seconds)) >= 100 })).Round(time.Minute)
	return at, at.Before(l.ResetsAt.Round(time.Minute))
}
