package brief

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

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
		snap.Credits = &usage.Credits{Used: 123456, Limit: new(500000.0), Currency: "USD", Decimals: 2}
		binding, _ := snap.Binding()
		for _, c := range []struct {
			brief, ending string
			most          int
		}{
			{full(snap), rules, 1500},
			{line(snap, sessionRule), sessionRule(binding), 300},
			{line(snap, agentRule), agentRule(binding), 300},
		} {
			if len(c.brief) > c.most || !strings.HasSuffix(c.brief, c.ending) || !strings.Contains(c.brief, binding.String()) {
				t.Fatalf("%d characters: %s", len(c.brief), c.brief)
			}
		}
	})
}
