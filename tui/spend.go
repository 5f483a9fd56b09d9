package tui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

// spendLimits returns the limits whose points can be traced, and the chosen one
// of them. A model's cap stands for the week.
func (s screen) spendLimits() (limits []usage.Limit, chosen usage.Limit) {
	wanted, _ := s.chosenLimit()
	for _, l := range s.live.Snapshot.Limits {
		if l.Key.IsCap() {
			continue
		}
		if limits = append(limits, l); chosen.Key != wanted.Key {
			chosen = l
		}
	}
	return limits, chosen
}

func (s screen) breakdown(key usage.Key) Breakdown {
	if s.spend == nil {
		return Breakdown{}
	}
	return s.spend.Limits[key]
}

// spendView shows the chosen window or, where there is room, the windows side by side.
func (s screen) spendView(width, height int) []string {
	limits, _ := s.spendLimits()
	switch {
	case len(limits) == 0:
		return slices.Concat(s.prose(width, theme.Plain, "With no reading of a limit, there are no points."),
			s.prose(width, theme.Dim, "`glidepath report` has tokens and list prices"))
	case s.spend == nil:
		return []string{s.dim("Reading the ledger" + s.Glyph("…", "..."))}
	case s.spend.Err != nil:
		return s.failure(width, "The ledger cannot be read", s.spend.Err)
	}
	note := s.prose(width, theme.Dim, first(width,
		"Points are an estimate: each rise of a limit is shared among the requests before it, by list price.",
		"Points are an estimate, by list price. `glidepath report` has more.", "Points are an estimate."))
	height -= len(note) + 1
	// The lists are cut to the greatest length at which all show, unless they scroll anyway.
	const fewest, scrolling, most = 4, 8, 20
	for rows := most; rows >= fewest; rows-- {
		if page := s.spendPage(width, height, rows); len(page) <= height {
			return stack(page, note)
		}
	}
	return stack(s.spendPage(width, height, scrolling), note)
}

func (s screen) spendPage(width, height, rows int) (page []string) {
	const tall = 32
	limits, chosen := s.spendLimits()
	if len(limits) == 2 && width >= 100 && height >= tall { // a column for each window
		_, each := columns(width, 2)
		left, right := s.lists(limits[0], each, rows), s.lists(limits[1], each, rows)
		page = beside(each, s.windowHead(limits[0], "", each), s.windowHead(limits[1], "", each))
		for i := range left {
			page = stack(page, beside(each, left[i], right[i]))
		}
		return page
	}
	if n, each := columns(width, 4); n == 4 { // a line for each
		for _, l := range limits {
			page = stack(page, s.windowHead(l, "", width), beside(each, s.lists(l, each, rows)...))
		}
		return page
	}
	var other string
	if i := slices.IndexFunc(limits, func(l usage.Limit) bool { return l.Key != chosen.Key }); i >= 0 {
		other = s.Glyph("→ ", "l ") + s.dim(limits[i].Key.Label())
	}
	n, each := columns(width, 2)
	if height >= tall {
		n, each = 1, width
	}
	return stack(s.windowHead(chosen, other, width), grid(n, each, s.lists(chosen, each, rows)...))
}

// windowHead names a window, and says what its lists lack.
func (s screen) windowHead(l usage.Limit, other string, width int) []string {
	name := s.Bold(theme.Plain, l.Key.Label()) + " " + s.Bold(bar.Ink(l.Zone), text.Percent(l.Used))
	if l.Started() {
		name += s.dim(" since " + text.Clock(l.Start(), s.live.Snapshot.Now))
	}
	var caveat string
	switch b := s.breakdown(l.Key); {
	case len(b.Projects) == 0:
		caveat = "No request counted yet. New ones show within a few minutes."
	case b.ByPrice:
		caveat = "Too few readings for points: these are shares of the list price."
	case b.Unseen > 0:
		caveat = text.Percent(b.Unseen) + " went before the first reading, and is in no row."
	}
	return append([]string{spread(width, name, other)}, s.prose(width, theme.Dim, caveat)...)
}

// lists says who took one limit's points, in four panels.
func (s screen) lists(l usage.Limit, width, rows int) [][]string {
	b := s.breakdown(l.Key)
	b.Models = models(b.Models)
	return [][]string{
		s.shares(width, rows, "Projects", b, b.Projects), s.shares(width, rows, "Models", b, b.Models),
		s.shares(width, rows, "Agents", b, b.Agents), s.shares(width, rows, "Sessions", b, b.Sessions),
	}
}

// shares draws a list in at most so many rows, the last of which sums up the rest.
func (s screen) shares(width, rows int, title string, b Breakdown, list []Share) []string {
	if len(list) == 0 {
		return nil
	}
	largest := slices.MaxFunc(list, func(a, b Share) int { return cmp.Compare(a.Percent, b.Percent) }).Percent
	if len(list) > rows {
		rest := Share{Name: strconv.Itoa(len(list)-rows+1) + " more", Points: new(0.0), Elsewhere: true}
		for _, share := range list[rows-1:] {
			if rest.Percent += share.Percent; share.Points != nil {
				*rest.Points += *share.Points
			}
		}
		list = append(slices.Clone(list[:rows-1]), rest)
	}
	unit, figures := "points", 6
	switch {
	case b.ByPrice:
		unit = "share"
	case width >= 48:
		unit, figures = "points  share", 13
	}
	// The bars of all four lists start in one column.
	names := len("00 more")
	for _, share := range slices.Concat(b.Projects, b.Sessions, b.Models, b.Agents) {
		names = max(names, text.Width(text.Clean(share.Name)))
	}
	names = min(names+2, (width-figures)*3/5)
	panel := []string{s.heading(width, title, s.dim(unit))}
	for _, share := range list {
		ink, name := theme.Accent, s.cell(share.Name, names-1)
		if share.Elsewhere {
			ink, name = theme.Dim, s.dim(name)
		}
		figure := s.points(share)
		if b.ByPrice {
			figure = text.Percent(share.Percent)
		} else if width >= 48 {
			figure += padLeft(s.dim(text.Percent(share.Percent)), 7)
		}
		panel = append(panel, name+" "+bar.Share(share.Percent, largest, width-names-figures, ink, s.Look)+padLeft(figure, figures))
	}
	return panel
}

func (s screen) points(share Share) string {
	if share.Points == nil {
		return s.dim("?")
	}
	return text.Points(*share.Points)
}

func (s screen) failure(width int, what string, err error) []string {
	return slices.Concat(s.prose(width, theme.Yellow, what), s.prose(width, theme.Plain, err.Error()),
		s.prose(width, theme.Dim, "run `glidepath doctor`"))
}

func models(list []Share) []Share {
	list = slices.Clone(list)
	for i := range list {
		if !list[i].Elsewhere {
			list[i].Name = modelName(list[i].Name, 24)
		}
	}
	return list
}

// modelName turns "claude-opus-5-6" into "Opus 5.6" or, where that is too wide, "Opus".
func modelName(id string, width int) string {
	var family string
	var version []string
	id, _, _ = strings.Cut(id, "[")
	for word := range strings.SplitSeq(strings.TrimPrefix(id, "claude-"), "-") {
		switch {
		case family == "" && word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "":
			family = strings.ToUpper(word[:1]) + word[1:]
		case strings.Trim(word, "0123456789") != "":
			return id // not of the known form
		case len(word) <= 2: // longer is a date
			version = append(version, word)
		}
	}
	if name := strings.TrimSpace(family + " " + strings.Join(version, ".")); len(name) <= width {
		return name
	}
	return family
}
