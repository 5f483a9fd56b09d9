package tui

import (
	"charm.land/lipgloss/v2"

	"github.com/glidepath/glidepath/usage"
)

const (
	// Sessions past this many rows are scrolled to, and take no room from the chart.
	sessionRows = 7
	// Room that is left over stays empty if it is lower than this.
	minFillerHeight = 4
)

// nowPage shows the limits, their charts and the live sessions. It has three
// layouts: one column, the limits beside one chart, and a chart under each limit.
type nowPage struct{ *common }

func (p nowPage) bindings() []binding {
	chosen, _ := p.chosenLimit()
	return []binding{p.limitBinding(p.live.Snapshot.Limits, chosen.Key)}
}

func (p nowPage) view(width, height int) string {
	var outlook string
	if l, found := p.live.Snapshot.Binding(); found {
		outlook = p.gauge(l).outlook(width)
	}
	notices := stack(drawWaiting(p.common, width), drawExpiring(p.styles, p.live.Snapshot, width), drawNotices(p.common, width))
	top := stack(outlook, notices)
	chosen, found := p.chosenLimit()
	if !found {
		return stack(top, p.gauges(chosen, min(width, 60)), p.todayAndCredits(min(width, 60)), p.sessions(min(width, 100)))
	}
	limits := len(gaugeLimits(p.live.Snapshot))
	n, each := columns(width, max(limits, 2))
	switch {
	case n == limits && n > 1 && width >= 110 && height >= 24:
		top = stack(spread(width, outlook, p.chart(chosen).legend()...), notices)
		return stack(top, p.columnPerLimit(chosen, width, each, height-heightOf(top)-1))
	case n > 1:
		return stack(top, p.twoColumns(chosen, width, height-heightOf(top)-1))
	}
	return stack(top, p.oneColumn(chosen, width, height-heightOf(top)-1))
}

func (p nowPage) oneColumn(chosen usage.Limit, width, height int) string {
	sessions := p.sessions(width)
	chartHeight := func(above string) int { return height - heightOf(above) - 3 - min(heightOf(sessions), sessionRows) }
	above := stack(p.gauges(chosen, width), p.todayAndCredits(width))
	if chartHeight(above) < minChartHeight {
		above = joinRows(p.foldedGauges(chosen, width), p.todayAndCredits(width))
	}
	chart := joinRows(p.chart(chosen).panel(width, chartHeight(above)), p.gauge(chosen).rateRow(width))
	if chartHeight(above) < minChartHeight && len(p.live.Sessions) > 0 {
		return stack(above, sessions, chart) // One of the two must be scrolled to.
	}
	page := stack(above, chart, sessions)
	return stack(page, p.decisions(width, height-heightOf(page)-1))
}

func (p nowPage) twoColumns(chosen usage.Limit, width, height int) string {
	_, leftWidth := columns(width, 2)
	leftWidth = min(leftWidth, 56)
	rightWidth := width - leftWidth - gutter
	gauges := stack(p.gauges(chosen, leftWidth), p.todayAndCredits(leftWidth))
	left := stack(gauges, p.rates(leftWidth))
	chartHeight := height - 1 - min(len(p.live.Sessions)+2, sessionRows)
	if chartHeight >= max(heightOf(left), minChartHeight) {
		page := stack(beside(leftWidth, left, p.chart(chosen).panel(rightWidth, chartHeight)), p.sessions(width))
		rest := height - heightOf(page) - 1
		_, traced := p.spendLimits()
		return stack(page, beside(leftWidth, p.projects(traced, leftWidth, rest), p.decisions(rightWidth, rest)))
	}
	var rate string
	if heightOf(left) > height {
		left, rate = gauges, p.gauge(chosen).rateRow(rightWidth)
	}
	return beside(leftWidth, left, stack(joinRows(p.chart(chosen).panel(rightWidth, chartHeight-heightOf(rate)), rate), p.sessions(rightWidth)))
}

// columnPerLimit has the sessions, the projects and the gate's decisions below the limits.
func (p nowPage) columnPerLimit(chosen usage.Limit, width, each, height int) string {
	limits := gaugeLimits(p.live.Snapshot)
	leftWidth := (len(limits)-1)*(each+gutter) - gutter
	rightWidth := width - leftWidth - gutter
	sessions := p.sessions(leftWidth)
	lower := min(heightOf(sessions)+1, height/2)
	if height >= 30 {
		lower = max(lower, height*2/5)
	}
	var cards []string
	for _, l := range limits {
		bars := p.gauge(l).view(each, l.Key == chosen.Key)
		cards = append(cards, stack(bars, joinRows(p.chart(l).view(each, height-lower-heightOf(bars)-3), p.gauge(l).rateRow(each))))
	}
	upper := beside(each, cards...)
	lower = height - heightOf(upper) - 1

	traced, _ := p.spendLimits()
	n, half := columns(leftWidth, len(traced))
	var projects []string
	for _, l := range traced[:min(n, len(traced))] {
		projects = append(projects, p.projects(l, half, lower-heightOf(sessions)-1))
	}
	figures := p.todayAndCredits(rightWidth)
	return stack(upper, beside(leftWidth,
		stack(sessions, beside(half, projects...)),
		stack(figures, p.decisions(rightWidth, lower-heightOf(figures)-1))))
}

func (p nowPage) gauges(chosen usage.Limit, width int) (panel string) {
	limits := gaugeLimits(p.live.Snapshot)
	for _, l := range limits {
		panel = stack(panel, p.gauge(l).view(width, l.Key == chosen.Key && len(limits) > 1))
	}
	return panel
}

// foldedGauges gives every limit but the chosen one a single row.
func (p nowPage) foldedGauges(chosen usage.Limit, width int) string {
	limits := gaugeLimits(p.live.Snapshot)
	var others string
	for _, l := range limits {
		if l.Key != chosen.Key {
			others = joinRows(others, p.gauge(l).row(width, limits))
		}
	}
	return stack(p.gauge(chosen).view(width, len(limits) > 1), others)
}

func (p nowPage) todayAndCredits(width int) string {
	return joinRows(drawToday(p.styles, p.live.Snapshot, width), drawCredits(p.styles, p.live.Snapshot.Credits, width))
}

// rates says for each limit what can be spent for it to last.
func (p nowPage) rates(width int) string {
	panel := p.heading(width, "To last, spend up to")
	for _, l := range gaugeLimits(p.live.Snapshot) {
		name := p.clip(l.Key.Label(), width/2)
		panel = joinRows(panel, spread(width, name, p.gauge(l).rate(width-lipgloss.Width(name)-2)))
	}
	return panel
}

func (p nowPage) sessions(width int) string {
	_, limit := p.spendLimits()
	return sessionTable{p.styles, p.live.Sessions, limit.Key, p.spend.Of(limit.Key).Sessions}.view(width)
}

// projects fills spare room with who took a limit's points.
func (p nowPage) projects(l usage.Limit, width, height int) string {
	if height < minFillerHeight {
		return ""
	}
	b := p.spend.Of(l.Key)
	list := shareList{styles: p.styles, title: l.Key.Label() + " by project", shares: b.Projects, byPrice: b.ByPrice, nameWidth: widestName(b.Projects)}
	return list.view(width, height-1)
}

// decisions fills spare room with what the gate has done.
func (p nowPage) decisions(width, height int) string {
	if height < minFillerHeight {
		return ""
	}
	return decisionList{p.styles, p.live.Gate.Decisions, p.now()}.view(width, height)
}
