package dashboard

import (
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
)

// addGate puts the gate's own arithmetic into live data.
func addGate(live *tuidata.Live, state policy.State, log []tuidata.Decision) {
	snap := state.Snapshot
	g := tuidata.Gate{
		Mode: state.Config.Mode, OpenUntil: state.Override.Until, Summary: state.Summary(), Decisions: log,
		Next: nextDecision(state), Reserved: map[usage.Key]float64{},
	}
	running := state.Running(snap.Now)
	for i, session := range live.Sessions {
		live.Sessions[i].Agents = running[session.ID]
	}
	usual, known := state.Fit(policy.Step{})
	if known {
		g.Fits = []tuidata.Fit{{Agents: usual}}
	}
	models := model.Everyday()
	for _, l := range snap.Limits {
		g.Reserved[l.Key], _ = state.Reserved(l)
		if l.Key.IsCap() {
			models = append(models, strings.ToLower(l.Key.Label()))
		}
	}
	for _, model := range slices.Compact(slices.Sorted(slices.Values(models))) {
		if agents, _ := state.Fit(policy.Step{Model: model}); known && agents != usual {
			g.Fits = append(g.Fits, tuidata.Fit{Model: model, Agents: agents})
		}
	}
	live.Gate = g
}

// nextDecision says why the gate would do with one more agent what it would.
func nextDecision(state policy.State) tuidata.Decision {
	next := state.LogEntry(state.Preview(policy.Step{Agents: 1}))
	return tuidata.Decision{At: next.At, Verdict: string(next.Verdict), Zone: next.Zone, Reason: next.Reason}
}
