package profile

import (
	"math"
	"os"
	"testing"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

const fableCap = usage.Key("seven_day_fable")

func TestAFileWithOnlyAgentsOpensAndChargesACapByThem(t *testing.T) {
	file := state.Account(t.TempDir()).Profile()
	const stored = `{"v":1,"learned":[{"limit":"seven_day","family":"fable","points":1,"agents":9},` +
		`{"limit":"seven_day","type":"Explore","family":"fable","points":0.5,"agents":5}]}`
	if err := os.WriteFile(file.Path, []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := state.Read[Profile](file)
	if err != nil {
		t.Fatal(err)
	}
	if got := p.Of(fableCap, "Plan", "claude-fable-5-2"); got.Points != 1 || got.Agents != 9 || got.Limit != fableCap {
		t.Errorf("an agent on the cap: %+v", got)
	}
	if got := p.Of(fableCap, "explore", "fable"); got.Points != 0.5 {
		t.Errorf("an agent of a learned type on the cap: %+v", got)
	}
	if _, known := p.Points(usage.FiveHour, "fable", Tokens{Output: 1}); known {
		t.Error("tokens have a price without a rate")
	}
	if _, known := p.Request(usage.FiveHour, "fable"); known {
		t.Error("a request has a price without a rate")
	}
	p.Learned = append(p.Learned, Estimate{Limit: fableCap, Family: "fable", Points: 2, Agents: 9})
	if got := p.Of(fableCap, "Plan", "fable"); got.Points != 2 {
		t.Errorf("with the cap's own estimate: %+v", got)
	}
}

func TestTokensArePricedByModelAndLimit(t *testing.T) {
	p := Profile{
		Rates: map[string]Rate{
			"opus-4-1": {Million: [5]float64{0, 0, 30, 0, 0}},
			"opus":     {Million: [5]float64{4, 5, 8, 0.2, 20}},
			"fable":    {Million: [5]float64{0, 0, 16, 0, 0}},
		},
		Scales: map[usage.Key]float64{usage.FiveHour: 2, usage.SevenDay: 0.5},
	}
	for _, c := range []struct {
		limit  usage.Key
		model  string
		points float64
		known  bool
	}{
		{usage.FiveHour, "claude-opus-4-1-20250805", 30, true},
		{usage.FiveHour, "claude-opus-5-6[1m]", 8, true},
		{usage.SevenDay, "opus", 2, true},
		{fableCap, "fable", 4, true},
		{fableCap, "opus", 0, true},
		{usage.FiveHour, "glm-5", 0, false},
	} {
		points, known := p.Points(c.limit, c.model, Tokens{CacheWrite1h: 500_000})
		if math.Abs(points-c.points) > 1e-9 || known != c.known {
			t.Errorf("%s on %s: got %v, %v, want %v, %v", c.model, c.limit, points, known, c.points, c.known)
		}
	}
}

func TestALimitWithNoAgentsOfItsOwnFollowsAFinerOne(t *testing.T) {
	p := Profile{Learned: []Estimate{{Limit: usage.FiveHour, Family: "fable", Points: 12, Agents: 9}}}
	check := func(limit usage.Key, modelID string, want float64) {
		t.Helper()
		if got := p.Of(limit, "Plan", modelID); got.Points != want || got.Limit != limit {
			t.Errorf("%s on %s: got %+v, want %v points", limit, modelID, got, want)
		}
	}
	check(usage.SevenDay, "fable", 2)
	check(fableCap, "fable", 2)
	p.Scales = map[usage.Key]float64{usage.FiveHour: 4, usage.SevenDay: 1, fableCap: 2}
	check(usage.SevenDay, "fable", 3)
	check(fableCap, "fable", 6)
	check(usage.SevenDay, "opus", 0.25)
}
