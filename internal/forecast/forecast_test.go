package forecast

import (
	"math"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestRates(t *testing.T) {
	now := testkit.Noon()
	var trail Trail
	for minute := -90; minute <= 0; minute++ {
		at := now.Add(time.Duration(minute) * time.Minute)
		trail = trail.Add(at.Add(-time.Minute+time.Second), 0).Add(at, 50+float64(minute)/2)
	}
	if len(trail) != 61 {
		t.Errorf("the trail has %d points, want an hour's", len(trail))
	}
	steady := Trail{}.Add(now.Add(-30*time.Minute), 35).Add(now, 50)
	for name, c := range map[string]struct{ got, want float64 }{
		"the last half hour": {steady.Rate(now, 50, 4*time.Hour), 0.5},
		"no history":         {Trail{}.Rate(now, 80, 3*time.Hour), 80.0 / 180},
		"no history, early":  {Trail{}.Rate(now, 3, time.Minute), 0.1},
		"a long break":       {steady.Rate(now.Add(2*time.Hour), 50, 250*time.Minute), 0},
		"just after a break": {steady.Add(now.Add(2*time.Hour), 53).Rate(now.Add(2*time.Hour), 53, 250*time.Minute), 0.1},
		"a burst":            {Burst(1, 90), 90 * (1 - 1/math.E)},
		"a first week":       {WeeklyRate(40, 0.4, nil), 90},
		"after light weeks":  {WeeklyRate(0, 0, []float64{10, 30}), 20},
	} {
		if math.Abs(c.got-c.want) > 1e-9 {
			t.Errorf("%s: got %g, want %g", name, c.got, c.want)
		}
	}
}
