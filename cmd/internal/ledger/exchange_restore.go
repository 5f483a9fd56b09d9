package ledger

import "slices"

// Restore compares a day's own requests with those that this machine has sent
// before, and puts back any that the ledger has lost since. It returns the sent
// ones that are missing only because they have taken a new key.
func (x *Exchange) Restore(day int64, sent []Record) (rekeyed []Record) {
	if len(sent) == 0 {
		return nil
	}
	stored := map[int64]Record{}
	x.Export(day, func(r Record) { stored[r.ID] = r })
	successors := successorsAmong(stored, sent)
	ed := newEditor(x.d)
	for i := range sent {
		r := &sent[i]
		own, found := stored[r.ID]
		switch {
		case r.IsWithdrawal(), !r.valid(), found && !r.isBetterThan(own):
			continue
		case !found && r.Options&oldKey != 0 && slices.ContainsFunc(successors[r.agentKey()], r.isReplacedBy):
			rekeyed = append(rekeyed, *r)
			continue
		}
		file := int64(noFile)
		if old := ed.find(r.ID); old != nil {
			if !found && old.rank >= r.Rank {
				continue // Its reply ended on the next day.
			}
			file = old.file
			ed.remove(old)
		}
		if r.Options&oldKey != 0 {
			x.machine(x.d.note(selfNote)) // Twins are looked for only in a ledger that knows a machine.
		}
		ed.add(x.entry(thisMachine, r, file))
		x.imported = true
	}
	ed.store(x.d.nextMark(x.now))
	clear(x.threads)
	return rekeyed
}

// isBetterThan reports whether a sent record knows more than the ledger's copy.
// A copy that was stored later was read again after a loss, and has only a guess at its account.
func (r *Record) isBetterThan(own Record) bool {
	return r.Rank > own.Rank || r.Rank == own.Rank && (r.Stored < own.Stored || own.LostItsSession() && !r.LostItsSession())
}

// LostItsSession reports whether damage has cost the request its session, so that its account is only a guess.
func (r Record) LostItsSession() bool { return r.Session == lostSession }

type agentKey struct{ session, agentID string }

func (r *Record) agentKey() agentKey { return agentKey{r.Session, r.AgentID} }

// successorsAmong returns the stored requests that have a new key, by agent, for
// the agents of the sent ones whose old key is gone.
func successorsAmong(stored map[int64]Record, sent []Record) map[agentKey][]Record {
	successors := map[agentKey][]Record{}
	for _, r := range sent {
		if _, found := stored[r.ID]; !found && r.Options&oldKey != 0 {
			successors[r.agentKey()] = nil
		}
	}
	for _, r := range stored {
		if list, wanted := successors[r.agentKey()]; wanted && r.Options&oldKey == 0 {
			successors[r.agentKey()] = append(list, r)
		}
	}
	return successors
}

// isReplacedBy reports whether next, of the same agent, is the same request or its finished reply.
func (r *Record) isReplacedBy(next Record) bool {
	finished := next.Rank > r.Rank && next.At >= r.At && next.At-r.At <= copyReach*pageSpan && slices.Equal(next.Tokens[:output], r.Tokens[:output])
	return next.At == r.At || finished
}
