package store

import (
	"os"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

// A swarm loads the machine, so the gate's lock is slowest just when it matters.
// A spawn that cannot get the lock appends a claim to a log instead, which needs
// none. The log puts all claims in one order, and each spawn counts those ahead of
// its own, so exactly as many pass as under the lock. A claim is withdrawn if its
// spawn does not pass, and once its reservation is stored.

// Every hook has ended this long after its claim, so a log that has been quiet
// for so long holds only spawns that passed.
const claimsQuiet = 10 * time.Second

type claim struct {
	Agent     policy.Reservation `json:"agent"`
	Count     int                `json:"count,omitempty"`
	Withdrawn bool               `json:"withdrawn,omitempty"`
}

func (c claim) covers(a policy.Reservation) bool { return a.Call == c.Agent.Call }

type claims []claim

// claimsFor returns a claim for each step that is a call.
func claimsFor(s policy.State, steps []policy.Step) (own claims) {
	for _, step := range steps {
		if step.IsCall() {
			own = append(own, claim{Agent: s.ReservationFor(step), Count: step.Agents})
		}
	}
	return own
}

func hasClaims(dir state.Account) bool {
	_, err := os.Stat(dir.Claims().Path)
	return err == nil
}

func claimsAreQuiet(env host.Env, dir state.Account) bool {
	info, err := os.Stat(dir.Claims().Path)
	return err == nil && env.RealNow().Sub(info.ModTime()).Abs() > claimsQuiet
}

// readClaims returns the claims in order, each marked if it has been withdrawn.
// Read them before the gate's file, which has a claim's reservation by the time it is withdrawn.
func readClaims(dir state.Account) (all claims) {
	log, _ := state.Records[claim](dir.Claims()) // what could be read still counts
	for _, c := range log {
		switch i := all.index(c.Agent); {
		case i >= 0 && c.Withdrawn:
			all[i].Withdrawn = true
		case i >= 0 && all[i].Withdrawn: // it is being judged again
			all = append(slices.Delete(all, i, i+1), c)
		case i < 0 && !c.Withdrawn:
			all = append(all, c)
		}
	}
	return all
}

func (all claims) index(a policy.Reservation) int {
	return slices.IndexFunc(all, func(c claim) bool { return c.covers(a) })
}

// addTo reserves for the claims that stand and that have no reservation, and returns those.
func (all claims) addTo(stored *policy.Stored) (added claims) {
	for _, c := range all {
		if !c.Withdrawn && !slices.ContainsFunc(stored.Reservations, c.covers) {
			stored.Reservations = append(stored.Reservations, slices.Repeat([]policy.Reservation{c.Agent}, min(max(c.Count, 1), policy.WorkflowAgents))...)
			added = append(added, c)
		}
	}
	return added
}

// takeFrom removes the claims' reservations that no agent has taken, and returns them.
func (all claims) takeFrom(stored *policy.Stored) (taken []policy.Reservation) {
	stored.Reservations = slices.DeleteFunc(stored.Reservations, func(a policy.Reservation) bool {
		claimed := !a.IsTaken() && all.index(a) >= 0
		if claimed {
			taken = append(taken, a)
		}
		return claimed
	})
	return taken
}

// appendClaims appends claims to the log, and returns the others that are ahead of them and behind them.
func appendClaims(dir state.Account, own claims) (ahead, behind claims, err error) {
	err = state.Append(dir.Claims(), own...)
	side := &ahead
	for _, c := range readClaims(dir) {
		if own.index(c.Agent) >= 0 {
			side = &behind
		} else {
			*side = append(*side, c)
		}
	}
	return ahead, behind, err
}

// changeWithClaims calls change on a copy of a state, with the claims ahead added and
// those behind left out. It returns what to store, which is as if neither had been done.
func changeWithClaims(s policy.State, change Change, ahead, behind claims) (policy.Stored, []policy.LogEntry) {
	s.Stored = s.Clone()
	hidden, added := behind.takeFrom(&s.Stored), ahead.addTo(&s.Stored)
	log := change(&s)
	after := s.Clone() // The caller may keep what it was given.
	added.takeFrom(&after)
	after.Reservations = append(after.Reservations, hidden...)
	return after, log
}

// withdraw withdraws claims, except those that must stand in for reservations which could not be stored.
func withdraw(dir state.Account, own claims, unstored []policy.Reservation) error {
	var withdrawals claims
	for _, c := range own {
		if !slices.ContainsFunc(unstored, c.covers) {
			withdrawals = append(withdrawals, claim{Agent: c.Agent, Withdrawn: true})
		}
	}
	return state.Append(dir.Claims(), withdrawals...)
}
