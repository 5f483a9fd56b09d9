package ledger

import (
	"maps"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger/rate"
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/usage/config"
)

// PricesDate is the day that the list prices are from.
const PricesDate = "2026-12-25"

// rates are US dollars per million tokens of each kind.
type rates [kinds]float64

type listing struct {
	models string // without "claude-"
	rates  rates
	long   *rates  // for a prompt over longPrompt tokens, where that costs more
	fast   float64 // what fast mode multiplies the price by, where the model has it
}

const (
	longPrompt  = 100_000
	usOnlyRate  = 1.1  // what US-only inference multiplies the price of tokens by
	searchPrice = 0.01 // US dollars for a web search
)

// listings has the newest of each family first.
func listings() []listing {
	return []listing{
		// Cache writes of the 5.6 models, and Sonnet 5.6's cache reads, are taken to be those of 5.5.
		{models: "opus-5-6 opus-5-5", rates: rates{4, 5, 8, 0.20, 20}, fast: 2},
		{models: "opus-5 opus-4-8", rates: rates{5, 6.25, 10, 0.50, 25}, fast: 2},
		{models: "opus-4-7 opus-4-6", rates: rates{5, 6.25, 10, 0.50, 25}, fast: 6},
		{models: "opus-4-5", rates: rates{5, 6.25, 10, 0.50, 25}},
		{models: "opus-4-1 opus-4", rates: rates{15, 18.75, 30, 1.50, 75}},
		{models: "sonnet-5-6 sonnet-5-5", rates: rates{2, 2.50, 4, 0.10, 10}},
		{models: "sonnet-5", rates: rates{2, 2.50, 4, 0.20, 10}},
		{models: "sonnet-4-6 sonnet-4-5 sonnet-4", rates: rates{3, 3.75, 6, 0.30, 15}},
		{models: "haiku-5-5", rates: rates{0.10, 0.125, 0.20, 0.01, 0.50}, long: &rates{0.50, 0.625, 1, 0.05, 2.50}},
		{models: "haiku-4-5", rates: rates{1, 1.25, 2, 0.10, 5}},
		{models: "fable-5-2 mythos-5-2", rates: rates{8, 10, 16, 0.20, 40}, fast: 2},
		{models: "fable-5-1 mythos-5-1", rates: rates{10, 12.50, 20, 0.25, 50}},
		{models: "fable-5 mythos-5", rates: rates{10, 12.50, 20, 1, 50}},
	}
}

// price is what one model costs. Where a rate is only a stand-in, it gives the
// model its weight but no cost.
type price struct {
	short, long rates
	standIn     [kinds]bool
	fast        float64
}

// priceOf looks a model up in the list and in the user's overrides. An unlisted
// one weighs as much as the newest of its family, or else as Opus.
func priceOf(id string, overrides map[string]config.Price) *price {
	name, family := model.Bare(id), model.Family(id)
	list := listings()
	i := slices.IndexFunc(list, func(l listing) bool { return slices.Contains(strings.Fields(l.models), name) })
	listed := i >= 0
	if !listed {
		i = max(slices.IndexFunc(list, func(l listing) bool { return strings.Contains(" "+l.models, " "+family+"-") }), 0)
	}
	p := &price{short: list[i].rates, long: list[i].rates, fast: max(list[i].fast, 1)}
	if list[i].long != nil {
		p.long = *list[i].long
	}
	override, exact := overrides[strings.ToLower(id)]
	for _, other := range slices.Sorted(maps.Keys(overrides)) {
		if !exact && model.Bare(other) == name {
			override = overrides[other]
		}
	}
	for kind, rate := range [kinds]*float64{override.Input, override.CacheWrite5m, override.CacheWrite1h, override.CacheRead, override.Output} {
		p.standIn[kind] = rate == nil && !listed
		if rate != nil {
			p.short[kind], p.long[kind] = *rate, *rate
		}
	}
	return p
}

// of returns a request's list price, in the kinds that have a weight. Web searches
// are counted with the input, which they add to.
func (p *price) of(e *entry) (d rate.Dollars) {
	tokens, rates := &e.tokens, &p.short
	if tokens[input]+tokens[cacheWrite5m]+tokens[cacheWrite1h]+tokens[cacheRead] > longPrompt {
		rates = &p.long
	}
	factor := 1.0
	if e.options&fast != 0 {
		factor *= p.fast
	}
	if e.options&usOnly != 0 {
		factor *= usOnlyRate
	}
	millions := func(kind int) float64 { return float64(tokens[kind]) * factor / 1e6 }
	write, read := min(rates[cacheWrite1h], rates[cacheWrite5m]), min(rates[cacheRead], rate.ReadShare*rates[input])
	d[rate.Written] = millions(input)*rates[input] + millions(cacheWrite5m)*rates[cacheWrite5m] + millions(cacheWrite1h)*write + float64(e.searches)*searchPrice
	d[rate.WriteSurcharge] = millions(cacheWrite1h) * (rates[cacheWrite1h] - write)
	d[rate.Read], d[rate.ReadSurcharge] = millions(cacheRead)*read, millions(cacheRead)*(rates[cacheRead]-read)
	d[rate.Output] = millions(output) * rates[output]
	return d
}

// covers reports whether a request's price is known, or only its weight.
func (p *price) covers(e *entry) bool {
	for kind := range kinds {
		if p.standIn[kind] && e.tokens[kind] > 0 {
			return false
		}
	}
	return true
}
