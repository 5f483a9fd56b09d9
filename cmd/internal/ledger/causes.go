package ledger

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger/rate"
	"github.com/glidepath/glidepath/internal/model"
)

// A prefix counts as lost from this many tokens, and from this share of the context before.
const (
	leastLost      = 2000
	leastLostShare = 0.05
)

// conversation is a session's main conversation or one agent, on whatever models,
// as of its last request.
type conversation struct {
	opening, context int64
	at               int64
	model            string
	// lifetime is how long the cache keeps what was last written.
	lifetime time.Duration
}

// step is a request in its conversation, which does not include it yet.
type step struct {
	*charged
	conversation *conversation
}

func (c *charged) context() int64 { return c.written() + c.tokens[cacheRead] }

// written returns the tokens of the prompt that were not read from the cache.
func (c *charged) written() int64 {
	return c.tokens[input] + c.tokens[cacheWrite5m] + c.tokens[cacheWrite1h]
}

// read returns the price of some of the tokens that the request read.
func (c *charged) read(tokens int64) rate.Dollars {
	return rate.Dollars{rate.Read: c.dollars[rate.Read] * float64(tokens) / float64(max(c.tokens[cacheRead], 1))}
}

// less returns by how much the request would have been cheaper at another price.
func (c *charged) less(family rate.Family, dollars rate.Dollars, share float64) Row {
	return c.amountOf(
		share*max(c.dollars.Sum()-dollars.Sum(), 0),
		share*max(c.weights.Of(c.family, c.dollars)-c.weights.Of(family, dollars), 0))
}

// A detector looks for the causes in requests, which it takes in order of time.
type detector struct {
	*View
	conversations map[[2]string]*conversation // by session and agent id
	known         map[*thread]*threadFacts
	cheaper       map[string]string // by family

	long, rebuilds, openings, agents, models *finding
}

// threadFacts is what all the requests of a thread share.
type threadFacts struct {
	conversation *conversation
	family       string
	// cheaper is the price on the next cheaper family, or nil if there is none.
	cheaper       *price
	cheaperFamily rate.Family
}

func newDetector(v *View) *detector {
	cheaper := map[string]string{}
	for _, family := range model.Families() {
		cheaper[family] = CheaperFamily(family)
	}
	return &detector{
		View: v, conversations: map[[2]string]*conversation{}, known: map[*thread]*threadFacts{}, cheaper: cheaper,
		long: newFinding(), rebuilds: newFinding(), openings: newFinding(), agents: newFinding(), models: newFinding(),
	}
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
	if t.agent != "" && t.agentID == "" { // old clients give agents no id
		key[1] = t.agent
	}
	if d.conversations[key] == nil {
		d.conversations[key] = &conversation{lifetime: 5 * time.Minute}
	}
	facts = &threadFacts{conversation: d.conversations[key], family: model.Family(t.model)}
	if cheaper := d.cheaper[facts.family]; cheaper != "" {
		facts.cheaper, facts.cheaperFamily = d.price(cheaper), rate.FamilyOf(cheaper)
	}
	d.known[t] = facts
	return facts
}

func (d *detector) take(c *charged) {
	if !c.counts {
		return
	}
	facts := d.facts(c.thread)
	s := step{c, facts.conversation}
	if c.asked {
		d.findChoices(&s, facts)
		if beyond := c.tokens[cacheRead] - LongContextTokens; beyond > 0 {
			amount := c.amount(c.read(beyond))
			d.long.add(&s, "", amount, amount)
			d.long.tokens = max(d.long.tokens, c.context())
		}
	}
	// An advisor's request, say, has a context of its own.
	if c.options&extra != 0 || c.context() == 0 {
		return
	}
	if c.asked {
		d.findOpening(&s)
		d.findRebuild(&s)
	}
	s.advance()
}

// advance makes the request the last of its conversation.
func (s *step) advance() {
	last := s.conversation
	if last.opening == 0 {
		last.opening = s.context()
	}
	last.context, last.at, last.model = s.context(), s.at, s.model
	if s.tokens[cacheWrite1h] > 0 {
		last.lifetime = time.Hour
	} else if s.tokens[cacheWrite5m] > 0 {
		last.lifetime = 5 * time.Minute
	}
}

// findChoices counts what went to agents, and to a model that has a cheaper one.
func (d *detector) findChoices(s *step, facts *threadFacts) {
	var saving Row
	if facts.cheaper != nil {
		dollars := dollarsOf(facts.cheaper, s.entry)
		saving = s.less(facts.cheaperFamily, dollars, 1)
		d.models.add(s, facts.family, saving, saving)
	}
	if s.agent == "" {
		return
	}
	amount := s.amount(s.dollars)
	d.agents.add(s, s.agent, amount, saving)
	if s.fanout != "" {
		fanOut := partOf(d.agents.fanOuts, s.session, s.fanout)
		fanOut.Project = s.project
		fanOut.count(s, &amount, &saving)
	}
}

func (d *detector) findOpening(s *step) {
	opening := s.conversation.opening
	price := s.read(min(opening, s.tokens[cacheRead]))
	if opening == 0 {
		opening, price = s.context(), s.dollars
		price[rate.Output] = 0
	}
	if price.Sum() == 0 {
		return
	}
	// A larger opening is a conversation that was inherited, which no set-up can trim.
	trimmed := float64(max(min(opening, LongContextTokens)-LeanOpeningTokens, 0)) / float64(opening)
	d.openings.add(s, "", s.amount(price), s.amountOf(trimmed*price.Sum(), trimmed*s.weights.Of(s.family, price)))
}

func (d *detector) findRebuild(s *step) {
	last := s.conversation
	lost := min(min(last.context, s.context())-s.tokens[cacheRead], s.written())
	// Agents without ids cannot be told apart, so one would seem to lose another's prefix.
	if lost < leastLost || float64(lost) < leastLostShare*float64(last.context) || s.agent != "" && s.agentID == "" {
		return
	}
	// Had the prefix been there, these tokens would have been read instead.
	warm, left := *s.entry, lost
	for _, kind := range []int{cacheWrite1h, cacheWrite5m, input} {
		moved := min(left, warm.tokens[kind])
		warm.tokens[kind], left = warm.tokens[kind]-moved, left-moved
	}
	warm.tokens[cacheRead] += lost
	dollars := dollarsOf(s.price, &warm)

	// A new conversation would still have written what was lost of the opening.
	reason, avoidable := NoReason, lost
	switch {
	case s.at-last.at > last.lifetime.Milliseconds():
		reason = AfterBreak
	case model.Bare(s.model) != model.Bare(last.model):
		reason = AfterSwitch
	}
	if reason != NoReason {
		avoidable = max(lost-max(last.opening-s.tokens[cacheRead], 0), 0)
	}
	d.rebuilds.add(s, reason, s.less(s.family, dollars, 1), s.less(s.family, dollars, float64(avoidable)/float64(lost)))
	d.rebuilds.tokens = max(d.rebuilds.tokens, lost)
}

// finish returns what was found of each cause.
func (d *detector) finish() map[Kind]*finding {
	var openings []int64
	for c := range d.openings.whole.seen {
		openings = append(openings, c.opening)
	}
	slices.Sort(openings)
	if len(openings) > 0 {
		d.openings.tokens = openings[len(openings)/2]
	}
	return map[Kind]*finding{LongContext: d.long, CacheRebuild: d.rebuilds, OpeningContext: d.openings, Agents: d.agents, Model: d.models}
}
