package shot

import (
	"encoding/xml"
	"strings"
	"testing"
)

func TestSVG(t *testing.T) {
	for _, c := range []struct{ name, screen, want string }{
		{"size of the widest row", "ab\n\x1b[1m界界\x1b[m\n", `width="72" height="76"`},
		{"markup stays text", "<&", `>&lt;</text>`},
		{"a wide character takes two cells", "界x", `translate(36 18)"><g fill="#24292f"><text y="15">x`},
		{"palette colour", "\x1b[38;5;166mx", `<g fill="#d75f00"><text`},
		{"the scheme's own colour", "\x1b[38;5;2mx", `<g fill="#1a7f37"><text`},
		{"colour carries over a line break", "\x1b[31m\nx", `<g fill="#cf222e"><text`},
		{"reverse", "\x1b[7mx", `<g fill="#ffffff"><text`},
		{"lower eighths", "▂", `y="15" width="9" height="5"`},
		{"last braille dot", "⢀", `<circle cx="6.75" cy="17.5"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			svg := SVG(c.screen, Light())
			if err := xml.Unmarshal(svg, new(struct{})); err != nil || !strings.Contains(string(svg), c.want) {
				t.Errorf("want %s in well-formed XML (%v), got\n%s", c.want, err, svg)
			}
		})
	}
}
