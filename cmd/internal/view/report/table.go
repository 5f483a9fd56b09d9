package report

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

// view is a report as a table.
type view struct {
	*page
	ledger.Query
	ledger.Table
	snap      usage.Snapshot
	configDir string
	tilde     func(path string) string
}

func (v view) draw() string {
	v.say(theme.Plain, "What used the "+v.Limit.Name()+", by "+string(v.By))
	v.say(theme.Dim, v.period())
	v.line("")
	if len(v.Rows) == 0 {
		advice := "Claude Code's transcripts are read from " + v.tilde(v.configDir) + "."
		if !v.Since.IsZero() || !v.Until.IsZero() {
			advice = "Try --since all."
		}
		v.say(theme.Plain, "No requests. "+advice)
		return v.String()
	}
	v.grid(v.columns())
	v.line("")
	for _, note := range v.notes() {
		v.say(theme.Dim, note)
	}
	return v.String()
}

func (v view) period() string {
	now := v.snap.Now
	var parts []string
	if !v.Since.IsZero() {
		parts = append(parts, "since "+date(v.Since, now))
	}
	if !v.Until.IsZero() {
		parts = append(parts, "until "+date(v.Until, now))
	}
	period := strings.Join(parts, " ")
	if limit, found := v.snap.Limit(v.Limit); found && limit.Started() && limit.Start().Equal(v.Since) && v.Until.IsZero() {
		period += "; " + text.Percent(limit.Used) + " used, resets " + date(limit.ResetsAt, now)
		if limit.Stale {
			period += ", as of " + text.Span(limit.Age()) + " ago"
		}
	}
	return cmp.Or(period, "all time")
}

// date spells a time in now's zone, to the nearest minute, and with its year if that is not now's.
func date(t, now time.Time) string {
	if t = t.Round(time.Minute).In(now.Location()); t.Year() != now.Year() {
		return t.Format("Mon Jan 02 2006 15:04")
	}
	return t.Format("Mon Jan 02 15:04")
}

func (v view) columns() []column {
	rows := append(slices.Clip(v.Rows), v.Total)
	figures := func(title string, spare int, cell func(ledger.Row) string) column {
		c := column{title: title, spare: spare}
		for _, row := range rows {
			c.cells = append(c.cells, cell(row))
		}
		c.cells[len(v.Rows)] = v.look.Bold(theme.Plain, c.cells[len(v.Rows)])
		return c
	}
	// Elsewhere has points and nothing else.
	local := func(title string, spare int, cell func(ledger.Row) string) column {
		return figures(title, spare, func(r ledger.Row) string {
			if r.Requests == 0 {
				return ""
			}
			return cell(r)
		})
	}
	share := local
	if v.Metered() {
		share = figures
	}
	columns := []column{
		figures(string(v.By), 0, v.name),
		{bar: v.bar(), spare: 1},
		share("share", 2, v.share),
	}
	costSpare := 0
	if v.Total.HasPoints() {
		columns, costSpare = append(columns, figures("points", 0, v.points)), 3
	}
	return append(columns,
		local("requests", 4, func(r ledger.Row) string { return thousands(r.Requests) }),
		local("input", 8, func(r ledger.Row) string { return text.Tokens(r.Input) }),
		local("output", 5, func(r ledger.Row) string { return text.Tokens(r.Output) }),
		local("cache write", 7, func(r ledger.Row) string { return text.Tokens(r.CacheWrite) }),
		local("cache read", 6, func(r ledger.Row) string { return text.Tokens(r.CacheRead) }),
		local("cost", costSpare, dollars))
}

func (v view) name(r ledger.Row) string {
	switch {
	case r.First.IsZero(): // the total, or elsewhere
	case v.By == ledger.ByProject:
		return text.Clean(v.tilde(r.Key))
	case v.By == ledger.BySession:
		folder := path.Base(strings.ReplaceAll(r.Project, `\`, "/"))
		return text.Truncate(text.Clean(r.Key), 8, "") + " " + r.First.Format("Jan 02") + " " + text.Clean(folder)
	case v.By == ledger.ByDay:
		return r.Key + r.First.Format(" Mon")
	case v.By == ledger.ByWindow:
		if reset, err := time.Parse(time.RFC3339, r.Key); err == nil {
			return "to " + date(reset, v.snap.Now)
		}
	}
	return text.Clean(r.Key)
}

// bar scales the rows to the largest, so that thirty days differ as much as three projects.
func (v view) bar() func(row, width int) string {
	largest := 1e-12
	for _, row := range v.Rows {
		largest = max(largest, v.Share(row))
	}
	return func(i, width int) string {
		if i == len(v.Rows) {
			return ""
		}
		ink := theme.Accent
		if v.Rows[i].Requests == 0 {
			ink = theme.Dim
		}
		return bar.Share(v.Share(v.Rows[i]), largest, width, ink, v.look)
	}
}

func (v view) share(r ledger.Row) string {
	switch share := v.Share(r); {
	case v.Metered() && !r.HasPoints():
		return "?"
	case share > 0 && share < 0.5:
		return "<1%"
	default:
		return text.Percent(share)
	}
}

func (v view) points(r ledger.Row) string {
	if !r.HasPoints() {
		return "?"
	}
	return text.Points(r.Points)
}

func dollars(r ledger.Row) string {
	cents := int64(math.Round(r.Cost * 100))
	amount := fmt.Sprintf("$%s.%02d", thousands(cents/100), cents%100)
	switch {
	case !r.HasCost():
		return "unpriced"
	case r.Unpriced > 0:
		return ">" + amount
	case cents == 0 && r.Cost > 0:
		return "<$0.01"
	}
	return amount
}

func thousands(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

func (v view) notes() (notes []string) {
	if v.Total.HasPoints() {
		notes = append(notes, "Points are an estimate: each rise of the limit is shared among the requests before it, by list price.")
	} else {
		notes = append(notes, "Points are unknown: these requests have no readings of the "+v.Limit.Name()+" around them.")
	}
	if v.Rows[len(v.Rows)-1].Requests == 0 {
		notes = append(notes, "Elsewhere is what rose with no request here: chat, or another machine.")
	}
	if v.Before.Used > 0 {
		notes = append(notes, fmt.Sprintf("The first reading, %s, was %s; no row has those points.", date(v.Before.At.Truncate(time.Minute), v.snap.Now), text.Percent(v.Before.Used)))
	}
	if v.Total.HasPoints() && v.Total.Unmetered > 0 {
		notes = append(notes, fmt.Sprintf("Requests with no readings around them have no points: %s of %s.", thousands(v.Total.Unmetered), thousands(v.Total.Requests)))
	}
	if !v.Metered() {
		notes = append(notes, "Shares are by list price.")
	}
	if len(v.UnpricedModels) > 0 {
		notes = append(notes, "Unpriced: "+strings.Join(v.UnpricedModels, ", ")+". Add prices under [prices] in the config.")
	}
	return append(notes, "Cost is at "+ledger.PricesDate+" list prices; it is not your bill.")
}
