package status

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// prometheus returns the text exposition format. What is unknown has no series,
// and no sample has a timestamp, which the textfile collector would refuse.
func prometheus(accounts []Account) string {
	var m metrics
	for _, a := range accounts {
		m.account = a.Name
		m.add(a.Snapshot)
	}
	return m.String()
}

func (m *metrics) add(snap usage.Snapshot) {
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

	if today := snap.Today; today != nil {
		m.family("today_used_ratio", "Share of the weekly limit that was used today.")
		m.sample("", ratio(today.Used))
		m.family("today_allowance_ratio", "Share of the weekly limit that today may use.")
		m.sample("", ratio(today.Allowance))
	}
	if unused := snap.Expiring(); unused > 0 {
		m.family("expiring_ratio", "Share of the weekly limit that will expire unused, if that is a quarter or more within a day.")
		m.sample("", ratio(unused))
	}

	if c := snap.Credits; c != nil {
		m.family("credits_used", "Credits spent, in whole units of the currency.")
		m.sample(label("currency", c.Currency), c.Used)
		if c.Limit != nil {
			m.family("credits_limit", "The cap on credits, in whole units of the currency.")
			m.sample(label("currency", c.Currency), *c.Limit)
		}
	}

	m.family("waiting_agents", "Agents that wait for a limit to reset.")
	m.sample("", float64(snap.Waiting.Agents))
	if snap.Waiting.Agents > 0 {
		m.family("waiting_until_timestamp_seconds", "When the last of them goes on.")
		m.sample("", float64(snap.Waiting.Until.Unix()))
	}
}

// metrics collects samples by family, because the format wants each family in
// one piece, however many accounts add to it.
type metrics struct {
	families []*family
	// current and account are what the next sample belongs to.
	current *family
	account string
}

type family struct {
	name, help string
	samples    strings.Builder
}

func (m *metrics) family(name, help string) {
	name = "glidepath_" + name
	i := slices.IndexFunc(m.families, func(f *family) bool { return f.name == name })
	if i < 0 {
		i = len(m.families)
		m.families = append(m.families, &family{name: name, help: help})
	}
	m.current = m.families[i]
}

func (m *metrics) sample(labels string, value float64) {
	if m.account != "" {
		labels = strings.TrimSuffix(label("account", m.account)+","+labels, ",")
	}
	if labels != "" {
		labels = "{" + labels + "}"
	}
	fmt.Fprintf(&m.current.samples, "%s%s %s\n", m.current.name, labels, strconv.FormatFloat(value, 'f', -1, 64))
}

func (m *metrics) String() string {
	var b strings.Builder
	for _, f := range m.families {
		if f.samples.Len() > 0 {
			fmt.Fprintf(&b, "# HELP %s %s\n# TYPE %[1]s gauge\n%[3]s", f.name, f.help, f.samples.String())
		}
	}
	return b.String()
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
