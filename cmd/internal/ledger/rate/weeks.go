package rate

import (
	"math"
	"time"
)

// Week says what one point of a limit bought in a week.
type Week struct {
	// Monday is the week's first day, at midnight UTC.
	Monday time.Time
	// Dollars is the weight that took one point. That is list price at the recent
	// mix of models and tokens, so a change of habits does not move it.
	Dollars float64
	// Points is how many points it was measured on.
	Points float64
	// Before is what a point bought in the weeks before, if the two differ by
	// more than their noise. Otherwise it is 0.
	Before float64

	days []day
}

// A day's stretches share their errors, so the noise is measured between days.
type day struct{ points, weight float64 }

// Weeks returns what a point bought in each week with enough to measure, oldest
// first. Share comes first.
func (t *Timeline) Weeks(zone *time.Location) (weeks []Week) {
	const fewestPoints, compared = 10, 4
	var (
		all  []Week
		last time.Time
	)
	for i := range t.stretches {
		s := &t.stretches[i]
		if !s.typical() {
			continue
		}
		year, month, number := time.UnixMilli(s.to).In(zone).Date()
		date := time.Date(year, month, number, 0, 0, 0, 0, time.UTC)
		if monday := Monday(date); len(all) == 0 || !all[len(all)-1].Monday.Equal(monday) {
			all = append(all, Week{Monday: monday})
		}
		w := &all[len(all)-1]
		if !date.Equal(last) {
			w.days, last = append(w.days, day{}), date
		}
		w.days[len(w.days)-1].points += s.points
		w.days[len(w.days)-1].weight += s.weight
		w.Points += s.points
	}
	steady := 0 // the first week since the last change
	for _, w := range all {
		if w.Points < fewestPoints || len(w.days) < 2 {
			continue
		}
		var earlier []day
		for _, other := range weeks[max(steady, len(weeks)-compared):] {
			earlier = append(earlier, other.days...)
		}
		w.Dollars, _, _ = bought(w.days)
		if differ(earlier, w.days) {
			w.Before, _, _ = bought(earlier)
			steady = len(weeks)
		}
		weeks = append(weeks, w)
	}
	return weeks
}

// Monday returns the first day of a date's week.
func Monday(date time.Time) time.Time { return date.AddDate(0, 0, -int(date.Weekday()+6)%7) }

// bought returns the weight for each point over some days, their points, and the
// sum of the days' squared relative errors, each counted by its points.
func bought(days []day) (dollars, points, squares float64) {
	for _, d := range days {
		dollars, points = dollars+d.weight, points+d.points
	}
	dollars /= points
	for _, d := range days {
		miss := math.Log(d.weight / d.points / dollars)
		squares += d.points * miss * miss
	}
	return dollars, points, squares
}

// differ reports whether a point bought more or less in one set of days than in
// another: by three standard errors, and by a sixth. Use elsewhere that goes
// unnoticed can move a whole week by less than that.
func differ(earlier, later []day) bool {
	const fewestDays, errors, least = 7, 3, 0.18
	if len(earlier) == 0 || len(earlier)+len(later) < fewestDays {
		return false
	}
	before, pointsBefore, squaresBefore := bought(earlier)
	after, pointsAfter, squaresAfter := bought(later)
	variance := (squaresBefore + squaresAfter) / float64(len(earlier)+len(later)-2) * (1/pointsBefore + 1/pointsAfter)
	return math.Abs(math.Log(after/before)) > max(errors*math.Sqrt(variance), least)
}
