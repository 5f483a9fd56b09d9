package bar

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/theme"
)

func TestGlyphs(t *testing.T) {
	var plain theme.Look
	for _, c := range []struct{ got, want string }{
		{Pair{Used: 80, Elapsed: 60}.Folded(10, plain), "██████▀▀··"},
		{Pair{Used: 41, Elapsed: 45.4}.Folded(10, plain), "████▖·····"},
		{Pair{Used: 43, Elapsed: 60}.Folded(10, plain), "████▙▄····"},
		{Pair{Used: 41}.Budget(20, plain), "████████▎···········"},
		{Pair{Used: 43}.Budget(20, plain), "████████▋···········"},
		{Pair{Used: 43}.Budget(10, theme.Look{ASCII: true}), "####......"},
		{Pair{Elapsed: 99.7}.Time(5, plain), "████▉"},
		{Pair{Used: 65, Elapsed: 30}.Ticked(10, plain), "━━━╋━━╾───"},
		{Pair{Used: 30}.Budget(2, theme.New("", false, true).With(theme.Track, "#303040")),
			"\x1b[48;2;48;48;64m\x1b[38;5;244m▋\x1b[39m\x1b[38;2;48;48;64m·\x1b[39m\x1b[49m"},
		{Pair{Used: 80, Elapsed: 60}.Folded(10, theme.Look{ASCII: true}), "######^^.."},
		{Pair{Used: 98}.Budget(10, plain), "█████████▊"},
		{Pair{Used: 103}.Budget(10, plain), "██████████"},
		{Pair{Used: 40, Reserved: 0.4}.Budget(10, plain), "████▒·····"},
		{Pair{Elapsed: 60}.Time(5, plain), "███··"},
		{Thin(31, 10, theme.Time, plain), "━━━───────"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

func TestBarsKeepTheirWidth(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		share := rapid.Float64Range(0, 1000)
		pair := Pair{Used: share.Draw(t, "used"), Reserved: share.Draw(t, "reserved"), Elapsed: share.Draw(t, "elapsed")}
		width := rapid.IntRange(0, 80).Draw(t, "width")
		look := theme.New("default", rapid.Bool().Draw(t, "ascii"), true)
		for _, bar := range []string{pair.Budget(width, look), pair.Time(width, look), pair.Folded(width, look), pair.Ticked(width, look), Thin(pair.Used, width, theme.Time, look)} {
			if text.Width(bar) != width {
				t.Fatalf("%q is not %d cells wide", bar, width)
			}
		}
	})
}
