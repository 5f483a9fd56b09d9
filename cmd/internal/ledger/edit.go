package ledger

import (
	"maps"
	"slices"
)

const editChunk = 256 // entries

// An editor changes this machine's pages in memory, until they are stored.
type editor struct {
	*db
	index index
	open  map[int64]*openPage
	byID  map[int64]*entry // the entries of the pages that find has looked in
	// New entries are put into chunks, which are used again after a store.
	chunks []*[editChunk]entry
	added  int
}

type openPage struct {
	entries []*entry // one that was removed has no thread
	stored  int      // how many the table has
	listed  int      // how many of them are in byID
	dirty   bool
}

func newEditor(d *db) *editor {
	return &editor{db: d, index: index{db: d}, open: map[int64]*openPage{}, byID: map[int64]*entry{}}
}

func (ed *editor) page(id int64) *openPage {
	page := ed.open[id]
	if page == nil {
		page = &openPage{entries: pointers(ed.readPage(id, thisMachine))}
		page.stored, ed.open[id] = len(page.entries), page
	}
	return page
}

// find returns the stored copy of a request, or nil.
func (ed *editor) find(id int64) *entry {
	var found *entry
	ed.index.hints(id, func(hint int64) {
		page := ed.page(hint)
		for _, e := range page.entries[page.listed:] {
			ed.byID[e.id] = e
		}
		page.listed = len(page.entries)
		found = ed.byID[id]
	})
	return found
}

// add stores a request that find did not find.
func (ed *editor) add(e entry) {
	if ed.added == len(ed.chunks)*editChunk {
		ed.chunks = append(ed.chunks, new([editChunk]entry))
	}
	stored := &ed.chunks[ed.added/editChunk][ed.added%editChunk]
	*stored, ed.added = e, ed.added+1
	page := ed.page(e.page())
	page.entries, page.dirty = append(page.entries, stored), true
	ed.index.add(e.id, e.page())
}

// remove takes out a copy that find returned.
func (ed *editor) remove(stored *entry) {
	ed.page(stored.page()).dirty = true
	delete(ed.byID, stored.id)
	stored.thread = 0
}

// store writes what has changed, and marks those days for export.
func (ed *editor) store(mark int64) {
	days := map[int64]bool{}
	for _, id := range slices.Sorted(maps.Keys(ed.open)) {
		if page := ed.open[id]; page.dirty {
			ed.replacePage(id, thisMachine, page.stored, slices.DeleteFunc(page.entries, func(e *entry) bool { return e.thread == 0 }))
			days[id/pagesPerDay] = true
		}
	}
	for day := range days {
		ed.markDay(day, mark)
	}
	ed.index.store()
	clear(ed.open)
	clear(ed.byID)
	ed.added = 0
}

// nextMark returns a mark above all before it. It follows the clock, so that it
// is also above those of a ledger that was lost.
func (d *db) nextMark(now int64) int64 {
	return max(now, d.number("SELECT max(changed) FROM days")+1)
}

func (d *db) markDay(day, mark int64) { d.exec("INSERT OR REPLACE INTO days VALUES (?, ?)", day, mark) }
