// Package shot draws what a terminal shows as an SVG picture, cell by cell.
// Text is set in DejaVu Sans Mono; blocks and braille are shapes, so that bars
// and charts join up as they do in a terminal.
package shot

import (
	"bytes"
	"fmt"
	"html"
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// Sizes, in pixels.
const (
	cellWidth, cellHeight = 9, 20
	fontSize, baseline    = 15, 15
	margin                = 18
)

// Scheme is a terminal's own colours.
type Scheme struct {
	Name                 string
	paper, ink, boundary string
	basic                [8]string // the bright colours are drawn alike, but for black
}

// Dark is a terminal with a dark background.
func Dark() Scheme {
	return Scheme{"dark", "#16181d", "#d7dae0", "#30343d",
		[8]string{"#282c34", "#e06c75", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", "#d7dae0"}}
}

// Light is a terminal with a light background.
func Light() Scheme {
	return Scheme{"light", "#ffffff", "#24292f", "#d0d7de",
		[8]string{"#24292f", "#cf222e", "#1a7f37", "#9a6700", "#0969da", "#8250df", "#1b7c83", "#d0d7de"}}
}

// Schemes returns Dark and Light.
func Schemes() []Scheme { return []Scheme{Dark(), Light()} }

func (s Scheme) hex(c color.Color, unset string) string {
	index := -1
	switch c := c.(type) {
	case nil:
		return unset
	case ansi.BasicColor:
		index = int(c)
	case ansi.IndexedColor:
		index = int(c)
	}
	switch {
	case index == int(ansi.BrightBlack):
		return "#7d8590"
	case index >= 0 && index < 16:
		return s.basic[index%8]
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// SVG draws rows of text with colour sequences, such as `tmux capture-pane -ep`
// prints. The picture is as large as the text.
func SVG(screen string, scheme Scheme) []byte {
	text := uv.NewStyledString(strings.TrimRight(screen, "\n"))
	area := text.Bounds()
	cells := uv.NewScreenBuffer(area.Dx(), area.Dy())
	text.Draw(cells, area)

	var svg bytes.Buffer
	width, height := area.Dx()*cellWidth+2*margin, area.Dy()*cellHeight+2*margin
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="DejaVu Sans Mono, monospace" font-size="%d">`+"\n",
		width, height, fontSize)
	fmt.Fprintf(&svg, `<rect x="0.5" y="0.5" width="%d" height="%d" rx="8" fill="%s" stroke="%s"/>`+"\n",
		width-1, height-1, scheme.paper, scheme.boundary)
	for row := range area.Dy() {
		for column := range area.Dx() {
			if drawn := scheme.cell(cells.CellAt(column, row)); drawn != "" {
				fmt.Fprintf(&svg, `<g transform="translate(%d %d)">%s</g>`+"\n", margin+column*cellWidth, margin+row*cellHeight, drawn)
			}
		}
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}

// cell draws one cell at the origin.
func (s Scheme) cell(cell *uv.Cell) (svg string) {
	if cell == nil || cell.Content == "" {
		return ""
	}
	style := cell.Style
	ink, paper := s.hex(style.Fg, s.ink), s.hex(style.Bg, s.paper)
	if style.Attrs&uv.AttrReverse != 0 {
		ink, paper = paper, ink
	}
	if paper != s.paper {
		svg = fmt.Sprintf(`<g fill="%s">%s</g>`, paper, block(0, 0, float64(cell.Width), 1))
	}

	mark, drawn := shape([]rune(cell.Content)[0])
	if !drawn {
		mark = fmt.Sprintf(`<text y="%d">%s</text>`, baseline, html.EscapeString(cell.Content))
	}
	if style.Underline != uv.UnderlineNone {
		mark += block(0, 0.85, float64(cell.Width), 0.05)
	}
	if mark == "" {
		return svg
	}
	svg += `<g fill="` + ink + `"`
	if style.Attrs&uv.AttrFaint != 0 {
		svg += ` opacity="0.6"`
	}
	if style.Attrs&uv.AttrBold != 0 {
		svg += ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrItalic != 0 {
		svg += ` font-style="oblique"`
	}
	return svg + ">" + mark + "</g>"
}
