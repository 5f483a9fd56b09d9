package transcript

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
)

// Request is one copy of one call to a model. The client writes a reply several
// times, also into other files: of the copies with one ID, count only the one
// with the highest [Request.Rank].
type Request struct {
	// ID is the message's id, with more after it where that alone would not be unique.
	ID    string
	At    time.Time
	Model string

	Session string
	// Project is the folder that the request's transcript started in.
	Project string
	// Agent is the type of the sub-agent, or "" in the main thread. AgentID tells
	// one sub-agent from another. A team's member that has a session of its own is
	// an agent of the type "teammate".
	Agent, AgentID string

	Input, CacheWrite5m, CacheWrite1h, CacheRead, Output int64
	// Fast and USOnly are options that raise the price.
	Fast, USOnly bool
	// Searches is how many web searches the server made for the request.
	Searches int64
	// Extra marks a call that the server made within another request and charges
	// apart: to an advisor, for a compaction, or an attempt that a model declined.
	Extra bool
	// Headless marks a request of `claude -p`.
	Headless bool
	// CacheMiss is why the API could not read the prompt from its cache, such as
	// "tools_changed", or "" if it did not say.
	CacheMiss string

	repeated, teammate bool
}

// Rank orders the copies of a request. The one with the most output is the
// finished one. Among equals, the original outranks what another file repeats.
func (r Request) Rank() int64 {
	rank := r.Output << 2
	if !r.repeated {
		rank |= 2
	}
	if r.Agent == "" || r.teammate {
		rank |= 1
	}
	return rank
}

const maxMeta = 1 << 20 // bytes of an agent's .meta.json

// origin is what a transcript's place on disk says about the requests in it.
type origin struct {
	session, agent, agentID string
	startedBy               string // a tool call, or a workflow's run
	modTime                 time.Time
}

// originOf knows <session>.jsonl and <session>/subagents/…/agent-<id>.jsonl.
func originOf(file File) origin {
	stem := strings.TrimSuffix(file.Path, ".jsonl")
	from := origin{session: filepath.Base(stem), modTime: file.ModTime}
	id, isAgent := strings.CutPrefix(from.session, "agent-")
	if parent := strings.LastIndex(filepath.ToSlash(stem), "/subagents/"); isAgent && parent >= 0 {
		from.session, from.agentID = filepath.Base(stem[:parent]), id
		meta, _ := host.ReadFile(stem+".meta.json", maxMeta) // without it, the records name the type
		from.agent, from.startedBy = gjson.GetBytes(meta, "agentType").Str, gjson.GetBytes(meta, "toolUseId").Str
		if folder := filepath.Dir(stem); filepath.Base(filepath.Dir(folder)) == "workflows" {
			from.startedBy = filepath.Base(folder)
		}
	}
	return from
}

// setUsage gives the request the counts of a usage record.
func (r *Request) setUsage(u *usage) {
	// The split by lifetime can be missing or zero, so the total rules.
	r.CacheWrite1h = min(u.written1h, u.written)
	r.Input, r.CacheWrite5m, r.CacheRead, r.Output = u.input, u.written-r.CacheWrite1h, u.read, u.output
	r.Fast, r.USOnly, r.Searches = u.speed == "fast", u.geo == "us", u.searches
}

// keep returns a copy of s that outlives the row, cut to the longest path there is.
func keep(s, same string) string {
	if s == same {
		return same
	}
	return strings.Clone(s[:min(len(s), 4096)])
}
