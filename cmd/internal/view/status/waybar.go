package status

import (
	"encoding/json"
	"html"
	"io"
	"math"
	"strings"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/theme"
)

// writeWaybar prints one line for a custom module, which reads text and tooltip as Pango markup.
func writeWaybar(w io.Writer, snap usage.Snapshot, look theme.Look) error {
	escape := func(s string) string { return html.EscapeString(text.Clean(s)) }
	var tooltip []string
	for _, l := range snap.Limits {
		tooltip = append(tooltip, escape(l.String()))
	}
	if snap.Credits != nil {
		tooltip = append(tooltip, escape("credits "+snap.Credits.String()))
	}
	if what, advice := snap.Poll.Trouble(); what != "" {
		tooltip = append(tooltip, escape(what+": "+advice))
	}
	module := struct {
		Text       string `json:"text"`
		Alt        string `json:"alt"`
		Tooltip    string `json:"tooltip"`
		Class      string `json:"class"`
		Percentage *int   `json:"percentage,omitempty"`
	}{
		Text: oneLine(snap, look, func(_ theme.Ink, s string) string { return escape(s) }),
		Alt:  snap.Zone().String(), Class: snap.Zone().String(), Tooltip: strings.Join(tooltip, "\n"),
	}
	if binding, found := snap.Binding(); found {
		module.Percentage = new(int(math.Round(min(binding.Used, 100))))
	}
	return json.NewEncoder(w).Encode(module)
}
