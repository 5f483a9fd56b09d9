package machines

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
)

// hear notes a machine's latest name, and when it last wrote.
func (p *pass) hear(h Header) {
	if now := p.env.Now().UTC(); h.Written.After(now) {
		h.Written = now // Otherwise a clock that was once ahead would hide a machine's silence.
	}
	known := note[Header](p.notes, machinePrefix+h.Machine)
	if cmp.Or(cmp.Compare(h.Renames, known.Renames), cmp.Compare(h.Name, known.Name)) < 0 {
		h.Name, h.Hostname, h.Renames = known.Name, known.Hostname, known.Renames
	}
	if h.Written.Before(known.Written) {
		h.Written = known.Written
	}
	h.Version, h.Revision, h.Ahead, h.Batch = 0, 0, nil, ""
	p.notes.set(machinePrefix+h.Machine, h)
}

// heard returns what is known of each machine, by its id. Another machine that
// has the same host name as a second one gains the end of its id. Machines that
// were given one name keep it, since that is how to count them as one.
func (p *pass) heard() map[string]Header {
	all, count := map[string]Header{}, map[string]int{p.self.Name: 1}
	for key := range p.notes.all {
		if id, isMachine := strings.CutPrefix(key, machinePrefix); isMachine {
			h := note[Header](p.notes, key)
			h.Name = cmp.Or(h.Name, id)
			if all[id] = h; id != p.self.ID {
				count[h.Name]++
			}
		}
	}
	for id, h := range all {
		if h.Hostname && count[h.Name] > 1 && id != p.self.ID {
			h.Name += " (" + id[len(id)-4:] + ")"
			all[id] = h
		}
	}
	return all
}

// nameMachines tells the ledger what the other machines are called.
func (p *pass) nameMachines(x *ledger.Exchange) {
	heard := p.heard()
	for _, id := range slices.Sorted(maps.Keys(heard)) {
		if id != p.self.ID {
			x.NameMachine(id, heard[id].Name)
		}
	}
}

// machines returns a Machine for each name, as reports have a row for each.
func (p *pass) machines() []Machine {
	byName, heard := map[string]Machine{}, p.heard()
	for _, id := range slices.Sorted(maps.Keys(heard)) {
		h := heard[id]
		m := byName[h.Name]
		m.Name, m.This, m.Clock = h.Name, m.This || id == p.self.ID, cmp.Or(p.clockOf(id), m.Clock)
		if h.Written.After(m.Heard) {
			m.Heard = h.Written.UTC()
		}
		byName[h.Name] = m
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Machine) int { return cmp.Compare(a.Name, b.Name) })
}

// accountName returns what to call an account that only other machines know. In
// a team most have the default name, so the name of the first machine seen with one is added.
func (p *pass) accountName(a Account, machine string) string {
	const defaultName = ".claude"
	if a.Name != defaultName && a.Name != "" {
		return a.Name
	}
	if known := p.store.For(a.Key, "").Account.Name; known != a.Key {
		return known
	}
	return defaultName + " on " + machine
}
