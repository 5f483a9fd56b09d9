package machines

import (
	"strings"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// Origin says which of a snapshot's figures other machines have read, or returns
// "". Whoever can write to the folder chooses the names, so it is not for the model.
func Origin(snap usage.Snapshot) string {
	var sentences []string
	for _, l := range snap.Limits {
		if l.Machine != "" {
			sentences = append(sentences, "The "+l.Key.Name()+"'s "+text.Percent(l.Used)+" was read on the machine "+text.Name(l.Machine)+", "+text.Span(l.Age())+" ago.")
		}
	}
	return strings.Join(sentences, " ")
}
