package statusline

import (
	"strings"

	"github.com/glidepath/glidepath/internal/text"
)

// A squeeze is how much has been given up for room. Each step gives up what it
// names, in every part at once, so that all bars stay on one scale.
type squeeze int

const (
	roomy squeeze = iota
	noTimeGone
	bars16
	bars12
	shortNames
	bars10
	noExtras // effort, cost, the cache's countdown
	noContextBar
	noReset
	bars8
	noBranch
	noFolder
	noOtherCaps
	bars6
	noModel
	noOutlook
	noCredits
	noToday
	noCountdown
	noContext
	bars4
	noOtherLimits // which leaves room for a longer bar again
	alone8
	alone4
	noBars
	terse
	noMarks
	noLabel
	tightest = noLabel
)

// barCells returns a bar's width under a squeeze.
func (s squeeze) barCells() int {
	steps := [...]struct {
		until squeeze
		cells int
	}{
		{bars16, 20}, {bars12, 16}, {bars10, 12}, {bars8, 10}, {bars6, 8}, {bars4, 6},
		{noOtherLimits, 4}, {alone8, 12}, {alone4, 8}, {noBars, 4},
	}
	for _, step := range steps {
		if s < step.until {
			return step.cells
		}
	}
	return 0
}

// A part draws itself under a squeeze: one or two rows, or none once it is given up.
type part func(squeeze) []string

// fit sets parts side by side under the least squeeze at which they fit.
func fit(parts []part, gap string, width int) []string {
	for s := roomy; ; s++ {
		rows, widest := join(parts, gap, s)
		if width == 0 || widest <= width || s == tightest {
			return rows
		}
	}
}

// rowBytes is room for most rows with their colours. A string that grew part by
// part would touch new pages of memory at each size that it passed.
const rowBytes = 1024

func join(parts []part, gap string, s squeeze) (rows []string, width int) {
	var builders []*strings.Builder
	for _, draw := range parts {
		start := width
		for i, cells := range draw(s) {
			if i == len(builders) {
				builders = append(builders, new(strings.Builder))
				builders[i].Grow(rowBytes)
			}
			row := builders[i]
			if start > 0 {
				row.WriteString(text.Pad("", start-text.Width(row.String())) + gap)
			}
			row.WriteString(cells)
			width = max(width, text.Width(row.String()))
		}
	}
	for _, builder := range builders {
		row := builder.String()
		// The client trims a row's leading space, unless a sequence comes first.
		if strings.HasPrefix(row, " ") {
			row = "\x1b[0m" + row
		}
		rows = append(rows, row)
	}
	return rows, width
}

// until keeps a row up to a squeeze. An empty row is left out.
func until(limit squeeze, row string) part {
	return func(s squeeze) []string {
		if s >= limit || row == "" {
			return nil
		}
		return []string{row}
	}
}

// words joins the strings that are not empty with spaces.
func words(all ...string) string {
	var b strings.Builder
	for _, word := range all {
		if word != "" && b.Len() > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(word)
	}
	return b.String()
}
