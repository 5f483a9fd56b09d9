package policy

import (
	"cmp"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// Record is one decision in the log. It holds figures, and never a prompt.
type Record struct {
	At      time.Time `json:"at"`
	Session string    `json:"session,omitempty"`
	Tool    string    `json:"tool"`
	Type    string    `json:"type,omitempty"`
	Model   string    `json:"model,omitempty"`
	Agents  int       `json:"agents"`
	Verdict Verdict   `json:"verdict"`
	// Reason is one short line, safe to draw.
	Reason string `json:"reason"`
	// Limit is the one that decided, and "" without a reading. Zone is that of
	// Used + Reserved + Cost on it.
	Limit    usage.Key `json:"limit,omitempty"`
	Zone     pace.Zone `json:"zone"`
	Used     *float64  `json:"used,omitempty"`
	Elapsed  *float64  `json:"elapsed,omitempty"`
	Reserved float64   `json:"reserved,omitempty"`
	Cost     float64   `json:"cost,omitempty"`
}

// Subject names what was to start: the type of agent, or else the tool.
func (r Record) Subject() string { return cmp.Or(r.Type, r.Tool) }

// Record returns the decision as the log keeps it.
func (d Decision) Record(at time.Time, session, tool string) Record {
	r := Record{
		At: at.UTC(), Session: text.Name(session), Tool: tool, Type: d.Spawn.Type, Model: text.Name(d.Model), Agents: d.Spawn.Agents,
		Verdict: d.Verdict, Reason: d.Reason(),
	}
	if len(d.Sums) > 0 {
		sum := d.Sums[0]
		r.Limit, r.Zone = sum.Limit.Key, sum.After().Zone
		r.Used, r.Elapsed, r.Reserved, r.Cost = &sum.Limit.Used, new(round(sum.Limit.Elapsed)), round(sum.Reserved), round(sum.Cost)
	}
	return r
}
