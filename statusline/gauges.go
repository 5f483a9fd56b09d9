package statusline

import (
	"slices"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

// rowBarCells is the longest that a bar gets in a single row.
const rowBarCells = 10

// limit draws one limit: its budget bar over its time bar, or both folded into one row.
func (d *drawer) limit(l usage.Limit) part {
	pair := bar.Pair{Used: l.Used, Elapsed: l.Elapsed, Zone: l.Zone}
	label := l.Key.Label()
	figure := draw.Bold(d.look, draw.Ink(l.Zone), text.Percent(l.Used))
	var age string
	if l.Stale {
		age = d.dim(text.Span(l.Age()) + " old")
	}
	left := "not started"
	if l.Started() && d.cfg.Resets == "clock" {
		left = d.Snapshot.When(l.ResetsAt)
	} else if l.Started() {
		left = text.Span(l.Left())
	}
	gone := noOtherLimits
	switch {
	case l.Key == d.binding.Key:
		gone = tightest + 1
	case !l.Key.Counts(d.Snapshot.Model):
		gone = noOtherCaps
	}

	return func(s squeeze) []string {
		cells, countdown := s.barCells(), left
		if s >= noCountdown {
			countdown = ""
		}
		switch {
		case s >= gone:
			return nil
		case s >= terse:
			row := figure
			if s < noLabel {
				row = words(label, figure)
			}
			if l.Stale {
				row = words(row, d.dim("old"))
			}
			return []string{row}
		case d.cfg.Layout == "line":
			cells = min(cells, rowBarCells)
			fallthrough
		case d.cfg.Layout == "compact" || cells == 0:
			return []string{words(label, pair.Folded(cells, d.look), figure, countdown, age)}
		}
		width := max(text.Width(label), len("time"))
		return []string{
			words(text.Pad(label, width), pair.Budget(cells, d.look), figure, age),
			words(d.dim(text.Pad("time", width)), pair.Time(cells, d.look), d.timeFigures(l, left, s)),
		}
	}
}

// timeFigures stand beside a time bar. The bar shows the time that is gone, so
// the time to the reset never stands there without a word to say what it is.
func (d *drawer) timeFigures(l usage.Limit, left string, s squeeze) string {
	if !l.Started() {
		return left
	}
	gone := d.look.Paint(theme.Time, text.Percent(l.Elapsed))
	if d.cfg.Resets == "clock" {
		left = d.dim("until ") + left
	} else {
		left += d.dim(" left")
	}
	week, _ := d.Snapshot.Limit(usage.SevenDay)
	withTheWeek := l.Key.IsCap() && l.Key != d.binding.Key && slices.Contains(d.cfg.Segments, "seven_day") && rise.SameReset(l.ResetsAt, week.ResetsAt)
	switch {
	case withTheWeek: // which shows the same reset
		return gone
	case s < noTimeGone:
		return gone + d.dim(", ") + left
	case s >= noCountdown && s < noOtherLimits:
		return gone
	}
	return left
}

// notStarted keeps a limit's place after its reset. It has no figure, since
// another machine may have used it.
func (d *drawer) notStarted(key usage.Key) part {
	return func(s squeeze) []string {
		empty := bar.Pair{}.Budget(s.barCells(), d.look)
		switch {
		case s >= noOtherLimits:
			return nil
		case d.cfg.Layout == "line":
			empty = bar.Pair{}.Budget(min(s.barCells(), rowBarCells), d.look)
			fallthrough
		case d.cfg.Layout == "compact":
			return []string{words(key.Label(), empty, "not started")}
		}
		return []string{words(text.Pad(key.Label(), len("time")), empty), words(d.dim("time"), empty, "not started")}
	}
}

// credits draws money. On a plan with no limit it is the budget, and gets a bar.
func (d *drawer) credits() []part {
	c := d.Snapshot.Credits
	if c == nil {
		return nil
	}
	if len(d.Snapshot.Limits) > 0 {
		if d.cfg.Layout == "stacked" {
			return []part{func(s squeeze) []string {
				if s >= noCredits {
					return nil
				}
				return []string{d.dim("credits"), c.String()}
			}}
		}
		return []part{until(noCredits, words(d.dim("credits"), c.String()))}
	}
	return []part{func(s squeeze) []string {
		label, gauge := "spend", ""
		if c.Limit != nil && *c.Limit > 0 {
			gauge = bar.Thin(100*c.Used / *c.Limit, s.barCells(), theme.Time, d.look)
		}
		if s >= terse {
			label = ""
		}
		return []string{words(d.dim(label), gauge, c.String())}
	}}
}
