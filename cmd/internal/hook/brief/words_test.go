package brief

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

func TestBriefsStayShortAndWhole(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		now := testkit.Noon()
		keys := []usage.Key{usage.FiveHour, usage.SevenDay}
		for i := range rapid.IntRange(0, 14).Draw(t, "caps") {
			keys = append(keys, usage.Key(fmt.Sprintf("seven_day_opus_%d_with_a_long_name", i)))
		}
		var readings []usage.Reading
		for _, key := range keys {
			readings = append(readings, usage.Reading{
				Key: key, Used: rapid.Float64Range(0, 1000).Draw(t, "used"),
				ResetsAt: now.Add(time.Duration(rapid.Int64Range(1, int64(key.Length())).Draw(t, "left"))),
				At:       now.Add(-time.Duration(rapid.IntRange(0, 50).Draw(t, "age")) * time.Minute),
			})
		}
		snap := usage.NewSnapshot(config.Default(), now, readings...).For(rapid.SampledFrom([]string{"opus", "haiku"}).Draw(t, "model"))
		snap.Credits = &quota.Credits{Used: 123456, Limit: new(500000.0), Currency: "USD", Decimals: 2}
		binding, _ := snap.Binding()
		s := policy.State{Snapshot: snap, Hold: config.Default().Hold}
		switch rapid.IntRange(0, 2).Draw(t, "allow or run") {
		case 1:
			s.Override = policy.Override{From: now, Until: now.Add(72 * time.Hour)}
		case 2:
			s.Job = new(policy.Job)
		}
		for _, c := range []struct {
			brief, rule string
			most        int
		}{
			{full(s), rules, 1500},
			{update(s, false), s.Instruction(false), 300},
			{update(s, true), s.Instruction(true), 300},
		} {
			if len(c.brief) > c.most || !strings.Contains(c.brief, c.rule) || !strings.Contains(c.brief, binding.String()) {
				t.Fatalf("%d characters: %s", len(c.brief), c.brief)
			}
		}
	})
}
