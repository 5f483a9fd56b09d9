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

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

// View is what a status line shows. Its strings are cleaned before they are drawn.
type View struct {
	Snapshot      usage.Snapshot
	Model, Effort string
	Dir, Branch   string
	CostUSD       *float64
	CacheExpires  time.Time
	// GateOpenUntil is the end of a pause of the gate.
	GateOpenUntil time.Time
}

// Draw returns the rows, each ending in a newline and at most width cells wide.
// With a width of 0 nothing is cut.
func Draw(view View, cfg config.Config, look theme.Look, width int) string {
	d := drawer{View: view, look: look, layout: cfg.Layout}
	d.binding, _ = view.Snapshot.Binding()

	var facts, gauges []part
	for _, name := range cfg.Segments {
		parts := d.segment(name)
		if d.layout != "line" && isGauge(name) {
			gauges = append(gauges, parts...)
		} else {
			facts = append(facts, parts...)
		}
	}
	facts = append(facts, d.marks(cfg)...)

	gap := look.Separator()
	if d.layout == "stacked" {
		gap = "   "
	}
	rows := slices.Concat(fit(facts, look.Separator(), width), fit(gauges, gap, width))
	if len(rows) == 0 {
		rows = []string{look.Paint(theme.Dim, "glidepath")} // no output would look like a failure
	}
	var b strings.Builder
	for _, row := range rows {
		if width > 0 && text.Width(row) > width {
			row = text.Truncate(row, width, look.Ellipsis())
		}
		b.WriteString(row + "\n")
	}
	return b.String()
}

func isGauge(segment string) bool {
	return segment == "five_hour" || segment == "seven_day" || segment == "model_caps" || segment == "credits"
}

type drawer struct {
	View
	look    theme.Look
	layout  string
	binding usage.Limit
}
