package tuidata

import (
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

func TestADipOrAMovedResetAddsNoUse(t *testing.T) {
	var b HistoryBuilder
	noon, resets := testkit.Noon(), testkit.Noon().AddDate(0, 0, 3)
	for i, used := range []float64{60, 63, 62, 64, 66} {
		if used == 64 {
			resets = resets.AddDate(0, 0, 1)
		}
		b.Add(usage.Reading{Key: usage.SevenDay, Used: used, ResetsAt: resets, At: noon.Add(time.Duration(i) * time.Minute)}, time.UTC)
	}
	h := b.History()
	if got := h.Hours[noon.Weekday()][12]; got != 6 || len(h.Windows) != 1 {
		t.Errorf("%g points in %d windows, want 6 in one", got, len(h.Windows))
	}
	if first := h.Trails[usage.SevenDay][0]; first.Used != 60 || !first.ResetsAt.Equal(resets) {
		t.Errorf("the chart begins with %+v", first)
	}
}
