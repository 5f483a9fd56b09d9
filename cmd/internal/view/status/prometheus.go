package status

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// prometheus returns the text exposition format. What is unknown has no series,
// and no sample has a timestamp, which the textfile collector would refuse.
func prometheus(snap usage.Snapshot) string {
	var m metrics
	m.family("zone", "1 for the zone that the account is in, 0 for the others.")
	for zone := pace.Unknown; zone <= pace.Red; zone++ {
		m.sample(label("zone", zone.String()), truth(zone == snap.Zone()))
	}

	perLimit := func(name, help string, value func(usage.Limit) (float64, bool)) {
		m.family(name, help)
		for _, l := range snap.Limits {
			if v, known := value(l); known {
				m.sample(label("limit", string(l.Key)), v)
			}
		}
	}
	perLimit("limit_used_ratio", "Share of the limit that is used.",
		func(l usage.Limit) (float64, bool) { return ratio(l.Used), true })
	perLimit("limit_elapsed_ratio", "Share of the limit's window that is gone.",
		func(l usage.Limit) (float64, bool) { return ratio(l.Elapsed), true })
	perLimit("limit_forecast_ratio", "Share of the limit that is expected to be used at its reset.",
		func(l usage.Limit) (float64, bool) { return ratio(l.Forecast(l.ResetsAt)), l.Started() })
	perLimit("limit_zone", "The limit's zone: 1 green, 2 yellow, 3 orange, 4 red.",
		func(l usage.Limit) (float64, bool) { return float64(l.Zone), true })
	perLimit("limit_reset_timestamp_seconds", "When the limit resets.",
		func(l usage.Limit) (float64, bool) { return float64(l.ResetsAt.Unix()), l.Started() })
	perLimit("limit_runs_out_timestamp_seconds", "When the limit is expected to run out, if that is before its reset.",
		func(l usage.Limit) (float64, bool) {
			at, runsOut := l.RunsOut()
			return float64(at.Unix()), runsOut
		})
	perLimit("limit_observed_timestamp_seconds", "When the limit's figure was read.",
		func(l usage.Limit) (float64, bool) { return float64(l.At.Unix()), true })

	if c := snap.Credits; c != nil {
		m.family("credits_used", "Credits spent, in whole units of the currency.")
		m.sample(label("currency", c.Currency), c.Used)
		if c.Limit != nil {
			m.family("credits_limit", "The cap on credits, in whole units of the currency.")
			m.sample(label("currency", c.Currency), *c.Limit)
		}
	}
	return m.String()
}

// metrics writes a family's header with its first sample.
type metrics struct {
	strings.Builder
	name, header string
}

func (m *metrics) family(name, help string) {
	m.name = "glidepath_" + name
	m.header = fmt.Sprintf("# HELP %s %s\n# TYPE %[1]s gauge\n", m.name, help)
}

func (m *metrics) sample(label string, value float64) {
	fmt.Fprintf(m, "%s%s{%s} %s\n", m.header, m.name, label, strconv.FormatFloat(value, 'f', -1, 64))
	m.header = ""
}

func label(name, value string) string {
	return name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value) + `"`
}

func ratio(percent float64) float64 { return math.Round(min(percent, 100)*100) / 1e4 }

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
