package ledger

// A format is one version of the ledger's tables.
type format struct {
	// schema creates the tables in an empty database.
	schema string
	// migrate turns the version before into this one, within the caller's transaction.
	migrate func(*db)
}

// formats lists every version, the first at index 0. The last one is written.
func formats() []format {
	return []format{{schema: schema1}, {schema2, (*db).migrateTo2}, {schema, (*db).migrateTo3}}
}

// firstChecksummed is the first version in which every block has a checksum.
const firstChecksummed = 3

// The schemas of earlier releases never change.

const schema1 = `
CREATE TABLE sources (
	id INTEGER PRIMARY KEY, folder TEXT NOT NULL, account TEXT NOT NULL,
	salt TEXT NOT NULL,
	history INTEGER NOT NULL DEFAULT 0,
	UNIQUE (folder, account));
CREATE TABLE files (
	id INTEGER PRIMARY KEY AUTOINCREMENT, folder TEXT NOT NULL, path TEXT NOT NULL,
	size INTEGER NOT NULL DEFAULT -1, modified INTEGER NOT NULL DEFAULT 0,
	position INTEGER NOT NULL DEFAULT 0, checksum INTEGER NOT NULL DEFAULT 0, project TEXT NOT NULL DEFAULT '');
CREATE TABLE sessions (
	id INTEGER PRIMARY KEY, source INTEGER NOT NULL, name TEXT NOT NULL, project TEXT NOT NULL,
	doubt INTEGER NOT NULL,
	UNIQUE (source, name));
CREATE TABLE threads (
	id INTEGER PRIMARY KEY, session INTEGER NOT NULL, agent_id TEXT NOT NULL, agent TEXT NOT NULL, model TEXT NOT NULL,
	UNIQUE (session, agent_id, agent, model));
CREATE TABLE requests (
	id INTEGER PRIMARY KEY, page INTEGER NOT NULL, rank INTEGER NOT NULL, file INTEGER NOT NULL, source INTEGER NOT NULL);
CREATE TABLE pages (id INTEGER PRIMARY KEY, entries BLOB NOT NULL);
CREATE TABLE readings (
	account TEXT, key TEXT, at INTEGER, resets_at INTEGER, used REAL,
	PRIMARY KEY (account, key, at, resets_at, used)) WITHOUT ROWID;
`

const schema2 = `
CREATE TABLE logins (folder TEXT, account TEXT, PRIMARY KEY (folder, account)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (
	id INTEGER PRIMARY KEY AUTOINCREMENT, folder TEXT NOT NULL, path TEXT NOT NULL,
	size INTEGER NOT NULL DEFAULT -1, modified INTEGER NOT NULL DEFAULT 0,
	position INTEGER NOT NULL DEFAULT 0, checksum INTEGER NOT NULL DEFAULT 0, project TEXT NOT NULL DEFAULT '');
CREATE INDEX files_by_path ON files (folder, path);
CREATE INDEX files_by_time ON files (folder, modified);
CREATE TABLE listings (path TEXT PRIMARY KEY, modified INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE machines (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL DEFAULT '');
CREATE TABLE sessions (
	id INTEGER PRIMARY KEY, machine INTEGER NOT NULL, name TEXT NOT NULL, account TEXT NOT NULL,
	elsewhere INTEGER NOT NULL,
	assumed INTEGER NOT NULL,
	project TEXT NOT NULL, project_rank INTEGER NOT NULL);
CREATE INDEX sessions_by_name ON sessions (name, machine);
CREATE INDEX sessions_assumed ON sessions (id) WHERE assumed;
CREATE TABLE threads (
	id INTEGER PRIMARY KEY, session INTEGER NOT NULL, agent_id TEXT NOT NULL, agent TEXT NOT NULL, model TEXT NOT NULL,
	started_by TEXT NOT NULL DEFAULT '',
	UNIQUE (session, agent_id, agent, model));
CREATE TABLE calls (id TEXT PRIMARY KEY, request INTEGER NOT NULL) WITHOUT ROWID;
CREATE VIEW thread_details AS SELECT threads.id AS id, account, elsewhere,
	iif(machine = 0, '', coalesce(nullif(machines.name, ''), machines.key)) AS machine,
	sessions.name AS session, project, project_rank, agent_id, agent, model,
	iif(calls.id IS NULL, started_by, printf('%x', calls.request)) AS fanout
	FROM threads JOIN sessions ON sessions.id = threads.session
	LEFT JOIN machines ON machines.id = sessions.machine LEFT JOIN calls ON calls.id = started_by;
CREATE TABLE buckets (id INTEGER PRIMARY KEY, slots BLOB NOT NULL);
CREATE TABLE old_salts (salt TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE pages (id INTEGER PRIMARY KEY, entries BLOB NOT NULL);
CREATE TABLE days (id INTEGER PRIMARY KEY, changed INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS readings (
	account TEXT, key TEXT, at INTEGER, resets_at INTEGER, used REAL,
	PRIMARY KEY (account, key, at, resets_at, used)) WITHOUT ROWID;
CREATE TABLE cursors (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
`
