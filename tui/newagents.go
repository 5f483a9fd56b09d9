package tui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/glidepath/glidepath/internal/draw"
	models "github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

// newAgents shows what the gate will do with the next agent, and how far each limit is from its next zone.
type newAgents struct{ *common }

func (p newAgents) view(width int) string {
	g := p.live.Gate
	if strings.HasPrefix(g.Summary, "gate ") { // The footer has no room for the article.
		g.Summary = "the " + g.Summary
	}
	mode := p.dim("mode " + p.clip(g.Mode, 12))
	return stack(joinRows(p.heading(width, "New agents", mode), p.prose(width, p.ink(), sentence(g.Summary)), p.prose(width, theme.Dim, p.room())), p.zones(width))
}

// room says how many agents can start before the gate steps in.
func (p newAgents) room() string {
	var counts []string
	for _, fit := range p.live.Gate.Fits {
		count := strconv.Itoa(fit.Agents) + " more"
		if fit.Model != "" {
			count += " on " + models.Name(fit.Model, 12)
		}
		if fit.Agents > 0 {
			counts = append(counts, count)
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return "There is room for " + strings.Join(counts, ", or ") + " before it steps in."
}

// ink is the colour of what the gate does next.
func (p newAgents) ink() theme.Ink {
	if p.gateOpen() || p.live.Gate.Mode == "off" {
		return theme.Yellow
	}
	return draw.Ink(p.live.Gate.Next.Zone)
}

// shortSummary says what the gate does in two or three words.
func (p newAgents) shortSummary() string {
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

// zones says for each limit how far the next zone is, counting what is reserved.
func (p newAgents) zones(width int) (panel string) {
	for _, l := range p.live.Snapshot.Limits {
		name := p.clip(l.Key.Label(), 12) + " " + p.gauge(l).figure()
		if reserved := p.live.Gate.Reserved[l.Key]; reserved > 0 {
			l, name = l.Plus(reserved), firstFit(width-len("  99.9 to yellow"), name+p.dim(" and "+text.Points(reserved)+" reserved"), name)
		}
		notes := []string{p.paint(theme.Red, "red")}
		if next := l.Zone + 1; next <= pace.Red {
			room, zone := text.Points(l.Room(next)), p.paint(draw.Ink(next), next.String())
			notes[0] = room + p.dim(" to ") + zone
			if width >= 48 {
				notes = slices.Insert(notes, 0, room+p.dim(" points to ")+zone)
			}
		}
		panel = cmp.Or(panel, p.heading(width, "Zones"))
		panel = joinRows(panel, spread(width, name, notes...), p.zoneScale(l, width))
	}
	return panel
}

// zoneScale draws a limit's zones as they lie now, in a heavy stroke up to what is used.
func (p newAgents) zoneScale(l usage.Limit, width int) string {
	var row strings.Builder
	here := min(int(l.Used/100*float64(width)), width-1)
	for x := range width {
		ink, glyph := draw.Ink(l.Plus(100*float64(x+1)/float64(width)-l.Used).Zone), p.glyph("─", "-")
		switch {
		case x == here:
			ink, glyph = draw.Ink(l.Zone), p.glyph("●", "O")
		case x < here:
			glyph = p.glyph("━", "=")
		}
		row.WriteString(p.look.Paint(ink, glyph))
	}
	return row.String()
}
