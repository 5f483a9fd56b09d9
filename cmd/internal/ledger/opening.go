package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/cmd/internal/inventory"
	"github.com/glidepath/glidepath/cmd/internal/ledger/rate"
)

const (
	// LeanOpeningTokens is about what Claude Code's own prompt and tools take, which nobody can trim.
	LeanOpeningTokens = 20_000
	// LeanMemoryTokens is about 200 rows of text, the length to which Claude Code's manual says to keep a CLAUDE.md.
	LeanMemoryTokens = 2500
)

func (p *period) findOpening(s *step) {
	price := s.read(min(s.conversation.opening, s.tokens[cacheRead]))
	if s.conversation.opening == 0 {
		price = s.dollars
		price[rate.Output] = 0
	}
	if price.Sum() == 0 {
		return
	}
	amount := s.amount(price)
	p.openings.add(s, "", amount)
	if p.openingOf[s.conversation] == nil {
		p.openingOf[s.conversation] = &Row{}
	}
	p.openingOf[s.conversation].addAt(s.charged, &amount)
}

// nameOpening divides what the opening contexts took among their parts, and works
// out what removing each would have saved. Where no part is known, the one change
// is to open with LeanOpeningTokens.
func (p *period) nameOpening() {
	// Sums of fractions depend on their order.
	conversations := slices.SortedFunc(maps.Keys(p.openingOf), func(a, b *conversation) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.thread.session, b.thread.session), cmp.Compare(a.thread.agentID, b.thread.agentID))
	})
	var (
		sizes       []int64
		lean        Row
		inventories = map[string][]inventory.Part{}
		isUnused    = p.unusedParts()
	)
	for _, c := range conversations {
		sizes = append(sizes, c.opening)
		// A larger first request holds an inherited conversation, which no set-up can trim.
		lean.add(new(p.openingOf[c].Times(float64(max(min(c.opening, LongContextTokens)-LeanOpeningTokens, 0)) / float64(c.opening))))
		// A sub-agent gets only some of the parts, and another machine has its own.
		if project := c.thread.project; c.thread.isSession() && c.thread.machine == "" {
			if _, loaded := inventories[project]; !loaded {
				inventories[project] = inventory.Of(p.ledger.env, project)
			}
			p.divideOpening(c, inventories[project], isUnused)
		}
	}
	if len(sizes) > 0 {
		slices.Sort(sizes)
		p.openings.tokens = sizes[len(sizes)/2]
	}
	if len(p.openings.parts) == 0 {
		p.openings.save(Option{Tokens: LeanOpeningTokens}, lean)
	}
}

func (p *period) divideOpening(c *conversation, items []inventory.Part, isUnused func(inventory.Part) bool) {
	var listed int64
	for _, item := range items {
		listed += item.Tokens
	}
	// The sizes are the client's estimates, and can come to more than the request had.
	share := func(tokens int64) Row { return p.openingOf[c].Times(float64(tokens) / float64(max(c.opening, listed))) }
	for _, item := range items {
		if c.at < item.Since.UnixMilli() {
			continue
		}
		part := partOf(p.openings.parts, item.Name, string(item.Kind))
		if part.Conversations == 0 {
			part.Unused = isUnused(item)
		}
		part.Item = item
		part.Conversations++
		part.add(new(share(item.Tokens)))
		switch option := (Option{Key: item.Name, Item: item.Kind}); {
		case part.Unused:
			p.openings.save(option, share(item.Tokens))
		case item.Kind == inventory.Memory && item.Tokens > 2*LeanMemoryTokens:
			p.openings.save(option, share(item.Tokens-LeanMemoryTokens))
		}
	}
}

// unusedParts returns a function that reports whether the model could have called a
// part, and no transcript on this machine has done so since learnSpan before the period's end.
func (p *period) unusedParts() func(inventory.Part) bool {
	var used []string
	since := min(p.since, min(p.until, p.now.UnixMilli())-learnSpan.Milliseconds())
	p.db.each("SELECT name FROM uses WHERE at >= ?", func(row *sqlite3.Stmt) { used = append(used, strings.ToLower(row.ColumnText(0))) }, since)
	for _, t := range p.threads {
		if t.agent != "" {
			used = append(used, "agent:"+strings.ToLower(t.agent))
		}
	}
	slices.Sort(used)
	used = slices.Compact(used)
	return func(item inventory.Part) bool {
		name := strings.ToLower(item.Name)
		switch item.Kind {
		case inventory.Server, inventory.Skill, inventory.Agent:
			kind := string(item.Kind) + ":"
			return !slices.Contains(used, kind+name) && !slices.Contains(used, kind+strings.ToLower(item.ID))
		case inventory.Plugin: // glidepath's own is at work without being called
			return name != "glidepath" && !slices.ContainsFunc(used, func(use string) bool {
				return strings.Contains(use, ":"+name+":") || strings.HasPrefix(use, "mcp:plugin_"+name+"_")
			})
		default:
			return false
		}
	}
}

// Times returns the row with its amounts multiplied.
func (r Row) Times(factor float64) Row {
	r.Cost, r.Weight, r.Points, r.Guessed = factor*r.Cost, factor*r.Weight, factor*r.Points, factor*r.Guessed
	return r
}
