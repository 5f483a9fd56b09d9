package ledger

import (
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/project"
)

// Format 1 knew a request by a hash of its ID and a salt, and the ID cannot be
// had back from that. So the migration keeps every request under its old key, and
// has all transcripts read again. A request that they still hold then takes its
// new key, and what format 1 left out is added.

// oldFields is how many fields an entry had in format 1.
const oldFields = 2 + kinds

// migrate turns format 1 into the current one, within the caller's transaction.
func (d *db) migrate() {
	d.script(`
		ALTER TABLE sessions RENAME TO sessions_1;
		ALTER TABLE threads RENAME TO threads_1;
		ALTER TABLE requests RENAME TO requests_1;
		ALTER TABLE pages RENAME TO pages_1;` + schema + `
		INSERT INTO logins SELECT folder, account FROM sources;
		INSERT INTO old_salts SELECT DISTINCT salt FROM sources;
		INSERT INTO old_requests SELECT id, page, rank, file FROM requests_1;
		INSERT INTO sessions SELECT sessions_1.id, 0, name, account, FALSE, TRUE, project, doubt
			FROM sessions_1 JOIN sources ON sources.id = source;
		INSERT INTO threads SELECT *, '' FROM threads_1;
		UPDATE files SET size = -1, position = 0, checksum = 0, project = '';`)

	projects := map[string]string{}
	d.each("SELECT id, project FROM sessions_1", func(row *sqlite3.Stmt) {
		folder := row.ColumnText(1)
		if _, found := projects[folder]; !found {
			projects[folder] = project.Of(folder)
		}
		d.exec("UPDATE sessions SET project = ? WHERE id = ?", projects[folder], row.ColumnInt64(0))
	})
	d.each("SELECT id, entries FROM pages_1", func(row *sqlite3.Stmt) {
		page := row.ColumnInt64(0)
		entries := pointers(d.unpack(nil, page, row.ColumnRawBlob(1), oldFields))
		for _, e := range entries {
			e.options |= oldKey
			e.rank, e.stored = d.number("SELECT rank FROM old_requests WHERE id = ?", e.id), e.at
		}
		d.writePage(page, thisMachine, entries)
		d.markDay(page/pagesPerDay, 1)
	})
	d.script("DROP TABLE sources; DROP TABLE sessions_1; DROP TABLE threads_1; DROP TABLE requests_1; DROP TABLE pages_1")
}

// oldSalts returns the salts of the requests that still have old keys.
func (d *db) oldSalts() (salts []string) {
	d.each("SELECT salt FROM old_salts WHERE EXISTS (SELECT 1 FROM old_requests)", func(row *sqlite3.Stmt) {
		salts = append(salts, row.ColumnText(0))
	})
	return salts
}

// adopt takes what format 1 stored of a request out of its page, and enters it as
// one more copy under the new key.
func (w *writer) adopt(id string, next *entry) {
	// Format 1 kept one of all the replies that shared a message's id.
	message, _, shared := strings.Cut(id, "@")
	var copies []candidate
	for _, salt := range w.salts {
		key, page, file := keyOf(salt+message), int64(-1), int64(0)
		w.each("SELECT page, file FROM old_requests WHERE id = ?", func(row *sqlite3.Stmt) {
			page, file = row.ColumnInt64(0), row.ColumnInt64(1)
		}, key)
		if page < 0 {
			continue
		}
		if w.oldPages[page] == nil {
			w.oldPages[page] = w.readPage(page, thisMachine)
		}
		i := slices.IndexFunc(w.oldPages[page], func(e entry) bool { return e.id == key })
		if i < 0 || shared && (w.oldPages[page][i].at != next.at || next.options&extra != 0) {
			continue
		}
		w.exec("DELETE FROM old_requests WHERE id = ?", key)
		w.replaced[key] = page
		old := w.oldPages[page][i]
		old.id, old.options = next.id, old.options&^oldKey
		next.stored = old.stored
		// Two accounts that share their transcripts each had a copy. The first copy
		// keeps its account, so the one that is of the right account goes first.
		if w.thread(old.thread).account == w.thread(next.thread).account {
			copies = slices.Insert(copies, 0, candidate{entry: old, file: file})
		} else {
			copies = append(copies, candidate{entry: old, file: file})
		}
	}
	w.pending = append(w.pending, copies...)
}
