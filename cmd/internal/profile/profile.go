// Package profile says what one sub-agent is expected to take of a limit. The
// ledger learns that and keeps it in a small file, which the gate reads.
package profile

import (
	"strings"

	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/internal/model"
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

// Profile is one account's costs.
type Profile struct {
	Plan    client.Plan `json:"-"`
	Learned []Estimate  `json:"learned"`
}

// Load returns an account's costs. Without a file, only the defaults stand.
func Load(store *usage.Store) Profile {
	table, _ := state.Read[Profile](store.Dir().Profile())
	table.Plan = store.Plan()
	return table
}

// Save replaces what has been learned about an account.
func Save(store *usage.Store, learned []Estimate) error {
	return state.Write(store.Dir().Profile(), Profile{Learned: learned})
}

// Of returns the closest estimate for an agent of a type on a model, given by id or alias.
func (t Profile) Of(limit usage.Key, agentType, modelID string) Estimate {
	best, closeness := Estimate{Limit: limit, Points: t.standard(limit)}, -1
	for _, e := range t.Learned {
		// A mean over other models says nothing of one that is named: Opus costs 40 times Haiku.
		if e.Limit != limit || e.Type != "" && !strings.EqualFold(e.Type, agentType) || e.Family != model.Family(modelID) {
			continue
		}
		// The model says more about the cost than the type does.
		if score := 2*min(len(e.Family), 1) + min(len(e.Type), 1); score > closeness {
			best, closeness = e, score
		}
	}
	return best
}

func (t Profile) standard(limit usage.Key) float64 {
	points := 1.0
	switch t.Plan {
	case client.Pro:
		points = 1.5
	case client.Max5x:
		points = 0.4
	case client.Max20x:
		points = 0.1
	}
	if limit != usage.FiveHour {
		points /= 6 // one weekly point is about six 5-hour points
	}
	return points
}
