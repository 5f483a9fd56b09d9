package tui

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	models "github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

// gatePage shows what the gate will do with the next agent, why, and what it has done.
type gatePage struct{ *common }

func (gatePage) bindings() []binding { return nil }

func (p gatePage) view(width, height int) string {
	g := p.live.Gate
	top := stack(lines(p.bold(p.ink(), wrap(width, g.Summary)), p.prose(width, theme.Dim, g.Next.Reason)), drawWaiting(p.common, width))
	decisions := decisionList{p.styles, g.Decisions, p.now()}
	n, each := columns(width, 2)
	if n == 1 {
		return stack(top, p.facts(width), p.zones(width), decisions.view(width, math.MaxInt))
	}
	each = min(each, 60)
	left := stack(p.facts(each), p.zones(each))
	room := height - heightOf(top) - heightOf(left) - 2
	if l, found := p.chosenLimit(); found && room >= minChartHeight {
		left = stack(left, p.chart(l).panel(each, room))
	}
	return stack(top, beside(each, left, decisions.view(width-each-gutter, math.MaxInt)))
}

// ink is the colour of what the gate does next.
func (p gatePage) ink() theme.Ink {
	if p.gateOpen() || p.live.Gate.Mode == "off" {
		return theme.Yellow
	}
	return bar.Ink(p.live.Gate.Next.Zone)
}

// shortSummary says what the gate does in two or three words.
func (p gatePage) shortSummary() string {
	g := p.live.Gate
	switch {
	case g.Mode == "off":
		return "gate off"
	case p.gateOpen():
		return "gate open " + text.Span(g.OpenUntil.Sub(p.now()))
	}
	// With "tell" the agent starts, and only the model hears of it.
	verbs := map[string]string{"pass": "passes", "tell": "passes", "downgrade": "downgrades", "ask": "asks", "wait": "waits", "deny": "denies"}
	return strings.TrimSpace("gate " + verbs[g.Next.Verdict])
}

func (p gatePage) facts(width int) string {
	g := p.live.Gate
	var rows [][]string
	add := func(label string, wordings ...string) {
		rows = append(rows, []string{p.dim(label), firstFit(width-termWidth, wordings...)})
	}
	mode := p.clip(g.Mode, width-termWidth)
	add("mode", p.list(mode, p.dim(map[string]string{
		"enforce": "asks in orange, denies in red", "ask": "never denies", "advise": "only tells the model",
	}[g.Mode])), mode)
	if p.gateOpen() {
		add("open", p.paint(theme.Yellow, "until "+text.Clock(g.OpenUntil, p.now())))
	}
	add("running", strconv.Itoa(g.Running))
	if len(g.Fits) == 0 {
		add("room for", p.dim("unknown: no reading"), p.dim("unknown"))
	}
	for _, fit := range g.Fits {
		count := p.bold(theme.Plain, strconv.Itoa(fit.Agents)+" more")
		if fit.Agents == 0 {
			count = p.bold(theme.Plain, "no more")
		}
		if fit.Model == "" {
			add("room for", count+p.dim(" before the gate steps in"), count)
		} else {
			add("", count+p.dim(" on ")+p.clip(models.Name(fit.Model, 12), 12), count)
		}
	}
	label := "reserved"
	for _, l := range p.live.Snapshot.Limits {
		if points := g.Reserved[l.Key]; points > 0 {
			of := p.clip(l.Key.Label(), 12)
			add(label, text.Points(points)+p.dim(" points of ")+of, text.Points(points)+p.dim(" of ")+of)
			label = ""
		}
	}
	return lines(p.heading(width, "Agents"), drawTable(rows, leftColumn(termWidth), leftColumn(width-termWidth)))
}

// zones says for each limit how far the next zone is, counting what is reserved.
func (p gatePage) zones(width int) (panel string) {
	for _, l := range p.live.Snapshot.Limits {
		name := p.clip(l.Key.Label(), 12) + " " + p.gauge(l).figure()
		if reserved := p.live.Gate.Reserved[l.Key]; reserved > 0 {
			l, name = l.Plus(reserved), name+p.dim(" + "+text.Points(reserved))
		}
		notes := []string{p.paint(theme.Red, "red")}
		if next := l.Zone + 1; next <= pace.Red {
			room, zone := text.Points(l.Room(next)), p.paint(bar.Ink(next), next.String())
			notes[0] = room + p.dim(" to ") + zone
			if width >= 48 {
				notes = slices.Insert(notes, 0, room+p.dim(" points to ")+zone)
			}
		}
		panel = cmp.Or(panel, p.heading(width, "Zones", p.dim("used + reserved")))
		panel = lines(panel, spread(width, name, notes...), p.zoneScale(l, width))
	}
	return panel
}

// zoneScale draws a limit's zones as they lie now, in a heavy line up to what is used.
func (p gatePage) zoneScale(l usage.Limit, width int) string {
	var row strings.Builder
	here := min(int(l.Used/100*float64(width)), width-1)
	for x := range width {
		ink, glyph := bar.Ink(l.Plus(100*float64(x+1)/float64(width)-l.Used).Zone), p.glyph("─", "-")
		switch {
		case x == here:
			ink, glyph = bar.Ink(l.Zone), p.glyph("●", "O")
		case x < here:
			glyph = p.glyph("━", "=")
		}
		row.WriteString(p.look.Paint(ink, glyph))
	}
	return row.String()
}
