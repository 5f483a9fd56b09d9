// Package statusline draws budget against time for the rows under Claude
// Code's prompt. Drawing is a pure function of a View, the settings and a width.
//
// A segment with no data is left out. As room shrinks, the bars shorten and
// then the least needed parts go; the binding limit's figure and the zone go last.
package statusline

import (
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

// View is what a status line shows. Only the Snapshot is needed, and
// [usage.Current] gives one. Its strings are cleaned before they are drawn.
type View struct {
	Snapshot      usage.Snapshot
	Model, Effort string
	Dir, Branch   string
	CostUSD       *float64
	CacheExpires  time.Time
	// GateOpenUntil is how long the gate lets all work through, and FreeUntil how long it does so for this session.
	GateOpenUntil, FreeUntil time.Time
	// SpareWork is set for a session that uses only what would otherwise expire.
	SpareWork bool
	// OthersWait is set if the work that waits is none that this session can let go on.
	OthersWait bool
	// Unfinished is work that was cut short and has not been taken up again.
	Unfinished struct {
		// Count is that of jobs and sessions. The other fields are about the latest.
		Count     int
		IsSession bool
		Dir       string
		// Command goes on with it.
		Command string
	}

	// Session is the session's name, and Agents how many of its agents are running.
	Session string
	Agents  int
	// ColdPoints is what the next prompt will take of the 5-hour limit because
	// the prompt cache has expired. It is 0 for a warm cache or an unknown price.
	ColdPoints float64
	// Account names the session's account, for a user who has several.
	Account string
	// Alternative is another account that has room, with its binding limit, for a session that is in red.
	Alternative struct {
		Name  string
		Limit usage.Limit
	}
}

// Draw returns the rows, each ending in a newline and at most width cells wide.
// With a width of 0 nothing is cut. A zero cfg acts as the default one, and a
// zero look draws without colours. Times of day are on the snapshot's clock.
func Draw(view View, cfg config.Config, look theme.Look, width int) string {
	d := newDrawer(view, cfg.OrDefault(), look)
	var facts, gauges []part
	for _, name := range d.cfg.Segments {
		if d.cfg.Layout != "line" && isGauge(name) {
			gauges = append(gauges, d.segment(name)...)
		} else {
			facts = append(facts, d.segment(name)...)
		}
	}
	if d.Snapshot.OffSubscription && !slices.Contains(d.cfg.Segments, "cost") {
		facts = append(facts, d.cost())
	}
	facts = append(facts, d.marks()...)

	notices := slices.Concat(d.waiting(), d.advice(), d.expiring())
	gap := d.separator
	switch d.cfg.Layout {
	case "line":
		facts, notices = append(facts, notices...), nil
	case "stacked":
		gap = "   "
	}
	rows := slices.Concat(fit(facts, d.separator, width), fit(gauges, gap, width), fit(notices, d.separator, width))
	if len(rows) == 0 {
		rows = []string{d.dim("glidepath")} // no output would look like a failure
	}
	return d.finish(rows, width)
}

// Row returns the named segments as one row, for a status line that something else
// puts together. They are those of the config's statusline.segments, and other names
// are left out. The result ends in a newline, or is "" if no segment has anything to show.
//
// Waiting agents are always shown. The other marks come with the zone, so that
// one of several rows does not repeat them.
func Row(view View, segments []string, cfg config.Config, look theme.Look, width int) string {
	cfg = cfg.OrDefault()
	cfg.Layout, cfg.Segments = "line", segments
	d := newDrawer(view, cfg, look)
	var parts []part
	for _, name := range segments {
		parts = append(parts, d.segment(name)...)
	}
	if slices.Contains(segments, "zone") {
		parts = slices.Concat(parts, d.marks(), d.advice())
	}
	return d.finish(fit(slices.Concat(parts, d.expiring(), d.waiting()), d.separator, width), width)
}

func isGauge(segment string) bool {
	return segment == "five_hour" || segment == "seven_day" || segment == "model_caps" || segment == "credits"
}

type drawer struct {
	View
	cfg       config.Config
	look      theme.Look
	separator string
	binding   usage.Limit
}

func newDrawer(view View, cfg config.Config, look theme.Look) *drawer {
	d := &drawer{View: view, cfg: cfg, look: look, separator: draw.Separator(look)}
	if cfg.Separator != "" {
		d.separator = d.dim(text.Clean(cfg.Separator))
	}
	d.binding, _ = view.Snapshot.Binding()
	return d
}

// finish cuts the rows that are still too wide, and ends each with a newline.
func (d *drawer) finish(rows []string, width int) string {
	var b strings.Builder
	b.Grow(rowBytes)
	for _, row := range rows {
		if width > 0 && text.Width(row) > width {
			row = text.Truncate(row, width, draw.Ellipsis(d.look))
		}
		b.WriteString(row)
		b.WriteByte('\n')
	}
	return b.String()
}

func (d *drawer) dim(s string) string { return d.look.Paint(theme.Dim, s) }
