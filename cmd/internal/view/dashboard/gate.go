package dashboard

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/tui"
	"github.com/glidepath/glidepath/usage"
)

// addGate puts the gate's own arithmetic into live data.
func addGate(live *tui.Live, state policy.State, log []tui.Decision) {
	snap := state.Snapshot
	g := tui.Gate{
		Mode: state.Config.Mode, OpenUntil: state.Opening.Until, Summary: state.Summary(), Decisions: log,
		Next: decision(state.Decide(policy.Spawn{}).Record(snap.Now, "", "")), Reserved: map[usage.Key]float64{},
	}
	running := state.Running()
	for _, agents := range running {
		g.Running += agents
	}
	for i, session := range live.Sessions {
		live.Sessions[i].Agents = running[session.ID]
	}
	usual, known := state.Fit(policy.Spawn{})
	if known {
		g.Fits = []tui.Fit{{Agents: usual}}
	}
	models := model.Everyday()
	for _, l := range snap.Limits {
		g.Reserved[l.Key] = state.Reserved(l)
		if l.Key.IsCap() {
			models = append(models, strings.ToLower(l.Key.Label()))
		}
	}
	for _, model := range slices.Compact(slices.Sorted(slices.Values(models))) {
		if agents, _ := state.Fit(policy.Spawn{Model: model}); known && agents != usual {
			g.Fits = append(g.Fits, tui.Fit{Model: model, Agents: agents})
		}
	}
	live.Gate = g
}

func decision(r policy.Record) tui.Decision {
	return tui.Decision{At: r.At, Verdict: string(r.Verdict), Zone: r.Zone, Reason: r.Reason, Agents: r.Agents, Type: r.Subject(), Model: r.Model}
}

// decisions returns the end of a log, newest first. A swarm's calls count as
// one, with the reason of its last.
func decisions(log []policy.Record) (list []tui.Decision) {
	const most = 50
	for _, r := range slices.Backward(log) {
		d := decision(r)
		if n := len(list); n > 0 {
			if last := &list[n-1]; last.At.Sub(d.At) < time.Minute && last.Verdict == d.Verdict && last.Type == d.Type && last.Model == d.Model {
				last.Agents += d.Agents
				continue
			}
		}
		if len(list) == most {
			break
		}
		list = append(list, d)
	}
	return list
}

// decisionLog holds the gate's log until that changes.
type decisionLog struct {
	mu    sync.Mutex
	stamp stamp
	list  []tui.Decision
}

func (l *decisionLog) load(store *usage.Store) []tui.Decision {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now := stampOf(store.Dir().Decisions().Path); now != l.stamp {
		log, _ := gatestore.Recent(store) // What could be read is shown.
		l.stamp, l.list = now, decisions(log)
	}
	return l.list
}

func (s *source) Allow(live tui.Live) (string, error) {
	if live.Demo {
		return s.demo().Allow(live)
	}
	_, _, store := s.open(live.Account.Key)
	if !gatestore.ReadOpening(s.env, store).Until.IsZero() {
		return "the gate is closed again", gatestore.Close(s.env, store)
	}
	return "open for " + text.Span(gatestore.DefaultOpening) + "; press a to close", gatestore.Allow(s.env, store, gatestore.DefaultOpening)
}
