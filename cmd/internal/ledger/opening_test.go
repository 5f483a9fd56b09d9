package ledger

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/inventory"
)

func TestTheOpeningContextNamesItsPartsAndWhichAreUnused(t *testing.T) {
	r := newRig(t)
	report := func(more string) {
		r.must(inventory.Record(r.Env(), gjson.Parse(`{"cwd":"a","parts":[`+more+`
			{"kind":"fixed","name":"own","tokens":20000}, {"kind":"memory","name":"CLAUDE.md","tokens":12500}, {"kind":"memory","name":"short.md","tokens":900},
			{"kind":"mcp","name":"jira","id":"jira","tokens":9000}, {"kind":"mcp","name":"jira","id":"jira","tokens":11000},
			{"kind":"mcp","name":"claude.ai Mail","id":"claude_ai_Mail","tokens":8000}, {"kind":"mcp","name":"once","id":"once","tokens":7000},
			{"kind":"skill","name":"deploy","tokens":600}, {"kind":"skill","name":"tiny","tokens":50}, {"kind":"agent","name":"reviewer","tokens":500},
			{"kind":"plugin","name":"kit","tokens":3000}, {"kind":"plugin","name":"idle","tokens":2000}, {"kind":"plugin","name":"glidepath","tokens":1500}]}`)))
	}
	report("")
	r.Now = minute(100)
	report(`{"kind":"mcp","name":"added later","tokens":5000},`)
	calling := func(id string, at int, name, input string) string {
		return strings.Replace(reply(id, "other", at, 1), `"secret words"`, `[{"type":"tool_use","name":"`+name+`","input":`+input+`}]`, 1)
	}
	r.transcript("other", calling("1", -40*24*60, "mcp__once__ask", "{}"), calling("2", -3000, "mcp__claude_ai_Mail__send", "{}"),
		calling("3", -2000, "Skill", `{"skill":"deploy"}`), calling("4", -1000, "Skill", `{"skill":"kit:review"}`))
	r.agent("x", "reviewer", reply("5", "a", -1000, 1))
	// A token of the opening context costs $8.20 a million.
	r.transcript("s", turns("m", turn{at: 1, written: 100_000}, turn{at: 2, read: 100_000})...)

	f := r.findings(Query{Since: minute(0)}).of(OpeningContext)
	var unused, changes []string
	for _, part := range f.Parts {
		if part.Unused {
			unused = append(unused, part.Key)
		}
	}
	for _, change := range f.Changes {
		changes = append(changes, fmt.Sprintf("%s %.0f", change.Key, change.Saving.Cost/8.2e-6))
	}
	if want := []string{"jira", "once", "idle", "tiny"}; !slices.Equal(unused, want) || len(f.Parts) != 12 {
		t.Errorf("of %d parts, %q are unused, want %q of 12", len(f.Parts), unused, want)
	}
	if want := []string{"jira 20000", "CLAUDE.md 10000", "once 7000", "idle 2000"}; !slices.Equal(changes, want) || !same(f.Saving.Cost, 39_000*8.2e-6) {
		t.Errorf("the changes are %q for $%v, want %q", changes, f.Saving.Cost, want)
	}
}
