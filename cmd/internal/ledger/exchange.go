package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/state"
)

// Record is one request, as machines hand it to each other.
type Record struct {
	// ID is the same on every machine. At is in Unix milliseconds.
	ID, At int64
	// Of the copies of a request, the highest Rank counts, and then the one that
	// was Stored first. That is the time at which its machine took it in.
	Rank, Stored int64
	// Revision orders what one machine has said about the request at one Rank.
	Revision int64
	// Options are bits that only the ledger reads. Searches counts web searches.
	Options, Searches int64
	// Tokens are input, cache writes for 5 minutes and for an hour, cache reads, and output.
	Tokens [kinds]int64
	Thread
}

// Thread is what the requests of one agent or main thread on one model have in common.
type Thread struct {
	// Account is the key of the account whose quota was used. With Elsewhere it
	// is only the account that was logged in, and the request billed elsewhere.
	Account   string
	Elsewhere bool
	Session   string
	// Of a session's records, the one with the lowest ProjectRank names its Project.
	Project     string
	ProjectRank int64
	// Fanout is the same for agents that were started together.
	AgentID, Agent, Fanout, Model string
}

// withdrawn is the option of a record that takes back its machine's copy of a request.
const withdrawn = 1 << 20

// Withdrawal returns the record that takes this one back. It keeps only what a reader needs to find the request.
func (r Record) Withdrawal() Record {
	return Record{ID: r.ID, At: r.At, Rank: r.Rank, Options: withdrawn, Thread: Thread{Account: r.Account}}
}

// IsWithdrawal reports whether the record takes back an earlier one, and is no request itself.
func (r Record) IsWithdrawal() bool { return r.Options&withdrawn != 0 }

// LocalTo returns the key under which other machines know an account that Claude
// Code does not name. Its own key stands for a path, which strangers can have in common.
func LocalTo(machineKey, account string) string { return state.Hash(machineKey + "/" + account) }

// valid reports whether a record's figures are ones that a transcript can give.
func (r *Record) valid() bool {
	const year10000, maxCount = 253402300800000, 1 << 40
	outOfRange := func(n int64) bool { return n < 0 || n > maxCount }
	return r.At >= 0 && r.At < year10000 && !outOfRange(r.Searches) && !slices.ContainsFunc(r.Tokens[:], outOfRange)
}

// selfNote holds this machine's key, among the notes.
const selfNote = ""

// Exchange is the ledger while it is open to other machines' requests.
type Exchange struct {
	d        *db
	threads  map[machineThread]int64
	now      int64
	imported bool
}

type machineThread struct {
	machine int64
	Thread
}

// Exchange runs work as the only writer, after waiting at most timeout to be so.
// What work changes is stored together if it returns nil, and not at all
// otherwise. If the ledger proves damaged, work runs again once it is repaired.
func (l *Ledger) Exchange(timeout time.Duration, work func(*Exchange) error) error {
	return l.write(timeout, func(d *db) error {
		d.begin()
		x := &Exchange{d: d, now: l.env.Now().UnixMilli(), threads: map[machineThread]int64{}}
		err := work(x)
		if x.imported {
			d.countChange()
		}
		if err == nil {
			d.commit()
		}
		return err
	})
}

// Err returns the first error that the database gave. Every call after one does nothing.
func (x *Exchange) Err() error { return x.d.err }

// Changed returns the days, counted from 1970 in UTC, on which this machine's own
// requests have changed since a mark, and the mark to give next time. A mark of 0
// gives every day.
func (x *Exchange) Changed(since int64) (days []int64, next int64) {
	next = since
	x.d.each("SELECT id, changed FROM days WHERE changed > ? ORDER BY id", func(row *sqlite3.Stmt) {
		days, next = append(days, row.ColumnInt64(0)), max(next, row.ColumnInt64(1))
	}, since)
	return days, next
}

// Export calls each for this machine's own requests of a day, oldest first.
func (x *Exchange) Export(day int64, each func(Record)) {
	for page := day * pagesPerDay; page < (day+1)*pagesPerDay; page++ {
		for _, e := range x.d.readPage(page, thisMachine) {
			t := x.d.thread(e.thread)
			each(Record{e.id, e.at, e.rank, e.stored, 0, e.options, e.searches, e.tokens, Thread{
				t.account, t.elsewhere, t.session, t.project, t.projectRank, t.agentID, t.agent, t.fanout, t.model,
			}})
		}
	}
}

// Import takes in another machine's requests, in any order and any number of
// times. It is fastest with a day at a time. A record with impossible figures is skipped.
func (x *Exchange) Import(machineKey string, records []Record) {
	machine := x.machine(machineKey)
	byPage := map[int64][]*entry{}
	for i := range records {
		if r := &records[i]; r.valid() {
			e := new(x.entry(machine, r, r.Revision)) // Another machine's request has no file here.
			byPage[e.page()] = append(byPage[e.page()], e)
		}
	}
	for page, added := range byPage {
		before := x.d.readPage(page, machine)
		entries := slices.Concat(added, pointers(before))
		// Of one machine's copies of a request, the best and then the latest stays.
		slices.SortStableFunc(entries, func(a, b *entry) int {
			return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(b.rank, a.rank), cmp.Compare(b.file, a.file), cmp.Compare(b.stored, a.stored))
		})
		entries = slices.CompactFunc(entries, func(a, b *entry) bool { return a.id == b.id })
		slices.SortFunc(entries, inOrderOfTime)
		if !slices.EqualFunc(entries, before, func(a *entry, b entry) bool { return *a == b }) {
			x.d.writePage(page, machine, entries)
			x.imported = true
		}
	}
	clear(x.threads)
}

func (x *Exchange) entry(machine int64, r *Record, file int64) entry {
	return entry{r.ID, r.At, x.thread(machine, r.Thread), r.Options, r.Tokens, r.Searches, r.Rank, r.Stored, file}
}

func (x *Exchange) thread(machine int64, t Thread) int64 {
	id, found := x.threads[machineThread{machine, t}]
	if !found {
		id = x.d.storeThread(machine, &threadInfo{
			t.Account, t.Elsewhere, "", t.Session, t.Project, t.ProjectRank, t.AgentID, t.Agent, t.Model, t.Fanout,
		}, false)
		x.threads[machineThread{machine, t}] = id
	}
	return id
}

func (x *Exchange) machine(key string) int64 {
	x.d.exec("INSERT OR IGNORE INTO machines (key) VALUES (?)", key)
	id := x.d.number("SELECT id FROM machines WHERE key = ?", key)
	if id >= 1<<machineBits {
		x.d.fail(fmt.Errorf("there are more than %d machines", 1<<machineBits-1))
	}
	return id
}

// NameMachine says what reports call another machine. Without a name they show its key.
func (x *Exchange) NameMachine(key, name string) {
	clear(x.d.threads)
	x.d.exec("UPDATE machines SET name = ?1 WHERE id = ?2 AND name != ?1", name, x.machine(key))
}

// Accounts returns the keys of the accounts that this machine has made requests
// for, and by config folder those that have been logged in to it.
func (x *Exchange) Accounts() (used []string, logins map[string][]string) {
	logins = map[string][]string{}
	x.d.each("SELECT folder, account FROM logins", func(row *sqlite3.Stmt) {
		logins[row.ColumnText(0)] = append(logins[row.ColumnText(0)], row.ColumnText(1))
	})
	return x.d.texts("SELECT DISTINCT account FROM sessions WHERE machine = 0"), logins
}

// SetSelf gives this machine's key. Of two machines that took a request in at the
// same time, the one with the lower key made it.
func (x *Exchange) SetSelf(key string) { x.SetNote(selfNote, key) }

// Notes returns what SetNote has stored. A ledger that was repaired or built anew has none.
func (x *Exchange) Notes() map[string]string {
	notes := map[string]string{}
	x.d.each("SELECT key, value FROM notes WHERE key != ?", func(row *sqlite3.Stmt) { notes[row.ColumnText(0)] = row.ColumnText(1) }, selfNote)
	return notes
}

// SetNote stores a value under a key that is not empty. An empty value removes the note.
func (x *Exchange) SetNote(key, value string) {
	if value == "" {
		x.d.exec("DELETE FROM notes WHERE key = ?", key)
	} else if value != x.d.note(key) {
		x.d.exec("INSERT OR REPLACE INTO notes VALUES (?, ?)", key, value)
	}
}

func (d *db) note(key string) (value string) {
	d.each("SELECT value FROM notes WHERE key = ?", func(row *sqlite3.Stmt) { value = row.ColumnText(0) }, key)
	return value
}
