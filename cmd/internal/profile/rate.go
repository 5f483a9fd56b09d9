package profile

import (
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/usage"
)

// Tokens counts the tokens of a request by kind.
type Tokens struct{ Input, CacheWrite5m, CacheWrite1h, CacheRead, Output int64 }

// Rate is what the use of one model takes, in the unit that [Profile.Scales]
// turns into the points of a limit.
type Rate struct {
	// Million is what a million tokens of each kind take, in the order of [Tokens].
	Million [5]float64 `json:"million"`
	// Request is what an agent's request takes on average, or 0 if that is not known.
	Request float64 `json:"request,omitempty"`
}

// Points returns what tokens on a model, given by id or alias, take of a limit.
// That is not known until a rate has been learned.
func (p Profile) Points(limit usage.Key, modelID string, tokens Tokens) (points float64, known bool) {
	rate, scale, known := p.rate(limit, modelID)
	for kind, count := range [...]int64{tokens.Input, tokens.CacheWrite5m, tokens.CacheWrite1h, tokens.CacheRead, tokens.Output} {
		points += scale * rate.Million[kind] * float64(count) / 1e6
	}
	return points, known
}

// Request returns what one request of an agent on a model typically takes of a
// limit. That is not known until a rate has been learned.
func (p Profile) Request(limit usage.Key, modelID string) (points float64, known bool) {
	rate, scale, known := p.rate(limit, modelID)
	return scale * rate.Request, known && rate.Request > 0
}

// rate returns a model's rate and a limit's scale, which is 0 if the limit does
// not count the model.
func (p Profile) rate(limit usage.Key, modelID string) (rate Rate, scale float64, known bool) {
	rate, known = p.Rates[model.Bare(modelID)]
	if !known {
		rate, known = p.Rates[model.Family(modelID)]
	}
	scale = p.Scales[limit]
	if limit.IsCap() {
		scale = max(scale, p.Scales[usage.SevenDay]) // a cap is a part of the weekly limit
	}
	known = known && scale > 0
	if !known || !limit.Counts(modelID) {
		return rate, 0, known
	}
	return rate, scale, true
}
