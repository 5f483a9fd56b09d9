package text

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/clipperhouse/displaywidth"
)

func TestSpellings(t *testing.T) {
	now := time.Date(2026, 12, 25, 22, 0, 0, 0, time.FixedZone("JST", 9*3600))
	in := func(d time.Duration) string { return Clock("24h").When(now.Add(d).UTC(), now) }
	for _, c := range [][2]string{
		{Percent(57.99999999999999), "58%"},
		{Percent(100 * 299.0 / 300), "99%"},
		{Percent(99.99999999999999), "100%"},
		{Span(20 * time.Second), "<1m"},
		{Span(59*time.Minute + 40*time.Second), "1h00m"},
		{Span(91*time.Hour + 40*time.Minute), "3d19h"},
		{in(time.Hour - time.Second), "23:00"},
		{in(4 * time.Hour), "02:00"},
		{in(-14 * time.Hour), "08:00"},
		{in(10 * time.Hour), "Sat 08:00"},
		{in(8 * 24 * time.Hour), "Jan 2 22:00"},
		{Tokens(999), "999"},
		{Tokens(123_500), "124k"},
		{Tokens(999_600), "1.0M"},
		{Clean("a\x1b[2Jb\u009b\u202e\r\nc"), "a[2Jb c"},
		{Truncate("予算管理", 6, "…"), "予算…"},
		{Truncate("\x1b[1mbold\x1b[22m", 3, "~"), "\x1b[1mbo~\x1b[22m"},
		{Pad("予算", 5), "予算 "},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestTheTwelveHourClock(t *testing.T) {
	const clock Clock = "12h"
	now := time.Date(2026, 12, 25, 9, 5, 0, 0, time.UTC)
	for _, c := range [][2]string{
		{clock.When(now.Add(175*time.Minute-time.Second), now), "12:00pm"},
		{clock.When(now.Add(39*time.Hour), now), "Sun 12:05am"},
		{clock.TimeOfDay(now), "9:05am"},
		{clock.Format(now.Add(-time.Second), "Jan 02 15:04"), "Dec 25  9:05am"},
		{clock.Format(now.Add(13*time.Hour), "Jan 02 15:04"), "Dec 25 10:05pm"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestWidthAgreesWithUnicodeTables(t *testing.T) {
	library := displaywidth.Options{ControlSequences: true}
	samples := []string{"\x1b[38;5;35m█▌\x1b[39m·", "\x1b[38;5", "\x1b[2Jx", "e\u0301", "1\ufe0f\u20e3", "\xff"}
	for r := range rune(0x2700) {
		samples = append(samples, "a"+string(r))
	}
	for _, s := range samples {
		if got, want := Width(s), library.String(s); got != want {
			t.Errorf("%q is %d cells wide, want %d", s, got, want)
		}
	}
}

func TestParseSpan(t *testing.T) {
	const day = 24 * time.Hour
	for typed, want := range map[string]time.Duration{
		"0": 0, "90m": 90 * time.Minute, "1H 30m": 90 * time.Minute, "1.5h": 90 * time.Minute, " 2 hours ": 2 * time.Hour,
		"3d20h": 3*day + 20*time.Hour, "1w": 7 * day, "250ms": 250 * time.Millisecond, "99999999999w": maxSpan,
	} {
		if got, ok := ParseSpan(typed); !ok || got != want {
			t.Errorf("%q is %v, %v; want %v", typed, got, ok, want)
		}
	}
	for _, typed := range []string{"", "30", "h", "-1h", "1h30", "1y", "1..5h", "2026-12-25", "1 mo"} {
		if got, ok := ParseSpan(typed); ok {
			t.Errorf("%q was read as %v", typed, got)
		}
	}
}

func TestJSONHoldsNothingThatATerminalActsOn(t *testing.T) {
	const name = "é\u009b31m\u202eabc\u2066\x7f\x1b\\\u061c"
	var out strings.Builder
	var back string
	err := json.NewEncoder(JSONWriter(&out)).Encode(name)
	if row := strings.TrimSpace(out.String()); err != nil || Clean(row) != row || json.Unmarshal([]byte(row), &back) != nil || back != name {
		t.Errorf("wrote %q, which reads as %q, %v", row, back, err)
	}
}
