package ledger

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger/rate"
	"github.com/glidepath/glidepath/internal/model"
)

// Teammate is the type of an agent that is a session of its own.
const Teammate = "teammate"

// conversation is a session's main conversation or one agent, on whatever models,
// as of its last request.
type conversation struct {
	// thread is that of its first request, and opening is that request's context.
	thread           *thread
	opening, context int64
	// cached is how much of the context was left in the cache.
	cached, at int64
	model      string
	// lifetime is how long the cache keeps what was last written.
	lifetime time.Duration
	// shorter is by how many tokens the context would be shorter under each of compactWindows.
	shorter [windowCount]int64
}

// step is a request in its conversation, which does not include it yet.
type step struct {
	*charged
	*threadFacts
}

func (e *entry) context() int64 { return e.written() + e.tokens[cacheRead] }

// written returns the tokens of the prompt that were not read from the cache.
func (e *entry) written() int64 {
	return e.tokens[input] + e.tokens[cacheWrite5m] + e.tokens[cacheWrite1h]
}

// reading returns the request as it would be with so many of its prompt's tokens
// read from the cache, and so many written.
func (s *step) reading(read, written int64) entry {
	e := *s.entry
	e.tokens[cacheRead] = read
	more := written - e.written()
	for _, kind := range []int{cacheWrite1h, cacheWrite5m, input} {
		fewer := min(max(-more, 0), e.tokens[kind])
		e.tokens[kind], more = e.tokens[kind]-fewer, more+fewer
	}
	if s.conversation.lifetime == time.Hour {
		e.tokens[cacheWrite1h] += more
	} else {
		e.tokens[cacheWrite5m] += more
	}
	return e
}

// read returns the price of some of the tokens that the request read.
func (c *charged) read(tokens int64) rate.Dollars {
	return c.dollars.OfReads(float64(tokens) / float64(max(c.tokens[cacheRead], 1)))
}

// less returns by how much the request would have been cheaper at another price.
func (c *charged) less(family rate.Family, dollars rate.Dollars) Row {
	return c.amountOf(c.dollars.Sum()-dollars.Sum(), c.weigh(c.family, c.dollars)-c.weigh(family, dollars))
}

// lessAs returns by how much the request would have been cheaper as another.
func (c *charged) lessAs(other entry) Row { return c.less(c.family, c.price.of(&other)) }

// A detector looks for the causes in requests, which it takes in order of time.
type detector struct {
	*View
	periods       []*period
	conversations map[[2]string]*conversation // by session and agent id
	known         map[*thread]*threadFacts
	cheaper       map[string]string // by family
}

// threadFacts is what all the requests of a thread share.
type threadFacts struct {
	conversation *conversation
	familyName   string
	// cheaper is the price on the next cheaper family, or nil if there is none.
	cheaper       *price
	cheaperFamily rate.Family
}

func newDetector(v *View, periods []*period) *detector {
	cheaper := map[string]string{}
	for _, family := range model.Families() {
		cheaper[family] = CheaperFamily(family)
	}
	return &detector{View: v, periods: periods, conversations: map[[2]string]*conversation{}, known: map[*thread]*threadFacts{}, cheaper: cheaper}
}

// CheaperFamily returns the next family whose list price is lower than a family's, or "".
func CheaperFamily(family string) string {
	families := model.Families()
	for _, other := range slices.Backward(families[:max(slices.Index(families, family), 0)]) {
		if priceOf(other, nil).short[output] < priceOf(family, nil).short[output] {
			return other
		}
	}
	return ""
}

func (d *detector) facts(t *thread) *threadFacts {
	facts := d.known[t]
	if facts != nil {
		return facts
	}
	key := [2]string{t.session, t.agentID}
	if t.isMixed() {
		key[1] = t.agent
	}
	if d.conversations[key] == nil {
		d.conversations[key] = &conversation{thread: t, lifetime: 5 * time.Minute}
	}
	facts = &threadFacts{conversation: d.conversations[key], familyName: model.Family(t.model)}
	if cheaper := d.cheaper[facts.familyName]; cheaper != "" {
		facts.cheaper, facts.cheaperFamily = d.price(cheaper), rate.FamilyOf(cheaper)
	}
	d.known[t] = facts
	return facts
}

// isMixed reports whether the thread can hold several agents. Old clients give agents no id.
func (t *thread) isMixed() bool { return t.agent != "" && t.agentID == "" }

// isSession reports whether the thread is a session's own, and not a sub-agent's.
func (t *thread) isSession() bool { return t.agent == "" || t.agent == Teammate }

func (d *detector) take(c *charged) {
	s := step{c, d.facts(c.thread)}
	// An advisor's request, say, has a context of its own.
	continues := c.options&extra == 0 && c.context() > 0
	var advised *finding
	for _, p := range d.periods {
		if !c.asked || c.at < p.since || c.at >= p.until {
			continue
		}
		p.add(c)
		if !c.counts {
			continue
		}
		p.findChoices(&s)
		p.findLong(&s)
		if continues {
			p.findOpening(&s)
			p.findRebuild(&s)
		}
		if p.advises {
			advised = p.long
		}
	}
	if continues {
		s.replay(advised)
		s.advance()
	}
}

// advance makes the request the last of its conversation.
func (s *step) advance() {
	last := s.conversation
	if last.opening == 0 {
		last.opening = s.context()
	}
	last.context, last.cached, last.at, last.model = s.context(), s.context()-s.tokens[input], s.at, s.model
	if s.tokens[cacheWrite1h] > 0 {
		last.lifetime = time.Hour
	} else if s.tokens[cacheWrite5m] > 0 {
		last.lifetime = 5 * time.Minute
	}
}

// findChoices counts what went to agents, and to a model that has a cheaper one.
func (p *period) findChoices(s *step) {
	if s.cheaper != nil {
		dollars := s.cheaper.of(s.entry)
		saving := s.less(s.cheaperFamily, dollars)
		if p.Limit.IsCap() { // which does not count the other family at all
			saving = s.amountOf(s.dollars.Sum()-dollars.Sum(), s.weigh(s.family, s.dollars))
		}
		p.models.add(s, s.familyName, saving)
		p.models.save(Option{Family: s.familyName}, saving)
		if s.agent != "" && s.agent != "fork" { // a fork always runs on its parent's model
			p.agents.save(Option{Key: s.agent, Family: s.familyName}, saving)
		}
	}
	if s.agent == "" {
		return
	}
	amount := s.amount(s.dollars)
	p.agents.add(s, s.agent, amount)
	if s.fanout != "" {
		fanOut := partOf(p.agents.fanOuts, s.session, s.fanout)
		fanOut.Project = s.project
		fanOut.count(s, &amount)
	}
}
