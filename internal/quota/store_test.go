package quota

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/config"
)

func configOf(toml string) config.Config { return config.Parse([]byte(toml)) }

func TestReadAndAnIdleRedrawWriteNothing(t *testing.T) {
	w := newWorld(t)
	w.Write(".claude.json", string(testkit.Sample(t, "usage/30-claude-json-cache.json")))
	status := claudecode.ParseStatus(gjson.Parse(testkit.Payload("a", 1, testkit.Figure{Key: "five_hour", Used: 42, ResetsAt: w.resetsAt})))
	before := w.Files()
	if got := spell(w.store().Read(Query{Status: &status, Wait: true})); got != "5h 42, week 38" || !maps.Equal(before, w.Files()) {
		t.Errorf("read %q, and left %v", got, w.Files())
	}
	if err := w.store().Record(Query{Status: &status}); err != nil {
		t.Fatal(err)
	}
	before = w.Files()
	w.want("5h 42, week 38")
	w.redraw("a", 1, 42)
	if !maps.Equal(before, w.Files()) {
		t.Errorf("with nothing new, %v became %v", before, w.Files())
	}
}

func TestAnotherProgramIsNeverStartedAsRefresh(t *testing.T) {
	w := newWorld(t)
	env := w.Env()
	env.IsGlidepath = false
	before := w.Files()
	if Open(env, config.Config{}).Figures(Query{Wait: true}); !maps.Equal(before, w.Files()) {
		t.Errorf("a refresh was claimed: %v", w.Files())
	}
}

func TestTheMarkOfAResumeSurvivesARedrawAtTheSameMoment(t *testing.T) {
	w := newWorld(t)
	for i := range 50 {
		id := fmt.Sprint("session-", i)
		var both sync.WaitGroup
		both.Go(func() { w.redraw(id, 0, 0, withoutLimits) })
		both.Go(func() {
			w.store().Figures(Query{Event: &claudecode.Event{SessionID: id}, Resumed: true, Passive: true})
		})
		both.Wait()
		if record, err := session.Read(w.Env(), id); record.Resumed.IsZero() {
			t.Fatalf("round %d left %+v, %v", i, record, err)
		}
	}
}

func TestAnUnreadableStoreIsNotAnEmptyOne(t *testing.T) {
	w := newWorld(t)
	path := w.store().Dir().Readings().Path
	if err := os.MkdirAll(path, 0o700); err != nil {
		t.Fatal(err)
	}
	if snap := w.redraw("a", 1, 40); snap.StateErr == nil || spell(snap) != "5h 40" || len(snap.Lagging) > 0 {
		t.Errorf("got %+v", snap)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		t.Errorf("it was replaced: %v", err)
	}
}

func TestASlowClockIsRecorded(t *testing.T) {
	w := newWorld(t)
	w.resetsAt = w.Now.Add(4 * time.Hour)
	w.later(-3 * time.Hour)
	w.redraw("a", 1, 96)
	if skew := w.store().Skew(); skew.AtLeast != 2*time.Hour || !skew.At.Equal(w.Now) {
		t.Errorf("the skew is %+v", skew)
	}
	w.later(3 * time.Hour)
	if w.redraw("a", 2, 96); w.store().Skew() != (Skew{}) {
		t.Errorf("with the clock mended, the skew is %+v", w.store().Skew())
	}
}

func (w *world) wantReadings(want string) {
	w.t.Helper()
	readings, err := w.store().Readings()
	var got []string
	for _, r := range readings {
		got = append(got, fmt.Sprint(r.At.Format("15:04 "), r.Used))
	}
	if strings.Join(got, ", ") != want {
		w.t.Errorf("the readings are %q, want %q (%v)", got, want, err)
	}
}

func TestReadingsDatedAheadKeepTheirPlace(t *testing.T) {
	w := newWorld(t)
	for i, jump := range []time.Duration{0, 2 * time.Hour, time.Minute, -2 * time.Hour, time.Minute} {
		w.later(jump)
		w.redraw("a", i+1, float64(10*(i+1)))
	}
	w.want("5h 50")
	w.wantReadings("12:00 10, 12:01 20, 12:01 30, 12:01 40, 12:02 50")
}

func TestAnotherMachinesReadingsCountLikeAnyOther(t *testing.T) {
	w := newWorld(t)
	w.redraw("a", 1, 20)
	w.later(5 * time.Minute)
	far := func(used float64, ago time.Duration) Reading {
		return Reading{Key: FiveHour, Used: used, ResetsAt: w.resetsAt, At: w.Now.Add(-ago), Source: FromSession, Machine: "laptop"}
	}
	for _, step := range []struct {
		readings []Reading
		want     string
	}{
		{[]Reading{far(15, time.Hour)}, "5h 20"},
		{[]Reading{far(19, 4*time.Minute)}, "5h 20"}, // a slow reply
		{[]Reading{far(35, time.Minute), far(30, 2*time.Minute)}, "5h 35"},
		{[]Reading{far(35, time.Minute), far(2, 0)}, "5h 2"},
	} {
		if err := w.store().Import(step.readings); err != nil {
			t.Fatal(err)
		}
		w.wantHook("a", step.want)
	}
	w.wantReadings("11:05 15, 12:00 20, 12:01 19, 12:03 30, 12:04 35, 12:05 2")
}

func TestContextInMidStreamIsNotZero(t *testing.T) {
	w := newWorld(t)
	midStream := func(s *claudecode.Status) { s.Percent, s.Tokens, s.NoReply = new(0.0), nil, true }
	w.redraw("a", 1, 10)
	if got := w.redraw("a", 1, 10, midStream).Context.String(); got != "unknown" {
		t.Errorf("without a transcript the context is %s", got)
	}
	w.transcript("a", w.Now)
	if got := w.redraw("a", 1, 10, midStream).Context.String(); got != "75%, 300k tokens" {
		t.Errorf("the context is %s", got)
	}
}

func TestTheWeeksSplitByProduct(t *testing.T) {
	w := newWorld(t)
	const week = `{"seven_day":{"utilization":9,"resets_at":"2026-12-29T08:00:00Z"}`
	w.reply(week + `,"seven_day_breakdown":{"rows":[{"display_name":"Chats","percent":10},{"key":"x"}]}}`)
	if got := fmt.Sprint(w.figures().Products); got != "[{Chats 10}]" {
		t.Errorf("the products are %s", got)
	}
	if w.reply(week + "}"); len(w.figures().Products) > 0 {
		t.Errorf("the products %v outlived their reply", w.figures().Products)
	}
}
