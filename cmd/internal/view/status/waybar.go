package status

import (
	"encoding/json"
	"html"
	"io"
	"strings"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage/theme"
)

// writeWaybar prints one row for a custom module, which reads text and tooltip
// as Pango markup. Its class and percentage are those of the first account.
func writeWaybar(w io.Writer, accounts []Account, look theme.Look) error {
	escape := func(s string) string { return html.EscapeString(text.Clean(s)) }
	snap := accounts[0].Snapshot
	var tooltip []string
	for _, a := range accounts {
		for _, row := range details(a) {
			if a.Name != "" {
				row = a.Name + ": " + row
			}
			tooltip = append(tooltip, escape(row))
		}
	}
	module := struct {
		Text       string `json:"text"`
		Alt        string `json:"alt"`
		Tooltip    string `json:"tooltip"`
		Class      string `json:"class"`
		Percentage *int   `json:"percentage,omitempty"`
	}{
		Text: oneRow(accounts, look, func(_ theme.Ink, s string) string { return escape(s) }),
		Alt:  snap.Zone().String(), Class: snap.Zone().String(), Tooltip: strings.Join(tooltip, "\n"),
	}
	if binding, found := snap.Binding(); found {
		module.Percentage = new(text.Whole(min(binding.Used, 100)))
	}
	return json.NewEncoder(text.JSONWriter(w)).Encode(module)
}

func details(a Account) (rows []string) {
	snap := a.Snapshot
	for _, l := range snap.Limits {
		rows = append(rows, l.String())
	}
	if snap.Today != nil {
		rows = append(rows, wording.Today(*snap.Today))
	}
	if sentence := wording.Expiring(snap); sentence != "" {
		rows = append(rows, sentence)
	}
	if snap.Waiting.Agents > 0 {
		rows = append(rows, whoWaits(snap))
	}
	if a.Unfinished.Count > 0 {
		rows = append(rows, whatIsUnfinished(a.Unfinished, snap))
	}
	if snap.Credits != nil {
		rows = append(rows, "credits "+snap.Credits.String())
	}
	if what, advice := wording.PollTrouble(snap.Poll); what != "" {
		rows = append(rows, what+": "+advice)
	}
	return rows
}
