package usage

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

func reading(key Key, used float64, resetsIn time.Duration) Reading {
	return Reading{Key: key, Used: used, ResetsAt: testkit.Noon().Add(resetsIn), At: testkit.Noon()}
}

func TestBinding(t *testing.T) {
	const day = 24 * time.Hour
	calm := []Reading{reading(FiveHour, 45, 150*time.Minute), reading(SevenDay, 10, 3*day), reading("seven_day_fable", 100, 3*day)}
	for name, c := range map[string]struct {
		readings []Reading
		model    string
		key      Key
		zone     pace.Zone
	}{
		"nothing":             {nil, "", "", pace.Unknown},
		"no model":            {calm, "", FiveHour, pace.Green},
		"another model":       {calm, "claude-opus-5-6[1m]", FiveHour, pace.Green},
		"the cap's model":     {calm, "us.anthropic.claude-Fable-5-2", "seven_day_fable", pace.Red},
		"only another's cap":  {calm[2:], "opus", "", pace.Unknown},
		"two spent":           {[]Reading{reading(FiveHour, 103, 4*time.Hour), reading(SevenDay, 100, day)}, "", SevenDay, pace.Red},
		"a reset that's near": {[]Reading{reading(FiveHour, 92, 2*time.Minute), reading(SevenDay, 70, 3*day)}, "", SevenDay, pace.Orange},
		"not started":         {[]Reading{{Key: FiveHour, Used: 60, At: testkit.Noon()}}, "", FiveHour, pace.Green},
	} {
		snap := NewSnapshot(config.Default(), testkit.Noon(), c.readings...).For(c.model)
		if binding, _ := snap.Binding(); binding.Key != c.key || snap.Zone() != c.zone {
			t.Errorf("%s: %q binds in %s, want %q in %s", name, binding.Key, snap.Zone(), c.key, c.zone)
		}
	}
}

func TestOutlook(t *testing.T) {
	idle := reading(FiveHour, 78, 70*time.Minute)
	idle.At = idle.At.Add(-30 * time.Minute)
	almostSpent := reading(FiveHour, 99.6, 2*time.Minute)
	almostSpent.At = almostSpent.At.Add(-2 * time.Hour)
	for want, readings := range map[string][]Reading{
		"runs out about 13:02":    {reading(FiveHour, 80, 2*time.Hour)},
		"runs out about Saturday": {reading(SevenDay, 70, 96*time.Hour)},
		"runs out later today":    {reading(SevenDay, 97, 96*time.Hour)},
		"has 1% left":             {almostSpent},
		"has not started":         {{Key: FiveHour, At: testkit.Noon()}},
		"is spent":                {reading(FiveHour, 100, 2*time.Hour)},
		"is on pace":              {reading(FiveHour, 45, 150*time.Minute)},
		"is being used too fast":  {reading(FiveHour, 60, 150*time.Minute)},
		"has 22% left":            {idle, reading(FiveHour, 78, 70*time.Minute)},
	} {
		if got := NewSnapshot(config.Default(), testkit.Noon(), readings...).Limits[0].Outlook(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoWarningBelowOrange(t *testing.T) {
	l := NewSnapshot(config.Default(), testkit.Noon(), reading(FiveHour, 28, 285*time.Minute)).Limits[0]
	if _, runsOut := l.RunsOut(); !runsOut || l.Zone != pace.Green || l.Outlook() != "is on pace" {
		t.Errorf("in %s, with a forecast of %g, it %s", l.Zone, l.Forecast(l.ResetsAt), l.Outlook())
	}
}

func TestTheEndOfAWindow(t *testing.T) {
	last := reading(FiveHour, 40, time.Minute)
	if got := NewSnapshot(config.Default(), testkit.Noon(), last).Limits[0].String(); !strings.Contains(got, "99% of the window gone") {
		t.Errorf("with a minute left: %s", got)
	}
	if snap := NewSnapshot(config.Default(), last.ResetsAt, last); len(snap.Limits) > 0 || !slices.Equal(snap.NotStarted, []Key{FiveHour}) {
		t.Errorf("after the reset: %+v", snap)
	}
}

func TestAWeekWhoseOnlyWorkingHourIsSkippedGoesByTheCalendar(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2027, 3, 28, 12, 0, 0, 0, berlin) // the clocks went from 02:00 to 03:00
	r := Reading{Key: SevenDay, Used: 10, ResetsAt: now.Add(84 * time.Hour), At: now}
	if l := NewSnapshot(config.Parse([]byte("[week]\ndays = ['sun']\nhours = '2-3'")), now, r).Limits[0]; l.Elapsed != 50 {
		t.Errorf("%g%% is gone", l.Elapsed)
	}
}

func TestAWorkingWeekCountsOnlyWorkingTime(t *testing.T) {
	// Noon on Friday, in a window that began on Monday at midnight.
	r := reading(SevenDay, 75, 60*time.Hour)
	cfg := config.Parse([]byte("[week]\ndays = ['mon','tue','wed','thu','fri']\nhours = '8-16'"))
	if l := NewSnapshot(cfg, testkit.Noon(), r).Limits[0]; l.Elapsed != 90 || l.Zone != pace.Green {
		t.Errorf("%g%% is gone, in %s", l.Elapsed, l.Zone)
	}
	if zone := NewSnapshot(config.Default(), testkit.Noon(), r).Zone(); zone != pace.Orange {
		t.Errorf("by the calendar it is %s", zone)
	}
}

func TestExpiring(t *testing.T) {
	for _, c := range []struct {
		used     float64
		resetsIn time.Duration
		want     float64
	}{{40, 10 * time.Hour, 57}, {40, 24 * time.Hour, 53}, {40, 25 * time.Hour, 0}, {75, time.Hour, 25}, {76, time.Hour, 0}, {72, 20 * time.Hour, 0}} {
		if got := NewSnapshot(config.Default(), testkit.Noon(), reading(SevenDay, c.used, c.resetsIn)).Expiring(); math.Round(got) != c.want {
			t.Errorf("at %g%% with %s left, %g points expire, want %g", c.used, c.resetsIn, got, c.want)
		}
	}
}
