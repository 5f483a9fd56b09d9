package quota

import (
	"fmt"
	"os"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/calendar"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/config"
)

func describe(today *Today) string {
	if today == nil {
		return "unknown"
	}
	return fmt.Sprintf("%g+%g of %.2f until %s", today.Start, today.Used, today.Allowance, today.Next.Format("01-02 15:04"))
}

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

func TestToday(t *testing.T) {
	type figure struct {
		at     string
		used   float64
		resets string
	}
	// June 1, 2026 is a Monday.
	const (
		monday, weekdays = "06-08 00:00", "[week]\ndays = ['mon','tue','wed','thu','fri']\n"
		saturday, sunday = "06-06 14:00", "06-07 12:00"
	)
	for name, c := range map[string]struct {
		zone, config string
		figures      []figure
		now, want    string
	}{
		"a Tuesday": {
			figures: []figure{{"06-01 09:00", 2, monday}, {"06-01 23:59", 7, monday}, {"06-02 00:00", 8, monday}, {"06-02 11:00", 34, monday}},
			now:     "06-02 12:00", want: "7+27 of 15.00 until 06-03 00:00",
		},
		"just before midnight": {
			figures: []figure{{"06-01 20:00", 7, monday}, {"06-02 11:00", 37, monday}},
			now:     "06-02 23:59", want: "7+30 of 15.00 until 06-03 00:00",
		},
		"midnight, with no reading since": {
			figures: []figure{{"06-01 20:00", 7, monday}, {"06-02 11:00", 37, monday}},
			now:     "06-03 00:00", want: "37+0 of 12.00 until 06-04 00:00",
		},
		"midnight on a quarter hour of UTC": {
			zone: "Asia/Kathmandu", figures: []figure{{"06-01 09:00", 2, monday}, {"06-01 23:58", 7, monday}, {"06-02 00:02", 9, monday}},
			now: "06-02 12:00", want: "7+2 of 15.00 until 06-03 00:00",
		},
		"a day of 23 hours": {
			figures: []figure{{"03-28 20:00", 50, "03-31 00:00"}},
			now:     "03-29 23:30", want: "50+0 of 23.00 until 03-30 00:00",
		},
		"a day of 25 hours": {
			figures: []figure{{"10-24 09:00", 40, "10-27 00:00"}, {"10-24 23:50", 48, "10-27 00:00"}, {"10-25 00:10", 49, "10-27 00:00"}, {"10-25 23:50", 60, "10-27 00:00"}},
			now:     "10-25 23:55", want: "48+12 of 25.00 until 10-26 00:00",
		},
		"a day with no midnight": {
			zone: "America/Santiago", figures: []figure{{"09-05 09:00", 40, "09-08 00:00"}, {"09-05 23:30", 50, "09-08 00:00"}},
			now: "09-06 12:00", want: "50+0 of 23.00 until 09-07 00:00",
		},
		"the eve of that day": {
			zone: "America/Santiago", figures: []figure{{"09-05 09:00", 26, "09-08 00:00"}},
			now: "09-05 23:30", want: "26+0 of 24.00 until 09-06 01:00",
		},
		"the last working day takes all": {
			config: weekdays, figures: []figure{{"06-04 18:00", 60, monday}},
			now: "06-05 12:00", want: "60+0 of 37.00 until 06-06 00:00",
		},
		"a Friday before more working days": {
			config: weekdays + "hours = '9-17'", figures: []figure{{"06-04 18:00", 17, "06-09 13:00"}},
			now: "06-05 12:00", want: "17+0 of 32.00 until 06-08 00:00",
		},
		"a day off": {
			config: weekdays, figures: []figure{{"06-05 18:00", 40, "06-10 00:00"}, {"06-06 11:00", 42, "06-10 00:00"}},
			now: "06-06 12:00", want: "40+2 of 0.00 until 06-08 00:00",
		},
		"only days off are left": {
			config: weekdays, figures: []figure{{"06-05 18:00", 67, sunday}},
			now: "06-06 12:00", want: "67+0 of 20.00 until 06-07 00:00",
		},
		"a reset on a day off": {
			config: weekdays, figures: []figure{{"06-05 18:00", 67, saturday}},
			now: "06-06 12:00", want: "67+0 of 30.00 until 06-08 00:00",
		},
		"before a reset in mid-day": {
			figures: []figure{{"06-05 18:00", 80, saturday}, {"06-06 11:00", 85, saturday}},
			now:     "06-06 12:00", want: "80+5 of 17.00 until 06-06 14:00",
		},
		"after it, with no reading": {figures: []figure{{"06-06 11:00", 85, saturday}}, now: "06-06 15:00", want: "unknown"},
		"after it": {
			figures: []figure{{"06-05 18:00", 1, saturday}, {"06-06 15:00", 3, "06-13 14:00"}},
			now:     "06-06 16:00", want: "0+3 of 12.79 until 06-07 00:00",
		},
		"an early reset": {
			figures: []figure{{"06-02 18:00", 60, monday}, {"06-03 09:00", 70, monday}, {"06-03 11:00", 2, monday}},
			now:     "06-03 12:00", want: "0+2 of 19.40 until 06-04 00:00",
		},
		"an early reset to a new window": {
			figures: []figure{{"06-02 18:00", 40, monday}, {"06-03 11:00", 1, "06-10 10:00"}},
			now:     "06-03 12:00", want: "0+1 of 13.08 until 06-04 00:00",
		},
		"a plan that has grown": {
			figures: []figure{{"06-02 18:00", 60, monday}, {"06-03 10:00", 17, monday}, {"06-03 11:00", 19, monday}},
			now:     "06-03 12:00", want: "17+2 of 16.00 until 06-04 00:00",
		},
		"a fall that proves false": {
			figures: []figure{{"06-02 18:00", 47, monday}, {"06-03 09:00", 52, monday}, {"06-03 10:00", 0, monday}, {"06-03 11:00", 53, monday}},
			now:     "06-03 12:00", want: "47+6 of 10.00 until 06-04 00:00",
		},
		"the day after an early reset": {
			figures: []figure{{"06-03 09:00", 70, monday}, {"06-03 11:00", 17, monday}, {"06-04 11:00", 20, monday}},
			now:     "06-04 12:00", want: "17+3 of 20.00 until 06-05 00:00",
		},
		"a moved reset": {
			figures: []figure{{"06-02 18:00", 61, monday}, {"06-03 09:00", 63, monday}, {"06-03 11:00", 64, "06-09 00:00"}},
			now:     "06-03 12:00", want: "61+3 of 6.00 until 06-04 00:00",
		},
		"a dip counts for nothing": {
			figures: []figure{{"06-02 18:00", 47, monday}, {"06-02 23:00", 46, monday}, {"06-03 09:00", 52, monday}, {"06-03 11:00", 51, monday}},
			now:     "06-03 12:00", want: "47+5 of 10.00 until 06-04 00:00",
		},
		"off for three days": {
			figures: []figure{{"06-01 09:00", 5, monday}, {"06-01 18:00", 22, monday}, {"06-05 09:00", 23, monday}, {"06-05 11:00", 30, monday}},
			now:     "06-05 12:00", want: "22+8 of 25.00 until 06-06 00:00",
		},
		"off over the reset": {
			figures: []figure{{"05-29 18:00", 10, "06-01 00:00"}, {"06-05 09:00", 22, monday}, {"06-05 09:05", 30, monday}},
			now:     "06-05 12:00", want: "22+8 of 25.00 until 06-06 00:00",
		},
		"off over an early reset": {
			figures: []figure{{"06-01 18:00", 60, monday}, {"06-05 09:00", 22, monday}},
			now:     "06-05 12:00", want: "22+0 of 25.00 until 06-06 00:00",
		},
		"inside a larger reserve": {
			config: "[hold]\nkeep = 20", figures: []figure{{"06-01 18:00", 85, monday}},
			now: "06-02 12:00", want: "85+0 of 0.00 until 06-03 00:00",
		},
		"a week that has not started": {figures: []figure{{"06-02 11:00", 0, ""}}, now: "06-02 12:00", want: "unknown"},
	} {
		if c.zone == "" {
			c.zone = "Europe/Berlin"
		}
		at := func(clock string) time.Time {
			parsed, _ := time.ParseInLocation("2006-01-02 15:04", "2026-"+clock, zone(t, c.zone))
			return parsed
		}
		var replay Replay
		for _, f := range c.figures {
			replay.Add(Reading{Key: SevenDay, Used: f.used, At: at(f.at).UTC(), ResetsAt: at(f.resets).UTC()})
		}
		if got := describe(replay.Figures(config.Parse([]byte(c.config)), at(c.now)).Today); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestTheTrailGivesWhatTheWholeHistoryWould(t *testing.T) {
	zones := []*time.Location{time.UTC, zone(t, "Asia/Kathmandu"), zone(t, "America/St_Johns")}
	testkit.Check(t, func(t *rapid.T) {
		start := time.Date(2026, 10, 28, 0, 7, 0, 0, time.UTC) // the clocks go back in St John's on November 1
		next := Reading{Key: SevenDay, At: start, ResetsAt: start.Add(SevenDay.Length())}
		var replay Replay
		var all []Reading
		for _, minutes := range rapid.SliceOfN(rapid.IntRange(1, 600), 1, 60).Draw(t, "gaps") {
			if next.At = next.At.Add(time.Duration(minutes) * time.Minute); !next.At.Before(next.ResetsAt) {
				return
			}
			next.Used += float64(minutes % 3)
			replay.Add(next)
			all = append(all, next)
			for _, location := range zones {
				now, want := next.At.In(location), all[0].Used
				if morning := calendar.DayStart(now, 0); !start.Before(morning) {
					want = 0
				}
				for _, r := range all {
					if r.At.Before(calendar.DayStart(now, 0)) {
						want = r.Used
					}
				}
				if got := replay.Figures(config.Default(), now).Today; got.Start != want || got.Used != next.Used-want {
					t.Fatalf("at %s: got %s, want a start of %g", now, describe(got), want)
				}
			}
		}
	})
}

// weekWorld has polled the week at 37 on Thursday evening, and at 40 and 45 on Friday morning.
func weekWorld(t *testing.T) *world {
	w := newWorld(t)
	w.later(-20 * time.Hour)
	for _, step := range []struct {
		used float64
		then time.Duration
	}{{37, 17 * time.Hour}, {40, 2 * time.Hour}, {45, time.Hour}} {
		w.pollWeek(step.used)
		w.later(step.then)
	}
	return w
}

func (w *world) pollWeek(used float64) {
	w.reply(fmt.Sprintf(`{"seven_day":{"utilization":%g,"resets_at":%q}}`, used, testkit.Noon().Add(60*time.Hour).Format(time.RFC3339)))
}

func TestTodayIsRestoredFromTheHistory(t *testing.T) {
	const want = "37+9 of 20.00 until 12-26 00:00"
	for name, lose := range map[string]func(state.File) error{
		"after an upgrade": func(file state.File) error {
			saved, _ := state.Read[stored](file)
			saved.Week = weekTrail{}
			return state.Write(file, saved)
		},
		"after the store was lost": func(file state.File) error { return os.Remove(file.Path) },
	} {
		for by, restore := range map[string]func(*Store){
			"refresh": func(s *Store) { _ = s.EndRefresh() },
			"status":  func(s *Store) { s.Figures(Query{Passive: true}) },
		} {
			w := weekWorld(t)
			if err := lose(w.store().Dir().Readings()); err != nil {
				t.Fatal(err)
			}
			w.pollWeek(46)
			if got := w.redraw("s", 1, 10).Today; got != nil {
				t.Errorf("%s, the status line shows %s without the history", name, describe(got))
			}
			saved := w.store().read()
			if saved.Refresh.Started = w.Now.Add(-lookInterval); !saved.refreshDue(configOf("poll.enabled = false"), w.Now) {
				t.Errorf("%s, no refresh is due", name)
			}
			restore(w.store())
			if got := describe(w.redraw("s", 1, 10).Today); got != want {
				t.Errorf("%s and %s: got %s, want %s", name, by, got, want)
			}
		}
	}
}

func TestAnotherMachinesEveningIsNotToday(t *testing.T) {
	w := weekWorld(t)
	evening := Reading{Key: SevenDay, Used: 40, At: w.Now.Add(-13 * time.Hour), ResetsAt: w.Now.Add(60 * time.Hour), Source: FromSession, Machine: "desk"}
	if err := w.store().Import([]Reading{evening}); err != nil {
		t.Fatal(err)
	}
	if got := describe(w.figures().Today); got != "40+5 of 19.00 until 12-26 00:00" {
		t.Errorf("got %s", got)
	}
}

func TestASecondAccountsWeekIsNotToday(t *testing.T) {
	w := newWorld(t)
	report := func(session string, replies int, used float64, resetsIn time.Duration) {
		figure := testkit.Figure{Key: "seven_day", Used: used, ResetsAt: testkit.Noon().Add(resetsIn)}
		status := claudecode.ParseStatus(gjson.Parse(testkit.Payload(session, replies, figure)))
		w.store().Figures(Query{Status: &status, Passive: true})
		w.later(20 * time.Minute)
	}
	report("own", 1, 37, 60*time.Hour)
	report("other", 1, 80, 100*time.Hour)
	report("own", 2, 39, 60*time.Hour)
	if got := describe(w.figures().Today); got != "37+2 of 20.00 until 12-26 00:00" {
		t.Errorf("got %s", got)
	}
}
