package ledger

import (
	"cmp"
	"slices"
)

// Kind is a cause of use.
type Kind string

// The causes. They overlap, so their points do not add up to the total.
const (
	// LongContext is the reading of the cache beyond LongContextTokens.
	LongContext Kind = "long_context"
	// CacheRebuild is the writing of a prefix that could have been read. Its parts are the reasons.
	CacheRebuild Kind = "cache_rebuild"
	// OpeningContext is the context of a conversation's first request, written once and read again.
	OpeningContext Kind = "opening_context"
	// Agents is all the work of sub-agents. Its parts are their types.
	Agents Kind = "agents"
	// Model is what the next cheaper family would have saved. Its parts are the families that were used.
	Model Kind = "model"
	// UsedElsewhere is the points that no known request explains.
	UsedElsewhere Kind = Elsewhere
)

// The reasons for a CacheRebuild.
const (
	AfterBreak  = "break"
	AfterSwitch = "model_switch"
	NoReason    = "other"
)

const (
	// LongContextTokens is the context beyond which reading counts as LongContext.
	LongContextTokens = 100_000
	// LeanOpeningTokens is about what Claude Code's own prompt and tools take, which nobody can trim.
	LeanOpeningTokens = 20_000
)

// Findings says why the points of a query went.
type Findings struct {
	// Table has the sessions, and the total that the findings are a share of.
	Table
	// List has the causes that occurred, the largest first.
	List []Finding
}

// Part is a cause, or a piece of one.
type Part struct {
	Row
	// Saving is what the change that goes with the cause would have saved.
	Saving Row
	// Conversations counts the main conversations and the agents that it came from.
	Conversations int

	seen map[*conversation]bool
}

// Finding is a cause with its size and its evidence. Every list has its largest first.
type Finding struct {
	Kind Kind
	Part
	Parts    []Part
	Sessions []Row
	// FanOuts are the groups of agents that were started together. Their keys are their sessions.
	FanOuts []Part
	// Tokens is the largest context for LongContext, the largest lost prefix for
	// CacheRebuild, and the median opening for OpeningContext.
	Tokens int64
}

// finding is a Finding in the making.
type finding struct {
	whole          Part
	parts, fanOuts map[[2]string]*Part
	sessions       rows
	tokens         int64
}

func newFinding() *finding {
	return &finding{parts: map[[2]string]*Part{}, fanOuts: map[[2]string]*Part{}, sessions: rows{}}
}

// add counts an amount of a request toward the cause, and toward its part if that has a name.
func (f *finding) add(s *step, part string, amount, saving Row) {
	f.whole.count(s, &amount, &saving)
	f.sessions.ofSession(s.charged).addAt(s.charged, &amount)
	if part != "" {
		partOf(f.parts, part, "").count(s, &amount, &saving)
	}
}

// partOf returns the part with a key. The id tells apart those that share one.
func partOf(parts map[[2]string]*Part, key, id string) *Part {
	part := parts[[2]string{key, id}]
	if part == nil {
		part = &Part{Row: Row{Key: key}}
		parts[[2]string{key, id}] = part
	}
	return part
}

func (p *Part) count(s *step, amount, saving *Row) {
	p.addAt(s.charged, amount)
	p.Saving.add(saving)
	if p.seen == nil {
		p.seen = map[*conversation]bool{}
	}
	if !p.seen[s.conversation] {
		p.seen[s.conversation] = true
		p.Conversations++
	}
}

// Findings ranks the causes of the points that a query asks about. It ignores the query's By.
func (v *View) Findings(q Query) Findings {
	q.By = BySession
	t, d := v.tally(q), newDetector(v)
	// A conversation that goes on in the range can have begun long before it.
	t.each(t.since-learnSpan.Milliseconds(), func(c *charged) {
		t.add(c)
		d.take(c)
	})
	result := Findings{Table: t.table()}
	for kind, f := range d.finish() {
		if f.whole.Weight > 0 {
			result.List = append(result.List, Finding{
				Kind: kind, Part: f.whole, Tokens: f.tokens, Parts: result.ranked(f.parts), FanOuts: result.ranked(f.fanOuts),
				Sessions: slices.SortedStableFunc(slices.Values(f.sessions.list(v.now.Location())), result.larger),
			})
		}
	}
	if n := len(result.Rows); n > 0 && result.Rows[n-1].Requests == 0 {
		result.List = append(result.List, Finding{Kind: UsedElsewhere, Part: Part{Row: result.Rows[n-1]}})
	}
	slices.SortFunc(result.List, func(a, b Finding) int { return cmp.Or(result.larger(a.Row, b.Row), cmp.Compare(a.Kind, b.Kind)) })
	return result
}

func (t Table) ranked(parts map[[2]string]*Part) (list []Part) {
	for _, part := range parts {
		list = append(list, *part)
	}
	slices.SortFunc(list, func(a, b Part) int {
		return cmp.Or(t.larger(a.Row, b.Row), cmp.Compare(a.Key, b.Key), a.First.Compare(b.First))
	})
	return list
}
