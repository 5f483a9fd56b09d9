package transcript

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Request is one copy of one call to a model. The client writes a reply several
// times, also into other files: of the copies with one ID, count only the one
// with the highest [Request.Rank].
type Request struct {
	ID    string
	At    time.Time
	Model string

	Session string
	// Project is the folder that the request's transcript started in.
	Project string
	// Agent is the type of the sub-agent, or "" in the main thread. AgentID tells
	// one sub-agent from another.
	Agent, AgentID string

	Input, CacheWrite5m, CacheWrite1h, CacheRead, Output int64
	// Fast and USOnly are options that raise the price.
	Fast, USOnly bool

	forked bool
}

// Rank orders the copies of a request. The one with the most output is the
// finished one. Among equals, the original outranks what a fork repeats.
func (r Request) Rank() int64 {
	rank := r.Output << 2
	if !r.forked {
		rank |= 2
	}
	if r.Agent == "" {
		rank |= 1
	}
	return rank
}

// origin is what a transcript's place on disk says about the requests in it.
type origin struct {
	session, agent, agentID string
	modTime                 time.Time
}

// originOf knows <session>.jsonl and <session>/subagents/…/agent-<id>.jsonl.
func originOf(file File) origin {
	stem := strings.TrimSuffix(file.Path, ".jsonl")
	from := origin{session: filepath.Base(stem), modTime: file.ModTime}
	id, isAgent := strings.CutPrefix(from.session, "agent-")
	if parent := strings.LastIndex(filepath.ToSlash(stem), "/subagents/"); isAgent && parent >= 0 {
		from.session, from.agentID = filepath.Base(stem[:parent]), id
		if info, err := os.Stat(stem + ".meta.json"); err == nil && info.Mode().IsRegular() && info.Size() <= maxLine {
			meta, _ := os.ReadFile(stem + ".meta.json") // without it, the records name the type
			from.agent = gjson.GetBytes(meta, "agentType").Str
		}
	}
	return from
}

// request turns a reply into a Request whose strings are its own, or shared with
// the request before it.
func (r *record) request(from origin, before *Request) Request {
	// The split by lifetime can be missing or zero, so the total rules.
	written1h := min(r.usage.written1h, r.usage.written)
	request := Request{
		ID:      keep(cmp.Or(r.id, r.requestID, r.uuid), before.ID),
		At:      r.at(),
		Model:   keep(r.model, before.Model),
		Session: keep(cmp.Or(r.session, from.session), before.Session),
		forked:  r.forked,

		Input: r.usage.input, CacheRead: r.usage.read, Output: r.usage.output,
		CacheWrite5m: r.usage.written - written1h, CacheWrite1h: written1h,
		Fast: r.usage.speed == "fast", USOnly: r.usage.geo == "us",
	}
	if request.At.Unix() <= 0 {
		request.At = from.modTime.UTC()
	}
	if r.sidechain || from.agentID != "" {
		request.Agent = keep(cmp.Or(from.agent, r.agentType, "subagent"), before.Agent)
		request.AgentID = keep(cmp.Or(from.agentID, r.agentID), before.AgentID)
	}
	return request
}

// keep returns a copy of s that outlives the line, cut to the longest path there is.
func keep(s, same string) string {
	if s == same {
		return same
	}
	return strings.Clone(s[:min(len(s), 4096)])
}
