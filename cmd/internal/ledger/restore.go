package ledger

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/state"
)

const (
	// lostSession stands in for a session whose row was lost. Its requests are called unnamed.
	lostSession = Unknown
	// noFile is the file of a request that was restored, and not read from a transcript.
	noFile = 0
)

func (t *threadInfo) isUnnamed() bool { return t.session == lostSession }

func (t *threadInfo) sameQuota(other *threadInfo) bool {
	return t.account == other.account && t.elsewhere == other.elsewhere
}

// wasRestoredFrom reports whether a stored request was restored, and next is the copy
// that it first came from, or says more than it does.
func (d *db) wasRestoredFrom(stored, next *entry) bool {
	if stored.file != noFile {
		return false
	}
	was := d.thread(stored.thread)
	return was.isUnnamed() || was.session == d.thread(next.thread).session
}

// An earlierFile is the ledger's copy, or a ledger that was set aside.
type earlierFile struct {
	path     string
	size     int64
	modified time.Time
}

// takenCursor names the cursor that is set once a file has been taken in.
func (f earlierFile) takenCursor() string {
	return fmt.Sprint("took in ", filepath.Base(f.path), " of ", f.size, " bytes at ", f.modified.Unix())
}

// toTakeIn returns the files whose requests a ledger of a version has yet to take in, the newest first.
func (l *Ledger) toTakeIn(d *db, version int64) (files []earlierFile) {
	paths, _ := l.asides()
	// A ledger that is empty, or that an earlier release has begun anew, lacks what the copy has.
	if version < firstChecksummed {
		paths = append(paths, l.copyPath())
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			if file := (earlierFile{path, info.Size(), info.ModTime()}); version < firstChecksummed || d.cursor(file.takenCursor()) == 0 {
				files = append(files, file)
			}
		}
	}
	slices.SortStableFunc(files, func(a, b earlierFile) int { return b.modified.Compare(a.modified) })
	return files
}

// restore takes in some files, notes what may be lost, and commits. The files stay
// as they are, so a restore that is killed starts again from the same place.
// replaces says that the database takes the place of one that had the counts.
func (l *Ledger) restore(d *db, files []earlierFile, saved counts, replaces bool) {
	now := l.env.Now().UnixMilli()
	d.begin()
	for _, file := range files {
		err := withRemains(file.path, func(from *remains) {
			l.newRestorer(d, from).takeAll()
			had, counted := from.losses()
			for day, requests := range had {
				d.addLoss(day, endOfTime, requests)
			}
			if name := filepath.Base(file.path); !counted && file.path != l.copyPath() && !slices.Contains(saved.Covered, name) {
				d.setCursor(uncountedCursor+name, min(file.modified.UnixMilli(), now))
			}
		})
		if err != nil && file.path != l.copyPath() && (state.IsNewer(err) || os.IsPermission(err)) {
			// The ledger must go on working beside a file that it can never read.
			l.Warn(err)
			d.setCursor(uncountedCursor+filepath.Base(file.path), now)
		} else if err != nil && d.err == nil {
			// The error is of another database, and must not pass for damage to this one.
			d.fail(fmt.Errorf("taking in %s: %s", file.path, err.Error()))
		}
		d.setCursor(file.takenCursor(), 1)
	}
	if replaces {
		for _, day := range saved.Days {
			d.addLoss(dayKey{day.Day, day.Others}, min(saved.Latest, now), day.Requests)
		}
	}
	d.setCursor(revisionCursor, max(d.cursor(revisionCursor), saved.Revision)+1)
	d.countChange()
	d.commit()
}

// A restorer adds the requests of some remains to the ledger. Where both have a
// request, the ledger's word holds, so the newest remains go first.
type restorer struct {
	*editor
	from *remains
	mark int64
	// login is the account that is logged in.
	login string

	machineIDs map[int64]int64    // the ledger's, by those of the remains
	threadIDs  map[[2]int64]int64 // the ledger's, by its machine and the id in the remains
	// twinned has the ids of the ledger's requests that stand for one of the remains.
	twinned    map[int64]bool
	hasOldKeys bool
}

func (l *Ledger) newRestorer(d *db, from *remains) *restorer {
	return &restorer{
		editor: newEditor(d), from: from, mark: d.nextMark(l.env.Now().UnixMilli()), login: l.store.Account.Key,
		machineIDs: map[int64]int64{}, threadIDs: map[[2]int64]int64{}, twinned: map[int64]bool{}, hasOldKeys: d.oldSalts() != nil,
	}
}

func (r *restorer) takeAll() {
	r.takeLogins()
	r.from.each("SELECT id, key, name FROM machines", func(row *sqlite3.Stmt) {
		r.exec("INSERT OR IGNORE INTO machines (key, name) VALUES (?, ?)", row.ColumnText(1), row.ColumnText(2))
		r.machineIDs[row.ColumnInt64(0)] = r.number("SELECT id FROM machines WHERE key = ?", row.ColumnText(1))
	})
	r.from.each("SELECT day, others, until, requests FROM losses", func(row *sqlite3.Stmt) {
		r.addLoss(dayKey{row.ColumnInt64(0), row.ColumnBool(1)}, row.ColumnInt64(2), row.ColumnInt64(3))
	})
	// A thread whose session is lost still says what its requests cost.
	r.from.exec(`INSERT INTO sessions (id, machine, name, account, elsewhere, assumed, project, project_rank)
		SELECT DISTINCT session, 0, ?, ?, FALSE, FALSE, '', 0 FROM threads WHERE session NOT IN (SELECT id FROM sessions)`, lostSession, r.likeliestAccount())

	pending := 0
	r.from.pages(0, endOfTime, func(page, machine int64, entries []entry) {
		if machine != thisMachine {
			r.takeOthers(page, machine, entries)
			return
		}
		for _, e := range entries {
			r.takeOwn(e)
		}
		if pending += len(entries); pending >= commitSize {
			r.store(r.mark)
			pending = 0
		}
	})
	r.store(r.mark)
	if r.hasOldKeys {
		// Format 1 took an account's key for its salt, so one that is lost is among these.
		for _, salt := range append(r.from.texts("SELECT salt FROM old_salts UNION SELECT account FROM logins"), r.login) {
			r.exec("INSERT OR IGNORE INTO old_salts VALUES (?)", salt)
		}
	}
}

// takeLogins also gives what the remains have of an unnamed account to the first
// login of its folder, if that came later. See noteLogin.
func (r *restorer) takeLogins() {
	heirs := map[string]string{}
	r.from.each("SELECT folder, min(account) FROM logins GROUP BY folder HAVING count(*) = 1", func(row *sqlite3.Stmt) {
		folder, account := row.ColumnText(0), row.ColumnText(1)
		if later := r.texts("SELECT account FROM logins WHERE folder = ? AND account != ?", folder, account); account == state.Hash(folder) && len(later) == 1 {
			heirs[account] = later[0]
		}
	})
	for unnamed, heir := range heirs {
		r.from.exec("UPDATE sessions SET account = ? WHERE account = ? AND machine = 0", heir, unnamed)
	}
	r.from.each("SELECT folder, account FROM logins", func(row *sqlite3.Stmt) {
		r.exec("INSERT OR IGNORE INTO logins VALUES (?, ?)", row.ColumnText(0), row.ColumnText(1))
	})
}

// likeliestAccount returns the account of the requests whose own is lost.
func (r *restorer) likeliestAccount() string {
	most := r.from.texts("SELECT account FROM sessions WHERE machine = 0 GROUP BY account ORDER BY count(*) DESC, account LIMIT 1")
	return cmp.Or(append(most, r.login)...)
}

// threadOf returns the ledger's id for a thread of the remains.
func (r *restorer) threadOf(machine, id int64) int64 {
	key := [2]int64{machine, id}
	if r.threadIDs[key] == 0 {
		var t *threadInfo
		var assumed bool
		r.from.each("SELECT assumed FROM threads JOIN sessions ON sessions.id = session WHERE threads.id = ?", func(row *sqlite3.Stmt) {
			t, assumed = r.from.thread(id), row.ColumnBool(0)
		}, id)
		if t == nil {
			t = &threadInfo{account: r.likeliestAccount(), session: lostSession}
		}
		r.threadIDs[key] = r.storeThread(machine, t, assumed)
	}
	return r.threadIDs[key]
}

// takeOthers takes a page of another machine, whole or not at all. That machine
// may have withdrawn some requests since, and its files can tell the page again.
func (r *restorer) takeOthers(page, machine int64, entries []entry) {
	machine, known := r.machineIDs[machine]
	if !known || r.number("SELECT count(*) FROM pages WHERE id = ?", page<<machineBits|machine) > 0 {
		return
	}
	for i := range entries {
		if entries[i].thread = r.threadOf(machine, entries[i].thread); r.thread(entries[i].thread).isUnnamed() {
			return
		}
	}
	r.replacePage(page, machine, 0, pointers(entries))
}

// takeOwn adds one of this machine's requests, or what it knows beyond the ledger's copy.
func (r *restorer) takeOwn(e entry) {
	e.thread, e.file = r.threadOf(thisMachine, e.thread), noFile
	r.hasOldKeys = r.hasOldKeys || e.options&oldKey != 0
	stored := r.find(e.id)
	if stored == nil && r.hasOldKeys {
		stored = r.twinOf(&e)
	}
	if stored == nil {
		r.add(e)
		r.noteTwinned(e.id)
		return
	}
	r.noteTwinned(stored.id)
	best := *stored
	if e.id == stored.id && e.rank > stored.rank || e.options&oldKey < stored.options&oldKey {
		best = e
		best.thread = stored.thread
		r.noteTwinned(e.id)
	}
	// A ledger that was built anew had to assume that every request was the login's.
	if was, is := r.thread(e.thread), r.thread(stored.thread); !was.isUnnamed() &&
		(is.isUnnamed() || !was.sameQuota(is) && e.stored < stored.stored && r.isAssumed(stored.thread)) {
		best.thread = e.thread
	}
	if best != *stored {
		r.remove(stored)
		r.add(best)
	}
}

func (r *restorer) noteTwinned(id int64) {
	if r.hasOldKeys {
		r.twinned[id] = true
	}
}

func (d *db) isAssumed(thread int64) bool {
	return d.number("SELECT assumed FROM threads JOIN sessions ON sessions.id = session WHERE threads.id = ?", thread) != 0
}

// twinOf returns the ledger's copy of a request where just one of the two has an old key, or nil.
func (r *restorer) twinOf(e *entry) *entry {
	for _, other := range r.page(e.page()).entries {
		if other.at != e.at || other.thread == 0 || (other.options^e.options)&oldKey == 0 || other.tokens != e.tokens || r.twinned[other.id] {
			continue
		}
		if one, two := r.thread(e.thread), r.thread(other.thread); one.session == two.session || one.isUnnamed() || two.isUnnamed() {
			return r.find(other.id)
		}
	}
	return nil
}
