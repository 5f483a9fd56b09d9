package ledger

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/ncruces/go-sqlite3"
)

// Points need each request's own time, which a sum by hour or day has lost, and
// a row for each is ten times slower to read. So one machine's requests of ten
// minutes are packed into one row, in order of time.
const (
	pageSpan    = 10 * 60 * 1000 // milliseconds
	pagesPerDay = 24 * 6
	// The varints of an entry follow its id. Format 1 had the first oldFields of them.
	oldFields, allFields = 3 + kinds, 7 + kinds
	// machineBits is how many of the low bits of a row's id hold the machine. The page is above them.
	machineBits = 16
	thisMachine = 0
)

// The kinds of token, in the order of counts and of rates.
const (
	input = iota
	cacheWrite5m
	cacheWrite1h
	cacheRead
	output
	kinds
)

// The options of a request.
const (
	fast = 1 << iota
	usOnly
	extra    // see transcript.Request.Extra
	oldKey   // format 1 stored it, and its id is not the same on every machine
	headless // see transcript.Request.Headless
)

// The next three bits hold the cause of a cache miss, as a position in cacheMisses.
const cacheMissShift, cacheMissMask = 5, 7

// entry is one request.
type entry struct {
	// id is a hash of the request's ID, and so the same on every machine.
	id, at, thread, options int64
	tokens                  [kinds]int64
	searches                int64
	// rank is the copy's transcript.Request.Rank, and stored is when its machine took it in.
	rank, stored int64
	file         int64 // that the copy was read from, on this machine
}

func (e *entry) page() int64 { return e.at / pageSpan }

func inOrderOfTime(a, b *entry) int {
	if a.at != b.at {
		return cmp.Compare(a.at, b.at)
	}
	return cmp.Compare(a.id, b.id)
}

// pack appends the entry to its page: the id, then the rest as varints.
func (e *entry) pack(page []byte) []byte {
	page = binary.LittleEndian.AppendUint64(page, uint64(e.id))
	t := &e.tokens
	for _, n := range [allFields]int64{e.at % pageSpan, e.thread, e.options, t[0], t[1], t[2], t[3], t[4], e.searches, e.rank, e.stored, e.file} {
		page = binary.AppendUvarint(page, uint64(n))
	}
	return page
}

// unpack appends the entries of a page. Each has the first so many of its fields.
func (d *db) unpack(entries []entry, page int64, data []byte, fields int) []entry {
	for len(data) > 0 {
		var f [allFields]int64
		end, whole := 8, len(data) > 8
		for i := 0; i < fields && whole; i++ {
			n, size := binary.Uvarint(data[end:])
			f[i], end, whole = int64(n), end+size, size > 0
		}
		if !whole || uint64(f[0]) >= pageSpan || f[1] == 0 { // A zeroed block has a valid checksum, but no thread is 0.
			d.fail(fmt.Errorf("page %d: %w", page, sqlite3.CORRUPT))
			return nil
		}
		id := int64(binary.LittleEndian.Uint64(data))
		entries = append(entries, entry{id, page*pageSpan + f[0], f[1], f[2], [kinds]int64(f[3:]), f[8], f[9], f[10], f[11]})
		data = data[end:]
	}
	return entries
}

// pages calls each for every machine's part of a range of pages, oldest first.
// The entries are good until it returns.
func (d *db) pages(first, last int64, each func(page, machine int64, entries []entry)) {
	const lastPage = 1<<(63-machineBits) - 1
	var entries []entry
	found := map[dayKey]int64{}
	defer d.checkCounts(first, last, found)
	d.each("SELECT id, entries FROM pages WHERE id BETWEEN ? AND ? ORDER BY id", func(row *sqlite3.Stmt) {
		page, machine := row.ColumnInt64(0)>>machineBits, row.ColumnInt64(0)&(1<<machineBits-1)
		entries = d.unpack(entries[:0], page, row.ColumnRawBlob(1), allFields)
		found[dayOf(page, machine)] += int64(len(entries))
		each(page, machine, entries)
	}, max(first, 0)<<machineBits, min(last, lastPage)<<machineBits|(1<<machineBits-1))
}

// readPage returns one machine's requests in a page.
func (d *db) readPage(page, machine int64) (entries []entry) {
	d.each("SELECT entries FROM pages WHERE id = ?", func(row *sqlite3.Stmt) {
		entries = d.unpack(nil, page, row.ColumnRawBlob(0), allFields)
	}, page<<machineBits|machine)
	return entries
}

// writePage replaces one machine's requests in a page.
func (d *db) writePage(page, machine int64, entries []*entry) {
	d.replacePage(page, machine, len(d.readPage(page, machine)), entries)
}

// replacePage is writePage for a caller that knows how many requests the page had.
func (d *db) replacePage(page, machine int64, had int, entries []*entry) {
	d.cache = cache{}
	slices.SortFunc(entries, inOrderOfTime)
	d.written.add(page, machine, had, entries)
	d.buffer = slices.Grow(d.buffer[:0], 1) // not nil, which would be NULL
	for _, e := range entries {
		d.buffer = e.pack(d.buffer)
	}
	d.exec("INSERT OR REPLACE INTO pages VALUES (?, ?)", page<<machineBits|machine, d.buffer)
}

func pointers(entries []entry) []*entry {
	all := make([]*entry, len(entries))
	for i := range entries {
		all[i] = &entries[i]
	}
	return all
}
