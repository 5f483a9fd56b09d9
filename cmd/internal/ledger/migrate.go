package ledger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/project"
)

// migrate brings a database from a version to the current one, within the caller's
// transaction. Version 0 is an empty database.
func (d *db) migrate(version int64) {
	if version == 0 {
		d.script(schema)
	} else {
		for _, next := range formats()[version:] {
			next.migrate(d)
		}
		d.written.unrevised = true // so that its requests are counted, and copied
	}
	d.script(fmt.Sprintf("PRAGMA user_version = %d", schemaVersion()))
}

// migrateTo3 has all transcripts read again, for what format 2 did not take from them.
func (d *db) migrateTo3() {
	d.script(`
		CREATE TABLE uses (name TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
		CREATE TABLE losses (
			day INTEGER, others INTEGER, until INTEGER, requests INTEGER, PRIMARY KEY (day, others, until, requests)) WITHOUT ROWID;
		UPDATE files SET size = -1, position = 0, checksum = 0, project = '';`)
}

// Format 1 knew a request by a hash of its ID and a salt, and the ID cannot be
// had back from that. So the migration keeps every request under its old key, and
// has all transcripts read again. A request that they still hold then takes its
// new key, and what format 1 left out is added.

func (d *db) migrateTo2() {
	d.script(`
		ALTER TABLE sessions RENAME TO sessions_1;
		ALTER TABLE threads RENAME TO threads_1;
		ALTER TABLE pages RENAME TO pages_1;` + schema2 + `
		INSERT INTO logins SELECT folder, account FROM sources;
		INSERT INTO old_salts SELECT DISTINCT salt FROM sources;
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
	where := index{db: d}
	d.each("SELECT id, entries FROM pages_1", func(row *sqlite3.Stmt) {
		page := row.ColumnInt64(0)
		entries := pointers(d.unpack(nil, page, row.ColumnRawBlob(1), oldFields))
		for _, e := range entries {
			e.options, e.stored = e.options|oldKey, e.at
			d.each("SELECT rank, file FROM requests WHERE id = ?", func(row *sqlite3.Stmt) {
				e.rank, e.file = row.ColumnInt64(0), row.ColumnInt64(1)
			}, e.id)
			where.add(e.id, page)
		}
		d.writePage(page, thisMachine, entries)
		d.markDay(page/pagesPerDay, 1)
	})
	where.store()
	d.script("DROP TABLE sources; DROP TABLE sessions_1; DROP TABLE threads_1; DROP TABLE requests; DROP TABLE pages_1")
}

// oldSalts returns the salts of the old keys, if the ledger was ever migrated.
func (d *db) oldSalts() (salts []string) {
	d.each("SELECT salt FROM old_salts", func(row *sqlite3.Stmt) {
		salts = append(salts, row.ColumnText(0))
	})
	return salts
}

// adopt gives what format 1 stored of a request the key of its next copy.
func (w *writer) adopt(id string, next *entry) {
	message, _, shared := strings.Cut(id, "@")
	var copies []entry
	for _, salt := range w.salts {
		old := w.find(keyOf(salt + message))
		// Of all the replies that shared a message's id, format 1 kept one.
		if old == nil || old.options&oldKey == 0 || next.options&extra != 0 || shared && old.at != next.at {
			continue
		}
		renamed := *old
		renamed.id, renamed.options = next.id, old.options&^oldKey
		w.remove(old)
		// Two accounts that share their transcripts each had a copy. The first copy
		// keeps its account, so the one that is of the right account goes first.
		if w.thread(renamed.thread).account == w.thread(next.thread).account {
			copies = slices.Insert(copies, 0, renamed)
		} else {
			copies = append(copies, renamed)
		}
	}
	for _, e := range copies {
		w.offer(e)
	}
}
