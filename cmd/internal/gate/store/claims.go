package store

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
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

func hasClaims(dir state.Account) bool {
	_, err := os.Stat(dir.Claims().Path)
	return err == nil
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

// runInTurn puts the calls' claims in the log, and calls run with the claims that are ahead of them.
func (u *update) runInTurn(calls []policy.Step) error {
	if info, err := os.Stat(u.dir.Claims().Path); err == nil && u.locked && u.env.RealNow().Sub(info.ModTime()).Abs() > claimsQuiet {
		return u.runAfterClaims()
	}
	var own claims
	for _, call := range calls {
		own = append(own, claim{Agent: u.state.ReservationFor(call), Count: call.Agents})
	}
	err := state.Append(u.dir.Claims(), own...)
	all := readClaims(u.dir)
	turn := slices.IndexFunc(all, func(c claim) bool { return own.index(c.Agent) >= 0 })
	if turn < 0 {
		turn = len(all)
	}
	others := func(list claims) claims {
		return slices.DeleteFunc(slices.Clone(list), func(c claim) bool { return own.index(c.Agent) >= 0 })
	}
	runErr := u.run(others(all[:turn]), others(all[turn:]))

	var withdrawals []claim
	for _, c := range own {
		if u.locked && runErr == nil || !slices.ContainsFunc(u.after.Reservations, c.covers) {
			withdrawals = append(withdrawals, claim{Agent: c.Agent, Withdrawn: true})
		}
	}
	return cmp.Or(runErr, err, state.Append(u.dir.Claims(), withdrawals...))
}

// runAfterClaims turns the claims that stand into reservations, and ends the log.
func (u *update) runAfterClaims() error {
	all, change := readClaims(u.dir), u.change
	u.change = func(s *policy.State) []policy.Record {
		all.addTo(&s.Stored)
		return change(s)
	}
	if err := u.run(nil, nil); err != nil {
		return err
	}
	if len(readClaims(u.dir)) != len(all) {
		return nil // a new claim has come meanwhile
	}
	return state.Remove(u.dir.Claims())
}
