package tui

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"
)

// A panel is a block of text. The empty panel takes no room, which is what the
// functions here add to the joins of Lip Gloss.

const (
	// gutter is the space between panels that sit side by side.
	gutter = 4
	// minPanelWidth is the least width of such a panel.
	minPanelWidth = 34
)

func isEmpty(panel string) bool { return panel == "" }

func heightOf(panel string) int {
	if panel == "" {
		return 0
	}
	return lipgloss.Height(panel)
}

// columns returns how many panels, of those wanted, fit side by side, and how wide each is.
func columns(width, wanted int) (n, each int) {
	n = max(min(wanted, (width+gutter)/(minPanelWidth+gutter)), 1)
	return n, (width - (n-1)*gutter) / n
}

// joinRows puts panels directly under each other.
func joinRows(panels ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(panels), isEmpty), "\n")
}

// stack puts panels under each other, with an empty row between them.
func stack(panels ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(panels), isEmpty), "\n\n")
}

// beside puts panels side by side. All but the last are of one width.
func beside(width int, panels ...string) string {
	if !slices.ContainsFunc(panels, func(panel string) bool { return panel != "" }) {
		return ""
	}
	panels = slices.Clone(panels)
	for i := range len(panels) - 1 {
		panels[i] = alignLeft(width+gutter, panels[i])
	}
	return lipgloss.JoinHorizontal(lipgloss.Top, panels...)
}

// flow fills n columns with panels. Each goes into the column that is shortest so far.
func flow(n, width int, panels ...string) string {
	filled := make([]string, n)
	for _, panel := range panels {
		shortest := 0
		for i := range filled {
			if heightOf(filled[i]) < heightOf(filled[shortest]) {
				shortest = i
			}
		}
		filled[shortest] = stack(filled[shortest], panel)
	}
	return beside(width, filled...)
}

// hanging puts a panel to the right of a label that takes some width.
func hanging(width int, label, panel string) string {
	return lipgloss.JoinHorizontal(lipgloss.Top, alignLeft(width, label), panel)
}

func alignLeft(width int, s string) string { return lipgloss.PlaceHorizontal(width, lipgloss.Left, s) }

func alignRight(width int, s string) string {
	return lipgloss.PlaceHorizontal(width, lipgloss.Right, s)
}

// firstFit returns the first of several wordings that fits, or "".
func firstFit(width int, wordings ...string) string {
	for _, s := range wordings {
		if lipgloss.Width(s) <= width {
			return s
		}
	}
	return ""
}

// spread puts left and the first of rights that fits at the two ends of a row.
func spread(width int, left string, rights ...string) string {
	room := width - lipgloss.Width(left)
	return left + alignRight(room, firstFit(room-2, rights...))
}

// leftColumn and rightColumn are the styles of a table's columns. A width includes the space to the next column.
func leftColumn(width int) lipgloss.Style { return lipgloss.NewStyle().Inline(true).Width(width) }

func rightColumn(width int) lipgloss.Style { return leftColumn(width).Align(lipgloss.Right) }

// drawTable draws rows of cells without borders.
func drawTable(rows [][]string, columns ...lipgloss.Style) string {
	return table.New().Rows(rows...).Wrap(false).
		BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).BorderColumn(false).
		StyleFunc(func(_, column int) lipgloss.Style { return columns[column] }).
		String()
}
