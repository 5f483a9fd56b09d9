// Package why says why the budget went, and what to change.
//
// The ledger finds the causes and their sizes. This package puts them into
// words: a page for people, Advice for the dashboard, and JSON.
package why

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/cmd/internal/view/scope"
	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

const (
	widest = 80 // columns
	indent = "   "
	// shownSessions is how many sessions a finding names on the page.
	shownSessions = 2
)

// Formats lists the forms of output, the default first.
func Formats() []string { return []string{"text", "json"} }

// Options are the flags of why, as typed.
type Options struct {
	scope.Flags
	Format string
}

// Run brings the ledger up to date and prints the findings.
func Run(env host.Env, cfg config.Config, opts Options) error {
	v := view{Page: page.New(env, cfg), Scope: scope.Open(env, cfg)}
	err := v.Ask(opts.Flags, ledger.BySession, func(stored *ledger.View) { v.Findings = stored.Findings(v.Query) })
	switch {
	case err != nil:
		return err
	case opts.Format == "json":
		return page.WriteJSON(env.Out, v.json())
	}
	_, err = io.WriteString(env.Out, v.draw())
	return err
}

type view struct {
	*page.Page
	*scope.Scope
	ledger.Findings
}

func (v view) draw() string {
	v.Width = min(v.Width, widest)
	v.Head(v.Page, "Where the "+v.Limit.Name()+" went, and what to change")
	if len(v.Rows) == 0 {
		v.Say(theme.Plain, v.NoRequests())
		return v.String()
	}
	w := v.words()
	shown := w.shown()
	studied, verdict := w.summary(shown)
	v.Say(theme.Plain, studied)
	v.Say(theme.Plain, verdict)
	for i, a := range shown {
		v.Row("")
		v.heading(i+1, a)
		v.Hang(indent, theme.Plain, a.Trend)
		if isNone(a.finding.Row) {
			continue
		}
		v.Hang(indent, theme.Dim, a.Evidence)
		v.sessions(w, a.finding)
		v.Hang(indent+v.Look.Paint(theme.Green, draw.Glyph(v.Look, "→ ", "> ")), theme.Plain, a.Change)
	}
	v.Row("")
	v.Say(theme.Dim, strings.Join(v.notes(shown), " "))
	if len(shown) > 0 && v.Session == "" {
		v.Say(theme.Dim, "To look closer, add --session ID or --project NAME.")
	}
	return v.String()
}

// heading writes a finding's rank and title, and what its change would have saved.
func (v view) heading(rank int, a Advice) {
	const titleWidth, savingWidth, shortestBar = 22, 24, 8
	ink := theme.Accent
	switch {
	case a.Notable:
		ink = theme.Orange
	case !a.finding.Kind.IsWaste():
		ink = theme.Dim
	}
	name := v.Look.Paint(theme.Dim, fmt.Sprintf("%d  ", rank)) + draw.Bold(v.Look, theme.Plain, a.Title)
	saving := v.Look.Paint(theme.Dim, "could save ") + draw.Bold(v.Look, ink, a.Saving)
	room := v.Width - len(indent) - titleWidth - savingWidth
	switch {
	case a.Saving == "":
		v.Row(name)
	case room < shortestBar:
		v.Row(name)
		v.Row(indent + saving)
	default:
		v.Row(text.Pad(name, len(indent)+titleWidth) + text.Pad(draw.Share(v.Share(a.finding.Saving), 100, room, ink, v.Look), room) +
			text.Pad("", savingWidth-text.Width(saving)) + saving)
	}
}

// sessions names those that a finding came from most.
func (v view) sessions(w words, f ledger.Finding) {
	if v.Session != "" {
		return
	}
	const projectWidth, shortestTitle = 16, 12
	for _, row := range f.Sessions[:min(len(f.Sessions), shownSessions)] {
		lead, where := fmt.Sprintf("%s%7s  ", indent, w.figure(row)), "  "+scope.ShortID(row.Key)
		if v.Project == "" {
			where = "  " + text.Truncate(text.Clean(project.Name(row.Project)), projectWidth, draw.Ellipsis(v.Look)) + where
		}
		if v.Width-text.Width(lead+where) < shortestTitle {
			where = ""
		}
		room := v.Width - text.Width(lead+where)
		name := text.Pad(text.Truncate(v.SessionName(row), room, draw.Ellipsis(v.Look)), room)
		v.Row(v.Look.Paint(theme.Dim, lead+name+where))
	}
}

// products returns the week's shares by product as the endpoint gave them.
func (v view) products() (shares []string) {
	for _, product := range v.Snapshot.Products {
		if product.Percent > 0 {
			shares = append(shares, text.Percent(product.Percent)+" "+product.Name)
		}
	}
	return shares
}

func (v view) notes(shown []Advice) (notes []string) {
	if len(shown) > 1 {
		notes = append(notes, "Causes overlap, so they do not add up.")
	}
	// Steady use of another product cannot be seen in the readings, and its points land on the requests.
	if len(v.products()) > 1 && !slices.ContainsFunc(shown, func(a Advice) bool { return a.finding.Kind == ledger.UsedElsewhere }) {
		notes = append(notes, "Anthropic splits the current week into "+list(v.products())+".")
	}
	notes = append(append(notes, v.PointsNote(v.Table)), v.Gaps(v.Table)...)
	if !v.Metered() {
		notes = append(notes, "Dollars are at "+ledger.PricesDate+" list prices; they are not your bill.")
	}
	if len(v.Snapshot.Limits) == 0 && !v.Total.HasAnyPoints() {
		notes = append(notes, "Readings come with the status line, which `glidepath install` sets up.")
	}
	return notes
}

func (v view) words() words {
	return words{Findings: v.Findings, env: v.Env, synced: v.Config.Sync.Dir != "", products: list(v.products())}
}
