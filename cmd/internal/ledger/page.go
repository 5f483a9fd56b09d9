package ledger

import (
	"encoding/binary"
	"fmt"

	"github.com/ncruces/go-sqlite3"
)

// Points need each request's own time, which a sum by hour or day has lost, and
// a row for each is ten times slower to read. So the requests of ten minutes are
// packed into one row, in order of time.
const pageSpan = 10 * 60 * 1000 // milliseconds

// The kinds of token, in the order of counts and of rates.
const (
	input = iota
	cacheWrite5m
	cacheWrite1h
	cacheRead
	output
	kinds
)

// The options of a request that change its price.
const (
	fast = 1 << iota
	usOnly
)

// entry is one request.
type entry struct {
	id, at, thread, options int64
	tokens                  [kinds]int64
}

func (e *entry) page() int64 { return e.at / pageSpan }

// pack appends the entry to its page: the id, then the rest as varints.
func (e *entry) pack(page []byte) []byte {
	page = binary.LittleEndian.AppendUint64(page, uint64(e.id))
	for _, n := range append([]int64{e.at % pageSpan, e.thread, e.options}, e.tokens[:]...) {
		page = binary.AppendUvarint(page, uint64(n))
	}
	return page
}

// entries calls each for the requests in a range of pages, oldest first.
func (d *db) entries(first, last int64, each func(*entry)) {
	var e entry
	d.each("SELECT id, entries FROM pages WHERE id BETWEEN ? AND ? ORDER BY id", func(row *sqlite3.Stmt) {
		page := row.ColumnInt64(0)
		// A copy, since each may run statements of its own.
		for data := row.ColumnBlob(1, nil); len(data) > 0; each(&e) {
			if data = e.unpack(page, data); data == nil {
				d.fail(fmt.Errorf("page %d: %w", page, sqlite3.CORRUPT))
				return
			}
		}
	}, first, last)
}

// unpack reads the entry that data starts with and returns the rest, or nil if it is damaged.
func (e *entry) unpack(page int64, data []byte) []byte {
	if len(data) < 8 {
		return nil
	}
	e.id, data = int64(binary.LittleEndian.Uint64(data)), data[8:]
	var fields [3 + kinds]int64
	for i := range fields {
		n, size := binary.Uvarint(data)
		if size <= 0 {
			return nil
		}
		fields[i], data = int64(n), data[size:]
	}
	if uint64(fields[0]) >= pageSpan {
		return nil
	}
	e.at, e.thread, e.options, e.tokens = page*pageSpan+fields[0], fields[1], fields[2], [kinds]int64(fields[3:])
	return data
}
