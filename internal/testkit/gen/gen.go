// Package gen writes made-up transcripts of any size whose totals are known.
//
// They have the shape of real ones: a reply is written once for each of its
// blocks, and most bytes are tool results.
package gen

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Options say what to write. The same options give the same files.
type Options struct {
	// Bytes is the size of the sessions' own files together. Three agents a session add a fifth.
	Bytes    int64
	Sessions int // 1 if it is 0
	Agents   int // in each session
	// The sessions follow each other through the Span that ends at End.
	Span time.Duration
	End  time.Time
	Seed uint64
}

// Totals counts each request once.
type Totals struct {
	Requests   int64 `json:"requests"`
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheWrite int64 `json:"cache_write"`
	CacheRead  int64 `json:"cache_read"`
}

// Truth is what was written.
type Truth struct {
	Totals
	// By has the totals by "project", "session", "model", "agent" and UTC "day", then by key.
	By    map[string]map[string]Totals
	Files int
	Bytes int64
	// Transcript and Session are the last session's file and id, and Context is its fill.
	Transcript, Session string
	Context             int64
}

func (t Totals) plus(other Totals) Totals {
	return Totals{t.Requests + other.Requests, t.Input + other.Input, t.Output + other.Output, t.CacheWrite + other.CacheWrite, t.CacheRead + other.CacheRead}
}

func (t *Truth) count(request Totals, keys map[string]string) {
	t.Totals = t.plus(request)
	for by, key := range keys {
		if t.By[by] == nil {
			t.By[by] = map[string]Totals{}
		}
		t.By[by][key] = t.By[by][key].plus(request)
	}
}

type generator struct {
	*rand.Rand
	truth  Truth
	corpus []string // rows like source code, escaped for JSON
}

// Write fills a Claude Code config folder with transcripts.
func Write(configDir string, o Options) (Truth, error) {
	g := &generator{Rand: rand.New(rand.NewPCG(o.Seed, 0)), truth: Truth{By: map[string]map[string]Totals{}}}
	words := strings.Fields(`func return if err != nil { } := range ctx context.Context "usage" "retry" fmt.Errorf("read: %w", <div> path\to → héllo for select case default struct type string int64 // note handler request`)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for i := range 4096 {
		var row strings.Builder
		for range 3 + g.IntN(9) {
			row.WriteString(g.pick(words...) + " ")
		}
		g.corpus = append(g.corpus, fmt.Sprintf(`%4d\t%s\n`, i, escape.Replace(row.String())))
	}
	sessions := cmp.Or(o.Sessions, 1)
	length := o.Span / time.Duration(sessions)
	for i := range sessions {
		main := file{
			session: g.uuid(), project: fmt.Sprintf("/home/dev/proj%d", i%12),
			model: []string{"claude-opus-4-6", "claude-opus-4-6", "claude-sonnet-4-6"}[i%3],
			size:  o.Bytes / int64(sessions), start: o.End.Add(length*time.Duration(i) - o.Span), length: length,
		}
		if err := g.session(filepath.Join(configDir, "projects", strings.ReplaceAll(main.project, "/", "-")), main, o.Agents); err != nil {
			return Truth{}, err
		}
	}
	return g.truth, nil
}

func (g *generator) session(dir string, main file, agents int) error {
	g.truth.Session, g.truth.Transcript = main.session, filepath.Join(dir, main.session+".jsonl")
	if err := g.write(g.truth.Transcript, main); err != nil {
		return err
	}
	for i := range agents {
		agent := main
		agent.agentID, agent.agent = fmt.Sprintf("a%016x", g.Uint64()), []string{"Explore", "general-purpose"}[i%2]
		agent.model = []string{"claude-haiku-4-5-20251001", "claude-sonnet-4-6"}[i%2]
		agent.size, agent.start, agent.length = min(main.size/16, 1e6), main.start.Add(main.length/4), main.length/4
		stem := filepath.Join(dir, main.session, "subagents", "agent-"+agent.agentID)
		if err := g.write(stem+".jsonl", agent); err != nil {
			return err
		}
		if err := os.WriteFile(stem+".meta.json", fmt.Appendf(nil, `{"agentType":%q}`, agent.agent), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (g *generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g *generator) id(length int) string {
	const letters = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz123456789"
	id := make([]byte, length)
	for i := range id {
		id[i] = letters[g.IntN(len(letters))]
	}
	return string(id)
}

func (g *generator) uuid() string {
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", g.Uint32(), g.IntN(1<<16), g.IntN(1<<12), g.IntN(1<<12), g.Int64N(1<<48))
}

func (g *generator) text(length int) string {
	var text strings.Builder
	for text.Grow(length + 128); text.Len() < length; {
		text.WriteString(g.pick(g.corpus...))
	}
	return text.String()
}
