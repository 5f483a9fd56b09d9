package ledger

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger/rate"
	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/usage"
)

const (
	// An agent that made a request within quiet may still be running, and one that
	// started within lifetime of the span's start may be cut off by it.
	quiet    = 5 * time.Minute
	lifetime = time.Hour
	// minAgents is how many it takes to replace a default.
	minAgents = 5
)

// learn stores the rate and the costs of agents, where the hooks read them.
func (v *View) learn() error {
	store := v.ledger.store
	stored := profile.Load(store)
	learned := profile.Profile{Plan: stored.Plan}
	for _, limit := range v.limits() {
		t := v.tally(Query{Limit: limit, Since: v.now.Add(-learnSpan)})
		timeline := t.accounts[store.Account.Key]
		learned.Learned = append(learned.Learned, t.agentCosts(timeline.Moved)...)
		if scale, known := timeline.Scale(t.since); known {
			if learned.Scales == nil {
				learned.Scales, learned.Rates = map[usage.Key]float64{}, v.rates(timeline.weights)
			}
			learned.Scales[limit] = rounded(scale)
		}
	}
	if v.db.err != nil || reflect.DeepEqual(learned, stored) {
		return v.db.err
	}
	return profile.Save(store, learned)
}

// limits returns the limits that the account has readings of.
func (v *View) limits() (limits []usage.Key) {
	for after := ""; ; {
		next := v.db.texts("SELECT key FROM readings WHERE account = ? AND key > ? ORDER BY key LIMIT 1", v.ledger.store.Account.Key, after)
		if len(next) == 0 {
			return limits
		}
		limits, after = append(limits, usage.Key(next[0])), next[0]
	}
}

// rounded keeps four digits, so that the profile stays small and seldom changes.
func rounded(n float64) float64 {
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 4, 64), 64)
	return n
}

// agentCosts returns the mean points of an agent by type and by model family. A
// swarm costs the sum of its agents, so the mean is right where a median is low.
// Requests after the limit last moved have yet to get their points.
func (t *tally) agentCosts(moved int64) (learned []profile.Estimate) {
	var order []*thread
	agents := map[*thread]*Row{}
	t.each(t.since, func(c *charged) {
		if !c.asked || !c.counts || c.agent == "" || c.options&extra != 0 {
			return
		}
		if agents[c.thread] == nil {
			agents[c.thread], order = &Row{}, append(order, c.thread)
		}
		agents[c.thread].addAt(c, new(c.amount(c.dollars)))
	})

	earliest, latest := t.Since.Add(lifetime), time.UnixMilli(min(moved, t.now.Add(-quiet).UnixMilli()))
	sums := map[profile.Estimate]profile.Estimate{}
	for _, agent := range order {
		row := agents[agent]
		if row.Unmetered > 0 || row.Last.After(latest) || row.First.Before(earliest) {
			continue
		}
		groups := []profile.Estimate{{}, {Type: agent.agent}}
		if family := model.Family(agent.model); family != "" {
			groups = append(groups, profile.Estimate{Family: family}, profile.Estimate{Type: agent.agent, Family: family})
		}
		for _, kind := range groups {
			sums[kind] = profile.Estimate{Points: sums[kind].Points + row.Points, Agents: sums[kind].Agents + 1}
		}
	}
	for kind, sum := range sums {
		kind.Limit, kind.Agents, kind.Points = t.Limit, sum.Agents, rounded(sum.Points/float64(sum.Agents))
		if kind.Agents >= minAgents && kind.Points >= 1e-4 {
			learned = append(learned, kind)
		}
	}
	slices.SortFunc(learned, func(a, b profile.Estimate) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Family, b.Family))
	})
	return learned
}

// tokenSum adds up the tokens of some requests.
type tokenSum struct {
	tokens   [kinds]float64
	requests float64
}

func (s *tokenSum) add(e *entry) {
	for kind, count := range e.tokens {
		s.tokens[kind] += float64(count)
	}
	s.requests++
}

// rates returns the weight of tokens on each family's newest model, and on each
// model in recent use that has another price.
func (v *View) rates(weights *rate.Weights) map[string]profile.Rate {
	var all tokenSum
	byFamily, used := map[rate.Family]*tokenSum{}, map[string]bool{}
	v.requests(v.learnSince(), endOfTime, func(r *request) {
		if r.account != v.ledger.store.Account.Key || r.free {
			return
		}
		used[r.model] = true
		if r.agent != "" {
			byFamily[r.family] = cmp.Or(byFamily[r.family], &tokenSum{})
			byFamily[r.family].add(r.entry)
			all.add(r.entry)
		}
	})
	rateOf := func(modelID string) (r profile.Rate) {
		family := rate.FamilyOf(modelID)
		typical := cmp.Or(byFamily[family], &all)
		for kind := range r.Million {
			var one entry
			one.tokens[kind] = 1
			weight := weights.Of(family, new(v.price(modelID).of(&one)))
			r.Million[kind] = rounded(1e6 * weight)
			r.Request += weight * typical.tokens[kind] / max(typical.requests, 1)
		}
		r.Request = rounded(r.Request)
		return r
	}
	rates := map[string]profile.Rate{}
	for _, family := range model.Families() {
		rates[family] = rateOf(family)
	}
	for modelID := range used {
		if own := rateOf(modelID); own != rates[model.Family(modelID)] && modelID != Unknown {
			rates[model.Bare(modelID)] = own
		}
	}
	return rates
}
