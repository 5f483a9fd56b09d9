package ledger

import (
	"cmp"
	"slices"

	"github.com/ncruces/go-sqlite3"
)

// Each machine's requests are stored as that machine has them, so an import
// never changes another's. A transcript that was copied puts a request on two
// machines, and the copy that counts is chosen when the pages are read.

// copyReach is how many pages apart two copies of a request can be: an hour. Only
// a copy that was taken in mid-reply has another time than the finished one.
const copyReach = 6

// merged is entries without the cache.
func (d *db) merged(first, last int64, each func(*entry)) {
	m := merger{db: d, keys: map[int64]string{}, best: map[int64]*sighting{}}
	d.each("SELECT id, key FROM machines", func(row *sqlite3.Stmt) { m.keys[row.ColumnInt64(0)] = row.ColumnText(1) })
	if len(m.keys) == 0 {
		d.pages(first, last, func(_, _ int64, entries []entry) {
			for i := range entries {
				each(&entries[i])
			}
		})
		return
	}
	m.keys[thisMachine] = d.note(selfNote)
	m.each = func(e *entry) {
		if e.page() >= first && e.page() <= last {
			each(e)
		}
	}
	d.pages(first-copyReach, last+copyReach, m.add)
	m.handOn(last + copyReach + 1)
}

// A sighting is one machine's copy of a request.
type sighting struct {
	entry
	machine int64
	beaten  bool
}

// A merger keeps the requests of the last hour until no better copy can follow.
type merger struct {
	*db
	each    func(*entry)
	keys    map[int64]string    // of the machines
	waiting []*sighting         // in order of page
	best    map[int64]*sighting // of those, by id
}

func (m *merger) add(page, machine int64, entries []entry) {
	m.handOn(page - copyReach)
	sightings := make([]sighting, len(entries))
	for i, e := range entries {
		if e.options&withdrawn != 0 {
			// It has replaced its machine's copy in this page, but an unfinished one can be in an earlier page.
			if other := m.best[e.id]; other != nil && other.machine == machine {
				other.beaten = true
				delete(m.best, e.id)
			}
			continue
		}
		s := &sightings[i]
		s.entry, s.machine = e, machine
		if other := m.best[e.id]; other != nil && m.loser(s, other) == s {
			continue
		} else if other != nil {
			other.beaten = true
		}
		m.best[e.id], m.waiting = s, append(m.waiting, s)
	}
}

// loser returns the copy that does not count. Between two of equal rank, the
// request was made on the machine that had it first.
func (m *merger) loser(a, b *sighting) *sighting {
	order := cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.stored, b.stored), cmp.Compare(m.keys[a.machine], m.keys[b.machine]))
	switch {
	case m.keys[a.machine] == m.keys[b.machine] && a.id != b.id:
		order = cmp.Compare(a.options&oldKey, b.options&oldKey)
	case m.keepsOwn(a, b):
		order = -1
	case m.keepsOwn(b, a):
		order = 1
	}
	if order < 0 {
		return b
	}
	return a
}

// keepsOwn reports whether own is this machine's copy of a request of an unnamed
// account, and other is that of the same config folder under another machine's
// key. That is what this machine's earlier files look like after it has changed its key.
func (m *merger) keepsOwn(own, other *sighting) bool {
	return own.machine == thisMachine && other.machine != thisMachine &&
		m.thread(other.thread).account == LocalTo(m.keys[other.machine], m.thread(own.thread).account)
}

// handOn calls each for the requests that count in the pages before one.
func (m *merger) handOn(before int64) {
	n := 0
	for n < len(m.waiting) && m.waiting[n].page() < before {
		n++
	}
	ready := m.waiting[:n]
	m.waiting = m.waiting[n:]
	slices.SortFunc(ready, func(a, b *sighting) int { return inOrderOfTime(&a.entry, &b.entry) })
	for i, s := range ready {
		for j := i + 1; j < n && ready[j].at == s.at && !s.beaten; j++ {
			if other := ready[j]; !other.beaten && m.areTwins(s, other) {
				m.loser(s, other).beaten = true
			}
		}
		if m.best[s.id] == s {
			delete(m.best, s.id)
		}
		if !s.beaten {
			m.each(&s.entry)
		}
	}
}

// areTwins reports whether two requests of the same millisecond are one, although
// their ids differ because one of them has an old key. One machine has sent both
// if the request took its new key after it was first sent.
func (m *merger) areTwins(a, b *sighting) bool {
	oldKeys := a.options | b.options
	if m.keys[a.machine] == m.keys[b.machine] {
		oldKeys = a.options ^ b.options
	}
	if oldKeys&oldKey == 0 || a.tokens != b.tokens {
		return false
	}
	one, other := m.thread(a.thread), m.thread(b.thread)
	return one.session == other.session && one.agentID == other.agentID
}
