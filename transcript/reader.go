package transcript

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxBlocks is how many rows of one reply recall looks back over.
const maxBlocks = 64

// A reader turns the replies of one transcript into the requests of a batch.
type reader struct {
	origin
	batch      *Batch
	main, side run               // the latest reply of the main thread, and of any agent
	agentTypes map[string]string // by the tool call that named them
}

// recall takes up the reply that an earlier scan ended in, whose next row may follow.
func (t *reader) recall(file io.ReaderAt, offset int64) error {
	var records []record
	err := backwards(file, offset, func(row []byte) bool {
		r := parse(slices.Clone(row))
		if !r.isReply() {
			return true
		}
		records = append(records, r)
		return r.id == records[0].id && len(records) < maxBlocks
	})
	batch := t.batch
	t.batch = &Batch{Cursor: batch.Cursor} // those requests have been sent already
	for _, r := range slices.Backward(records) {
		t.read(&r)
	}
	t.batch = batch
	return err
}

// read adds all that a reply charges for. The strings of a request are its own,
// or shared with the request before it.
func (t *reader) read(r *record) {
	latest := &t.main
	if r.sidechain {
		latest = &t.side
	}
	before := &latest.request
	reply, extras := r.usage.charges()
	request := Request{
		At:        r.at(),
		Model:     keep(r.model, before.Model),
		Session:   keep(cmp.Or(r.session, t.session), before.Session),
		Project:   t.batch.Cursor.Project,
		Headless:  r.entrypoint == "sdk-cli",
		CacheMiss: keep(r.cacheMiss, before.CacheMiss),
		repeated:  r.repeated,
	}
	request.setUsage(&reply)
	if request.At.Unix() <= 0 {
		request.At = t.modTime.UTC()
	}
	if r.sidechain || t.agentID != "" {
		request.Agent = keep(cmp.Or(t.agent, r.agentType, t.agentTypes[r.agentCall], "subagent"), before.Agent)
		request.AgentID = keep(cmp.Or(t.agentID, r.agentID), before.AgentID)
		note(&t.batch.StartedBy, request.AgentID, cmp.Or(t.startedBy, r.agentCall))
	} else if r.isTeammate() {
		request.Agent, request.AgentID, request.teammate = "teammate", request.Session, true
	}
	beforeID, beforeMiss := before.ID, before.CacheMiss
	latest.identify(r, &request, t.batch)
	if request.ID == "" {
		return
	}
	if request.ID == beforeID && request.CacheMiss == "" { // not every row of a reply repeats it
		request.CacheMiss, latest.request.CacheMiss = beforeMiss, beforeMiss
	}
	t.batch.add(request)
	for i, usage := range extras {
		extra := request
		extra.setUsage(&usage)
		extra.ID, extra.Extra = request.ID+"#"+strconv.Itoa(i), true
		extra.Model = keep(cmp.Or(usage.model, request.Model), request.Model)
		t.batch.add(extra)
	}
	for _, call := range r.calls {
		note(&t.batch.Calls, call.id, request.ID)
		note(&t.agentTypes, call.id, call.agentType)
	}
	for _, skill := range r.skills {
		t.batch.use("skill", skill, request.At)
	}
	for _, server := range r.servers {
		t.batch.use("mcp", server, request.At)
	}
}

// use notes that something was used at a time.
func (b *Batch) use(kind, name string, at time.Time) {
	const longest = 256 // bytes
	if name == "" || len(name) > longest {
		return
	}
	if b.Used == nil {
		b.Used = map[string]time.Time{}
	}
	if key := kind + ":" + name; at.After(b.Used[key]) {
		b.Used[key] = at
	}
}

// note puts copies of a key and a value into a map, unless one of them is empty.
func note(into *map[string]string, key, value string) {
	if key == "" || value == "" || (*into)[key] == value {
		return
	}
	if *into == nil {
		*into = map[string]string{}
	}
	(*into)[strings.Clone(key)] = keep(value, "")
}

// add folds the copies that follow each other, one for each block of a reply.
func (b *Batch) add(request Request) {
	switch last := len(b.Requests) - 1; {
	case last < 0 || b.Requests[last].ID != request.ID:
		b.Requests = append(b.Requests, request)
	case request.Rank() >= b.Requests[last].Rank():
		b.Requests[last] = request
	}
}
