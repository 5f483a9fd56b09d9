package demodata

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/usage"
)

const fableCap = usage.SevenDay + "_fable"

// weeksOfReadings returns the three limits' readings over some weeks, oldest first.
func weeksOfReadings(now time.Time) (readings []usage.Reading) {
	const week = 7 * 24 * time.Hour
	finals := []float64{58, 71, 49, 83, 66, 91, 108, 74, 88, 41} // The last is this week, so far.
	start := now.Add(-76*time.Hour - 20*time.Minute - time.Duration(len(finals)-1)*week)
	random := rand.New(rand.NewPCG(3, 14))
	short := usage.Reading{Key: usage.FiveHour, Source: quota.FromSession}
	for _, final := range finals {
		// The 5-hour readings come first, since a window that is spent stops the work.
		var shorts []usage.Reading
		sums := []float64{0}
		for _, b := range weekOfWork(random, start, now, final/68) {
			if !b.at.Before(short.ResetsAt) {
				short.Used, short.ResetsAt = 0, b.at.Truncate(10*time.Minute).Add(usage.FiveHour.Length())
			}
			if short.Used < 100 {
				short.Used, short.At = min(short.Used+b.points, 100), b.at
				shorts, sums = append(shorts, short), append(sums, sums[len(shorts)]+b.points)
			}
		}
		start = start.Add(week)
		for i, r := range shorts {
			long := usage.Reading{Key: usage.SevenDay, Used: min(final*sums[i+1]/sums[len(shorts)], 100), ResetsAt: start, At: r.At, Source: r.Source}
			capped := long
			capped.Key, capped.Used = fableCap, long.Used*0.56
			r.Used = math.Floor(r.Used)
			readings = append(readings, r, long, capped)
			if long.Used == 100 {
				break
			}
		}
	}
	return readings
}

// A burst is points of the 5-hour limit, used in the five minutes up to a time.
type burst struct {
	at     time.Time
	points float64
}

// weekOfWork returns a week's work from start, or that up to now.
func weekOfWork(random *rand.Rand, start, now time.Time, intensity float64) (bursts []burst) {
	const step = 5 * time.Minute
	morning := []float64{
		1, 1, 2, 1, 0, 0, 1, 3, 4, 3, 2, 1, 0, 0, 0, 1, 2, 2, 1, 1, 3, 5, 5, 4, 2, 1, 1, 2, 3, 3, 3, 4, 3, 4, 4, 4, 3,
	}
	today := now.Add(-time.Duration(len(morning)-1) * step)
	// This is how likely a stretch of work is, by the hour of a weekday.
	busy := [24]float64{9: .7, 10: .95, 11: .9, 12: .35, 13: .55, 14: .9, 15: .95, 16: .8, 17: .5, 18: .15, 20: .12, 21: .2, 22: .08}
	var level, rate float64
	for at := start; at.Before(start.AddDate(0, 0, 7)) && at.Before(today.Add(-usage.FiveHour.Length())); at = at.Add(step) {
		if at.Minute() == 0 && at.Hour()%6 == 2 {
			level = intensity * (0.7 + 2.4*random.Float64())
		}
		if at.Minute()%30 == 0 {
			chance := busy[at.Hour()] * map[time.Weekday]float64{time.Saturday: -.8, time.Sunday: -.9, time.Friday: -.2}[at.Weekday()]
			rate = 0
			if random.Float64() < busy[at.Hour()]+chance {
				rate = level * (0.5 + random.Float64())
			}
		}
		if rate > 0 {
			bursts = append(bursts, burst{at, rate})
		}
	}
	if now.Sub(start) < 7*24*time.Hour {
		for i, points := range morning {
			bursts = append(bursts, burst{today.Add(time.Duration(i) * step), points})
		}
	}
	return bursts
}

// morningOfReadings returns the readings of an account whose agents have nearly spent a 5-hour window.
func morningOfReadings(now time.Time) (readings []usage.Reading) {
	rises := []float64{2, 1, 3, 2, 0, 0, 2, 4, 3, 2, 1, 0, 3, 6, 7, 6, 5, 4, 3, 5, 8, 9, 8, 7, 6}
	short := usage.Reading{Key: usage.FiveHour, ResetsAt: now.Add(50 * time.Minute), Source: quota.FromSession}
	for i, rise := range rises {
		short.Used += rise
		short.At = now.Add(time.Duration(i+1-len(rises)) * 10 * time.Minute)
		long := short
		long.Key, long.Used, long.ResetsAt = usage.SevenDay, math.Floor(short.Used/7), now.Add(140*time.Hour+40*time.Minute)
		readings = append(readings, short, long)
	}
	return readings
}
