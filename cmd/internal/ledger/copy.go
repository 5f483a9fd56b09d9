package ledger

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/glidepath/glidepath/internal/state"
)

// copyInterval is how long recent requests can go without a copy. Their transcripts
// are there for much longer. Older ones are copied at once.
const copyInterval = 6 * time.Hour

// A copyRecord describes the copy, so that it need not be opened to see whether it is recent.
type copyRecord struct {
	Revision int64     `json:"revision"`
	At       time.Time `json:"at"`
	Size     int64     `json:"size"`
}

func (l *Ledger) copyPath() string { return state.In(l.env).LedgerCopy().Path }

// lastCopy returns the record of the copy, or zero if the file is not the one that it describes.
func (l *Ledger) lastCopy() copyRecord {
	record, _ := state.Read[copyRecord](state.In(l.env).LedgerCopyRecord()) // without it a copy is due
	if info, err := os.Stat(l.copyPath()); err != nil || info.Size() != record.Size {
		return copyRecord{}
	}
	return record
}

// CopyIsDue reports whether Copy has work to do.
func (l *Ledger) CopyIsDue() bool {
	saved, last := l.loadCounts(), l.lastCopy()
	return saved.Revision > 0 && saved.Revision != last.Revision && (last.Revision < saved.Backfilled || l.env.Now().Sub(last.At).Abs() >= copyInterval)
}

// Copy replaces the ledger's copy if that is due. It keeps no writer waiting. It
// reads all of the ledger, and so also finds and repairs damage that no report has met.
func (l *Ledger) Copy() error {
	if !l.CopyIsDue() {
		return nil
	}
	unlock, err := state.Lock(state.In(l.env).Lock("ledger.copy"), 0)
	if errors.Is(err, state.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	if err := checkClaim(l.copyPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	// The last copy stays until the next one has proved sound.
	next, record := l.copyPath()+".tmp", copyRecord{At: l.env.Now().UTC()}
	defer removeDatabase(next)
	var copyErr error
	err = l.read(func(d *db) {
		d.verify()
		record.Revision = d.cursor(revisionCursor)
		if copyErr = createEmpty(next); copyErr == nil && d.err == nil {
			d.fail(d.conn.Backup("main", next))
		}
	})
	if err != nil || copyErr != nil || record.Revision == 0 {
		return errors.Join(err, copyErr)
	}
	if err := verifyFile(next); err != nil {
		return err
	}
	if err := os.Rename(next, l.copyPath()); err != nil {
		return err
	}
	info, err := os.Stat(l.copyPath())
	if err != nil {
		return err
	}
	record.Size = info.Size()
	return state.Write(state.In(l.env).LedgerCopyRecord(), record)
}

// createEmpty makes a private database that has only a header. SQLite computes
// checksums once it has seen that, and a backup writes the header last.
func createEmpty(path string) error {
	removeDatabase(path)
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	return use(path, func(d *db) error {
		d.reserveChecksums()
		d.script("PRAGMA synchronous = OFF; PRAGMA user_version = 0")
		return nil
	})
}

// removeDatabase removes a database and its logs. What it fails at shows when the name is next used.
func removeDatabase(path string) {
	for _, suffix := range []string{"-journal", "-wal", "-shm", ""} {
		_ = os.Remove(path + suffix)
	}
}

func verifyFile(path string) error {
	return use(path, func(d *db) error {
		d.verify()
		return nil
	})
}
