package dashboard

import (
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/tui"
	"github.com/glidepath/glidepath/usage"
)

// addGate puts the gate's own arithmetic into live data.
func addGate(live *tui.Live, state policy.State, log []tui.Decision) {
	snap := state.Snapshot
	g := tui.Gate{
		Mode: state.Config.Mode, OpenUntil: state.Override.Until, Summary: state.Summary(), Decisions: log,
		Next: nextDecision(state), Reserved: map[usage.Key]float64{},
	}
	running := state.Running(snap.Now)
	for i, session := range live.Sessions {
		live.Sessions[i].Agents = running[session.ID]
	}
	usual, known := state.Fit(policy.Step{})
	if known {
		g.Fits = []tui.Fit{{Agents: usual}}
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
			g.Fits = append(g.Fits, tui.Fit{Model: model, Agents: agents})
		}
	}
	live.Gate = g
}

// nextDecision says why the gate would do with one more agent what it would.
func nextDecision(state policy.State) tui.Decision {
	next := state.Record(state.Preview(policy.Step{Agents: 1}))
	return tui.Decision{At: next.At, Verdict: string(next.Verdict), Zone: next.Zone, Reason: next.Reason}
}
