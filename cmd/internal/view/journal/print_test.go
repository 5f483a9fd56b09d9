package journal

import (
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

func TestMoves(t *testing.T) {
	noon := testkit.Noon()
	read := func(minute int, used float64, resets time.Duration) []usage.Reading {
		return []usage.Reading{{Key: usage.FiveHour, Used: used, ResetsAt: noon.Add(resets), At: noon.Add(time.Duration(minute) * time.Minute)}}
	}
	for want, turn := range map[string]turn{
		"5h +2.3 to 12%":    {before: read(-1, 10, time.Hour), after: read(1, 12.3, time.Hour)},
		"5h reset, then 3%": {before: read(-1, 90, time.Minute), after: read(5, 3, 5*time.Hour)},
		"5h +1 to 64%":      {before: read(-1, 63, time.Hour), after: read(1, 64, 2*time.Hour)},
		"5h reset, then 2%": {before: read(-1, 90, time.Hour), after: read(1, 2, time.Hour)},
		"5h +0 to 9%":       {before: read(-1, 10, time.Hour), after: read(1, 9, time.Hour)},
		"5h at 12%":         {after: read(1, 12, time.Hour)},
		"":                  {before: read(-1, 10, time.Hour), after: read(-1, 10, time.Hour)},
	} {
		turn.start = noon
		if got := strings.Join(turn.moves(), ""); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
