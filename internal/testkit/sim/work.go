package sim

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	opus   = "claude-opus-5-6"
	sonnet = "claude-sonnet-5-6"
)

// habit is how a project is worked on. The counts of tokens are means for a request.
type habit struct {
	project, model          string
	opening, growth, output float64
	// requests is the mean length of a session, and agents how many it starts at once.
	requests, agents int
	titles           []string
}

func habits() []habit {
	return []habit{
		{"api", opus, 38_000, 1800, 250, 190, 0, []string{"Move billing to the new ledger", "Find the flaky retry test", "Split the orders service", "Speed up the search index"}},
		{"docs", sonnet, 22_000, 900, 2200, 60, 0, []string{"Rewrite the quick start", "Translate the manual"}},
		{"web", opus, 31_000, 2500, 900, 30, 3, []string{"Audit the forms for accessibility", "Upgrade the router", "Add a dark theme"}},
	}
}

// work returns the requests of both machines, in order of time.
func work(random *rand.Rand, o Options, start time.Time) (requests []Request) {
	between := func(day, from, to int) time.Time {
		return start.AddDate(0, 0, day).Add(time.Duration(from)*time.Hour + time.Duration(random.IntN((to-from)*3600))*time.Second)
	}
	for day := range o.Days {
		for _, h := range habits() {
			for range 1 + random.IntN(2) {
				requests = append(requests, h.session(random, between(day, 1, 8))...)
			}
		}
		other := habits()[random.IntN(3)]
		other.project = Elsewhere
		at := []time.Time{between(day, 1, 8), between(day, 13, 19)}[random.IntN(2)]
		if session := other.session(random, at); !o.Alone {
			requests = append(requests, session...)
		}
	}
	slices.SortStableFunc(requests, func(a, b Request) int { return a.At.Compare(b.At) })
	return requests
}

func (h habit) session(random *rand.Rand, at time.Time) []Request {
	first := Request{
		At: at, Project: h.project, Model: h.model, Title: h.titles[random.IntN(len(h.titles))],
		Session: fmt.Sprintf("%08x-0000-4000-8000-%012x", random.Uint32(), random.Uint32()),
	}
	requests := h.conversation(random, first, h.requests/2+random.IntN(h.requests))
	first.At = requests[len(requests)/3].At
	for range h.agents {
		first.Agent, first.AgentID = []string{"Explore", "general-purpose"}[random.IntN(2)], fmt.Sprintf("a%016x", random.Uint64())
		requests = append(requests, h.conversation(random, first, 4+random.IntN(10))...)
	}
	return requests
}

// conversation returns requests whose context grows. Now and then a long break loses the cache.
func (h habit) conversation(random *rand.Rand, r Request, count int) (requests []Request) {
	r.Input, r.Written = 3, int64(h.opening)
	for range count {
		r.Output = int64(h.output * random.ExpFloat64())
		requests = append(requests, r)
		r.At = r.At.Add(time.Duration(10_000+random.IntN(60_000)) * time.Millisecond)
		r.CacheRead, r.Written = r.CacheRead+r.Written, int64(h.growth*random.ExpFloat64())
		if r.Agent == "" && random.IntN(250) == 0 {
			r.At, r.CacheRead, r.Written = r.At.Add(70*time.Minute), 0, r.CacheRead+r.Written
		}
	}
	return requests
}

// Transcripts returns this machine's, by their paths under a Claude Code config
// folder. A project's folder is its name after root.
func (w World) Transcripts(configDir, root string) map[string][]byte {
	files := map[string][]byte{}
	for i, r := range w.Requests {
		if r.Project == Elsewhere {
			continue
		}
		path := filepath.Join(configDir, "projects", r.Project, r.Session+".jsonl")
		if r.Agent != "" {
			path = filepath.Join(configDir, "projects", r.Project, r.Session, "subagents", "agent-"+r.AgentID+".jsonl")
		} else if files[path] == nil {
			files[path] = fmt.Appendf(nil, `{"type":"ai-title","aiTitle":%q,"sessionId":%q}`+"\n", r.Title, r.Session)
		}
		files[path] = append(files[path], '{')
		if r.Headless {
			files[path] = append(files[path], `"entrypoint":"sdk-cli",`...)
		}
		files[path] = fmt.Appendf(files[path], `"type":"assistant","timestamp":%q,"cwd":%q,"sessionId":%q,"attributionAgent":%q,"requestId":"r%d","message":{"id":"m%[5]d","model":%q,`+
			`"usage":{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_creation":{"ephemeral_1h_input_tokens":%[8]d},"cache_read_input_tokens":%d,"output_tokens":%d}}}`+"\n",
			r.At.UTC().Format(time.RFC3339Nano), root+r.Project, r.Session, r.Agent, i, r.Model, r.Input, r.Written, r.CacheRead, r.Output)
	}
	return files
}

// Write writes the Transcripts.
func (w World) Write(configDir, root string) (err error) {
	for path, rows := range w.Transcripts(configDir, root) {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, rows, 0o600))
	}
	return err
}
