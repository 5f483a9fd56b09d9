package jobs

import (
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/job"
	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

// idWidth is the length of a job's id, and as much as is shown of a session's.
const idWidth = 8

// printTable writes a row for each item. Below one that has not finished, it says why and how to go on.
func printTable(p *page.Page, env host.Env, cfg config.Config, items []job.Item) {
	columns := []page.Column{
		{Title: "id"}, {Title: "state", Left: true}, {Title: "project", Left: true},
		{Title: "started", Left: true, Spare: 5}, {Title: "ended", Left: true, Spare: 1},
		{Title: "worked", Spare: 3}, {Title: "waited", Spare: 4}, {Title: "5h", Spare: 2}, {Title: "week", Spare: 1},
	}
	for _, item := range items {
		for i, cell := range cellsOf(p, item, text.Clock(cfg.Clock), env.Now()) {
			columns[i].Cells = append(columns[i].Cells, cell)
		}
	}
	grid := &page.Page{Look: p.Look, Width: p.Width}
	grid.Grid(columns)
	rows := slices.Collect(strings.Lines(grid.String()))
	p.WriteString(rows[0])
	for i, item := range items {
		if i > 0 && (item.Reason != "" || items[i-1].Reason != "") {
			p.Row("")
		}
		p.WriteString(rows[i+1])
		printDetail(p, env, cfg, item)
	}
}

func cellsOf(p *page.Page, item job.Item, clock text.Clock, now time.Time) []string {
	const longestProject = 20
	when := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return clock.When(t.Truncate(time.Minute), now)
	}
	ink := theme.Dim
	switch {
	case item.State == gatestore.JobRunning:
		ink = theme.Green
	case item.State == gatestore.JobWaiting:
		ink = theme.Yellow
	case item.State == gatestore.JobFailed:
		ink = theme.Red
	case item.Unfinished:
		ink = theme.Orange
	}
	var worked, waited string
	if !item.IsSession {
		worked = text.Span(item.Worked)
	}
	if item.Waited >= time.Second {
		waited = text.Span(item.Waited)
	}
	return []string{
		text.Truncate(text.Clean(item.ID), idWidth, ""), p.Look.Paint(ink, text.Clean(string(item.State))),
		text.Truncate(text.Name(project.Name(item.Dir)), longestProject, draw.Ellipsis(p.Look)), when(item.StartedAt), when(item.EndedAt),
		worked, waited, job.PointsOf(item.JobSummary, usage.FiveHour), job.PointsOf(item.JobSummary, usage.SevenDay),
	}
}

func printDetail(p *page.Page, env host.Env, cfg config.Config, item job.Item) {
	const margin = "  "
	subject, where := "It ", ""
	switch {
	case item.Reason == "":
		return
	case item.IsSession && item.IsLive():
		subject, where = "This session, with "+text.Count(item.Agents, "agent")+", ", " now, type in that session"
	case item.IsSession:
		subject, where = "This session ", ", run in "+text.Clean(env.Tilde(item.Dir))
	case item.IsLive():
		where = " now"
	}
	p.Hang(margin, theme.Dim, subject+job.Outcome(item.JobSummary, text.Clock(cfg.Clock), env.Now())+".")
	command := item.GoOn()
	if command == "" {
		return
	}
	// A command is never wrapped or cut, so that it can be pasted.
	p.WriteString(margin + p.Look.Paint(theme.Dim, "To go on"+where+": ") + p.Look.Paint(theme.Accent, text.Clean(command)) + "\n")
	if item.IsLive() && (policy.State{Snapshot: usage.Open(env, cfg).Read(usage.Query{})}).HasCredits() {
		p.Hang(margin, theme.Plain, policy.CostsMoney)
	}
}
