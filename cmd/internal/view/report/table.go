package report

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/cmd/internal/view/scope"
	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/theme"
)

// view is a report, ready to be written in any form.
type view struct {
	*page.Page
	*scope.Scope
	ledger.Table
}

func (v view) draw() string {
	v.Head(v.Page, "What used the "+v.Limit.Name()+", by "+string(v.By))
	if len(v.Rows) == 0 {
		v.Say(theme.Plain, v.NoRequests())
		return v.String()
	}
	v.Grid(v.columns())
	v.Row("")
	for _, note := range v.notes() {
		v.Say(theme.Dim, note)
	}
	return v.String()
}

func (v view) columns() []page.Column {
	rows := append(slices.Clip(v.Rows), v.Total)
	figures := func(title string, spare int, cell func(ledger.Row) string) page.Column {
		c := page.Column{Title: title, Spare: spare}
		for _, row := range rows {
			c.Cells = append(c.Cells, cell(row))
		}
		c.Cells[len(v.Rows)] = draw.Bold(v.Look, theme.Plain, c.Cells[len(v.Rows)])
		return c
	}
	// Elsewhere has points and nothing else.
	local := func(title string, spare int, cell func(ledger.Row) string) page.Column {
		return figures(title, spare, func(r ledger.Row) string {
			if r.Requests == 0 {
				return ""
			}
			return cell(r)
		})
	}
	share := local
	if v.Metered() {
		share = figures
	}
	columns := []page.Column{figures(string(v.By), 0, v.name)}
	if v.By == ledger.BySession {
		columns[0].Prose = true
		columns = append(columns, v.label("id", 2, func(r ledger.Row) string { return scope.ShortID(r.Key) }))
		if v.Project == "" {
			columns = append(columns, v.label("project", 2, func(r ledger.Row) string { return project.Name(r.Project) }))
		}
	}
	columns = append(columns, page.Column{Bar: v.bar(), Spare: 1}, share("share", 2, v.share))
	costSpare := 0
	if v.Total.HasAnyPoints() {
		columns, costSpare = append(columns, figures("points", 0, page.Points)), 3
	}
	return append(columns,
		local("requests", 4, func(r ledger.Row) string { return page.Thousands(r.Requests) }),
		local("input", 8, func(r ledger.Row) string { return text.Tokens(r.Input) }),
		local("output", 5, func(r ledger.Row) string { return text.Tokens(r.Output) }),
		local("cache write", 7, func(r ledger.Row) string { return text.Tokens(r.CacheWrite) }),
		local("cache read", 6, func(r ledger.Row) string { return text.Tokens(r.CacheRead) }),
		local("cost", costSpare, page.Dollars))
}

// label returns a narrow column of words about the rows that have requests.
func (v view) label(title string, spare int, cell func(ledger.Row) string) page.Column {
	const widest = 12
	c := page.Column{Title: title, Spare: spare, Left: true, Cells: make([]string, len(v.Rows)+1)}
	for i, row := range v.Rows {
		if row.Requests > 0 {
			c.Cells[i] = text.Truncate(text.Clean(cell(row)), widest, draw.Ellipsis(v.Look))
		}
	}
	return c
}

func (v view) name(r ledger.Row) string {
	switch {
	case v.By == ledger.ByAccount && r != v.Total:
		return text.Clean(v.AccountName(r.Key))
	case r.First.IsZero(): // the total, or elsewhere
	case v.By == ledger.ByProject:
		return text.Clean(v.Env.Tilde(r.Key))
	case v.By == ledger.BySession:
		return v.SessionName(r)
	case v.By == ledger.ByDay:
		return r.Key + r.First.Format(" Mon")
	case v.By == ledger.ByWindow:
		if reset, err := time.Parse(time.RFC3339, r.Key); err == nil {
			return "to " + page.Date(v.Snapshot.Clock, reset, v.Snapshot.Now)
		}
	}
	return text.Clean(r.Key)
}

// bar scales the rows to the largest, so that thirty days differ as much as three projects.
func (v view) bar() func(row, width int) string {
	largest := 1e-12
	for _, row := range v.Rows {
		largest = max(largest, v.Share(row))
	}
	return func(i, width int) string {
		if i == len(v.Rows) {
			return ""
		}
		ink := theme.Accent
		if v.Rows[i].Requests == 0 {
			ink = theme.Dim
		}
		return draw.Share(v.Share(v.Rows[i]), largest, width, ink, v.Look)
	}
}

func (v view) share(r ledger.Row) string {
	switch share := v.Share(r); {
	case v.Metered() && !r.HasAnyPoints():
		return "?"
	case share > 0 && share < 0.5:
		return "<1%"
	default:
		return text.Percent(share)
	}
}

func (v view) notes() (notes []string) {
	notes = append(notes, v.PointsNote(v.Table))
	switch {
	case v.By == ledger.ByAccount:
		notes = append(notes, "Each row is in points of that account's own limit, with what was used elsewhere.")
	case v.Rows[len(v.Rows)-1].Requests == 0:
		notes = append(notes, "Elsewhere is what rose with no request here: chat, or another machine.")
	}
	notes = append(notes, v.Gaps(v.Table)...)
	return append(notes, "Cost is at "+ledger.PricesDate+" list prices; it is not your bill.")
}
