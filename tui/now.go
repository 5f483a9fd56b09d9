package tui

import (
	"slices"
	"strings"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

// nowView has three shapes: one column, the limits beside one chart, and a chart under each limit.
func (s screen) nowView(width, height int) []string {
	limits := s.live.Snapshot.Limits
	top := stack(s.verdict(width), s.notices(width))
	chosen, found := s.chosenLimit()
	if !found {
		return stack(top, s.credits(min(width, 60)), s.sessions(min(width, 100)))
	}
	if n, each := columns(width, len(limits)); n == len(limits) && n > 1 && width >= 110 && height >= 24 {
		if len(top) > 0 {
			top[0] = spread(width, top[0], s.legend(chosen)...)
		}
		return stack(top, s.gallery(width, each, height-len(top)-1))
	}
	// Sessions past the first few are scrolled to, and take no room from the chart.
	const fewSessions = 7
	if n, each := columns(width, 2); n == 2 {
		each = min(each, 56)
		rest, room := width-each-gutter, height-len(top)-1
		left := stack(s.gauges(each, ""), s.credits(each), s.allowances(each))
		below := s.sessions(width)
		if upper := room - 1 - min(len(below), fewSessions); upper >= max(len(left), lowestChart) {
			page := stack(top, beside(each, left, s.burnUp(chosen, rest, upper)), below)
			room = height - len(page) - 1
			_, traced := s.spendLimits()
			return stack(page, beside(each, s.projects(traced, each, room), s.lastDecisions(rest, room)))
		}
		sessions := s.sessions(rest)
		chart := s.burnUp(chosen, rest, room-1-min(len(sessions), fewSessions))
		if len(left) > room {
			left = stack(s.gauges(each, ""), s.credits(each), []string{s.allowanceRow(chosen, each)})
		}
		return stack(top, beside(each, left, stack(chart, sessions)))
	}
	sessions := s.sessions(width)
	room := func(above []string) int { return height - len(above) - 3 - min(len(sessions), fewSessions) }
	above := stack(top, s.gauges(width, ""), s.credits(width))
	if room(above) < lowestChart {
		above = stack(top, slices.Concat(s.gauges(width, chosen.Key), s.credits(width)))
	}
	chart := append(s.burnUp(chosen, width, room(above)), s.allowanceRow(chosen, width))
	if room(above) < lowestChart && len(s.live.Sessions) > 0 { // one of the two is scrolled to
		return stack(above, sessions, chart)
	}
	page := stack(above, chart, sessions)
	return stack(page, s.lastDecisions(width, height-len(page)-1))
}

// gallery gives each limit a column, over the sessions, the spend and the gate's last words.
func (s screen) gallery(width, each, height int) []string {
	limits := s.live.Snapshot.Limits
	chosen, _ := s.chosenLimit()
	left := (len(limits)-1)*(each+gutter) - gutter
	right := width - left - gutter
	sessions := s.sessions(left)
	lower := min(len(sessions)+1, height/2)
	if height >= 30 {
		lower = max(lower, height*2/5)
	}
	var cards [][]string
	for _, l := range limits {
		gauge := s.gauge(l, each, l.Key == chosen.Key)
		cards = append(cards, stack(gauge, append(s.chart(l, each, height-lower-len(gauge)-3), s.allowanceRow(l, each))))
	}
	upper := beside(each, cards...)
	lower = height - len(upper) - 1
	traced, _ := s.spendLimits()
	n, half := columns(left, len(traced))
	var spent [][]string
	for _, l := range traced[:min(n, len(traced))] {
		spent = append(spent, s.projects(l, half, lower-len(sessions)-1))
	}
	credits := s.credits(right)
	return stack(upper, beside(left, stack(sessions, beside(half, spent...)), stack(credits, s.lastDecisions(right, lower-2*len(credits)))))
}

// leastFiller is the height below which room that is left over stays empty.
const leastFiller = 4

// projects fills such room with who took a limit's points.
func (s screen) projects(l usage.Limit, width, height int) []string {
	if height < leastFiller {
		return nil
	}
	b := s.breakdown(l.Key)
	return s.shares(width, height-1, l.Key.Label()+" by project", Breakdown{Projects: b.Projects, ByPrice: b.ByPrice}, b.Projects)
}

// lastDecisions fills it with what the gate has done.
func (s screen) lastDecisions(width, height int) []string {
	if rows := s.decisions(width, height); height >= leastFiller && len(rows) > 1 && len(s.live.Gate.Decisions) > 0 {
		return rows
	}
	return nil
}

// verdict says in a sentence where the binding limit is heading.
func (s screen) verdict(width int) []string {
	l, found := s.live.Snapshot.Binding()
	if !found {
		return nil
	}
	var long, short string
	if at, runsOut := l.RunsOut(); runsOut {
		early := text.Span(l.ResetsAt.Sub(at))
		long, short = ", "+early+" before it resets", ", "+early+" early"
	} else if l.Used >= 100 {
		short = " until " + text.Clock(l.ResetsAt, s.live.Snapshot.Now)
		long = short + ", another " + text.Span(l.Left())
	} else if l.Started() {
		forecast := text.Percent(l.Forecast(l.ResetsAt))
		long, short = ", heading for "+forecast+" at the reset", ", heading for "+forecast
	}
	brief := l.Key.Label() + " " + l.Outlook()
	sentence := first(width, "The "+l.Key.Name()+" "+l.Outlook()+long+".", brief+long, brief+short, brief, s.clip(brief, width))
	return []string{s.Bold(bar.Ink(l.Zone), sentence)}
}

// notices say what is wrong with the figures, or why there are none, and what to do.
func (s screen) notices(width int) []string {
	snap := s.live.Snapshot
	var rows []string
	add := func(ink theme.Ink, what, advice string) {
		rows = stack(rows, slices.Concat(s.prose(width, ink, what), s.prose(width, theme.Dim, advice)))
	}
	const send = "send a prompt in Claude Code"
	trouble, advice := snap.Poll.Trouble()
	shown, _ := s.chosenLimit()
	switch {
	case len(s.live.Accounts) > 1 && s.live.Account != s.live.Accounts[0]:
		trouble = ""
		add(theme.Yellow, "Not the login in use here", "its figures move only while its own sessions run")
	case shown.Stale:
		add(theme.Yellow, "These figures are "+text.Span(shown.Age())+" old", "for new ones, "+send)
	case len(snap.Limits) > 0:
	case snap.Credits != nil:
		add(theme.Plain, "This plan has no usage limit, only spend.", "")
	case snap.Poll.State == "":
		add(theme.Plain, "Loading your usage"+s.Glyph("…", "..."), "if nothing comes, run `glidepath doctor`")
	default:
		add(theme.Plain, "No reading yet: usage is unknown.", "run `glidepath install`, then "+send)
	}
	if trouble != "" {
		if snap.Poll.NextAt.After(snap.Now) && slices.Contains([]usage.PollState{usage.PollFailed, usage.PollRateLimited}, snap.Poll.State) {
			trouble += ", next try " + text.Clock(snap.Poll.NextAt, snap.Now)
		}
		add(theme.Yellow, strings.ToUpper(trouble[:1])+trouble[1:], advice)
	}
	if len(s.live.Problems) > 0 {
		add(theme.Yellow, s.live.Problems[0], "`glidepath doctor` says how to mend it")
	}
	return rows
}
