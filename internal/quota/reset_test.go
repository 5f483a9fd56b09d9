package quota

import (
	"fmt"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/testkit"
)

// fromMod makes a redraw into the mod's report of a reply that was asked for so long ago.
func fromMod(requestAge time.Duration) func(*claudecode.Status) {
	return func(s *claudecode.Status) { s.APIMillis, s.Replied, s.RequestAge = nil, true, requestAge }
}

// withWeek adds a weekly figure to a redraw. Its reset is so many days after noon.
func withWeek(used float64, days int) func(*claudecode.Status) {
	return func(s *claudecode.Status) {
		s.Limits = append(s.Limits, claudecode.Figure{Key: string(SevenDay), Used: used, ResetsAt: testkit.Noon().AddDate(0, 0, days)})
	}
}

func TestAReplyUnderWayDuringAnEarlyResetLeavesTheNewFigure(t *testing.T) {
	const slow = 90 // seconds, which a payload counts as replies
	reports := map[string]func(w *world, edit func(*claudecode.Status)){
		"the status line": func(w *world, edit func(*claudecode.Status)) { w.redraw("slow", 1+slow, 99, edit) },
		"a side request":  func(w *world, edit func(*claudecode.Status)) { w.redraw("slow", 1, 99, edit) },
		"an unchanged figure that is shown late": func(w *world, edit func(*claudecode.Status)) {
			w.redraw("slow", 2, 98, edit)
		},
		"the mod, and much later the status line": func(w *world, edit func(*claudecode.Status)) {
			w.redraw("slow", 0, 99, edit, fromMod(slow*time.Second))
			w.later(5 * time.Minute)
			w.redraw("slow", 1+slow, 99, edit)
		},
	}
	for name, report := range reports {
		for _, witness := range []string{"slow", "busy", "new"} {
			for _, shift := range []time.Duration{0, 161 * time.Minute} {
				if witness == "slow" && name == "an unchanged figure that is shown late" {
					continue // That session's figure has changed.
				}
				t.Run(fmt.Sprint(name, "/", witness, "/", shift), func(t *testing.T) {
					w := newWorld(t)
					w.redraw("busy", 1, 98)
					w.redraw("slow", 1, 98)
					w.later(time.Minute)
					w.redraw(witness, 0, 1, shifted(shift), fromMod(time.Second))
					w.later(30 * time.Second)
					report(w, shifted(0))
					w.want("5h 1")
					w.wantHook("slow", "5h 1")
					w.later(time.Minute)
					w.redraw("slow", 200, 3, shifted(shift))
					w.wantHook("busy", "5h 3")
					w.wantHistory(98, 1, 3)
				})
			}
		}
	}
}

func TestAReplyFromAfterAnEarlyResetIsBelievedHoweverHigh(t *testing.T) {
	for name, edit := range map[string]func(*claudecode.Status){"the status line": shifted(0), "the mod": fromMod(time.Second)} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.redraw("a", 1, 98)
			w.later(time.Minute)
			w.redraw("a", 2, 1)
			w.later(3 * time.Second)
			w.redraw("a", 3, 97, edit)
			w.want("5h 97")
		})
	}

	// Nothing dates these, but they climb.
	w := newWorld(t)
	for _, used := range []float64{98, 1, 30, 60, 97} {
		w.later(time.Second)
		w.redraw("a", 1, used)
	}
	w.wantHistory(98, 1, 30, 60, 97)
}

func TestAWeeklyResetThatMovesIsNoSecondAccount(t *testing.T) {
	poll := func(w *world, used float64, days int) {
		w.reply(fmt.Sprintf(`{"five_hour":{"utilization":10,"resets_at":%q},"seven_day":{"utilization":%g,"resets_at":%q}}`,
			w.resetsAt.Format(time.RFC3339), used, testkit.Noon().AddDate(0, 0, days).Format(time.RFC3339)))
	}
	for _, first := range []string{"a", "new", "poll"} {
		for _, polls := range []bool{false, true} {
			for _, days := range []int{2, 4} {
				t.Run(fmt.Sprint(first, "/", polls, "/", days), func(t *testing.T) {
					w := newWorld(t)
					w.redraw("a", 1, 10, withWeek(63, 3))
					w.redraw("b", 1, 10, withWeek(63, 3))
					if polls {
						poll(w, 63, 3)
					}
					w.later(time.Minute)
					if first == "poll" {
						poll(w, 64, days)
					} else {
						w.redraw(first, 2, 10, withWeek(64, days))
					}
					w.wantHook("b", "5h 10, week 64")

					// One source goes on giving the old reset time.
					for i, used := range []float64{65, 66} {
						w.later(11 * time.Minute)
						w.redraw("b", 2+i, 10, withWeek(used, 3))
					}
					w.later(time.Minute)
					w.redraw("a", 3, 10, withWeek(67, days))
					for _, id := range []string{"a", "b", "new"} {
						w.wantHook(id, "5h 10, week 67")
					}
					history, err := w.store().Readings()
					var windows Windows
					for _, r := range history {
						if windows.Add(r); r.SecondAccount {
							t.Errorf("%v counts as a second account's", r)
						}
					}
					if week := windows[len(windows)-1]; err != nil || len(windows) != 2 || !week.Start().Equal(testkit.Noon().AddDate(0, 0, 3-7)) ||
						!week.ResetsAt.Equal(testkit.Noon().AddDate(0, 0, days)) {
						t.Errorf("the windows are %v, %v", windows, err)
					}
				})
			}
		}
	}
}

func TestAReplyUnderWayDuringALoginStaysWithItsAccount(t *testing.T) {
	w := newWorld(t)
	w.login("me", "work")
	work := w.store().Account.Key
	w.redraw("a", 1, 98, withWeek(60, 3))
	w.later(time.Minute)
	w.login("me", "family")
	w.redraw("a", 2, 99, withWeek(60, 3))
	w.want("")
	underWay := w.Now

	w.later(time.Minute)
	w.redraw("a", 3, 4, shifted(time.Hour), withWeek(20, 5))
	w.want("5h 4, week 20")
	record, _ := session.Read(w.Env(), "a")
	earlier, _ := record.EarlierAt(underWay)
	if _, isEarlier := record.EarlierAt(w.Now); earlier.Account != work || isEarlier || record.Account != w.store().Account.Key {
		t.Errorf("the record is %+v", record)
	}
}
