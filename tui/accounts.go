package tui

import (
	"cmp"
	"slices"

	"charm.land/lipgloss/v2"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage/theme"
)

// accountsPage shows every account side by side.
type accountsPage struct{ *common }

func (accountsPage) bindings() []binding { return nil }

func (p accountsPage) view(width, height int) string {
	if len(p.live.Overview) == 0 {
		return p.prose(width, theme.Dim, "There is only one account.")
	}
	if page := p.cards(width, false); heightOf(page) <= height {
		return page
	}
	return p.cards(width, true)
}

// cards draws a card for each account. Folded, a limit takes one row.
func (p accountsPage) cards(width int, folded bool) (page string) {
	n, each := columns(width, len(p.live.Overview))
	each = min(each, 72)
	for accounts := range slices.Chunk(p.live.Overview, n) {
		var cards []string
		for _, account := range accounts {
			cards = append(cards, p.card(account, each, folded))
		}
		page = stack(page, beside(each, cards...))
	}
	return stack(page, p.prose(width, theme.Dim, "Press s to show the next account in the other views. glidepath never switches a login."))
}

func (p accountsPage) card(account tuidata.AccountSummary, width int, folded bool) string {
	snap := account.Snapshot
	badge := p.zoneBadge(snap.Zone())
	name := p.clip(accountName(account.Account), width-lipgloss.Width(badge)-5)
	title := p.bold(theme.Plain, name)
	if account.Account == p.live.Account {
		title = p.pointer() + " " + p.bold(theme.Accent, name)
	}
	var login string
	if account.Account == p.live.Overview[0].Account {
		login = p.dim("logged in here")
	}
	plan, label := p.dim(text.Clean(account.Plan)), p.dim(text.Clean(account.Account.Label))
	head := joinRows(p.ruled(width, title, badge), firstFit(width, p.list(plan, label, login), p.list(plan, login), login))

	var outlook, gauges, waiting string
	if l, found := snap.Binding(); found {
		outlook = gauge{styles: p.styles, Limit: l, now: snap.Now}.outlook(width)
		if l.Stale && folded {
			outlook = joinRows(outlook, p.paint(theme.Yellow, "as of "+text.Span(l.Age())+" ago"))
		}
	} else if snap.Credits == nil {
		outlook = p.dim("no current reading")
	}
	if snap.Waiting.Agents > 0 {
		waiting = p.bold(theme.Time, wrap(width, snap.Waiting.Sentence(snap.Now)))
	}
	limits := gaugeLimits(snap)
	for _, l := range limits {
		g := gauge{styles: p.styles, Limit: l, now: snap.Now}
		if folded {
			gauges = joinRows(gauges, g.row(width, limits))
		} else {
			gauges = stack(gauges, g.view(width, false))
		}
	}
	join := stack
	if folded {
		join = joinRows
	}
	return join(head, outlook, gauges, joinRows(drawToday(p.styles, snap, width), drawCredits(p.styles, snap.Credits, width)), waiting)
}

func accountName(a quota.Account) string { return cmp.Or(a.Name, a.Label) }
