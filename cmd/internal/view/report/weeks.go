package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/ledger/rate"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/cmd/internal/view/scope"
	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/theme"
)

// weeks says what a point of each limit bought, week by week.
type weeks map[usage.Key][]rate.Week

// readWeeks only warns if the ledger cannot be read, since the windows do not need it.
func readWeeks(s *scope.Scope) weeks {
	all := weeks{}
	s.Warn(s.Read(func(view *ledger.View) {
		for _, limit := range []usage.Key{usage.FiveHour, usage.SevenDay} {
			if list := view.Weeks(limit); len(list) > 0 {
				all[limit] = list
			}
		}
	}))
	s.WarnOfMissing()
	return all
}

type weekData struct {
	Limit    usage.Key `json:"limit"`
	Week     string    `json:"week"`
	Dollars  *float64  `json:"usd_per_point"`
	Points   *float64  `json:"points"`
	Changed  bool      `json:"changed"`
	Previous *float64  `json:"previous_usd_per_point"`
}

func (all weeks) data() []weekData {
	list := []weekData{}
	for _, limit := range slices.Sorted(maps.Keys(all)) {
		for _, w := range all[limit] {
			changed := w.Before > 0
			list = append(list, weekData{
				limit, w.Monday.Format(time.DateOnly), page.Figure(w.Dollars, true), page.Figure(w.Points, true), changed, page.Figure(w.Before, changed),
			})
		}
	}
	return list
}

func (all weeks) draw(p *page.Page) {
	for _, limit := range slices.Sorted(maps.Keys(all)) {
		p.Row("")
		p.Say(theme.Plain, "What a point of the "+limit.Name()+" bought")
		drawWeeks(p, all[limit])
		p.Say(theme.Plain, verdict(all[limit]))
	}
	if len(all) > 0 {
		p.Row("")
		p.Say(theme.Dim, "Dollars are list price at your recent mix of models and tokens. Steady use that glidepath cannot see, such as chat, also makes a point buy less.")
	}
}

func drawWeeks(p *page.Page, list []rate.Week) {
	mondays, bought, change := page.Column{Title: "week of"}, page.Column{Title: "bought"}, page.Column{Left: true, Spare: 1}
	var most float64
	for _, w := range list {
		most = max(most, w.Dollars)
		mondays.Cells = append(mondays.Cells, w.Monday.Format(time.DateOnly))
		bought.Cells = append(bought.Cells, price(w.Dollars))
		var cell string
		if w.Before > w.Dollars {
			cell = p.Look.Paint(theme.Orange, difference(w.Before, w.Dollars))
		} else if w.Before > 0 {
			cell = p.Look.Paint(theme.Green, difference(w.Before, w.Dollars))
		}
		change.Cells = append(change.Cells, cell)
	}
	bars := page.Column{Spare: 3, Bar: func(i, width int) string { return draw.Share(list[i].Dollars, most, width, theme.Accent, p.Look) }}
	p.Grid([]page.Column{mondays, bars, bought, change})
}

// verdict tells of the last change. One that came in mid-week shows in two weeks
// in a row, which are told as one.
func verdict(list []rate.Week) string {
	if len(list) == 1 {
		return "It takes a second week to see a change."
	}
	last := len(list) - 1
	for last > 0 && list[last].Before == 0 {
		last--
	}
	if last == 0 {
		return "No week differs from those before it by more than the noise."
	}
	first, now := list[last], list[len(list)-1].Dollars
	if earlier := list[last-1]; earlier.Before > 0 && (earlier.Before > earlier.Dollars) == (first.Before > first.Dollars) {
		first = earlier
	}
	return fmt.Sprintf("A point buys %s than before the week of %s: %s, and then %s. That is more than the noise.",
		difference(first.Before, now), first.Monday.Format("Jan 2"), price(first.Before), price(now))
}

func difference(before, after float64) string {
	percent := text.Percent(100 * math.Abs(after/before-1))
	if after < before {
		return percent + " less"
	}
	return percent + " more"
}

// price keeps a third decimal for small amounts, since a point of a small plan buys cents.
func price(dollars float64) string {
	if dollars < 0.2 {
		return fmt.Sprintf("$%.3f", dollars)
	}
	return fmt.Sprintf("$%.2f", dollars)
}
