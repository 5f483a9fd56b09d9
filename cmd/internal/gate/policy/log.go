package policy

import (
	"cmp"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// LogEntry is one decision in the log. It holds figures, and never a prompt.
type LogEntry struct {
	At      time.Time `json:"at"`
	Session string    `json:"session,omitempty"`
	// Tool is "" for a request.
	Tool  string `json:"tool"`
	Type  string `json:"type,omitempty"`
	Model string `json:"model,omitempty"`
	// Agents is 0 for a request of the main turn.
	Agents  int     `json:"agents"`
	Verdict Verdict `json:"verdict"`
	// Reason is a sentence or two, safe to draw.
	Reason string `json:"reason"`
	// Limit is the one that decided on a spawn, and "" without a reading. Zone is
	// that of Used + Reserved + Cost on it.
	Limit    usage.Key `json:"limit,omitempty"`
	Zone     pace.Zone `json:"zone"`
	Used     *float64  `json:"used,omitempty"`
	Elapsed  *float64  `json:"elapsed,omitempty"`
	Reserved float64   `json:"reserved,omitempty"`
	Cost     float64   `json:"cost,omitempty"`
}

// Sentence gives the decision and its reason in plain sentences.
func (r LogEntry) Sentence() string {
	who := text.Count(r.Agents, "agent")
	switch {
	case r.Agents == 0:
		who = "the main turn"
	case r.Tool == WorkflowTool && r.Agents == WorkflowAgents:
		who = "a workflow"
	case r.Type == WorkflowType:
		who += " of a workflow"
	case r.Type != "" && r.Type != DefaultType:
		who = text.Count(r.Agents, r.Type+" agent")
	}
	what := cmp.Or(map[Verdict]string{
		Downgrade: "Moved " + who + " to " + r.Model, Ask: "Asked before starting " + who, Deny: "Did not start " + who,
		Wait: "Paused " + who, Stop: "Stopped " + who,
	}[r.Verdict], "Started "+who)
	return text.Clean(what + ". " + r.Reason)
}

// IsLogged reports whether a decision belongs in the log. A request that goes on does not.
func (d Decision) IsLogged() bool {
	return d.Verdict != d.Step.Verdict && (d.Verdict.IsAtLine() || d.Verdict == Downgrade ||
		d.Step.IsCall() && d.Verdict != Queue && d.Cause != CauseOff)
}

// LogEntry returns a decision as the log keeps it.
func (s State) LogEntry(d Decision) LogEntry {
	r := LogEntry{
		At: s.Snapshot.Now.UTC(), Session: text.Name(s.Session.ID), Tool: d.Step.Tool, Model: text.Name(d.Model), Agents: d.Step.Agents,
		Verdict: d.Verdict, Reason: s.Why(d),
	}
	if d.Step.IsSpawn() {
		r.Type = cmp.Or(d.Step.Type, DefaultType)
	}
	if !d.Step.IsMain() {
		r.Agents = max(r.Agents, 1)
	}
	if len(d.Sums) > 0 {
		sum := d.Sums[0]
		r.Limit, r.Zone = sum.Limit.Key, sum.After().Zone
		r.Used, r.Elapsed, r.Reserved, r.Cost = &sum.Limit.Used, new(round(sum.Limit.Elapsed)), round(sum.Reserved), round(sum.Cost)
	}
	return r
}
