package tui

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

func (s screen) gateOpen() bool { return s.live.Gate.OpenUntil.After(s.live.Snapshot.Now) }

// gateInk is the colour of what the gate does next.
func (s screen) gateInk() theme.Ink {
	if s.gateOpen() || s.live.Gate.Mode == "off" {
		return theme.Yellow
	}
	return bar.Ink(s.live.Gate.Next.Zone)
}

// gateWords says what the gate does, and the same in fewer words.
func (s screen) gateWords() (long, short string) {
	g := s.live.Gate
	verb := map[string]string{"pass": "passes", "tell": "warns", "downgrade": "downgrades", "ask": "asks", "deny": "denies"}
	switch short = "gate " + verb[g.Next.Verdict]; {
	case g.Mode == "off":
		short = "gate off"
	case s.gateOpen():
		short = "gate open " + text.Span(g.OpenUntil.Sub(s.live.Snapshot.Now))
	}
	return s.Paint(s.gateInk(), text.Clean(g.Summary)), s.Paint(s.gateInk(), short)
}

func (s screen) gateView(width, height int) []string {
	g := s.live.Gate
	top := s.prose(width, theme.Plain, g.Summary)
	for i, row := range top {
		top[i] = s.Bold(s.gateInk(), row)
	}
	top = append(top, s.prose(width, theme.Dim, g.Next.Reason)...)
	n, each := columns(width, 2)
	each = min(each, 60)
	if n == 1 {
		return stack(top, s.gateFacts(width), s.zones(width), s.decisions(width, math.MaxInt))
	}
	left := stack(s.gateFacts(each), s.zones(each))
	if l, found := s.chosenLimit(); found && height-len(top)-len(left)-2 >= lowestChart {
		left = stack(left, s.burnUp(l, each, height-len(top)-len(left)-2))
	}
	return stack(top, beside(each, left, s.decisions(width-each-gutter, math.MaxInt)))
}

func (s screen) gateFacts(width int) []string {
	const labels = 10
	g := s.live.Gate
	rows := []string{s.heading(width, "Agents")}
	fact := func(label string, wordings ...string) {
		rows = append(rows, s.dim(text.Pad(label, labels))+first(width-labels, wordings...))
	}
	mode := s.clip(g.Mode, width-labels)
	fact("mode", s.list(mode, s.dim(map[string]string{
		"enforce": "asks in orange, denies in red", "ask": "never denies", "advise": "only tells the model",
	}[g.Mode])), mode)
	if s.gateOpen() {
		fact("open", s.Paint(theme.Yellow, "until "+text.Clock(g.OpenUntil, s.live.Snapshot.Now)))
	}
	if len(g.Fits) == 0 {
		fact("fit", s.dim("unknown: no reading"), s.dim("unknown"))
	}
	for _, fit := range g.Fits {
		count := s.Bold(theme.Plain, strconv.Itoa(fit.Agents)+" more")
		if fit.Model == "" {
			fact("fit", count+s.dim(" without a question"), count+s.dim(" unasked"), count)
		} else {
			fact("", count+s.dim(" on ")+s.clip(modelName(fit.Model, 12), 12), count)
		}
	}
	fact("running", strconv.Itoa(g.Running))
	label := "reserved"
	for _, l := range s.live.Snapshot.Limits {
		if points := g.Reserved[l.Key]; points > 0 {
			of := s.clip(l.Key.Label(), 12)
			fact(label, text.Points(points)+s.dim(" points of ")+of, text.Points(points)+s.dim(" of ")+of)
			label = ""
		}
	}
	return rows
}

// zones draws each limit's zones as they lie now, heavy up to what is used and reserved.
func (s screen) zones(width int) []string {
	var rows []string
	for _, l := range s.live.Snapshot.Limits {
		name := s.clip(l.Key.Label(), 12) + " " + s.Bold(bar.Ink(l.Zone), text.Percent(l.Used))
		if reserved := s.live.Gate.Reserved[l.Key]; reserved > 0 {
			l, name = l.Plus(reserved), name+s.dim(" + "+text.Points(reserved))
		}
		notes := []string{s.Paint(theme.Red, "red")}
		if next := l.Zone + 1; next <= pace.Red {
			room, zone := text.Points(l.Room(next)), s.Paint(bar.Ink(next), next.String())
			if notes[0] = room + s.dim(" to ") + zone; width >= 48 {
				notes = slices.Insert(notes, 0, room+s.dim(" points to ")+zone)
			}
		}
		rows = append(rows, spread(width, name, notes...), s.ladder(l, width))
	}
	if rows == nil {
		return nil
	}
	return slices.Insert(rows, 0, s.heading(width, "Zones", s.dim("used + reserved")))
}

func (s screen) ladder(l usage.Limit, width int) (row string) {
	here := min(int(l.Used/100*float64(width)), width-1)
	for x := range width {
		ink, glyph := bar.Ink(l.Plus(100*float64(x+1)/float64(width)-l.Used).Zone), s.Glyph("─", "-")
		switch {
		case x == here:
			ink, glyph = bar.Ink(l.Zone), s.Glyph("●", "O")
		case x < here:
			glyph = s.Glyph("━", "=")
		}
		row += s.Paint(ink, glyph)
	}
	return row
}

// decisions lists as many of the latest decisions as a height has room for.
func (s screen) decisions(width, height int) []string {
	list := s.live.Gate.Decisions
	rows := []string{s.heading(width, "Decisions")}
	if len(list) == 0 {
		return append(rows, s.prose(width, theme.Dim, "none yet: they come when a session starts an agent")...)
	}
	now := s.live.Snapshot.Now
	var day string
	verdicts := 0
	for _, d := range list {
		verdicts = max(verdicts, text.Width(s.clip(d.Verdict, len("downgrade"))))
	}
	for _, d := range list {
		var entry []string
		at := d.At.In(now.Location())
		if date := at.Format("Mon Jan 2"); date != cmp.Or(day, now.Format("Mon Jan 2")) {
			if entry, day = []string{date}, date; len(rows) > 1 {
				entry = []string{"", date}
			}
		}
		subject := d.Type
		if d.Agents > 1 {
			subject = strconv.Itoa(d.Agents) + s.Glyph("× ", "x ") + subject
		}
		const clock = len("15:04 ")
		lead := s.dim(at.Format("15:04 ")) + s.Bold(bar.Ink(d.Zone), s.cell(d.Verdict, verdicts)) + " "
		room := width - text.Width(lead)
		model := s.dim(" on " + s.clip(modelName(d.Model, 12), 12))
		if d.Model == "" {
			model = ""
		}
		const subjects = 32
		subject = s.clip(subject, min(room, subjects))
		if width >= 84 {
			reason := indent(text.Width(lead)+subjects+2, s.prose(room-subjects-2, theme.Dim, cmp.Or(d.Reason, " ")))
			reason[0] = lead + text.Pad(first(subjects, subject+model, subject), subjects+2) + strings.TrimLeft(reason[0], " ")
			entry = append(entry, reason...)
		} else {
			entry = append(entry, lead+first(room, subject+model, subject))
			entry = append(entry, indent(clock, s.prose(width-clock, theme.Dim, d.Reason))...)
		}
		if len(rows)+len(entry) > height {
			break
		}
		rows = append(rows, entry...)
	}
	return rows
}
