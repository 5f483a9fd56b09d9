package tui

import (
	"slices"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

// A bar has a label of this many cells to its left, and a figure of as many to its right.
const labelWidth = 5

// gauge draws one limit, as bars or in words.
type gauge struct {
	*styles
	usage.Limit
	now      time.Time
	reserved float64
	// spentWeek is the weekly limit if that is spent, which leaves no other limit any use.
	spentWeek *usage.Limit
}

func (g gauge) pair() bar.Pair {
	return bar.Pair{Used: g.Used, Reserved: g.reserved, Elapsed: g.Elapsed, Zone: g.Zone}
}

// gaugeLimits returns the limits that get a gauge. One whose window has reset
// with no reading since keeps its place, with an unknown zone and no figure.
func gaugeLimits(snap usage.Snapshot) (limits []usage.Limit) {
	for _, key := range snap.NotStarted {
		limits = append(limits, usage.Limit{Reading: usage.Reading{Key: key}})
	}
	return append(limits, snap.Limits...)
}

func (g gauge) figure() string { return g.percent(g.bold, draw.Ink(g.Zone), g.Used) }

func (g gauge) percent(paint func(theme.Ink, string) string, ink theme.Ink, share float64) string {
	if g.Zone == pace.Unknown {
		return g.dim("-")
	}
	return paint(ink, text.Percent(share))
}

// view draws the budget bar over the time bar.
func (g gauge) view(width int, chosen bool) string {
	ink := theme.Plain
	if chosen {
		ink = theme.Accent
	}
	name := g.bold(ink, g.clip(g.Key.Label(), width/2))
	notes := []string{g.dim("not started")}
	if g.Started() {
		at, left := g.clock.When(g.ResetsAt, g.now), text.Span(g.Left())
		notes = []string{g.dim("resets ") + at + g.dim(" in ") + left, g.dim("resets in ") + left, left}
	}
	if g.Stale {
		name += " " + g.paint(theme.Yellow, text.Span(g.Age())+" old")
	} else if g.reserved > 0 && width >= 48 {
		notes = slices.Insert(notes, 0, g.list(text.Points(g.reserved)+g.dim(" reserved"), notes[0]))
	}
	cells := width - 2*labelWidth
	return joinRows(
		spread(width, name, notes...),
		g.dim("used ")+g.pair().Budget(cells, g.look)+alignRight(labelWidth, g.figure()),
		g.dim("time ")+g.pair().Time(cells, g.look)+alignRight(labelWidth, g.percent(g.paint, theme.Time, g.Elapsed)),
	)
}

// row draws the limit as one thin bar. Its name is as wide as the widest of all the limits.
func (g gauge) row(width int, all []usage.Limit) string {
	names := labelWidth - 1
	for _, l := range all {
		names = max(names, lipgloss.Width(g.clip(l.Key.Label(), 8)))
	}
	return alignLeft(names+1, g.clip(g.Key.Label(), names)) + g.pair().Ticked(width-names-1-labelWidth, g.look) + alignRight(labelWidth, g.figure())
}

// outlook says in a sentence where the limit is heading.
func (g gauge) outlook(width int) string {
	var long, short string
	at, runsOut := g.RunsOut()
	switch forecast := g.Forecast(g.ResetsAt); {
	case runsOut && g.Zone >= pace.Orange:
		if g.Key == usage.FiveHour { // a week's forecast is good only to the day
			early := text.Span(g.ResetsAt.Sub(at))
			long, short = ", "+early+" before it resets", ", "+early+" early"
		}
	case g.Used >= 100:
		short = " until " + g.clock.When(g.ResetsAt, g.now)
		long = short + ", another " + text.Span(g.Left())
	case g.Started() && forecast < 100:
		short = ", heading for " + text.Percent(forecast)
		long = short + " at the reset"
	}
	brief := g.Key.Label() + " " + g.Outlook()
	return g.bold(draw.Ink(g.Zone), firstFit(width, "The "+g.Key.Name()+" "+g.Outlook()+long+".", brief+long, brief+short, brief, g.clip(brief, width)))
}

// rateRow gives the rate as a sentence.
func (g gauge) rateRow(width int) string {
	switch {
	case g.Used >= 100, g.spentWeek != nil:
		return g.rate(width)
	case !g.Started():
		return g.dim("starts with the next prompt")
	}
	return firstFit(width, g.dim("to last, spend up to ")+g.rate(width), g.dim("lasts at ")+g.rate(width))
}

// rate is the use per hour or per day at which the limit lasts until its reset.
func (g gauge) rate(width int) string {
	switch {
	case g.spentWeek != nil && g.Key != usage.SevenDay:
		return g.paint(theme.Red, firstFit(width, "the week is spent until "+g.clock.When(g.spentWeek.ResetsAt, g.now), "the week is spent", "nothing"))
	case !g.Started():
		return g.dim("not started")
	case g.Used >= 100:
		return g.paint(theme.Red, firstFit(width, "spent until "+g.clock.When(g.ResetsAt, g.now), "spent"))
	}
	unit, per := time.Hour, "an hour"
	if g.Key != usage.FiveHour {
		unit, per = 24*time.Hour, "a day"
	}
	// Days off take none of the window, so go by the unit that takes the most of it.
	share := 0.0
	for t := g.Start(); t.Before(g.ResetsAt); t = t.Add(unit) {
		share = max(share, g.ElapsedAt(t.Add(unit))-g.ElapsedAt(t))
	}
	left := 100 - g.Used
	rate := left * share / (100 - g.Elapsed)
	if 100-g.Elapsed <= share {
		rate, per = left, "in "+text.Span(g.Left())
	}
	if rate < 9.95 {
		return g.bold(theme.Plain, text.Points(rate)+"% "+per)
	}
	return g.bold(theme.Plain, text.Percent(rate)+" "+per)
}

func drawCredits(s *styles, c *quota.Credits, width int) string {
	if c == nil {
		return ""
	}
	name, money := s.bold(theme.Plain, "credits"), s.clip(c.String(), width-len("credits  "))
	if cells := width - lipgloss.Width(name+money) - 2; c.Limit != nil && *c.Limit > 0 && cells >= 8 {
		return name + " " + bar.Thin(100*c.Used / *c.Limit, cells, theme.Time, s.look) + " " + money
	}
	return spread(width, name, money)
}
