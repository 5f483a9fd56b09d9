package state

import (
	"path/filepath"

	"github.com/glidepath/glidepath/internal/host"
)

// This file is the one place that knows what the state folder holds, and the
// version of each format. The table in docs/data.md describes the same files.

// File is a stored file, with the version of its format that this program writes.
type File struct {
	Path    string
	Version int
}

// formats lists the files whose format is past version 1, each by a pattern of
// its path in the state folder. It is for code that meets a file by its path.
func formats() []File { return nil }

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
func (r Root) Faults() File { return File{r.path("faults.jsonl"), 1} }

// Probe is the file that doctor writes and removes, to see that it can.
func (r Root) Probe() File { return File{r.path("doctor.json"), 1} }

// AllowAll says until when the gate of every account is open.
func (r Root) AllowAll() File { return File{r.path("allow.json"), 1} }

// LastSound says when a sound was last played.
func (r Root) LastSound() File { return File{r.path("sound.json"), 1} }

// Chime returns the path of the built-in sound.
func (r Root) Chime() string { return r.path("chime.wav") }

// Ledger is the SQLite database of requests. Its version is its user_version.
func (r Root) Ledger() File { return File{r.path("ledger.db"), 2} }

// Sync says how the last exchange with the other machines went.
func (r Root) Sync() File { return File{r.path("sync.json"), 1} }

// Logins returns the folder of the Login files.
func (r Root) Logins() string { return r.path("logins") }

// Login holds what was taken from the client's .claude.json at a path.
func (r Root) Login(source string) File { return File{r.path("logins", Hash(source)+".json"), 1} }

// Sessions returns the folder of the files about sessions.
func (r Root) Sessions() string { return r.path("sessions") }

// Session holds a session's record.
func (r Root) Session(id string) File { return File{r.path("sessions", Name(id)+".json"), 1} }

// SessionLock returns the path of the lock on a session's record.
func (r Root) SessionLock(id string) string { return r.path("sessions", Name(id)+".lock") }

// SessionFile is a file about one session beside its record, such as a log.
func (r Root) SessionFile(id, kind string) File {
	return File{r.path("sessions", Name(id)+"."+kind+".json"), 1}
}

// Install holds what uninstall needs to know about the settings file at a path.
func (r Root) Install(settings string) File {
	return File{r.path("installs", Hash(settings)+".json"), 1}
}

// Backups returns the folder of the copies that install makes of settings files.
func (r Root) Backups() string { return r.path("backups") }

// Journals returns the folder of the journals, unless the config names another.
func (r Root) Journals() string { return r.path("journal") }

// Journal is the journal at a path, which can be outside the state folder.
func Journal(path string) File { return File{path, 1} }

// JournalScratch returns the folder in which the journal keeps a session's uncommitted files.
func (r Root) JournalScratch(session string) string { return r.path("journal-scratch", Name(session)) }

// JournalBaseline says what a session's project looked like at the end of its last turn.
func (r Root) JournalBaseline(session string) File {
	return File{filepath.Join(r.JournalScratch(session), "mark.json"), 1}
}

// Jobs returns the folder of the Job files.
func (r Root) Jobs() string { return r.path("jobs") }

// Job holds the budget of a command under `glidepath run`, and how it stands.
func (r Root) Job(id string) File { return File{r.path("jobs", Name(id)+".json"), 1} }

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
func (a Account) Readings() File { return File{a.path("readings.json"), 1} }

// History is the log of every change of a figure.
func (a Account) History() File { return File{a.path("history.jsonl"), 1} }

// Inbox returns the folder of the InboxFile files.
func (a Account) Inbox() string { return a.path("inbox") }

// InboxFile holds readings that found the store locked.
func (a Account) InboxFile(name string) File { return File{a.path("inbox", name), 1} }

// Profile holds what refresh has learned for the hot path.
func (a Account) Profile() File { return File{a.path("costs.json"), 1} }

// Book holds the gate's reservations, questions and approvals.
func (a Account) Book() File { return File{a.path("gate.json"), 1} }

// Claims is the log of spawns that were judged while the book's lock could not be had.
func (a Account) Claims() File { return File{a.path("claims.jsonl"), 1} }

// Allow says until when the account's gate is open.
func (a Account) Allow() File { return File{a.path("allow.json"), 1} }

// Clients returns the folder of the Client files.
func (a Account) Clients() string { return a.path("clients") }

// Client holds what one client process has waiting and in flight. name is a file's in Clients.
func (a Account) Client(name string) File { return File{a.path("clients", name), 1} }

// Decisions is the log of the gate's decisions.
func (a Account) Decisions() File { return File{a.path("decisions.jsonl"), 1} }

// Alerts says which alerts have been given.
func (a Account) Alerts() File { return File{a.path("alerts.json"), 1} }
