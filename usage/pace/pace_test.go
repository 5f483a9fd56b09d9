package pace

import (
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestZones(t *testing.T) {
	cushions, fixed := Lines{Yellow: 70, Orange: 50, Red: 10}, Lines{Fixed: true, Yellow: 50, Orange: 80, Red: 90}
	for _, c := range []struct {
		lines             Lines
		used, minutesLeft float64
		want              Zone
	}{
		{cushions, 3, 299, Green},
		{cushions, 45, 150, Green},
		{cushions, 30, 300, Green}, // a cushion of exactly 70
		{cushions, 35, 270, Yellow},
		{cushions, 92, 4, Yellow},
		{cushions, 75, 75, Yellow}, // exactly 50
		{cushions, 76, 72, Yellow}, // an even pace
		{cushions, 76.1, 72, Orange},
		{cushions, 78, 60, Yellow},
		{cushions, 99.4, 1.5, Red}, // slower than the clock, but red stays red
		{fixed, 80, 30, Orange},
		{cushions, 60, 240, Orange},
		{cushions, 80, 120, Orange},
		{cushions, 95, 75, Orange}, // exactly 10
		{cushions, 95, 120, Red},
		{cushions, 99, 0, Green},
		{cushions, 100, 0, Red},
		{cushions, 103, 1, Red},
		{fixed, 49.9, 300, Green},
		{fixed, 50, 1, Yellow},
		{fixed, 80, 1, Orange},
		{fixed, 90, 1, Red},
	} {
		if got := c.lines.Zone(c.used, c.minutesLeft/300); got != c.want {
			t.Errorf("%v: %g%% with %g minutes left is %s, want %s", c.lines, c.used, c.minutesLeft, got, c.want)
		}
	}
}

func TestMoreUseOrMoreTimeLeftIsNeverCalmer(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		lines := rapid.SampledFrom([]Lines{{false, 70, 50, 10}, {false, 40, 40, 0}, {true, 50, 80, 90}}).Draw(t, "lines")
		used, more := rapid.Float64Range(0, 110).Draw(t, "used"), rapid.Float64Range(0, 50).Draw(t, "more")
		left, longer := rapid.Float64Range(0, 1).Draw(t, "left"), rapid.Float64Range(0, 1).Draw(t, "longer")
		if before, after := lines.Zone(used, left), lines.Zone(used+more, min(left+longer, 1)); after < before {
			t.Fatalf("%s became %s", before, after)
		}
	})
}

func TestAZoneStartsWhereItsFiguresDo(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		lines := Lines{Yellow: 70, Orange: 50, Red: 10}
		left, zone := rapid.Float64Range(1e-4, 1).Draw(t, "left"), Zone(rapid.IntRange(int(Yellow), int(Red)).Draw(t, "zone"))
		start := lines.Start(zone, left)
		if below, above := lines.Zone(start, left), lines.Zone(start+1e-6, left); below >= zone || above < zone {
			t.Fatalf("%s starts at %g, between %s and %s", zone, start, below, above)
		}
	})
}

func TestWorkingTime(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	friday := testkit.Noon()
	weekend := [7]bool{time.Saturday: true, time.Sunday: true}
	office := Week{Off: weekend, From: 9 * time.Hour, To: 17 * time.Hour}
	const day = 24 * time.Hour
	for name, c := range map[string]struct {
		week       Week
		start      time.Time
		span, want time.Duration
	}{
		"all of it":             {Week{}, friday, 7 * day, 7 * day},
		"weekdays":              {Week{Off: weekend}, friday, 7 * day, 5 * day},
		"office hours":          {office, friday, 7 * day, 40 * time.Hour},
		"into the weekend":      {office, friday, 2 * day, 5 * time.Hour},
		"backwards":             {office, friday, -day, 0},
		"Friday's night shift":  {Week{Off: weekend, From: 22 * time.Hour, To: 6 * time.Hour}, friday.Add(13 * time.Hour), 2 * day, 5 * time.Hour},
		"across a clock change": {office, time.Date(2026, 10, 23, 12, 0, 0, 0, berlin), 3 * day, 7 * time.Hour},
	} {
		if got := c.week.Between(c.start, c.start.Add(c.span)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
