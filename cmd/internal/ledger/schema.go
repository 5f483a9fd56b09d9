package ledger

import (
	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/cmd/internal/ledger/salvage"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

// A change to the schema goes with a step in migrate.go.
// Times are Unix milliseconds. Machine 0 is this one.
const schema = `
-- The accounts that have been logged in to each config folder.
CREATE TABLE logins (folder TEXT, account TEXT, PRIMARY KEY (folder, account)) WITHOUT ROWID;

-- The transcripts on disk, by config folder. An older file has a lower id.
CREATE TABLE files (
	id INTEGER PRIMARY KEY AUTOINCREMENT, folder TEXT NOT NULL, path TEXT NOT NULL,
	size INTEGER NOT NULL DEFAULT -1, modified INTEGER NOT NULL DEFAULT 0, -- in microseconds, when last read to its end
	position INTEGER NOT NULL DEFAULT 0, checksum INTEGER NOT NULL DEFAULT 0, project TEXT NOT NULL DEFAULT '');
CREATE INDEX files_by_path ON files (folder, path);
CREATE INDEX files_by_time ON files (folder, modified);

-- The folders that new sessions appear in, each with its time when it was last listed.
CREATE TABLE listings (path TEXT PRIMARY KEY, modified INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE machines (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL DEFAULT '');

-- A session has a row for each way in which it was paid for.
CREATE TABLE sessions (
	id INTEGER PRIMARY KEY, machine INTEGER NOT NULL, name TEXT NOT NULL, account TEXT NOT NULL,
	elsewhere INTEGER NOT NULL, -- whether it billed elsewhere, and took none of the account's quota
	assumed INTEGER NOT NULL, -- whether account and elsewhere are only what the login suggested
	project TEXT NOT NULL, project_rank INTEGER NOT NULL); -- the lowest rank names the project
CREATE INDEX sessions_by_name ON sessions (name, machine);
CREATE INDEX sessions_assumed ON sessions (id) WHERE assumed;

-- The work of one agent, or of the main thread, on one model.
CREATE TABLE threads (
	id INTEGER PRIMARY KEY, session INTEGER NOT NULL, agent_id TEXT NOT NULL, agent TEXT NOT NULL, model TEXT NOT NULL,
	started_by TEXT NOT NULL DEFAULT '', -- a tool call, a workflow's run, or another machine's fan-out
	UNIQUE (session, agent_id, agent, model));

-- The tool calls that started agents, each with the key of the request that made it.
CREATE TABLE calls (id TEXT PRIMARY KEY, request INTEGER NOT NULL) WITHOUT ROWID;

CREATE VIEW thread_details AS SELECT threads.id AS id, account, elsewhere,
	iif(machine = 0, '', coalesce(nullif(machines.name, ''), machines.key)) AS machine,
	sessions.name AS session, project, project_rank, agent_id, agent, model,
	iif(calls.id IS NULL, started_by, printf('%x', calls.request)) AS fanout
	FROM threads JOIN sessions ON sessions.id = threads.session
	LEFT JOIN machines ON machines.id = sessions.machine LEFT JOIN calls ON calls.id = started_by;

-- Where each of this machine's requests is, packed. See index.go.
CREATE TABLE buckets (id INTEGER PRIMARY KEY, slots BLOB NOT NULL);

-- The salts of the keys that format 1 gave to requests. See migrate.go.
CREATE TABLE old_salts (salt TEXT PRIMARY KEY) WITHOUT ROWID;

-- One machine's requests of ten minutes, packed. See page.go.
CREATE TABLE pages (id INTEGER PRIMARY KEY, entries BLOB NOT NULL);

-- When this machine's requests of each day last changed. Days count from 1970, in UTC.
CREATE TABLE days (id INTEGER PRIMARY KEY, changed INTEGER NOT NULL);

CREATE TABLE readings (
	account TEXT, key TEXT, at INTEGER, resets_at INTEGER, used REAL,
	PRIMARY KEY (account, key, at, resets_at, used)) WITHOUT ROWID;

-- When each MCP server, skill and type of agent was last used on this machine.
CREATE TABLE uses (name TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;

-- What the ledger had of a day before it was damaged. See losses.go.
CREATE TABLE losses (
	day INTEGER, others INTEGER, -- whether the requests are other machines'
	until INTEGER, requests INTEGER, PRIMARY KEY (day, others, until, requests)) WITHOUT ROWID;

-- How far each of the ledger's inputs has been read.
CREATE TABLE cursors (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

-- What an Exchange was asked to remember.
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
`

func schemaVersion() int64 { return int64(state.Root("").Ledger().Version) }

// version returns the format's version, which is 0 for an empty database. A newer one is an error.
func (d *db) version() int64 {
	version := d.number("PRAGMA user_version")
	if version > schemaVersion() {
		d.fail(newerError(d.conn.Filename("main").String(), version))
	}
	return version
}

func newerError(path string, version int64) error {
	return host.Hint(state.NewerError{File: state.File{Path: path, Version: int(schemaVersion())}, Found: int(version)}, "upgrade glidepath")
}

// enableChecksums has SQLite end every block with a checksum, and check it on every read.
func (d *db) enableChecksums(empty bool) {
	if d.err != nil {
		return
	}
	if empty {
		// EnableChecksums would write the file twice, and wait for the disk.
		d.reserveChecksums()
		d.script("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL") // there is nothing to lose yet
		return
	}
	d.fail(d.conn.EnableChecksums("main"))
}

// reserveChecksums makes room for them in a database that has yet to be written.
func (d *db) reserveChecksums() {
	_, err := d.conn.FileControl("main", sqlite3.FCNTL_RESERVE_BYTES, salvage.ChecksumSize)
	d.fail(err)
}

func (d *db) cursor(name string) int64 {
	return d.number("SELECT value FROM cursors WHERE name = ?", name)
}

func (d *db) setCursor(name string, value int64) {
	d.begin()
	d.exec("INSERT OR REPLACE INTO cursors VALUES (?, ?)", name, value)
}
