package tui

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

// A bar has a label of this many cells to its left, and a figure to its right.
const side = 5

// gauges draws every limit. With a key, all limits but that one are folded into a row each.
func (s screen) gauges(width int, open usage.Key) []string {
	limits := s.live.Snapshot.Limits
	chosen, _ := s.chosenLimit()
	names := side - 1
	for _, l := range limits {
		names = max(names, text.Width(s.clip(l.Key.Label(), 8)))
	}
	var pairs, folded []string
	for _, l := range limits {
		if open == "" || l.Key == open {
			pairs = stack(pairs, s.gauge(l, width, l.Key == chosen.Key && len(limits) > 1))
			continue
		}
		folded = append(folded, s.cell(l.Key.Label(), names)+" "+s.pair(l).Ticked(width-names-1-side, s.Look)+s.figure(l))
	}
	return stack(pairs, folded)
}

func (s screen) pair(l usage.Limit) bar.Pair {
	return bar.Pair{Used: l.Used, Reserved: s.live.Gate.Reserved[l.Key], Elapsed: l.Elapsed, Zone: l.Zone}
}

func (s screen) figure(l usage.Limit) string {
	return padLeft(s.Bold(bar.Ink(l.Zone), text.Percent(l.Used)), side)
}

// gauge draws a limit's budget bar over its time bar.
func (s screen) gauge(l usage.Limit, width int, chosen bool) []string {
	ink := theme.Plain
	if chosen {
		ink = theme.Accent
	}
	name := s.Bold(ink, s.clip(l.Key.Label(), width/2))
	notes := []string{s.dim("not started")}
	if l.Started() {
		at, left := text.Clock(l.ResetsAt, s.live.Snapshot.Now), text.Span(l.Left())
		notes = []string{s.dim("resets ") + at + s.dim(" in ") + left, s.dim("resets in ") + left, left}
	}
	if l.Stale {
		name += " " + s.Paint(theme.Yellow, text.Span(l.Age())+" old")
	} else if reserved := s.live.Gate.Reserved[l.Key]; reserved > 0 && width >= 48 {
		notes = slices.Insert(notes, 0, s.list(text.Points(reserved)+s.dim(" reserved"), notes[0]))
	}
	pair, cells := s.pair(l), width-2*side
	return []string{
		spread(width, name, notes...),
		s.dim("used ") + pair.Budget(cells, s.Look) + s.figure(l),
		s.dim("time ") + pair.Time(cells, s.Look) + padLeft(s.Paint(theme.Time, text.Percent(l.Elapsed)), side),
	}
}

func (s screen) credits(width int) []string {
	c := s.live.Snapshot.Credits
	if c == nil {
		return nil
	}
	name, money := s.Bold(theme.Plain, "credits"), s.clip(c.String(), width-len("credits  "))
	if cells := width - text.Width(name+money) - 2; c.Limit != nil && *c.Limit > 0 && cells >= 8 {
		return []string{name + " " + bar.Thin(100*c.Used / *c.Limit, cells, theme.Time, s.Look) + " " + money}
	}
	return []string{spread(width, name, money)}
}

// allowances says for each limit what can be spent for it to last.
func (s screen) allowances(width int) []string {
	rows := []string{s.heading(width, "To last, spend up to")}
	for _, l := range s.live.Snapshot.Limits {
		rows = append(rows, spread(width, s.clip(l.Key.Label(), width/2), s.allowance(l)))
	}
	return rows
}

// allowanceRow says that of one limit, in a sentence.
func (s screen) allowanceRow(l usage.Limit, width int) string {
	amount := s.allowance(l)
	if !l.Started() {
		return s.dim("starts with the next prompt")
	} else if l.Used >= 100 {
		return amount
	}
	return first(width, s.dim("to last, spend up to ")+amount, s.dim("lasts at ")+amount)
}

// allowance is the use per hour or per day at which a limit lasts until its reset.
func (s screen) allowance(l usage.Limit) string {
	switch {
	case !l.Started():
		return s.dim("not started")
	case l.Used >= 100:
		return s.Paint(theme.Red, "nothing for "+text.Span(l.Left()))
	}
	unit, per := time.Hour, "an hour"
	if l.Key != usage.FiveHour {
		unit, per = 24*time.Hour, "a day"
	}
	// The fullest unit, since days off take none of the window.
	share := 0.0
	for t := l.Start(); t.Before(l.ResetsAt); t = t.Add(unit) {
		share = max(share, l.ElapsedAt(t.Add(unit))-l.ElapsedAt(t))
	}
	left := 100 - l.Used
	rate := left * share / (100 - l.Elapsed)
	if 100-l.Elapsed <= share {
		rate, per = left, "in "+text.Span(l.Left())
	}
	if rate < 9.95 {
		return s.Bold(theme.Plain, text.Points(rate)+"% "+per)
	}
	return s.Bold(theme.Plain, text.Percent(rate)+" "+per)
}
