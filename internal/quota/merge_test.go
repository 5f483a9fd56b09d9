package quota

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/transcript"
	"github.com/glidepath/glidepath/usage/config"
)

func TestTheNewestWinsNotTheHighest(t *testing.T) {
	w := newWorld(t)
	w.redraw("a", 1, 80)
	w.later(time.Minute)
	w.poll(3)
	w.want("5h 3")
	w.later(time.Minute)
	w.redraw("a", 1, 80) // idle
	w.want("5h 3")
	w.wantHistory(80, 3)
}

func TestASlowReplyIsIgnoredForTenMinutes(t *testing.T) {
	w := newWorld(t)
	w.redraw("slow", 1, 30)
	w.redraw("busy", 1, 50)
	w.later(9 * time.Minute)
	w.redraw("slow", 2, 35)
	w.want("5h 50")
	w.later(2 * time.Minute)
	w.redraw("slow", 2, 35)
	w.want("5h 50")
	w.redraw("slow", 3, 35)
	w.want("5h 35")
}

func TestASessionsOwnFallIsBelievedPastFivePoints(t *testing.T) {
	w := newWorld(t)
	w.redraw("a", 1, 50)
	w.redraw("a", 2, 45)
	w.want("5h 50")
	w.redraw("a", 3, 39)
	w.want("5h 39")
}

func TestReadingsAgeAndGo(t *testing.T) {
	w := newWorld(t)
	w.redraw("a", 1, 97)
	w.later(30 * time.Minute)
	if w.figures().Limits[0].IsStale(w.Now) {
		t.Error("stale at 30 minutes")
	}
	w.later(time.Second)
	if !w.redraw("a", 1, 97).Limits[0].IsStale(w.Now) {
		t.Error("an idle redraw kept it fresh")
	}
	w.Now = w.resetsAt
	w.want("")
}

func TestImpossibleFiguresAreDropped(t *testing.T) {
	for _, c := range []struct {
		used    float64
		resetIn time.Duration
	}{{-1, time.Hour}, {1798208400, time.Hour}, {50, 6*time.Hour + time.Second}, {100, -24 * time.Hour}} {
		w := newWorld(t)
		w.redraw("a", 1, 30)
		w.resetsAt = w.Now.Add(c.resetIn)
		w.redraw("b", 1, c.used)
		w.want("5h 30")
	}
}

func TestAClockSetBackFreezesNothing(t *testing.T) {
	w := newWorld(t)
	w.redraw("a", 1, 50)
	w.later(-time.Hour)
	w.redraw("b", 1, 48)
	w.want("5h 48")
	w.later(time.Minute)
	w.poll(52)
	w.want("5h 52")
}

func TestABusyLockLosesNothing(t *testing.T) {
	w := newWorld(t)
	unlock, err := state.Lock(w.store().Dir().Lock("readings"), 0)
	if err != nil {
		t.Fatal(err)
	}
	w.redraw("a", 1, 10)
	w.later(time.Second)
	w.redraw("b", 1, 11)
	w.want("5h 11")
	unlock()
	w.wantHistory(10, 11)
	w.want("5h 11")
	w.wantHistory(10, 11)
}

func TestPastWeeksShapeTheForecast(t *testing.T) {
	var m merged
	reset := testkit.Noon()
	for _, final := range []float64{90, 10, 20, 30, 120, 0} {
		at := reset.Add(time.Minute)
		reset = reset.Add(SevenDay.Length())
		m.merge(batch{Readings: []Reading{{Key: SevenDay, Used: final, ResetsAt: reset, At: at}}, Received: at})
	}
	if got := m.Finals[SevenDay]; !slices.Equal(got, []float64{10, 20, 30, 100}) {
		t.Errorf("finals are %v", got)
	}
}

// Sessions work, idle and reply slowly in any order against a true meter that
// only rises within a window. The store must then show what the account has been
// told: never a figure of an ended window, and never less than the highest heard.
func TestMergeOfManySessions(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		type process struct {
			record          session.Record
			shown, inFlight *claudecode.Figure
			sent            time.Time
			replies         float64
		}
		var (
			m         merged
			now       = testkit.Noon()
			truth     = claudecode.Figure{Key: "five_hour", ResetsAt: now.Add(40 * time.Minute)}
			highest   = -1.0
			heardAt   time.Time
			processes [4]process
		)
		for range rapid.IntRange(1, 150).Draw(t, "steps") {
			now = now.Add(time.Duration(rapid.IntRange(1, 200).Draw(t, "seconds")) * time.Second)
			if !now.Before(truth.ResetsAt) {
				truth, highest = claudecode.Figure{Key: "five_hour", ResetsAt: now.Add(5 * time.Hour)}, -1
			}
			p := &processes[rapid.IntRange(0, len(processes)-1).Draw(t, "session")]
			replied := false
			switch action := rapid.SampledFrom([]string{"send", "reply", "idle"}).Draw(t, "action"); {
			case action == "send" && p.inFlight == nil:
				truth.Used += float64(rapid.IntRange(0, 4).Draw(t, "points"))
				p.inFlight, p.sent = new(truth), now
			case action == "reply" && p.inFlight != nil:
				replied = now.Sub(p.sent) < replyLag
				if replied { // a slower one has timed out
					p.shown = p.inFlight
					p.replies++
				}
				p.inFlight = nil
			}
			if p.shown == nil {
				continue
			}
			var news batch
			p.record, news = observe(p.record, &claudecode.Status{APIMillis: new(p.replies), Limits: []claudecode.Figure{*p.shown}}, "account", now,
				func() transcript.Reply { return transcript.Reply{} })
			m.merge(news)
			if replied && p.shown.ResetsAt.Equal(truth.ResetsAt) && p.shown.Used >= highest {
				highest, heardAt = p.shown.Used, now
			}

			saved, known := m.reading(FiveHour)
			switch live := known && saved.plausible(now); {
			case live != (highest >= 0):
				t.Fatalf("holds %+v, and the highest heard is %g", saved, highest)
			case live && (saved.Used != highest || !saved.At.Equal(heardAt)):
				t.Fatalf("holds %g of %s, want %g of %s", saved.Used, saved.At, highest, heardAt)
			}
		}
	})
}

// Sessions of two accounts reply in any order behind one login, across resets,
// with or without polls of the login's account. Each session must go by its own
// account's latest figure. Once both accounts have been seen to move, neither
// may take the other's place in the store.
func TestMergeOfTwoAccountsBehindOneLogin(t *testing.T) {
	store := Open(testkit.NewMachine(t).Env(), config.Default())
	testkit.Check(t, func(t *rapid.T) {
		now, polls := testkit.Noon(), rapid.Bool().Draw(t, "polls")
		var (
			saved   stored
			records [4]session.Record // the even ones are on the login's account
			replies [4]float64
			truth   = [2][]claudecode.Figure{
				{{Key: "five_hour", ResetsAt: now.Add(40 * time.Minute)}, {Key: "seven_day", ResetsAt: now.Add(50 * time.Hour)}},
				{{Key: "five_hour", ResetsAt: now.Add(100 * time.Minute)}, {Key: "seven_day", ResetsAt: now.Add(90 * time.Hour)}},
			}
			last, turns = -1, 0
			settled     Reading
		)
		ask := func(who int, q Query) *view {
			v := &view{store: store, query: q, now: now, status: cmp.Or(q.Status, &claudecode.Status{}), event: &claudecode.Event{}, saved: saved,
				lastReply: func() transcript.Reply { return transcript.Reply{} }}
			v.apply(records[who])
			return v
		}
		for range rapid.IntRange(1, 100).Draw(t, "steps") {
			now = now.Add(time.Duration(rapid.IntRange(1, 200).Draw(t, "seconds")) * time.Second)
			who := rapid.IntRange(0, len(records)-1).Draw(t, "session")
			account := who % 2
			own := truth[account]
			if !now.Before(own[0].ResetsAt) {
				own[0] = claudecode.Figure{Key: "five_hour", ResetsAt: now.Add(5*time.Hour - time.Duration(account)*10*time.Minute)}
				if own[0].ResetsAt.Sub(truth[1-account][0].ResetsAt).Abs() <= rise.ResetJitter {
					return // nothing tells two such windows apart
				}
			}
			own[0].Used += float64(rapid.IntRange(0, 3).Draw(t, "points"))
			own[1].Used += 0.25
			if account != last {
				last, turns = account, turns+1
			}

			if polls && account == 0 && rapid.Bool().Draw(t, "poll") {
				b := batch{Received: now}
				for _, f := range own {
					b.Readings = append(b.Readings, Reading{Key: Key(f.Key), Used: f.Used, ResetsAt: f.ResetsAt, At: now, Source: FromEndpoint})
				}
				saved.merge(b)
				settled, _ = saved.reading(SevenDay)
			}
			replies[who]++
			v := ask(who, Query{Status: &claudecode.Status{APIMillis: new(replies[who]), Limits: slices.Clone(own)}})
			saved, records[who] = v.saved, v.session

			week, _ := saved.reading(SevenDay)
			if settled.Key == "" && turns >= 3 {
				settled = week
			}
			if settled.Key != "" && !week.SameWindow(settled) {
				t.Fatalf("the login's week went from %v to %v", settled, week)
			}
			for asker, record := range records {
				want := truth[asker%2]
				if len(record.Figures) == 0 || turns < 3 && !fresh(record.Figures[0].At, now) {
					continue
				}
				snap := ask(asker, Query{Event: &claudecode.Event{}}).binding().figures(store.cfg, now)
				if got, _ := find(snap.Limits, SevenDay); got.Used != want[1].Used || !got.ResetsAt.Equal(want[1].ResetsAt) {
					t.Fatalf("session %d sees %v, want %v", asker, got, want[1])
				}
				if got, known := find(snap.Limits, FiveHour); known && (got.Used != want[0].Used || !got.ResetsAt.Equal(want[0].ResetsAt)) || !known && asker == who {
					t.Fatalf("session %d sees %v, want %v", asker, got, want[0])
				}
			}
		}
	})
}
