package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/inventory"
)

// Kind is a cause of use.
type Kind string

// The causes. They overlap, so their points do not add up to the total.
const (
	// LongContext is the reading of the cache beyond LongContextTokens. Each of its
	// changes is a value of Claude Code's autoCompactWindow, in Tokens.
	LongContext Kind = "long_context"
	// CacheRebuild is the writing of a prefix that could have been read. Its parts
	// are the reasons, and its changes are named for the reason that they remove.
	CacheRebuild Kind = "cache_rebuild"
	// OpeningContext is the context of a conversation's first request, written once
	// and read again. Its parts and its changes are those of the inventory.
	OpeningContext Kind = "opening_context"
	// Agents is all the work of sub-agents. Its parts are their types, and a change
	// moves one type off one Family.
	Agents Kind = "agents"
	// Model is what the next cheaper family would have saved. Its parts and its
	// changes are the families that were used.
	Model Kind = "model"
	// UsedElsewhere is the points that no known request explains.
	UsedElsewhere Kind = Elsewhere
)

// IsWaste reports whether a cause can be lessened with the same work done as well.
func (k Kind) IsWaste() bool { return k == LongContext || k == CacheRebuild || k == OpeningContext }

// Findings says why the points of a query went.
type Findings struct {
	// Table has the sessions, and the total that the findings are a share of.
	Table
	// List has the causes that occurred, now or a week earlier. Waste comes first,
	// then the trades, each with the largest saving first, and then use elsewhere.
	List []Finding
	// Earlier is the Table of the same range a week earlier. It is nil if nothing is known of
	// that time, and for a query of all time or of one session.
	Earlier *Table
}

// Part is a cause, or a piece of one.
type Part struct {
	Row
	// Conversations counts the main conversations and the agents that it came from.
	Conversations int
	// Item is set for a part of the opening context, and Unused if that is one that
	// the model can call, and did not in the four weeks before the range's end.
	Item   inventory.Part
	Unused bool

	seen map[*conversation]bool
}

// Option is something that the user can change. Which fields are set depends on the Kind.
type Option struct {
	Key, Family string
	Tokens      int64
	Item        inventory.Kind
}

// Change is an Option with what it would have saved, less what it would have cost.
type Change struct {
	Option
	Saving Row
}

// Finding is a cause with its size and its evidence. Every list has its largest first.
type Finding struct {
	Kind Kind
	Part
	// Changes are those to make, together, and Saving is their sum. There are none
	// if nothing would have saved more than it cost.
	Changes []Change
	Saving  Row
	// Earlier is the cause's size in Findings.Earlier.
	Earlier  Row
	Parts    []Part
	Sessions []Row
	// FanOuts are the groups of agents that were started together. Their keys are their sessions.
	FanOuts []Part
	// Tokens is the largest context for LongContext, the largest lost prefix for
	// CacheRebuild, and the median size for OpeningContext.
	Tokens int64
}

// finding is a Finding in the making.
type finding struct {
	whole          Part
	parts, fanOuts map[[2]string]*Part
	savings        map[Option]*Row
	sessions       rows
	tokens         int64
}

func newFinding() *finding {
	return &finding{parts: map[[2]string]*Part{}, fanOuts: map[[2]string]*Part{}, savings: map[Option]*Row{}, sessions: rows{}}
}

// add counts an amount of a request toward the cause, and toward its part if that has a name.
func (f *finding) add(s *step, part string, amount Row) {
	f.whole.count(s, &amount)
	f.sessions.ofSession(s.charged).addAt(s.charged, &amount)
	if part != "" {
		partOf(f.parts, part, "").count(s, &amount)
	}
}

// save counts what an option would have saved on a request. That is below 0 where it would have cost more.
func (f *finding) save(option Option, amount Row) {
	sum := f.savings[option]
	if sum == nil {
		sum = &Row{}
		f.savings[option] = sum
	}
	sum.add(&amount)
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

func (p *Part) count(s *step, amount *Row) {
	p.addAt(s.charged, amount)
	if p.seen == nil {
		p.seen = map[*conversation]bool{}
	}
	if !p.seen[s.conversation] {
		p.seen[s.conversation] = true
		p.Conversations++
	}
}

// A period is a range of time, with what has been found in it.
type period struct {
	*tally
	long, rebuilds, openings, agents, models *finding
	// openingOf has what each conversation's opening context took.
	openingOf map[*conversation]*Row
	// advises is false for the week before, of which only the sizes are wanted.
	advises bool
}

func (v *View) newPeriod(q Query) *period {
	return &period{
		tally: v.tally(q), openingOf: map[*conversation]*Row{},
		long: newFinding(), rebuilds: newFinding(), openings: newFinding(), agents: newFinding(), models: newFinding(),
	}
}

// Findings ranks the causes of the points that a query asks about. It ignores the query's By.
func (v *View) Findings(q Query) Findings {
	q.By = BySession
	before, both := q, q
	compared := !q.Since.IsZero() && q.Session == ""
	if compared {
		// A range that is still open is compared with as much of the week before.
		end := v.now
		if !q.Until.IsZero() && q.Until.Before(end) {
			end = q.Until
		}
		before.Since, before.Until = v.weekBefore(q.Since), v.weekBefore(end)
		both.Since = before.Since
	}
	all := v.tally(both) // first, so that the readings are gone through once for both periods
	periods := []*period{v.newPeriod(q)}
	periods[0].advises = true
	if compared {
		periods = append(periods, v.newPeriod(before))
	}
	// A conversation that goes on in the range can have begun long before it.
	d := newDetector(v, periods)
	all.each(min(all.since, periods[0].since-learnSpan.Milliseconds()), d.take)

	result, now := Findings{Table: periods[0].table()}, periods[0]
	now.nameOpening()
	found, earlier := now.list(result.Table), map[Kind]Finding{}
	if compared {
		if table := periods[1].table(); table.Total.Requests > 0 {
			result.Earlier, earlier = &table, periods[1].list(table)
		}
	}
	for _, kind := range []Kind{LongContext, CacheRebuild, OpeningContext, Agents, Model, UsedElsewhere} {
		f, occurs := found[kind]
		if was, occurred := earlier[kind]; occurs || occurred && len(result.Rows) > 0 {
			f.Kind, f.Earlier = kind, was.Row
			result.List = append(result.List, f)
		}
	}
	slices.SortStableFunc(result.List, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Kind.rank(), b.Kind.rank()), result.larger(a.Saving, b.Saving), result.larger(a.Row, b.Row))
	})
	return result
}

func (v *View) weekBefore(t time.Time) time.Time { return t.In(v.now.Location()).AddDate(0, 0, -7) }

func (k Kind) rank() int {
	switch {
	case k.IsWaste():
		return 0
	case k == UsedElsewhere:
		return 2
	}
	return 1
}

// list returns the causes that occurred in the period, whose table is given.
func (p *period) list(table Table) map[Kind]Finding {
	found := map[Kind]Finding{}
	for kind, f := range map[Kind]*finding{LongContext: p.long, CacheRebuild: p.rebuilds, OpeningContext: p.openings, Agents: p.agents, Model: p.models} {
		one := Finding{
			Part: f.whole, Tokens: f.tokens, Parts: table.ranked(f.parts), FanOuts: table.ranked(f.fanOuts), Changes: table.best(kind, f.savings),
			Sessions: slices.SortedStableFunc(slices.Values(f.sessions.list(p.now.Location())), table.larger),
		}
		for _, change := range one.Changes {
			one.Saving.add(&change.Saving)
		}
		if f.whole.Weight > 0 {
			found[kind] = one
		}
	}
	if n := len(table.Rows); n > 0 && table.Rows[n-1].Requests == 0 {
		found[UsedElsewhere] = Finding{Part: Part{Row: table.Rows[n-1]}}
	}
	return found
}

// best returns the changes to advise. Those of the opening context add up, so
// several are named. The others are alternatives.
func (t Table) best(kind Kind, savings map[Option]*Row) (changes []Change) {
	// A compaction's cost is partly assumed, so a gain under this percent of the total could be a loss.
	least, most := 0.0, 1
	switch kind {
	case LongContext:
		least = 1
	case OpeningContext:
		most = 4
	default:
	}
	for option, saving := range savings {
		if t.Share(*saving) > least {
			changes = append(changes, Change{option, *saving})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(t.larger(a.Saving, b.Saving), cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Family, b.Family))
	})
	// A change that adds under a twentieth to the best one is not worth the reader's time.
	changes = changes[:min(len(changes), most)]
	for len(changes) > 1 && 20*t.Share(changes[len(changes)-1].Saving) < t.Share(changes[0].Saving) {
		changes = changes[:len(changes)-1]
	}
	return changes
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
