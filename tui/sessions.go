package tui

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

func (s screen) neighborMark() string { return s.Bold(theme.Accent, s.Glyph("▸", ">")) }

func (s screen) busyMark() string { return s.Paint(theme.Green, s.Glyph("•", "*")) }

// sessions is the table of live sessions, with their points in the chosen window.
func (s screen) sessions(width int) []string {
	sessions := s.live.Sessions
	if len(sessions) == 0 {
		return []string{s.heading(width, "Sessions"), s.dim("none is running")}
	}
	_, limit := s.spendLimits()
	spent := s.breakdown(limit.Key).Sessions

	// The widths of the columns, each with the space before it.
	model, context, agents, pts := 7, 5, 3, 5
	titles := [...]string{"model", "ctx", "ag", "pts"}
	switch {
	case width >= 60:
		model, context, agents, pts = 12, min(width-44, width/2), 8, 10
		titles = [...]string{"model", text.Pad("context", context-1), "agents", limit.Key.Label() + " pts"}
	case width >= 44:
		agents, pts, titles[2] = 8, 6, "agents"
	case width >= 34:
		agents, pts, titles[2] = 4, 6, "agt"
	}
	name := width - 2 - model - context - agents - pts
	rows := []string{
		s.heading(width, "Sessions", s.dim(strconv.Itoa(len(sessions))+" live")),
		s.dim("  " + text.Pad(first(name, "project", "dir"), name) + " " + text.Pad(titles[0], model-1) + padLeft(titles[1], context) + padLeft(titles[2], agents) + padLeft(titles[3], pts)),
	}
	for _, session := range sessions {
		mark, project := " ", s.cell(session.Project, name)
		if session.Neighbor {
			mark, project = s.neighborMark(), s.Bold(theme.Accent, project)
		} else if session.Busy {
			mark = s.busyMark()
		}
		running, took := "", ""
		if session.Agents > 0 {
			running = strconv.Itoa(session.Agents)
		}
		if i := slices.IndexFunc(spent, func(share Share) bool { return share.ID == session.ID }); i >= 0 {
			took = s.points(spent[i])
		}
		rows = append(rows, mark+" "+project+" "+s.cell(modelName(session.Model, model-1), model-1)+
			padLeft(s.context(session.Context, context-1), context)+padLeft(running, agents)+padLeft(took, pts))
	}
	return rows
}

// context draws a context's fill, with a bar and the tokens where there is room.
func (s screen) context(c usage.Context, width int) string {
	var tokens string
	if c.Tokens != nil {
		tokens = text.Tokens(*c.Tokens)
	}
	if c.Percent == nil {
		return cmp.Or(tokens, s.dim("?"))
	}
	ink := theme.Time
	if *c.Percent >= 80 { // a compaction is near
		ink = theme.Orange
	}
	percent := s.Paint(ink, text.Percent(*c.Percent))
	if width < 2*side {
		return percent
	}
	return bar.Thin(*c.Percent, width-2*side, ink, s.Look) + padLeft(percent, side) + padLeft(s.dim(tokens), side)
}
