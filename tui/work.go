package tui

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	models "github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage/theme"
)

// workPage lists sessions and jobs. The selected one is shown in detail, and can be acted on.
type workPage struct {
	*common
	// selected is the ID of the row that the pointer is on. Keys act on it, so it stays there as rows move.
	selected string
	// shown are the items that the list last had room for. They start at row top
	// of the page, and each is listWidth wide and itemHeight high.
	shown                      []tuidata.Work
	top, listWidth, itemHeight int
}

func (p *workPage) view(width, height int) string {
	n, each := columns(width, 2)
	if n > 1 {
		each = min(each, 56)
	}
	today, agents := drawToday(p.styles, p.live.Snapshot, each), newAgents{p.common}.view(each)
	p.top, p.listWidth = heightOf(stack(today, "heading")), each
	if n == 1 { // The detail gets half of the screen at least.
		return stack(today, p.items(width, height/2-p.top), p.detail(width), agents)
	}
	rest := width - each - gutter
	chosen, found := p.chosenLimit()
	if !found || height < 30 {
		return beside(each, stack(today, p.items(each, height-p.top), agents), p.detail(rest))
	}
	// The lower panels keep their place as the selection moves.
	lower := max(heightOf(agents), height*2/5)
	upper := beside(each, stack(today, p.items(each, height-lower-1-p.top)), p.detail(rest))
	return stack(lipgloss.PlaceVertical(height-lower-1, lipgloss.Top, upper), beside(each, agents, p.chart(chosen).panel(rest, lower)))
}

// selection returns the index of the selected row, or -1 if there is no row.
func (p *workPage) selection() int {
	if len(p.live.Work) == 0 {
		return -1
	}
	at := max(slices.IndexFunc(p.live.Work, func(w tuidata.Work) bool { return w.ID == p.selected }), 0)
	p.selected = p.live.Work[at].ID
	return at
}

// items draws as many rows around the selected one as a height has room for.
func (p *workPage) items(width, height int) string {
	all, at := p.live.Work, p.selection()
	if at < 0 {
		p.shown = nil
		return joinRows(p.heading(width, "Work"), p.prose(width, theme.Dim, "No session is open, and no job has run today. `glidepath run` starts one."))
	}
	join := joinRows
	if p.itemHeight = 2; 3*len(all)-1 <= height {
		p.itemHeight, join = 3, stack
	}
	room := min(max((height+p.itemHeight-2)/p.itemHeight, 1), len(all))
	first := min(max(at-room/2, 0), len(all)-room)
	p.shown = all[first : first+room]
	title := p.bold(theme.Plain, "Work")
	if room < len(all) {
		title += p.dim(" " + strconv.Itoa(at+1) + " of " + strconv.Itoa(len(all)))
	}
	var items []string
	for i, w := range p.shown {
		items = append(items, p.item(w, width, first+i == at))
	}
	return joinRows(p.ruled(width, title, p.dim("points today"), p.dim("today")), join(items...))
}

// item draws a row's title and points, over what it is doing.
func (p *workPage) item(w tuidata.Work, width int, selected bool) string {
	points := p.points(p.pointsToday(w))
	mark, title := "  ", p.clip(titleOf(w), width-6-lipgloss.Width(points))
	if selected {
		mark, title = p.pointer()+" ", p.bold(theme.Accent, title)
	}
	glyph, ink := p.stateMark(w.State)
	var tags []string
	if w.Spare {
		tags = append(tags, p.paint(theme.Green, "spare"))
	}
	if w.FreeUntil.After(p.now()) {
		tags = append(tags, p.paint(theme.Yellow, "free"))
	}
	place := p.dim(p.clip(w.Project, 16))
	if w.Job {
		place = p.list(p.dim("job"), place)
	}
	var wordings []string
	for _, doing := range p.doing(w) {
		tagged := p.list(append([]string{p.paint(ink, doing)}, tags...)...)
		wordings = append(wordings, p.list(tagged, place), tagged)
	}
	return joinRows(spread(width, mark+p.paint(ink, glyph)+" "+title, points), "    "+firstFit(width-4, wordings...))
}

func titleOf(w tuidata.Work) string {
	untitled := "New session"
	if w.Job {
		untitled = "Job " + w.ID
	}
	return cmp.Or(strings.TrimSpace(text.Clean(w.Title)), untitled)
}

func (s *styles) stateMark(state tuidata.WorkState) (string, theme.Ink) {
	switch state {
	case tuidata.Working:
		return s.glyph("●", "*"), theme.Green
	case tuidata.Waiting:
		return s.glyph("◔", "~"), theme.Time
	case tuidata.Stopped:
		return s.glyph("■", "!"), theme.Yellow
	case tuidata.Finished:
		return s.glyph("✓", "+"), theme.Dim
	case tuidata.Failed:
		return s.glyph("✗", "x"), theme.Red
	case tuidata.Idle:
	}
	return s.glyph("○", "o"), theme.Dim
}

// doing says what a row is doing or waiting for, in ever fewer words.
func (p *workPage) doing(w tuidata.Work) []string {
	word := [...]string{tuidata.Idle: "idle", tuidata.Working: "at work", tuidata.Waiting: "waits", tuidata.Stopped: "stopped", tuidata.Finished: "finished", tuidata.Failed: "failed"}[w.State]
	until := word + " until " + p.clock.When(w.Waiting.Until, p.now())
	switch {
	case w.State == tuidata.Working && w.Agents > 0:
		return []string{text.Count(w.Agents, "agent") + " " + word, word}
	case w.State == tuidata.Waiting && w.Waiting.Agents > 0:
		return []string{w.Waiting.On(p.clock).Sentence(p.now()), until, word}
	case w.State == tuidata.Waiting && !w.Waiting.Until.IsZero():
		return []string{until, word}
	case w.State >= tuidata.Stopped && !w.Ended.IsZero():
		return []string{word + " " + p.clock.When(w.Ended.Truncate(time.Minute), p.now()), word}
	}
	return []string{word}
}

// pointsToday adds up the points of a row's sessions. They are unknown while the spend loads.
func (p *workPage) pointsToday(w tuidata.Work) (points *float64, guessed bool) {
	if p.spend == nil || p.spend.Today == nil {
		return nil, false
	}
	sum := 0.0
	for _, id := range w.Sessions {
		share, found := p.spend.Today[id]
		if found && share.Points == nil {
			return nil, false
		} else if found {
			sum, guessed = sum+*share.Points, guessed || share.Guessed
		}
	}
	return &sum, guessed
}

// detail tells of the selected row in sentences, and lists what the gate made of its steps.
func (p *workPage) detail(width int) string {
	at := p.selection()
	if at < 0 {
		return decisionList{p.styles, p.live.Gate.Decisions, p.now()}.view(width, math.MaxInt)
	}
	w := p.live.Work[at]
	_, ink := p.stateMark(w.State)
	var facts []string
	if i := slices.IndexFunc(p.live.Sessions, func(s tuidata.Session) bool { return slices.Contains(w.Sessions, s.ID) }); i >= 0 && p.live.Sessions[i].Model != "" {
		model, fill := p.dim(p.clip(models.Name(p.live.Sessions[i].Model, 16), 16)), p.live.Sessions[i].Context
		facts = append(facts, firstFit(width, p.list(model, p.dim("context "+fill.String())), p.list(model, p.dim(fill.String())), model))
	}
	if w.Reason != "" {
		facts = append(facts, p.prose(width, ink, w.Reason))
	}
	if w.FreeUntil.After(p.now()) {
		facts = append(facts, p.prose(width, theme.Yellow, "You have let it go on until "+p.clock.When(w.FreeUntil, p.now())+"."))
	}
	if w.Spare {
		facts = append(facts, p.prose(width, theme.Green, "It is spare work, and uses only what would otherwise expire."))
	}
	if points, guessed := p.pointsToday(w); points != nil && *points > 0 {
		facts = append(facts, p.prose(width, theme.Plain, "Today it has used "+p.points(points, guessed)+" points of the week."))
	}
	heading := p.ruled(width, p.bold(theme.Plain, p.clip(titleOf(w), width-3)), p.dim(p.clip(w.Project, 24)))
	var decisions string
	if len(w.Decisions) > 0 {
		decisions = decisionList{p.styles, w.Decisions, p.now()}.view(width, math.MaxInt)
	}
	return stack(joinRows(heading, joinRows(facts...)), p.offers(w, width), decisions)
}
