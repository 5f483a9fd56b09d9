package quota

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/testkit"
)

func TestAFirstPayloadIsAsOldAsItsTranscript(t *testing.T) {
	w := newWorld(t)
	w.poll(20)
	w.transcript("forgotten", w.Now.Add(-2*time.Hour))
	w.redraw("forgotten", 1, 90)
	w.want("5h 20")
	w.redraw("forgotten", 2, 21)
	w.want("5h 21")
}

func TestClearCarriesNoReading(t *testing.T) {
	w := newWorld(t)
	w.poll(5)
	w.later(time.Minute)
	cleared := func(s *claudecode.Status) { s.NoReply, s.Tokens, s.Percent = true, nil, nil }
	if snap := w.redraw("new", 0, 90, cleared); snap.Context != (Context{}) {
		t.Errorf("context is %s", snap.Context)
	}
	w.redraw("new", 0, 90, cleared)
	w.want("5h 5")
	w.redraw("new", 1, 6)
	w.want("5h 6")
}

func TestResumeCarriesNoReading(t *testing.T) {
	w := newWorld(t)
	w.transcript("a", w.Now)
	w.redraw("a", 3, 10)
	w.later(time.Hour)
	w.poll(5)
	w.later(time.Minute)
	w.store().Figures(Query{Event: &claudecode.Event{SessionID: "a"}, Resumed: true, Passive: true})
	w.redraw("a", 4, 90)
	w.redraw("a", 4, 90)
	w.want("5h 5")
	w.redraw("a", 5, 6)
	w.want("5h 6")
}

func TestEachAccountAndOrganisationHasItsOwnStore(t *testing.T) {
	w := newWorld(t)
	w.login("me", "work")
	w.redraw("a", 1, 85)
	w.login("me", "family")
	if got := spell(w.redraw("a", 1, 85)); got != "" {
		t.Errorf("an idle session carried %s across the login", got)
	}
	w.redraw("a", 2, 15)
	w.want("5h 15")
	if others := w.store().Others(); len(others) != 1 || spell(others[0].Figures(Query{})) != "5h 85" {
		t.Errorf("the other accounts are %v", others)
	}
	w.login("me", "work")
	w.want("5h 85")
	w.Write(".claude.json", `{"oauthAccount":{"accountUu`)
	w.want("5h 85")
}

func TestTheClientsCache(t *testing.T) {
	w := newWorld(t)
	sample := string(testkit.Sample(t, "usage/30-claude-json-cache.json"))
	w.Write(".claude.json", strings.Replace(sample, "000000000001", "02", 1))
	w.want("") // it is another account's

	w.Write(".claude.json", "\ufeff"+sample)
	w.want("5h 21, week 38")
	if l := w.figures().Limits[0]; l.Source != FromClient || w.Now.Sub(l.At) != 10*time.Minute {
		t.Errorf("it is from %s and %s old", l.Source, w.Now.Sub(l.At))
	}
	w.redraw("a", 1, 25)
	w.want("5h 25, week 38")

	w.Write(".claude.json", strings.Replace(sample, "0000000000a1", "b2", 1))
	w.want("") // it is the last organisation's
}

func TestOffTheSubscription(t *testing.T) {
	w := newWorld(t)
	w.poll(99)
	w.Vars["CLAUDE_CODE_USE_BEDROCK"] = "1"
	noLimits := func(s *claudecode.Status) { s.Limits = nil }
	if snap := w.redraw("a", 1, 0, noLimits); !snap.OffSubscription || spell(snap) != "" || snap.Context.String() != "31%, 124k tokens" {
		t.Errorf("got %+v", snap)
	}
	w.want("5h 99") // outside a session
	w.redraw("a", 2, 99)
	if w.redraw("a", 3, 0, noLimits).OffSubscription {
		t.Error("a session that has carried limits is on the subscription")
	}
}

func TestAnIdleSessionMendsALostStore(t *testing.T) {
	w := newWorld(t)
	w.redraw("a", 1, 40)
	w.later(time.Minute)
	if err := os.Truncate(w.store().Dir().Readings().Path, 20); err != nil {
		t.Fatal(err)
	}
	if limits := w.redraw("a", 1, 40).Limits; len(limits) != 1 || w.Now.Sub(limits[0].At) != time.Minute {
		t.Errorf("got %v", limits)
	}
}

func TestContextIsOfTheWindowThatTheStatusLineImplied(t *testing.T) {
	for _, c := range []struct {
		tokens  int64
		percent float64
		want    string
	}{{100_000, 10, "30%"}, {50_000, 13, "75%"}, {100_000, 40, "120%"}, {123_456, 25, "60%"}} {
		w := newWorld(t)
		w.transcript("some-session", w.Now)
		fill := func() string {
			return w.store().Figures(Query{Context: true, Transcript: w.transcripts["some-session"], Passive: true}).Context.String()
		}
		if got := fill(); got != "300k tokens" {
			t.Errorf("before any status line: %s", got)
		}
		w.redraw("another-id", 1, 10, func(s *claudecode.Status) {
			s.Transcript, s.Tokens, s.Percent = w.transcripts["some-session"], &c.tokens, &c.percent
		})
		if got, want := fill(), fmt.Sprintf("%s, 300k tokens", c.want); got != want {
			t.Errorf("%d tokens as %g%%: got %s, want %s", c.tokens, c.percent, got, want)
		}
	}
}

func TestTheTranscriptNamesTheModelWhereACapNeedsIt(t *testing.T) {
	w := newWorld(t)
	w.reply(string(testkit.Sample(t, "usage/01-legacy-opus.json")))
	w.transcript("s1", w.Now)
	for model, want := range map[string]string{"": "claude-opus-5-6", "claude-sonnet-5-6": "claude-sonnet-5-6"} {
		event := claudecode.Event{SessionID: "session" + model, Transcript: w.transcripts["s1"], Model: model}
		if got := w.store().Figures(Query{Event: &event, Passive: true}).Model; got != want {
			t.Errorf("with model %q in the hook, the model is %q, want %s", model, got, want)
		}
	}
}
