package store

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/state"
)

// A swarm loads the machine, so the book's lock is slowest just when it matters.
// A spawn that cannot get the lock appends a claim to a log instead, which needs
// none. The log puts all claims in one order, and each spawn counts those ahead of
// its own, so exactly as many pass as under the lock. A claim is withdrawn if its
// spawn does not pass, and once the book has its reservation.

// Every hook has ended this long after its claim, so a log that has been quiet
// for so long holds only spawns that passed.
const claimsQuiet = 10 * time.Second

type claim struct {
	Agent     policy.Agent `json:"agent"`
	Count     int          `json:"count,omitempty"`
	Withdrawn bool         `json:"withdrawn,omitempty"`
}

func (c claim) covers(a policy.Agent) bool { return a.Call == c.Agent.Call && a.Index == c.Agent.Index }

type claims []claim

func hasClaims(dir state.Account) bool {
	_, err := os.Stat(dir.Claims().Path)
	return err == nil
}

// readClaims returns the claims in order, each marked if it has been withdrawn.
// Read them before the book, which has a claim's reservation by the time it is withdrawn.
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

func (all claims) index(a policy.Agent) int {
	return slices.IndexFunc(all, func(c claim) bool { return c.covers(a) })
}

// addTo reserves for the claims that stand and that the book lacks, and returns those.
func (all claims) addTo(book *policy.Book) (added claims) {
	for _, c := range all {
		if !c.Withdrawn && !slices.ContainsFunc(book.Agents, c.covers) {
			book.Agents = append(book.Agents, slices.Repeat([]policy.Agent{c.Agent}, min(max(c.Count, 1), policy.WorkflowAgents))...)
			added = append(added, c)
		}
	}
	return added
}

// takeFrom removes the claims' pending reservations from the book, and returns them.
func (all claims) takeFrom(book *policy.Book) (taken []policy.Agent) {
	book.Agents = slices.DeleteFunc(book.Agents, func(a policy.Agent) bool {
		claimed := a.Pending() && all.index(a) >= 0
		if claimed {
			taken = append(taken, a)
		}
		return claimed
	})
	return taken
}

// runInTurn is run for a time when claims are about.
func (u *update) runInTurn(launches []policy.Launch) error {
	if info, err := os.Stat(u.dir.Claims().Path); err == nil && u.locked && time.Since(info.ModTime()).Abs() > claimsQuiet {
		return u.runAfterClaims()
	}
	var own claims
	for _, l := range launches {
		own = append(own, claim{Agent: u.state.Reservation(l), Count: l.Agents})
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
		if u.locked && runErr == nil || !slices.ContainsFunc(u.book.Agents, c.covers) {
			withdrawals = append(withdrawals, claim{Agent: c.Agent, Withdrawn: true})
		}
	}
	return cmp.Or(runErr, err, state.Append(u.dir.Claims(), withdrawals...))
}

// runAfterClaims moves the claims that stand into the book, and ends the log.
func (u *update) runAfterClaims() error {
	all, change := readClaims(u.dir), u.change
	u.change = func(s *policy.State) []policy.Record {
		all.addTo(&s.Book)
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
