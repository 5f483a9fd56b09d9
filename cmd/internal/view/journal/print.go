package journal

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/journalfile"
	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/theme"
)

// labelWidth is the width of the longest label. A session's text is always printed
// to the right of it, so that no text can pass for a label or a heading.
const labelWidth = len("answered")

// A printer is the only way out for a journal's text, and cleans all of it.
type printer struct {
	out   *bufio.Writer
	look  theme.Look
	clock text.Clock
	zone  *time.Location
	day   string
}

func (s session) print(w io.Writer, id string, look theme.Look, clock text.Clock, zone *time.Location) error {
	p := &printer{out: bufio.NewWriter(w), look: look, clock: clock, zone: zone}
	fmt.Fprintln(p.out, draw.Bold(look, theme.Plain, "Session "+text.Clean(id)))
	if s.project != "" {
		fmt.Fprintln(p.out, text.Clean(s.project))
	}
	events := s.events
	for i, t := range s.turns {
		for ; len(events) > 0 && precedes(events[0], t); events = events[1:] {
			p.event(events[0])
		}
		p.turn(i+1, t)
	}
	for _, e := range events {
		p.event(e)
	}
	return p.out.Flush()
}

func precedes(e journalfile.Entry, t *turn) bool {
	return e.At.Before(t.start) || e.At.Equal(t.start) && e.Kind != journalfile.KindEnd
}

func (p *printer) heading(at time.Time, title string, facts ...string) {
	at = at.In(p.zone)
	if day := at.Format("Monday 2006-01-02"); day != p.day {
		p.day = day
		fmt.Fprintf(p.out, "\n%s\n", p.look.Paint(theme.Time, day))
	}
	parts := []string{draw.Bold(p.look, theme.Accent, title)}
	for _, fact := range facts {
		if fact != "" {
			parts = append(parts, text.Clean(fact))
		}
	}
	fmt.Fprintf(p.out, "\n%s %s\n", p.look.Paint(theme.Time, p.clock.TimeOfDay(at.Truncate(time.Minute))), strings.Join(parts, draw.Separator(p.look)))
}

// row prints texts beside a label, and nothing without any.
func (p *printer) row(ink theme.Ink, label string, texts ...string) {
	for _, row := range texts {
		row = text.Clean(strings.ReplaceAll(row, "\t", "    "))
		fmt.Fprintln(p.out, strings.TrimRight("  "+text.Pad(p.look.Paint(ink, label), labelWidth)+" "+row, " "))
		label = ""
	}
}

func (p *printer) words(ink theme.Ink, label, words string) {
	p.row(ink, label, strings.Split(strings.TrimSpace(words), "\n")...)
}

func (p *printer) list(label string, items []string) {
	if len(items) > 0 {
		p.row(theme.Dim, label, strings.Join(items, ", "))
	}
}

func (p *printer) event(e journalfile.Entry) {
	cause := strings.ReplaceAll(e.Name, "_", " ")
	switch e.Kind {
	case journalfile.KindStart:
		p.heading(e.At, "Started", cause)
	case journalfile.KindEnd:
		p.heading(e.At, "Ended", cause)
	case journalfile.KindCompact:
		p.heading(e.At, "Compacted", cause)
	default:
		p.heading(e.At, "Between turns")
		p.files(e.Files, false)
	}
}

func (p *printer) turn(n int, t *turn) {
	effort, length := "", "interrupted or still running"
	if t.effort != "" {
		effort = t.effort + " effort"
	}
	if t.stop.Kind != "" {
		length = t.stop.At.Sub(t.start).Round(time.Second).String()
	}
	p.heading(t.start, "Turn "+strconv.Itoa(n), t.model, effort, length)
	p.said(t.prompt, "prompt")
	for _, e := range t.during {
		p.said(e, "queued")
	}

	var own, agents []journalfile.Entry
	for _, call := range t.calls {
		if call.Agent == "" {
			own = append(own, call)
		} else {
			agents = append(agents, call)
		}
	}
	p.list("tools", tally(own))
	p.list("agents", tally(t.agents))
	if agents != nil {
		p.row(theme.Dim, "", "their tools: "+strings.Join(tally(agents), ", "))
	}
	p.files(t.changes(), t.filesUnknown)
	p.list("limits", t.moves())
	if t.stop.Failed {
		p.words(theme.Red, "error", t.stop.Name+": "+t.stop.Text)
	} else if t.stop.Text != "" {
		p.words(theme.Green, "answer", t.stop.Text)
	}
}

// said prints a message, a question or a compaction. label is for the user's own words.
func (p *printer) said(e journalfile.Entry, label string) {
	switch {
	case e.Kind == journalfile.KindPrompt && e.Name == journalfile.FromUser:
		p.words(theme.Accent, label, e.Text)
	case e.Kind == journalfile.KindPrompt:
		p.words(theme.Dim, map[bool]string{true: journalfile.FromTask, false: journalfile.FromClient}[e.Name == journalfile.FromTask], e.Text)
	case e.Kind == journalfile.KindCompact:
		p.row(theme.Dim, "context", "compacted ("+e.Name+")")
	}
	for _, q := range e.Questions {
		p.words(theme.Dim, "asked", q.Text)
		p.words(theme.Accent, "answered", cmp.Or(q.Answer, "(no answer)"))
	}
}

const filesUnknown = "(git failed, so changes can be missing here)"

func (p *printer) files(changes []journalfile.Change, incomplete bool) {
	var rows []string
	for _, c := range changes {
		row := c.Path
		if row != text.Clean(row) { // Without its control characters it would name another file.
			row = strconv.Quote(row)
		}
		if c.Note != "" {
			row += " (" + c.Note + ")"
		}
		rows = append(rows, row+ranges("  added ", c.Added)+ranges("  removed ", c.Removed))
	}
	if incomplete {
		rows = append(rows, filesUnknown)
	}
	p.row(theme.Dim, "files", rows...)
}

func ranges(lead string, all []journalfile.Range) string {
	var b strings.Builder
	for _, r := range all {
		b.WriteString(lead + strconv.Itoa(r[0]))
		lead = ","
		if r[1] != r[0] {
			b.WriteString("-" + strconv.Itoa(r[1]))
		}
	}
	return b.String()
}

// tally counts entries by name, the most frequent first: "3 Bash (1 failed)", "1 Edit".
func tally(entries []journalfile.Entry) []string {
	count, failed := map[string]int{}, map[string]int{}
	for _, e := range entries {
		if count[e.Name]++; e.Failed {
			failed[e.Name]++
		}
	}
	names := slices.SortedFunc(maps.Keys(count), func(a, b string) int { return cmp.Or(count[b]-count[a], cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = fmt.Sprint(count[name], " ", name)
		if failed[name] > 0 {
			names[i] += fmt.Sprintf(" (%d failed)", failed[name])
		}
	}
	return names
}

// moves says how far each limit moved. One that was not read in the turn is left out.
func (t *turn) moves() (moves []string) {
	for _, after := range t.after {
		before, known := reading(t.before, after.Key)
		label, now := after.Key.Label(), text.Percent(after.Used)
		var counter rise.Counter
		counter.Add(after.Key.Length(), before.Used, before.ResetsAt, before.At)
		switch change := counter.Add(after.Key.Length(), after.Used, after.ResetsAt, after.At); {
		case after.At.Before(t.start), known && after.At.Equal(before.At) && after.Used == before.Used:
		case !known:
			moves = append(moves, label+" at "+now)
		case change.Kind == rise.Fell, change.Kind == rise.NewWindow && !before.ResetsAt.IsZero():
			moves = append(moves, label+" reset, then "+now)
		default:
			moves = append(moves, fmt.Sprintf("%s %+g to %s", label, math.Round(change.Points*10)/10, now))
		}
	}
	return moves
}
