package tui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage/theme"
)

// shareList draws who took a limit's points, a bar to a row.
type shareList struct {
	*styles
	title   string
	shares  []tuidata.Share
	byPrice bool
	// nameWidth is the width that the names want. Lists of one nameWidth start their bars in one column.
	nameWidth int
	// selected is the ID of the share that has the pointer, or "".
	selected string
}

func widestName(lists ...[]tuidata.Share) int {
	widest := len("00 more")
	for _, share := range slices.Concat(lists...) {
		widest = max(widest, lipgloss.Width(text.Clean(share.Name)))
	}
	return widest
}

// shown cuts the list to some rows, the last of which sums up the rest. The selected share is never among the rest.
func (l shareList) shown(rows int) []tuidata.Share {
	if len(l.shares) <= rows {
		return l.shares
	}
	list := slices.Clone(l.shares)
	if i := slices.IndexFunc(list, l.isSelected); i > rows-2 {
		list[rows-2], list[i] = list[i], list[rows-2]
	}
	rest := tuidata.Share{Name: strconv.Itoa(len(list)-rows+1) + " more", Elsewhere: true}
	for _, share := range list[rows-1:] {
		rest.Percent += share.Percent
		rest.Guessed = rest.Guessed || share.Guessed
		if share.Points != nil {
			rest.Points = cmp.Or(rest.Points, new(0.0))
			*rest.Points += *share.Points
		}
	}
	return append(list[:rows-1], rest)
}

func (l shareList) isSelected(share tuidata.Share) bool {
	return l.selected != "" && share.ID == l.selected
}

func (l shareList) view(width, rows int) string {
	if len(l.shares) == 0 {
		return ""
	}
	largest := slices.MaxFunc(l.shares, func(a, b tuidata.Share) int { return cmp.Compare(a.Percent, b.Percent) }).Percent
	unit, figures := "points", 6
	switch {
	case l.byPrice:
		unit = "share"
	case width >= 48:
		unit, figures = "points  share", 13
	}
	names := min(l.nameWidth+2, (width-figures)*2/3)
	panel := []string{l.heading(width, l.title, l.dim(unit))}
	for _, share := range l.shown(rows) {
		var mark string
		if l.selected != "" {
			mark = "  "
		}
		ink, name := theme.Accent, l.clip(share.Name, names-1-len(mark))
		switch {
		case share.Elsewhere:
			ink, name = theme.Dim, l.dim(name)
		case l.isSelected(share):
			mark, name = l.pointer()+" ", l.bold(theme.Accent, name)
		}
		figure := l.points(share.Points, share.Guessed)
		if l.byPrice {
			figure = text.Percent(share.Percent)
		} else if width >= 48 {
			figure += alignRight(7, l.dim(text.Percent(share.Percent)))
		}
		panel = append(panel, alignLeft(names, mark+name)+draw.Share(share.Percent, largest, width-names-figures, ink, l.look)+alignRight(figures, figure))
	}
	return joinRows(panel...)
}

// points spells an estimate: "22.4", "~81" with a guess in it, or "?" if it is unknown.
func (s *styles) points(points *float64, guessed bool) string {
	switch {
	case points == nil:
		return s.dim("?")
	case guessed:
		return text.Guess(*points)
	}
	return text.Points(*points)
}

// drawSplit names the largest few of some shares after a label, each with its percent.
func drawSplit(s *styles, label string, shares []tuidata.Share, width int) string {
	const labelWidth, most = 10, 4
	room := width - labelWidth
	var rows []string
	for i, share := range shares[:min(len(shares), most)] {
		if share.Elsewhere || i > 0 && share.Percent < 1 {
			break
		}
		item := s.clip(share.Name, room-5) + " " + s.dim(text.Percent(share.Percent))
		if last := len(rows) - 1; last >= 0 && lipgloss.Width(rows[last]+item)+3 <= room {
			rows[last] += "   " + item
		} else {
			rows = append(rows, item)
		}
	}
	if len(rows) == 0 {
		return ""
	}
	return hanging(labelWidth, s.dim(label), joinRows(rows...))
}

// drawFindings lists why the points went, each cause with the change that would lessen it.
func drawFindings(s *styles, findings []tuidata.Finding, width int, withEvidence bool) (panel string) {
	if len(findings) == 0 {
		return ""
	}
	for _, f := range findings {
		figure := s.clip(f.Size, width/2)
		if f.Saving != "" {
			figure = s.dim("save ") + s.bold(theme.Green, s.clip(f.Saving, width/2-5))
		} else if f.Trend != "" { // which has the size
			figure = ""
		}
		entry := spread(width, s.bold(theme.Plain, s.clip(f.Title, width-lipgloss.Width(figure)-2)), figure)
		facts, change := f.Trend, ""
		if withEvidence {
			facts = strings.TrimSpace(facts + " " + f.Evidence)
		}
		if f.Change != "" {
			change = hanging(2, s.paint(theme.Green, s.glyph("→", ">")), s.prose(width-2, theme.Plain, f.Change))
		}
		panel = stack(panel, joinRows(entry, s.prose(width, theme.Dim, facts), change))
	}
	return joinRows(s.heading(width, "What to change", s.dim("causes overlap")), panel)
}
