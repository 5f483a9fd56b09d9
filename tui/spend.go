package tui

import (
	"slices"
	"sort"

	"github.com/glidepath/glidepath/internal/draw"
	models "github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/theme"
)

// spendPage shows who took the points of the present windows, and why. One of its projects can be opened.
type spendPage struct {
	*common
	// selected is the ID of the project that the pointer was moved to.
	selected string
	// opened is the project that is open, or nil. Its projectSpend is nil while that loads.
	opened       *tuidata.Share
	projectSpend *Spend
	// pointerRow is the row of the page in which the pointer was last drawn.
	pointerRow int
}

// shown returns the spend of the open project, or else of the account.
func (p *spendPage) shown() *Spend {
	if p.opened != nil {
		return p.projectSpend
	}
	return p.spend
}

func (p *spendPage) view(width, height int) string {
	limits, _ := p.spendLimits()
	switch spend := p.shown(); {
	case len(limits) == 0:
		return p.notice(width, theme.Plain, "With no reading of a limit, there are no points.", "`glidepath report` has tokens and list prices")
	case spend == nil:
		return p.loading("Reading the ledger")
	case spend.Err != nil:
		return p.failure(width, "The ledger cannot be read", spend.Err)
	}
	note := p.dim(firstFit(width,
		"Points are an estimate: each rise of a limit is shared among the requests before it. `glidepath why` has more.",
		"Points are an estimate. `glidepath why` has more.", "Points are an estimate."))
	// The lists are cut to the greatest length at which the page fits. If it scrolls anyway, they get a middling length.
	const fewest, middling, most = 4, 6, 12
	rows := most
	page := stack(p.window(width, rows), note)
	if heightOf(page) > height {
		rows = fewest - 1 + sort.Search(most-fewest, func(i int) bool { return heightOf(stack(p.window(width, fewest+i), note)) > height })
		if rows < fewest {
			rows = middling
		}
		page = stack(p.window(width, rows), note)
	}
	p.findPointer(page)
	return page
}

// window shows the chosen window: where its points went and, beside that or after the first list, what to change.
func (p *spendPage) window(width, rows int) string {
	limits, chosen := p.spendLimits()
	var other string
	if i := slices.IndexFunc(limits, func(l usage.Limit) bool { return l.Key != chosen.Key }); i >= 0 {
		other = p.glyph("→ ", "l ") + p.dim(limits[i].Key.Label())
	}
	const widestList = 60
	head, b := p.windowHead(chosen, other, width), p.shown().Of(chosen.Key)
	n, each := columns(width, 2)
	if n == 1 || len(b.Findings) == 0 {
		return stack(head, flow(n, each, slices.Insert(p.lists(b, each, rows), 1, drawFindings(p.styles, b.Findings, each, each >= 48))...))
	}
	each = min(each, widestList)
	rest := width - each - gutter
	return stack(head, beside(each, stack(p.lists(b, each, rows)...), drawFindings(p.styles, b.Findings, rest, rest >= 48 && p.viewport.Height() >= 28)))
}

// windowHead names a window, and says what its lists lack.
func (p *spendPage) windowHead(l usage.Limit, other string, width int) string {
	b := p.shown().Of(l.Key)
	name := p.bold(theme.Plain, l.Key.Label()) + " " + p.bold(draw.Ink(l.Zone), text.Percent(l.Used))
	if p.opened != nil {
		name = p.bold(theme.Plain, l.Key.Label()) + p.dim(p.glyph(" › ", " > ")) + p.bold(theme.Accent, p.clip(p.opened.Name, width/2))
	} else if l.Started() {
		name += p.dim(" since " + p.clock.When(l.Start(), p.now()))
	}
	var caveat string
	switch {
	case len(b.Projects) == 0 && p.opened != nil:
		caveat = "This project made no request in this window."
	case len(b.Projects) == 0:
		caveat = "No request counted yet. New ones show within a few minutes."
	case b.ByPrice:
		caveat = "Too few readings for points: these are shares of the list price."
	case b.Unseen > 0:
		caveat = text.Percent(b.Unseen) + " went before the first reading, and is in no row."
	}
	return joinRows(spread(width, name, other), p.prose(width, theme.Orange, b.Missing), p.prose(width, theme.Dim, caveat))
}

// lists says who took a window's points. Projects and sessions are many, and get a bar
// each. Agents, models and machines are few, and get a row for each kind.
func (p *spendPage) lists(b tuidata.Breakdown, width, rows int) []string {
	// The pointer takes two cells before a project's name.
	nameWidth := max(widestName(b.Projects)+2, widestName(b.Sessions))
	draw := func(title string, shares []tuidata.Share, selected string) string {
		return shareList{p.styles, title, shares, b.ByPrice, nameWidth, selected}.view(width, rows)
	}
	byModel := slices.Clone(b.Models)
	for i := range byModel {
		byModel[i].Name = models.Name(byModel[i].Name, 24)
	}
	split := joinRows(drawSplit(p.styles, "agents", b.Agents, width), drawSplit(p.styles, "models", byModel, width), drawSplit(p.styles, "machines", b.Machines, width))
	if split != "" {
		split = joinRows(p.heading(width, "Split", ""), split)
	}
	rest := []string{draw("Sessions", b.Sessions, ""), split}
	if p.opened != nil {
		return rest
	}
	var selected string
	if projects, at := p.selection(); len(projects) > 0 {
		selected = projects[at].ID
	}
	return append([]string{draw("Projects", b.Projects, selected)}, rest...)
}
