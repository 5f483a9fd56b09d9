// Package profile says what an agent, a request or some tokens are expected to
// take of a limit. The ledger learns that and keeps it in one small file for
// each account, which the hooks and the status line read.
package profile

import (
	"strings"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

// Estimate is the points that one agent takes of one limit.
type Estimate struct {
	Limit usage.Key `json:"limit"`
	// Type and Family narrow it to an agent type and a model family, such as
	// "opus". Type can be "" for any, and Family for a model that is not known.
	Type   string  `json:"type,omitempty"`
	Family string  `json:"family,omitempty"`
	Points float64 `json:"points"`
	// Agents is how many agents it was learned from. It is 0 for a plan's default.
	Agents int `json:"agents"`
}

// Profile is what has been learned about one account.
type Profile struct {
	Plan    claudecode.Plan `json:"-"`
	Learned []Estimate      `json:"learned"`
	// Rates has the rate of each model by its bare id, such as "opus-5-5", and of
	// each family by its name. It is empty until a rate has been learned.
	Rates map[string]Rate `json:"rates,omitempty"`
	// Scales says, for each limit, how many of its points one unit of a Rate is.
	Scales map[usage.Key]float64 `json:"scales,omitempty"`
}

// Load returns an account's profile. Without a file, only the defaults stand.
func Load(store *usage.Store) Profile {
	p, _ := state.Read[Profile](store.Dir().Profile())
	p.Plan = (*quota.Store)(store).Plan()
	return p
}

// Save replaces what has been learned about an account.
func Save(store *usage.Store, p Profile) error { return state.Write(store.Dir().Profile(), p) }

// Of returns the closest estimate for an agent of a type on a model, given by id or alias.
func (p Profile) Of(limit usage.Key, agentType, modelID string) Estimate {
	if e, found := p.closest(limit, agentType, modelID); found {
		return e
	}
	if limit == usage.FiveHour {
		return Estimate{Limit: limit, Points: p.standard()}
	}
	// A limit that has not been learned follows from a finer one.
	finer, divisor := usage.FiveHour, p.Ratio()
	if limit != usage.SevenDay {
		// A model's cap is a part of the weekly limit, so an agent takes at least as much of the cap.
		finer, divisor = usage.SevenDay, 1
		if week, own := p.Scales[usage.SevenDay], p.Scales[limit]; week > 0 && own > week {
			divisor = week / own
		}
	}
	e := p.Of(finer, agentType, modelID)
	e.Limit, e.Points = limit, e.Points/divisor
	return e
}

func (p Profile) closest(limit usage.Key, agentType, modelID string) (best Estimate, found bool) {
	family := model.Family(modelID)
	for _, e := range p.Learned {
		// A mean over other models says nothing of one that is named: Opus costs 40 times Haiku.
		if e.Limit != limit || e.Family != family {
			continue
		}
		if e.Type == "" {
			best, found = e, true
		} else if strings.EqualFold(e.Type, agentType) {
			return e, true
		}
	}
	return best, found
}

// standard returns the points of the 5-hour limit that an agent is taken to cost on the plan.
func (p Profile) standard() float64 {
	switch p.Plan {
	case claudecode.Pro:
		return 1.5
	case claudecode.Max5x:
		return 0.4
	case claudecode.Max20x:
		return 0.1
	default:
		return 1
	}
}

// Ratio returns how many points of the 5-hour limit one of the weekly limit is. It
// differs by account and over time, so it is six only until both scales are learned.
func (p Profile) Ratio() float64 {
	if short, long := p.Scales[usage.FiveHour], p.Scales[usage.SevenDay]; short > 0 && long > 0 {
		return short / long
	}
	return 6
}
