package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/state"
)

// asideMark comes between the ledger's name and the number of a file that was set aside.
const asideMark = ".damaged-"

// read runs work on the ledger as of the last update, unless there was none. It
// waits for a writer only if the ledger has to be migrated or repaired first.
func (l *Ledger) read(work func(*db)) error {
	saved := l.loadCounts() // first, since a writer stores them last
	var version int64
	var done bool
	unlock := func() {}
	err := use(l.path(), func(d *db) error {
		d.exec("PRAGMA cache_size = 64") // blocks: a reader passes most of them only once
		d.exec("BEGIN")                  // one view of all tables
		version = d.version()
		l.checkWhole(d, version, saved)
		if done = d.err == nil && version == schemaVersion() && len(l.toTakeIn(d, version)) == 0; done {
			work(d)
		}
		unlock = l.prepareToClose(d)
		return nil
	})
	unlock()
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	switch {
	case damaged(err):
	case err != nil, done, version == 0 && saved.Revision == 0 && len(l.toTakeIn(nil, 0)) == 0:
		return err
	}
	return l.write(writerTimeout, func(d *db) error {
		work(d)
		return nil
	})
}

// prepareToClose ends a reader's transaction. The last connection to close makes a checkpoint,
// at which the driver crashes if the file has checksums and the connection has missed a commit.
// So a reader makes one only once it has caught up, and keeps writers out until unlock is called.
func (l *Ledger) prepareToClose(d *db) (unlock func()) {
	unlock, err := state.Lock(state.In(l.env).Lock("ledger"), 0)
	if err != nil {
		unlock = func() {}
	} else if d.script("ROLLBACK; PRAGMA user_version"); d.err == nil {
		return unlock
	}
	_, err = d.conn.Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, true)
	d.fail(err)
	return unlock
}

// write runs work as the only writer. If the database proves damaged, it is set
// aside and work runs again on the one that replaces it.
func (l *Ledger) write(timeout time.Duration, work func(*db) error) error {
	unlock, err := state.Lock(state.In(l.env).Lock("ledger"), timeout)
	if err != nil {
		return err
	}
	defer unlock()
	if l.isGone() {
		l.Warn(fmt.Errorf("%s was emptied or deleted, and a new one is built from %s", l.path(), l.sourcesOfRepair()))
	}
	err = l.attempt(work)
	if !damaged(err) {
		return err
	}
	if newer := checkClaim(l.path()); newer != nil {
		return newer
	}
	aside, asideErr := l.setAside()
	if asideErr != nil {
		return errors.Join(err, asideErr)
	}
	l.Warn(fmt.Errorf("the ledger was damaged; it is kept as %s, and a new one is built from %s", aside, l.sourcesOfRepair("what is left of it")))
	return l.attempt(work)
}

// isGone reports whether there was a ledger with requests, and its file is now empty or missing.
func (l *Ledger) isGone() bool {
	if info, err := os.Stat(l.path()); !errors.Is(err, fs.ErrNotExist) && (err != nil || info.Size() > 0) {
		return false
	}
	_, err := os.Stat(l.copyPath())
	return err == nil || l.loadCounts().Revision > 0
}

// sourcesOfRepair lists what a new ledger is filled from.
func (l *Ledger) sourcesOfRepair(sources ...string) string {
	if _, err := os.Stat(l.copyPath()); err == nil {
		sources = append(sources, "its copy")
	}
	return strings.TrimPrefix(strings.Join(sources, ", ")+" and the transcripts", " and ")
}

// attempt runs work on a ledger that is of the current format, and has taken in all that it should.
func (l *Ledger) attempt(work func(*db) error) error {
	// SQLite would make the file readable to all.
	file, err := os.OpenFile(l.path(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	file.Close()
	saved := l.loadCounts()
	var recounted bool
	err = use(l.path(), func(d *db) error {
		restored := l.prepare(d, saved)
		counted := d.err == nil && d.cursor(revisionCursor) == saved.Revision
		if !counted {
			d.expected = nil
		}
		d.written = written{}
		if restored {
			l.update(d, true)
			d.boundUncounted()
		}
		err := work(d)
		if d.err == nil && d.conn.GetAutocommit() && d.cursor(revisionCursor) != saved.Revision {
			d.forgetMadeGood()
			saved.follow(d, counted, l.env.Now())
			recounted = d.err == nil
		}
		return err
	})
	if recounted {
		l.saveCounts(saved)
	}
	return err
}

// prepare creates or migrates the tables and takes in the files that are to be
// taken in, all in one transaction. It reports whether it has made up for a loss.
func (l *Ledger) prepare(d *db, saved counts) (restored bool) {
	version := d.version()
	l.checkWhole(d, version, saved)
	if d.err != nil {
		return false
	}
	if version < firstChecksummed {
		d.enableChecksums(version == 0)
	}
	d.exec("PRAGMA secure_delete = ON") // or a salvage could find a row's earlier state in a free block
	files := l.toTakeIn(d, version)
	lost := version == 0 && saved.Revision > 0
	if version < schemaVersion() {
		d.begin()
		d.migrate(version)
		if version < firstChecksummed && version > 0 {
			d.checkColumns()
		}
		d.suspectDamage()
	}
	if restored = lost || len(files) > 0; restored {
		l.restore(d, files, saved, lost)
	} else {
		d.commit()
	}
	d.exec("PRAGMA synchronous = NORMAL")       // a power cut costs the last commits, which are then read again
	d.exec("PRAGMA wal_autocheckpoint = 16000") // blocks: a long scan waits for the disk every 64 MB, not every 4
	return restored
}

// asides returns the paths of the damaged files that were set aside, by any release, and the highest of their numbers.
func (l *Ledger) asides() (paths []string, highest int) {
	folder, name := filepath.Split(l.path())
	entries, _ := os.ReadDir(folder) // a folder that cannot be listed holds no ledger either
	for _, entry := range entries {
		digits, found := strings.CutPrefix(entry.Name(), name+asideMark)
		if n, err := strconv.Atoi(digits); found && err == nil {
			paths, highest = append(paths, folder+entry.Name()), max(highest, n)
		}
	}
	return paths, highest
}

// setAside renames the database and its log to the next name that is free.
func (l *Ledger) setAside() (string, error) {
	_, highest := l.asides()
	aside := fmt.Sprint(l.path(), asideMark, highest+1)
	if saved := l.loadCounts(); saved.Revision > 0 {
		saved.Covered = append(saved.Covered, filepath.Base(aside))
		l.saveCounts(saved)
	}
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(l.path()+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return aside, nil
}
