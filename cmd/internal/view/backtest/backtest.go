// Package backtest replays the zones over past readings, to show what the gate
// would have done. Each reading is scored by its own limit's zone, with no
// reservation or spawn cost.
package backtest

import (
	"math"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// Result scores both policies. Its JSON is a promise to other programs.
type Result struct {
	Pace  perLimit[score] `json:"pace"`
	Fixed perLimit[score] `json:"fixed"`
	// Error is the mean distance, in points, from the use at the reset.
	Error perLimit[errorOf] `json:"forecast_error"`
}

type perLimit[T any] struct {
	FiveHour T `json:"five_hour"`
	SevenDay T `json:"seven_day"`
}

func (p *perLimit[T]) of(key usage.Key) *T {
	if key == usage.FiveHour {
		return &p.FiveHour
	}
	return &p.SevenDay
}

type score struct {
	Windows int `json:"windows"`
	RanOut  int `json:"ran_out"`
	// Warned is the percent of windows that ran out which were orange or red in good time.
	Warned mean `json:"warned"`
	// Standing is the percent of those windows whose last reading in good time was orange or red.
	Standing mean `json:"standing"`
	// Nuisance is the percent of readings that were orange or red, in windows that never ran out.
	Nuisance mean `json:"nuisance"`
}

type errorOf struct {
	Forecast mean `json:"forecast"`
	Linear   mean `json:"straight_line"`
}

// lead is how long before running out a warning must come to be of use.
func lead(key usage.Key) time.Duration {
	if key == usage.FiveHour {
		return 30 * time.Minute
	}
	return 6 * time.Hour
}

// Add scores one account's readings under the user's zone lines and working week.
func (r *Result) Add(readings []usage.Reading, cfg config.Config, now time.Time) {
	readings = slices.DeleteFunc(readings, func(r usage.Reading) bool {
		return r.Key.IsCap() || r.Absent || r.SecondAccount || !r.ResetsAt.After(r.At)
	})
	slices.SortStableFunc(readings, func(a, b usage.Reading) int { return a.At.Compare(b.At) })
	var windows quota.Windows
	windowOf := make([]int, len(readings))
	for i, reading := range readings {
		windowOf[i] = windows.Add(reading)
	}

	for policy, scores := range map[string]*perLimit[score]{"pace": &r.Pace, "fixed": &r.Fixed} {
		cfg.Zones.Policy = policy
		replay := usage.Replay(cfg)
		warned, standing := make([]bool, len(windows)), make([]bool, len(windows))
		for i, reading := range readings {
			limit, _ := replay(reading.At.In(now.Location()), reading).Limit(reading.Key)
			if limit.Reading != reading {
				continue // the merge dropped it
			}
			window, tight := windows[windowOf[i]], limit.Zone >= pace.Orange
			if window.RanOutAt.IsZero() {
				scores.of(reading.Key).Nuisance.addShare(tight)
			} else if window.RanOutAt.Sub(reading.At) >= lead(reading.Key) {
				warned[windowOf[i]] = warned[windowOf[i]] || tight
				standing[windowOf[i]] = tight
			}
			// The final use of a window that is still open is not known yet.
			if policy == "pace" && reading.Used < 100 && (window.ResetsAt.Before(now) || !window.RanOutAt.IsZero()) {
				r.Error.of(reading.Key).add(limit, min(window.Used, 100))
			}
		}
		for i, window := range windows {
			s := scores.of(window.Key)
			s.Windows++
			if !window.RanOutAt.IsZero() {
				s.RanOut++
				s.Warned.addShare(warned[i])
				s.Standing.addShare(standing[i])
			}
		}
	}
}

func (e *errorOf) add(limit usage.Limit, final float64) {
	straight := limit.Used
	if limit.Elapsed > 0 {
		straight = min(100*limit.Used/limit.Elapsed, 100)
	}
	e.Forecast.add(math.Abs(limit.Forecast(limit.ResetsAt) - final))
	e.Linear.add(math.Abs(straight - final))
}
