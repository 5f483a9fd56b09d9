package dashboard

import (
	"slices"
	"sync"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
)

// decisionLog holds the gate's log until that changes.
type decisionLog struct {
	mu    sync.Mutex
	stamp stamp
	list  decisions
}

func (l *decisionLog) load(store *usage.Store) decisions {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now := stampOf(store.Dir().Decisions().Path); now != l.stamp {
		log, _ := gatestore.Recent(store) // What could be read is shown.
		l.stamp, l.list = now, gather(log)
	}
	return l.list
}

// decisions are the gate's, newest first.
type decisions []policy.LogEntry

// gather counts a swarm's calls as one decision, with the reason of its last.
func gather(log []policy.LogEntry) (list decisions) {
	for _, r := range slices.Backward(log) {
		if n := len(list); n > 0 {
			last := &list[n-1]
			same := last.Session == r.Session && last.Verdict == r.Verdict && last.Tool == r.Tool && last.Type == r.Type && last.Model == r.Model
			if same && last.At.Sub(r.At) < time.Minute && (last.Agents == 0) == (r.Agents == 0) {
				last.Agents += r.Agents
				continue
			}
		}
		list = append(list, r)
	}
	return list
}

// of returns the latest about some sessions.
func (d decisions) of(sessions ...string) []tuidata.Decision {
	return d.latest(func(r policy.LogEntry) bool { return slices.Contains(sessions, r.Session) })
}

func (d decisions) all() []tuidata.Decision {
	return d.latest(func(policy.LogEntry) bool { return true })
}

func (d decisions) latest(wanted func(policy.LogEntry) bool) (list []tuidata.Decision) {
	const most = 50
	for _, r := range d {
		if wanted(r) && len(list) < most {
			list = append(list, decision(r))
		}
	}
	return list
}

func decision(r policy.LogEntry) tuidata.Decision {
	return tuidata.Decision{At: r.At, Verdict: string(r.Verdict), Zone: r.Zone, Reason: r.Sentence()}
}
