package statusline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

func (d *drawer) segment(name string) []part {
	switch name {
	case "model":
		return d.name(noModel, theme.Accent, cmp.Or(d.Model, d.Snapshot.Model))
	case "effort":
		return d.name(noExtras, theme.Plain, d.Effort)
	case "session":
		return d.name(noFolder, theme.Plain, d.Session)
	case "folder":
		return d.name(noFolder, theme.Plain, project.Name(d.Dir))
	case "branch":
		return d.name(noBranch, theme.Plain, d.Branch)
	case "context":
		return []part{d.context}
	case "today":
		return d.today()
	case "zone":
		return []part{d.zone}
	case "agents":
		if d.Agents <= 0 {
			return nil
		}
		return []part{until(noCredits, text.Count(d.Agents, "agent"))}
	case "reset":
		return d.reset()
	case "cost":
		return []part{d.cost()}
	case "cache":
		return []part{d.cache()}
	case "credits":
		return d.credits()
	}
	var parts []part
	if slices.Contains(d.Snapshot.NotStarted, usage.Key(name)) {
		parts = append(parts, d.notStarted(usage.Key(name)))
	}
	for _, l := range d.Snapshot.Limits {
		if string(l.Key) == name || name == "model_caps" && l.Key.IsCap() {
			parts = append(parts, d.limit(l))
		}
	}
	return parts
}

// Names from outside are cut to longName cells, and to shortName when room is short.
const longName, shortName = 256, 24

// name draws text from outside, which is kept up to a squeeze.
func (d *drawer) name(limit squeeze, ink theme.Ink, name string) []part {
	name = strings.TrimSpace(text.Truncate(text.Clean(name), longName, draw.Ellipsis(d.look)))
	return []part{func(s squeeze) []string {
		shown := name
		if s >= shortNames {
			shown = text.Truncate(name, shortName, draw.Ellipsis(d.look))
		}
		return until(limit, d.look.Paint(ink, shown))(s)
	}}
}

func (d *drawer) context(s squeeze) []string {
	c := d.Snapshot.Context
	if c == (quota.Context{}) || s >= noContext {
		return nil
	}
	detailed := s < noContextBar && d.cfg.Layout != "line"
	var gauge, percent, tokens string
	if c.Percent != nil {
		ink := theme.Time
		if *c.Percent >= 80 { // a compaction is near
			ink = theme.Orange
		}
		percent = draw.Bold(d.look, ink, text.Percent(*c.Percent))
		if detailed {
			gauge = bar.Thin(*c.Percent, s.barCells()/2, ink, d.look)
		}
	}
	if c.Tokens != nil && (detailed || c.Percent == nil) {
		tokens = text.Tokens(*c.Tokens)
	}
	return []string{words(d.dim("ctx"), gauge, percent, tokens)}
}

// today gives the points of the week that the day has taken, and those that it may take.
func (d *drawer) today() []part {
	today := d.Snapshot.Today
	if today == nil {
		return nil
	}
	ink := theme.Plain
	if today.Over() {
		ink = theme.Yellow
	}
	return []part{until(noToday, words(d.dim("today"), draw.Bold(d.look, ink, today.String())))}
}

// zone names the zone and, outside green, says why. With no limit to judge, it
// says what stands in the way of one.
func (d *drawer) zone(s squeeze) []string {
	l := d.binding
	if l.Zone == pace.Unknown {
		if d.Snapshot.OffSubscription || d.Snapshot.Credits != nil {
			return nil
		}
		trouble, _ := wording.PollTrouble(d.Snapshot.Poll)
		if trouble == "" || s >= noOutlook {
			return []string{d.dim("usage unknown")}
		}
		return []string{d.dim("usage unknown: " + trouble)}
	}
	row := draw.Bold(d.look, draw.Ink(l.Zone), strings.ToUpper(l.Zone.String()))
	if s >= noOutlook || d.cfg.Layout == "line" || l.Zone == pace.Green {
		return []string{row}
	}
	why := l.Key.Label() + " " + l.Outlook()
	if s < noReset {
		why += ", resets " + d.Snapshot.When(l.ResetsAt)
	}
	return []string{words(row, d.look.Paint(draw.Ink(l.Zone), why))}
}

// reset names the time of the 5-hour limit's reset, or that of the binding
// limit once that is the one to worry about.
func (d *drawer) reset() []part {
	l, _ := d.Snapshot.Limit(usage.FiveHour)
	if !l.Started() || d.binding.Zone >= pace.Orange {
		l = d.binding
	}
	if !l.Started() {
		return nil
	}
	return []part{until(noContext, words(d.dim(l.Key.Label()+" resets"), d.Snapshot.When(l.ResetsAt)))}
}

func (d *drawer) cost() part {
	if d.CostUSD == nil || *d.CostUSD < 0 {
		return until(roomy, "")
	}
	limit := noExtras
	if d.Snapshot.OffSubscription { // there, it is the budget
		limit = noMarks
	}
	return until(limit, "$"+strconv.FormatFloat(*d.CostUSD, 'f', 2, 64))
}

func (d *drawer) cache() part {
	switch left := d.CacheExpires.Sub(d.Snapshot.Now); {
	case d.ColdPoints >= leastColdPoints:
		return d.coldPrice()
	case d.CacheExpires.IsZero():
		return until(roomy, "")
	case left <= 0:
		return until(noExtras, d.dim("cache cold"))
	default:
		return until(noExtras, words(d.dim("cache"), text.Span(left)))
	}
}
