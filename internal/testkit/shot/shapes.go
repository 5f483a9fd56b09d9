package shot

import (
	"fmt"
	"slices"
)

// shape draws the characters that a font would not fit to the cell, or lacks.
func shape(r rune) (svg string, ok bool) {
	// Each stands at the sum of its quadrants: 1 and 2 above, 4 and 8 below.
	quadrants := slices.Index([]rune(" ▘▝▀▖▌▞▛▗▚▐▜▄▙▟"), r)
	switch {
	case quadrants >= 0:
		for i := range 4 {
			if quadrants>>i&1 != 0 {
				svg += block(float64(i%2)/2, float64(i/2)/2, 0.5, 0.5)
			}
		}
	case r >= '▁' && r <= '█':
		share := float64(r-'▁'+1) / 8
		svg = block(0, 1-share, 1, share)
	case r >= '▉' && r <= '▏':
		svg = block(0, 0, float64('▏'-r+1)/8, 1)
	case r >= '░' && r <= '▓':
		svg = fmt.Sprintf(`<g opacity="%g">%s</g>`, float64(r-'░'+1)/4, block(0, 0, 1, 1))
	case r >= '⠀' && r <= '⣿':
		// The eight bits, as column and row of their dots.
		for i, dot := range [8][2]float64{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}} {
			if r>>i&1 != 0 {
				svg += fmt.Sprintf(`<circle cx="%g" cy="%g" r="1.4"/>`, (dot[0]+0.5)*cellWidth/2, (dot[1]+0.5)*cellHeight/4)
			}
		}
	case r >= '─' && r <= '╿': // stretched, so that strokes join between rows
		svg = fmt.Sprintf(`<text transform="translate(0 %g) scale(1.02 1.14)">%c</text>`, baseline+0.5, r)
	case r == '⎿':
		svg = block(0.45, 0.15, 0.11, 0.6) + block(0.45, 0.7, 0.55, 0.05)
	case r == '⏸':
		svg = block(0.15, 0.3, 0.25, 0.45) + block(0.6, 0.3, 0.25, 0.45)
	case r == '⏵':
		svg = `<path d="M2 6l6 4.5l-6 4.5z"/>`
	default:
		return "", false
	}
	return svg, true
}

// block is a rectangle, measured in cells.
func block(x, y, width, height float64) string {
	return fmt.Sprintf(`<rect x="%.4g" y="%.4g" width="%.4g" height="%.4g" shape-rendering="crispEdges"/>`,
		x*cellWidth, y*cellHeight, width*cellWidth, height*cellHeight)
}
