package tui

import (
	"cmp"
	"slices"
	"strconv"

	models "github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

// sessionTable lists the live sessions, with their shares of one limit.
type sessionTable struct {
	*styles
	sessions []tuidata.Session
	limit    usage.Key
	shares   []tuidata.Share
}

func (t sessionTable) view(width int) string {
	if len(t.sessions) == 0 {
		return joinRows(t.heading(width, "Sessions"), t.dim("none is running"))
	}
	// These are the widths of the columns. The project gets what is left.
	model, context, agents, points := 6, 5, 3, 5
	contextTitle, agentsTitle, pointsTitle := "ctx", "ag", "pts"
	switch {
	case width >= 60:
		model, context, agents, points = 11, min(width-44, width/2), 8, 10
		contextTitle, agentsTitle, pointsTitle = alignLeft(context-1, "context"), "agents", t.limit.Label()+" pts"
	case width >= 44:
		agents, points, agentsTitle = 8, 6, "agents"
	case width >= 34:
		agents, points, agentsTitle = 4, 6, "agt"
	}
	project := width - 3 - model - context - agents - points

	rows := [][]string{{"", t.dim(firstFit(project, "project", "dir")), t.dim("model"), t.dim(contextTitle), t.dim(agentsTitle), t.dim(pointsTitle)}}
	for _, session := range t.sessions {
		mark, name, running, took := "", t.clip(session.Project, project), "", ""
		if session.Neighbor {
			mark, name = t.pointer(), t.bold(theme.Accent, name)
		} else if session.Busy {
			mark = t.busyMark()
		}
		if session.Agents > 0 {
			running = strconv.Itoa(session.Agents)
		}
		if i := slices.IndexFunc(t.shares, func(share tuidata.Share) bool { return share.ID == session.ID }); i >= 0 {
			took = t.points(t.shares[i].Points, t.shares[i].Guessed)
		}
		rows = append(rows, []string{mark, name, t.clip(models.Name(session.Model, model), model), t.context(session.Context, context-1), running, took})
	}
	return joinRows(t.heading(width, "Sessions", t.dim(strconv.Itoa(len(t.sessions))+" live")), drawTable(rows,
		leftColumn(2), leftColumn(project+1), leftColumn(model), rightColumn(context), rightColumn(agents), rightColumn(points)))
}

// context draws a context's fill, with a bar and the tokens where there is room.
func (t sessionTable) context(c quota.Context, width int) string {
	var tokens string
	if c.Tokens != nil {
		tokens = text.Tokens(*c.Tokens)
	}
	if c.Percent == nil {
		return cmp.Or(tokens, t.dim("?"))
	}
	ink := theme.Time
	if *c.Percent >= 80 { // A compaction is near.
		ink = theme.Orange
	}
	percent := t.paint(ink, text.Percent(*c.Percent))
	if width < 2*labelWidth {
		return percent
	}
	return bar.Thin(*c.Percent, width-2*labelWidth, ink, t.look) + alignRight(labelWidth, percent) + alignRight(labelWidth, t.dim(tokens))
}
