package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/host"
)

const schemaVersion = 1

// Times are Unix milliseconds.
const schema = `
-- A config folder while one account was logged in to it.
CREATE TABLE sources (
	id INTEGER PRIMARY KEY, folder TEXT NOT NULL, account TEXT NOT NULL,
	salt TEXT NOT NULL, -- of request ids
	history INTEGER NOT NULL DEFAULT 0, -- bytes of the account's history that are in readings
	UNIQUE (folder, account));

-- The transcripts on disk. An older file has a lower id.
CREATE TABLE files (
	id INTEGER PRIMARY KEY AUTOINCREMENT, folder TEXT NOT NULL, path TEXT NOT NULL,
	size INTEGER NOT NULL DEFAULT -1, modified INTEGER NOT NULL DEFAULT 0, -- when last read to its end
	position INTEGER NOT NULL DEFAULT 0, checksum INTEGER NOT NULL DEFAULT 0, project TEXT NOT NULL DEFAULT '');

CREATE TABLE sessions (
	id INTEGER PRIMARY KEY, source INTEGER NOT NULL, name TEXT NOT NULL, project TEXT NOT NULL,
	doubt INTEGER NOT NULL, -- of the request that named the project; the least wins
	UNIQUE (source, name));

-- The work of one agent, or of the main thread, on one model.
CREATE TABLE threads (
	id INTEGER PRIMARY KEY, session INTEGER NOT NULL, agent_id TEXT NOT NULL, agent TEXT NOT NULL, model TEXT NOT NULL,
	UNIQUE (session, agent_id, agent, model));

-- Which copy of each request counts, and where it is. The id is a hash of the message's.
CREATE TABLE requests (
	id INTEGER PRIMARY KEY, page INTEGER NOT NULL, rank INTEGER NOT NULL, file INTEGER NOT NULL, source INTEGER NOT NULL);

-- The counts of the requests of ten minutes, packed.
CREATE TABLE pages (id INTEGER PRIMARY KEY, entries BLOB NOT NULL);

CREATE TABLE readings (
	account TEXT, key TEXT, at INTEGER, resets_at INTEGER, used REAL,
	PRIMARY KEY (account, key, at, resets_at, used)) WITHOUT ROWID;
`

// db is a connection that remembers its first error and does nothing after it,
// so a transaction that met one is never committed.
type db struct {
	conn       *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	err        error
}

// use opens a database that exists, for the time of work.
func use(path string, work func(*db) error) error {
	conn, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	d := &db{conn: conn, statements: map[string]*sqlite3.Stmt{}, err: conn.BusyTimeout(10 * time.Second)}
	err = work(d)
	for _, statement := range d.statements {
		_ = statement.Close() // it repeats the statement's last error
	}
	if d.fail(conn.Close()); d.err != nil {
		return fmt.Errorf("%s: %w", path, d.err)
	}
	return err
}

func damaged(err error) bool {
	return errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB)
}

func (d *db) fail(err error) { d.err = cmp.Or(d.err, err) }

func (d *db) version() int64 {
	version := d.number("PRAGMA user_version")
	if version > schemaVersion {
		d.fail(host.Hint(fmt.Errorf("format version is %d, want %d", version, schemaVersion), "a newer glidepath wrote it; upgrade this one"))
	}
	return version
}

func (d *db) prepareToWrite() {
	if d.version() == 0 && d.err == nil {
		d.fail(d.conn.Exec(fmt.Sprintf(`PRAGMA synchronous = OFF; -- there is nothing to lose yet
			PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; %s PRAGMA user_version = %d; COMMIT`, schema, schemaVersion)))
	}
	d.exec("PRAGMA synchronous = NORMAL")       // a power cut costs the last commits, which are then read again
	d.exec("PRAGMA wal_autocheckpoint = 16000") // pages: a long scan waits for the disk every 64 MB, not every 4
}

// each runs a statement and calls row for every row of its result.
func (d *db) each(sql string, row func(*sqlite3.Stmt), args ...any) {
	statement := d.statements[sql]
	if statement == nil && d.err == nil {
		if statement, _, d.err = d.conn.Prepare(sql); d.err == nil {
			d.statements[sql] = statement
		}
	}
	if d.err != nil {
		return
	}
	for i, arg := range args {
		switch arg := arg.(type) {
		case int64:
			d.fail(statement.BindInt64(i+1, arg))
		case float64:
			d.fail(statement.BindFloat(i+1, arg))
		case string:
			d.fail(statement.BindText(i+1, arg))
		case []byte:
			d.fail(statement.BindBlob(i+1, arg))
		default:
			d.fail(fmt.Errorf("cannot store a %T", arg))
		}
	}
	for d.err == nil && statement.Step() {
		row(statement)
	}
	d.fail(statement.Err())
	d.fail(statement.Reset())
}

func (d *db) exec(sql string, args ...any) { d.each(sql, func(*sqlite3.Stmt) {}, args...) }

// number returns the first column of a statement's last row, or 0.
func (d *db) number(sql string, args ...any) (n int64) {
	d.each(sql, func(row *sqlite3.Stmt) { n = row.ColumnInt64(0) }, args...)
	return n
}

// begin starts a transaction, unless one is under way.
func (d *db) begin() {
	if d.conn.GetAutocommit() {
		d.exec("BEGIN IMMEDIATE")
	}
}

// commit ends the transaction, if one is under way.
func (d *db) commit() {
	if !d.conn.GetAutocommit() {
		d.exec("COMMIT")
	}
}
