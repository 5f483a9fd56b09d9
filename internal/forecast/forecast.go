// Package forecast estimates how fast a limit will be used. It is pure
// arithmetic, and use is in percent. usage.Limit.Forecast puts the parts together.
package forecast

import (
	"math"
	"time"
)

// A burst of work fades: the present rate is expected to last this many minutes.
const fade = 90

// Burst returns the points of a 5-hour limit that the next minutes will take,
// at a rate in points a minute.
func Burst(rate, minutes float64) float64 {
	return rate * fade * (1 - math.Exp(-minutes/fade))
}

// WeeklyRate returns the points of a weekly limit that a whole window would take
// at the present pace. Early in the week that leans on the final use of past
// weeks, or on 50 where there are none.
func WeeklyRate(used, elapsed float64, finals []float64) float64 {
	const weight = 0.1 // of the past, as a share of a window
	usual := 50.0
	if len(finals) > 0 {
		usual = 0
		for _, final := range finals {
			usual += final / float64(len(finals))
		}
	}
	return (used + weight*usual) / (elapsed + weight)
}

// Trail is the last hour of one 5-hour window, as pairs of Unix time and use,
// one a minute at most. After a break it also holds the last figure before it.
type Trail [][2]float64

const lookBack = 30 * time.Minute

// Add returns the trail with a newer figure at its end.
func (t Trail) Add(at time.Time, used float64) Trail {
	second := float64(at.Unix())
	var kept Trail
	for i, point := range t {
		superseded := i+1 < len(t) && second-t[i+1][0] >= lookBack.Seconds()
		if math.Floor(point[0]/60) < math.Floor(second/60) && (second-point[0] <= 2*lookBack.Seconds() || !superseded) {
			kept = append(kept, point)
		}
	}
	return append(kept, [2]float64{second, used})
}

// Rate returns the points a minute gained in the last half hour, which is 0
// during a break. Without a figure from before that, it returns the window's average.
func (t Trail) Rate(now time.Time, used float64, elapsed time.Duration) float64 {
	rate := used / max(lookBack, elapsed).Minutes()
	for _, point := range t {
		if float64(now.Unix())-point[0] >= lookBack.Seconds() {
			rate = max(used-point[1], 0) / lookBack.Minutes()
		}
	}
	return rate
}
