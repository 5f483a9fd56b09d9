package ledger

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/cmd/internal/ledger/salvage"
)

// remains is what could be read of a file of any format. The rows are put into a
// temporary database of that format, which is then migrated like any other.
type remains struct {
	*db
	fields int                 // of an entry, in the file's format
	tables map[string][]column // that are worth saving

	// listed has a page for every request that the file's index names, by its mark.
	listed map[mark]int64
	// pagesWhole is set if no page is lost.
	pagesWhole bool
}

// A mark is as much of a request's id as the index keeps.
type mark uint64

func markOf(id int64) mark { return mark(uint64(id)>>32<<32 | uint64(id)&(1<<indexBits-1)) }

type column struct {
	name string
	kind string // INTEGER, TEXT or BLOB
	isID bool
}

// withRemains calls work with the remains of a file. It changes nothing in the file.
func withRemains(path string, work func(*remains)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := checkClaim(path); err != nil {
		return err
	}
	open := func() *salvage.File { return salvage.Open(file, info.Size()) }
	// SQLite takes an empty name for a temporary database, which it removes itself.
	return use("", func(d *db) error {
		r, source := &remains{db: d, listed: map[mark]int64{}}, open()
		version := source.Version
		if version < 1 || version > schemaVersion() {
			version = guessVersion(open())
		}
		r.load(source, version)
		if source.Err == nil && d.err == nil {
			work(r)
		}
		return source.Err
	})
}

// guessVersion tells the format of a file whose header is lost.
func guessVersion(file *salvage.File) int64 {
	if file.Checksums {
		return schemaVersion()
	}
	version := int64(1)
	file.Strays(func(row salvage.Row) {
		// Format 2 gave a session 8 columns. Only a file has as many, and its second is text.
		if row.HasID && len(row.Values) == 8 && kindOf(row.Values[1]) == "INTEGER" {
			version = 2
		}
	})
	return version
}

func (r *remains) load(source *salvage.File, version int64) {
	r.begin()
	r.script(formats()[version-1].schema)
	r.fields, r.tables, r.pagesWhole = allFields, map[string][]column{}, true
	if version == 1 {
		r.fields = oldFields
	}
	// The other tables are filled again from the transcripts, the history and the shared folder.
	for _, table := range []string{"pages", "buckets", "threads", "sessions", "machines", "calls", "logins", "losses", "old_salts", "sources", "requests"} {
		r.each("SELECT name, type, pk AND NOT (SELECT wr FROM pragma_table_list(?1)) FROM pragma_table_info(?1)", func(row *sqlite3.Stmt) {
			r.tables[table] = append(r.tables[table], column{row.ColumnText(0), row.ColumnText(1), row.ColumnBool(2)})
		}, table)
	}
	whole := source.Tables(r.add)
	r.pagesWhole = r.pagesWhole && whole["pages"]
	source.Strays(func(row salvage.Row) { r.add(r.tableOf(row), row) })
	r.migrate(version)
}

// tableOf returns the table that a stray row is from, or "". Without an id, the
// rows of too many tables and indexes look alike.
func (r *remains) tableOf(row salvage.Row) string {
	for table, columns := range r.tables {
		// A bucket and a page have the same columns, but a page's id holds a time.
		if row.HasID && fits(row, columns) && len(row.Values) == len(columns) && (table == "buckets") == (len(columns) == 2 && row.ID < 1<<indexBits) {
			return table
		}
	}
	return ""
}

// fits reports whether a row can be from a table with some columns. One that was
// stored before a column was added lacks that.
func fits(row salvage.Row, columns []column) bool {
	return len(row.Values) <= len(columns) && slices.EqualFunc(row.Values, columns[:len(row.Values)], func(value any, c column) bool {
		return c.isID && value == nil || !c.isID && kindOf(value) == c.kind
	})
}

func kindOf(value any) string {
	switch value.(type) {
	case int64:
		return "INTEGER"
	case string:
		return "TEXT"
	case []byte:
		return "BLOB"
	}
	return ""
}

// add stores a row of a table, unless it is unsound or of no use.
func (r *remains) add(table string, row salvage.Row) {
	sound := fits(row, r.tables[table]) && len(row.Values) >= min(len(r.tables[table]), 2)
	switch {
	case table == "pages":
		sound = sound && r.soundPage(row.ID, row.Values[1].([]byte))
		r.pagesWhole = r.pagesWhole && sound
	case table == "buckets" && sound:
		if slots, whole := slotsIn(row.Values[1].([]byte)); whole {
			for _, slot := range slots {
				r.listed[markOf(int64(slot>>32<<32)|row.ID)] = int64(uint32(slot))
			}
		}
		return
	case table == "requests" && sound:
		r.listed[markOf(row.ID)] = row.Values[1].(int64)
	}
	if !sound {
		return
	}
	if row.Values[0] == nil {
		row.Values[0] = row.ID
	}
	var names []string
	for _, c := range r.tables[table][:len(row.Values)] {
		names = append(names, c.name)
	}
	r.exec(fmt.Sprintf("INSERT OR IGNORE INTO %s (%s) VALUES (?%s)", table, strings.Join(names, ","), strings.Repeat(",?", len(names)-1)), row.Values...)
}

// soundPage reports whether a page can be read to its end, and holds figures that a transcript can give.
func (r *remains) soundPage(id int64, data []byte) bool {
	if r.fields == allFields {
		id >>= machineBits
	}
	var trial db
	entries := trial.unpack(nil, id, data, r.fields)
	return trial.err == nil && id >= 0 && id < 1<<32 && !slices.ContainsFunc(entries, func(e entry) bool {
		return !(&Record{At: e.at, Searches: e.searches, Tokens: e.tokens}).valid()
	})
}

// losses returns how many of its own requests the file had at least, on each day
// on which it lost some. counted is false if its index is too damaged to tell all.
func (r *remains) losses() (had map[dayKey]int64, counted bool) {
	remaining, pages, unlisted := map[dayKey]int64{}, map[int64]bool{}, false
	r.pages(0, endOfTime, func(page, machine int64, entries []entry) {
		if machine != thisMachine {
			return
		}
		pages[page] = true
		remaining[dayOf(page, machine)] += int64(len(entries))
		for _, e := range entries {
			_, found := r.listed[markOf(e.id)]
			unlisted = unlisted || !found
			delete(r.listed, markOf(e.id))
		}
	})
	had = map[dayKey]int64{}
	for _, page := range r.listed {
		if !pages[page] && !r.pagesWhole {
			had[dayOf(page, thisMachine)]++
		}
	}
	// The index of a ledger that was once of format 1 names a request under its old keys too.
	keys := 1 + r.number("SELECT count(*) FROM old_salts WHERE ?", r.fields == allFields)
	for day, lost := range had {
		had[day] = remaining[day] + (lost+keys-1)/keys
	}
	// Ids are random, so an index that names every request that is left has lost no bucket.
	return had, r.pagesWhole || len(pages)+len(had) > 0 && !unlisted
}
