package wording

import (
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

func TestTodayInWords(t *testing.T) {
	for want, today := range map[string]quota.Today{
		"27 of 15: Today has used 27 points of the week, 12 over its allowance of 15": {Used: 27, Allowance: 15.2},
		"1 of 15: Today has used 1 point of the week, out of an allowance of 15":      {Used: 1, Allowance: 14.6},
		"2 of 0: Today has used 2 points of the week, and has no allowance":           {Used: 2},
	} {
		if got := today.String() + ": " + Today(today); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestExpiringInWords(t *testing.T) {
	const want = "About 57% of the week will expire unused at 22:00"
	now := testkit.Noon()
	week := usage.Reading{Key: usage.SevenDay, Used: 40, ResetsAt: now.Add(10 * time.Hour), At: now}
	if got := Expiring(usage.NewSnapshot(config.Default(), now, week)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
