package state

import (
	"path/filepath"

	"github.com/glidepath/glidepath/internal/host"
)

// This file is the one place that knows what the state folder holds, and the
// format of each file. The table in docs/data.md describes the same files.

// File is a stored file, with the version of its format that this program writes.
type File struct {
	Path    string
	Version int
	format  *Format
}

// Root is the state folder.
type Root string

// In returns the user's state folder.
func In(env host.Env) Root { return Root(env.StateDir()) }

func (r Root) path(names ...string) string {
	return filepath.Join(append([]string{string(r)}, names...)...)
}

// Lock returns the path of a lock that all accounts share.
func (r Root) Lock(name string) string { return r.path(name + ".lock") }

// Faults is the log of what went wrong in commands that may not fail aloud.
func (r Root) Faults() File { return original.At(r.path("faults.jsonl")) }

// Probe is the file that doctor writes and removes, to see that it can.
func (r Root) Probe() File { return original.At(r.path("doctor.json")) }

// AllowAll says until when the gate of every account is open.
func (r Root) AllowAll() File { return original.At(r.path("allow.json")) }

// LastSound says when a sound was last played.
func (r Root) LastSound() File { return original.At(r.path("sound.json")) }

// Chime returns the path of the built-in sound.
func (r Root) Chime() string { return r.path("chime.wav") }

// Ledger is the SQLite database of requests. Its version is its user_version.
func (r Root) Ledger() File { return File{Path: r.path("ledger.db"), Version: 3} }

// LedgerCounts says how many requests the ledger holds of each day, so that a loss can be told.
func (r Root) LedgerCounts() File { return checksummed.At(r.path("ledger.json")) }

// LedgerCopy is the recent copy of the Ledger.
func (r Root) LedgerCopy() File {
	return File{Path: r.path("ledger.copy.db"), Version: r.Ledger().Version}
}

// LedgerCopyRecord says when the LedgerCopy was made, and of which revision.
func (r Root) LedgerCopyRecord() File { return original.At(r.path("ledger.copy.json")) }

// Sync says how the last exchange with the other machines went.
func (r Root) Sync() File { return original.At(r.path("sync.json")) }

// SyncWriter holds this machine's id in the shared folder, and what it has written there.
func (r Root) SyncWriter() File { return original.At(r.path("sync-writer.json")) }

// Logins returns the folder of the Login files.
func (r Root) Logins() string { return r.path("logins") }

// Login holds what was taken from the client's .claude.json at a path.
func (r Root) Login(source string) File { return original.At(r.path("logins", Hash(source)+".json")) }

// Inventory holds the names and sizes of the parts of a project's opening context.
func (r Root) Inventory(project string) File {
	return original.At(r.path("inventories", Hash(project)+".json"))
}

// Sessions returns the folder of the files about sessions.
func (r Root) Sessions() string { return r.path("sessions") }

// Session holds a session's record.
func (r Root) Session(id string) File { return sessionFormat.At(r.path("sessions", Name(id)+".json")) }

// SessionLock returns the path of the lock on a session's record.
func (r Root) SessionLock(id string) string { return r.path("sessions", Name(id)+".lock") }

// SessionFile is a file about one session beside its record, such as a log.
func (r Root) SessionFile(id, kind string) File {
	return original.At(r.path("sessions", Name(id)+"."+kind+".json"))
}

// Install holds what uninstall needs to know about the settings file at a path.
func (r Root) Install(settings string) File {
	return original.At(r.path("installs", Hash(settings)+".json"))
}

// CatchUp says when a hook last asked for the set-up to be brought up to this release.
func (r Root) CatchUp() File { return original.At(r.path("catch-up.json")) }

// Backups returns the folder of the copies that install makes of settings files.
func (r Root) Backups() string { return r.path("backups") }

// Journals returns the folder of the journals, unless the config names another.
func (r Root) Journals() string { return r.path("journal") }

// Journal is the journal at a path, which can be outside the state folder.
func Journal(path string) File { return checksummed.At(path) }

// JournalScratch returns the folder in which the journal keeps a session's uncommitted files.
func (r Root) JournalScratch(session string) string { return r.path("journal-scratch", Name(session)) }

// JournalBaseline says what a session's project looked like at the end of its last turn.
func (r Root) JournalBaseline(session string) File {
	return original.At(filepath.Join(r.JournalScratch(session), "mark.json"))
}

// Jobs returns the folder of the Job files.
func (r Root) Jobs() string { return r.path("jobs") }

// Job holds a command under `glidepath run`, its budget, and how it stands.
func (r Root) Job(id string) File { return jobFormat.At(r.path("jobs", Name(id)+".json")) }

// JobRunLock returns the path of the lock that `run` holds for as long as it runs a job.
func (r Root) JobRunLock(id string) string { return r.path("jobs", Name(id)+".run") }

// LateStops is the log of a job's stops that were decided while its lock was busy.
func (r Root) LateStops(id string) File { return original.At(r.path("jobs", Name(id)+".late.jsonl")) }

// JobMarks returns the folder of the empty files that mark running and unfinished jobs.
func (r Root) JobMarks() string { return r.path("jobs", "marks") }

// JobIndex is the log that sums up each job that has ended.
func (r Root) JobIndex() File { return original.At(r.path("jobs", "index.jsonl")) }

// JobLock returns the path of the lock on a Job file.
func (r Root) JobLock(id string) string { return r.path("jobs", Name(id)+".lock") }

// Accounts returns the folder that holds a folder for each account.
func (r Root) Accounts() string { return r.path("accounts") }

// Account is the folder of one account.
type Account string

// Account returns the folder of the account with a key.
func (r Root) Account(key string) Account { return Account(r.path("accounts", key)) }

func (a Account) path(names ...string) string { return Root(a).path(names...) }

// Lock returns the path of one of the account's locks.
func (a Account) Lock(name string) string { return a.path(name + ".lock") }

// Readings holds the latest readings and the schedule of polls.
func (a Account) Readings() File { return original.At(a.path("readings.json")) }

// History is the log of every change of a figure.
func (a Account) History() File { return checksummed.At(a.path("history.jsonl")) }

// KeptHistory is History with its copy.
func (a Account) KeptHistory() KeptLog {
	return KeptLog{a.History(), a.path("history.copy"), original.At(a.path("history-damage.json")), a.Lock("readings")}
}

// Inbox returns the folder of the InboxFile files.
func (a Account) Inbox() string { return a.path("inbox") }

// InboxFile holds readings that found the store locked.
func (a Account) InboxFile(name string) File { return original.At(a.path("inbox", name)) }

// Profile holds what refresh has learned for the hot path.
func (a Account) Profile() File { return original.At(a.path("costs.json")) }

// Gate holds the gate's reservations, questions and approvals.
func (a Account) Gate() File { return gateFormat.At(a.path("gate.json")) }

// Claims is the log of spawns that were judged while the gate's lock could not be had.
func (a Account) Claims() File { return original.At(a.path("claims.jsonl")) }

// Allow says until when the account's gate is open.
func (a Account) Allow() File { return original.At(a.path("allow.json")) }

// Clients returns the folder of the Client files.
func (a Account) Clients() string { return a.path("clients") }

// Client holds what one client process has waiting and in flight. name is a file's in Clients.
func (a Account) Client(name string) File { return original.At(a.path("clients", name)) }

// Decisions is the log of the gate's decisions.
func (a Account) Decisions() File { return original.At(a.path("decisions.jsonl")) }

// Unread holds the times of the requests that jobs have made without the mod.
func (a Account) Unread() File { return original.At(a.path("unread.json")) }

// Alerts says which alerts have been given.
func (a Account) Alerts() File { return original.At(a.path("alerts.json")) }
