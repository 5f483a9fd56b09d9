package rise

import (
	"encoding/json"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
)

const week = 7 * 24 * time.Hour

func hour(n float64) time.Time {
	return time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(n * float64(time.Hour)))
}

// A reading gives its times in hours. A reset of 0 is a window that has not started.
type reading struct{ at, used, resets float64 }

// total stores the counter after each reading, as its users do.
func total(t interface{ Fatal(...any) }, length time.Duration, readings []reading) (points float64) {
	stored := []byte("{}")
	for _, r := range readings {
		var c Counter
		var resets time.Time
		if r.resets != 0 {
			resets = hour(r.resets)
		}
		err := json.Unmarshal(stored, &c)
		points += c.Add(length, r.used, resets, hour(r.at)).Points
		if again := c.Add(length, r.used, resets, hour(r.at)); err != nil || again.Points != 0 {
			t.Fatal("the repeat of", r, "gave", again, err)
		}
		if stored, err = json.Marshal(c); err != nil {
			t.Fatal(err)
		}
	}
	return points
}

func TestHowFarALimitRose(t *testing.T) {
	for name, test := range map[string]struct {
		length   time.Duration
		readings []reading
		want     float64
	}{
		"each poll is a point behind":     {week, []reading{{1, 50, 99}, {2, 52, 99}, {3, 51, 99}, {4, 53, 99}, {5, 52, 99}, {6, 54, 99}}, 4},
		"the reset moves a day later":     {week, []reading{{1, 60, 99}, {2, 63, 99}, {3, 64, 123}, {4, 66, 123}}, 6},
		"the reset moves a day earlier":   {week, []reading{{1, 60, 99}, {2, 63, 99}, {3, 64, 75}, {4, 66, 75}}, 6},
		"the reset moves with a dip":      {week, []reading{{1, 60, 99}, {2, 63, 99}, {3, 62, 123}, {4, 66, 123}}, 6},
		"sources differ on the reset":     {week, []reading{{1, 60, 99}, {2, 63, 123}, {3, 64, 99}, {4, 66, 123}}, 6},
		"the move is seen late":           {week, []reading{{1, 60, 99}, {2, 63, 99}, {100, 66, 123}}, 6},
		"the 5-hour reset moves":          {5 * time.Hour, []reading{{1, 60, 4}, {2, 66, 5}}, 6},
		"the week resets":                 {week, []reading{{1, 60, 99}, {2, 63, 99}, {100, 3, 267}}, 6},
		"the next week is higher":         {week, []reading{{1, 10, 99}, {150, 30, 267}}, 30},
		"the clock is a minute behind":    {5 * time.Hour, []reading{{1, 2, 4}, {3.99, 3, 9}}, 3},
		"a window has not started":        {5 * time.Hour, []reading{{1, 40, 4}, {5, 0, 0}, {6, 4, 11}}, 4},
		"an early reset":                  {week, []reading{{1, 60, 99}, {2, 2, 170}, {3, 6, 170}}, 6},
		"an early reset keeps its time":   {week, []reading{{1, 60, 99}, {2, 0, 99}, {3, 6, 99}}, 6},
		"a small figure falls to nothing": {week, []reading{{1, 4, 99}, {2, 0, 99}, {3, 3, 99}}, 3},
		"the old window comes back":       {week, []reading{{1, 60, 99}, {2, 2, 170}, {3, 60, 99}, {4, 6, 170}}, 6},
		"the old figure comes back":       {week, []reading{{1, 60, 99}, {2, 0, 99}, {3, 60, 99}, {4, 0, 99}, {5, 6, 99}}, 6},
		"one reading is far too low":      {week, []reading{{1, 60, 99}, {2, 40, 99}, {3, 20, 99}, {4, 66, 99}}, 6},
		"a low reading comes late":        {week, []reading{{5, 60, 99}, {1, 20, 99}, {6, 66, 99}}, 6},
		"a late one is from before":       {week, []reading{{1, 50, 99}, {3, 0, 99}, {2, 55, 99}, {4, 6, 99}}, 6},
		"an ended window is repeated":     {5 * time.Hour, []reading{{1, 90, 4}, {4.1, 2, 9}, {4.2, 90, 4}, {5, 6, 9}}, 6},
		"the clock is set back":           {week, []reading{{9, 60, 99}, {1, 63, 99}, {2, 66, 99}}, 6},
	} {
		if got := total(t, test.length, test.readings); got != test.want {
			t.Errorf("%s: %v points, want %v", name, got, test.want)
		}
	}
}

func TestDipsAndMovedResetsAddNothing(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		readings, used, highest := []reading{{0, 10, 100}}, 10.0, 10.0
		for i := range rapid.IntRange(1, 40).Draw(t, "readings") {
			used += float64(rapid.IntRange(0, 8).Draw(t, "rise"))
			shown := used - float64(rapid.IntRange(0, RealFall).Draw(t, "lag"))
			readings, highest = append(readings, reading{float64(i + 1), shown, float64(rapid.IntRange(50, 160).Draw(t, "reset"))}), max(highest, shown)
		}
		if got := total(t, week, readings); got != highest-10 {
			t.Fatalf("%v points, want %v", got, highest-10)
		}
	})
}
