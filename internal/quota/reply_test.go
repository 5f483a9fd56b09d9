package quota

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/config"
)

// spell sums the figures up, as in "5h 22, week 47, EUR 1.00 of 5.00".
func spell(snap Figures) string {
	var parts []string
	for _, l := range snap.Limits {
		parts = append(parts, fmt.Sprintf("%s %g", l.Key.Label(), l.Used))
	}
	if snap.Credits != nil {
		parts = append(parts, snap.Credits.String())
	}
	return strings.Join(parts, ", ")
}

func TestEveryShapeOfReply(t *testing.T) {
	for name, want := range map[string]string{
		"01-legacy-opus":                "5h 22, week 47, Opus 63",
		"03-legacy-credits-no-currency": "5h 100, week 18, 13.10 of 40.00",
		"04-legacy-enterprise":          "214.00 of 800.00",
		"05-limits-scoped-binding":      "5h 12, week 96, Fable 100",
		"06-ultra-no-five-hour":         "week 41, Fable 14",
		"07-idle-null-resets":           "5h 0, week 9, Fable 0",
		"08-credits-eur":                "5h 35, week 52, EUR 18.75 of 50.00",
		"09-credits-uncapped":           "5h 35, week 52, USD 6.42",
		"10-credits-jpy":                "5h 35, week 52, JPY 1200 of 8000",
		"11-credits-out":                "5h 100, week 52",
		"12-enterprise-spend-only":      "USD 482.50 of 500.00",
		"13-all-null":                   "",
		"14-dollar-pools":               "5h 8, week 27",
		"15-over-100":                   "5h 103, week 58, USD 2.50 of 100.00",
		"16-null-utilization":           "week 44",
		"17-limits-only-unknown-kind":   "5h 19, week 33",
		"18-empty-object":               "",
		"22-error-429":                  "",
	} {
		w := newWorld(t)
		if reported := w.reply(string(testkit.Sample(t, "usage/"+name+".json"))); reported != (want != "") {
			t.Errorf("%s: reported is %t", name, reported)
		}
		if got := spell(w.figures()); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestOneIsOnePercent(t *testing.T) {
	w := newWorld(t)
	w.reply(`{"seven_day":{"utilization":1.0}}`)
	w.want("week 1")
}

func TestAbsentUnknownAndNothing(t *testing.T) {
	w := newWorld(t)
	for _, step := range []struct{ sample, want string }{
		{"05-limits-scoped-binding", "5h 12, week 96, Fable 100"},
		{"13-all-null", "5h 12, week 96, Fable 100"},
		{"16-null-utilization", "5h 12, week 44, Fable 100"},
		{"08-credits-eur", "5h 35, week 52, EUR 18.75 of 50.00"},
		{"06-ultra-no-five-hour", "week 41, Fable 14"},
	} {
		w.later(time.Minute)
		w.reply(string(testkit.Sample(t, "usage/"+step.sample+".json")))
		w.want(step.want)
	}
	// The absence is dated, so a figure from before it does not bring the limit back.
	w.transcript("old", w.Now.Add(-time.Minute))
	w.redraw("old", 1, 70)
	w.want("week 41, Fable 14")
}

func TestCreditsThatCanPay(t *testing.T) {
	for extra, want := range map[string]bool{
		`"is_enabled":true,"used_credits":10,"monthly_limit":20`:                            true,
		`"is_enabled":true,"used_credits":10,"monthly_limit":null`:                          true,
		`"is_enabled":true,"used_credits":20,"monthly_limit":20`:                            false,
		`"is_enabled":false,"used_credits":10,"monthly_limit":20`:                           false,
		`"is_enabled":true,"used_credits":10,"monthly_limit":20,"credits_can_pay":"no"`:     false,
		`"is_enabled":true,"used_credits":10,"monthly_limit":20,"spend_limit_reached":true`: false,
	} {
		r, _ := parseReply([]byte(`{"extra_usage":{`+extra+`}}`), FromEndpoint, testkit.Noon(), nil)
		if r.Credits.CanPay != want {
			t.Errorf("%s: CanPay is %t", extra, !want)
		}
	}
}

func TestOldCreditsAreUnknown(t *testing.T) {
	const day = 24 * time.Hour
	w := newWorld(t)
	w.reply(string(testkit.Sample(t, "usage/08-credits-eur.json")))
	w.later(3 * day)
	w.want("week 52, EUR 18.75 of 50.00")
	w.later(day) // past the week's reset, they must not read as a plan with spend alone
	w.want("")

	w.reply(string(testkit.Sample(t, "usage/12-enterprise-spend-only.json")))
	w.later(7 * day)
	w.want("USD 482.50 of 500.00")
	w.later(time.Minute)
	w.want("")
}

func FuzzReply(f *testing.F) {
	for _, seed := range testkit.Samples(f, "usage") {
		f.Add(seed)
	}
	f.Add([]byte(strings.Repeat("[", 20_000)))
	f.Add([]byte(`{"limits":[{"kind":"weekly_scoped","percent":1e999,"scope":{"model":{"display_name":"\u001b[2J/../"}}}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		r, _ := parseReply(body, FromEndpoint, testkit.Noon(), nil)
		r.Received = testkit.Noon()
		var m merged
		m.merge(r)
		if _, err := json.Marshal(m); err != nil {
			t.Fatalf("it cannot be stored: %v", err)
		}
		for _, l := range m.figures(config.Default(), testkit.Noon()).Limits {
			if strings.Trim(string(l.Key), "abcdefghijklmnopqrstuvwxyz0123456789_") != "" || l.Used < 0 || l.Used > 1000 {
				t.Fatalf("took %+v", l)
			}
		}
	})
}
