package ledger

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/cmd/internal/ledger/salvage"
	"github.com/glidepath/glidepath/internal/state"
)

// Health is what Check finds.
type Health struct {
	// Requests is how many are stored, those of other machines included.
	Requests int64
	// Copied is when the copy was made, or zero if there is none.
	Copied  time.Time
	Missing Missing
	// SetAside has the paths of the damaged files. All that can be read of them has been taken in.
	SetAside []string
}

// Check reads all of the ledger and of its copy, and repairs whichever is damaged.
func (l *Ledger) Check() (h Health, err error) {
	err = l.read(func(d *db) {
		d.verify()
		h.Missing, h.Requests = l.view(d).Missing(time.Time{}, time.Time{}), 0
		d.pages(0, endOfTime, func(_, _ int64, entries []entry) { h.Requests += int64(len(entries)) })
	})
	if err != nil {
		return h, err
	}
	if l.lastCopy().Size > 0 && damaged(verifyFile(l.copyPath())) {
		err = state.Remove(state.In(l.env).LedgerCopyRecord()) // which makes a copy due
	}
	err = errors.Join(err, l.Copy())
	h.Copied = l.lastCopy().At
	h.SetAside, _ = l.asides()
	return h, err
}

// suspectDamage takes a failure of plain SQL for damage. Before there were
// checksums, that is how damage to the schema shows.
func (d *db) suspectDamage() {
	if errors.Is(d.err, sqlite3.ERROR) || errors.Is(d.err, sqlite3.CONSTRAINT) {
		d.err = fmt.Errorf("%w: %w", sqlite3.CORRUPT, d.err)
	}
}

// checkColumns finds a column whose name was altered, before checksums vouch for it.
func (d *db) checkColumns() {
	d.fail(use(":memory:", func(fresh *db) error {
		fresh.script(schema)
		if columns := d.columns(); slices.ContainsFunc(fresh.columns(), func(c string) bool { return !slices.Contains(columns, c) }) {
			d.fail(fmt.Errorf("its tables have other columns: %w", sqlite3.CORRUPT))
		}
		return nil
	}))
}

// columns describes every table, view and index, and their columns.
func (d *db) columns() []string {
	return d.texts(`SELECT concat_ws(' ', s.type, s.name, c.name, c.type, c.pk)
		FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c ORDER BY s.name, c.cid`)
}

// checkWhole finds the damage that no checksum can show.
func (l *Ledger) checkWhole(d *db, version int64, saved counts) {
	if d.err != nil || version == 0 {
		return
	}
	var fault string
	var revision int64
	if version >= firstChecksummed {
		if reserved, _ := d.conn.FileControl("main", sqlite3.FCNTL_RESERVE_BYTES); reserved != salvage.ChecksumSize {
			fault = "its header has the checksums turned off"
		} else {
			revision = d.cursor(revisionCursor)
		}
	}
	if info, err := os.Stat(l.path()); err == nil && info.Size()%salvage.BlockSize != 0 {
		fault = "it ends within a block"
	} else if version < 0 || revision < saved.Revision {
		fault = "it is older than it was"
	}
	if fault != "" {
		d.fail(fmt.Errorf("%s: %w", fault, sqlite3.CORRUPT))
	} else if revision == saved.Revision {
		d.expected = saved.Days
	}
}

// verify reads all of the database, so that any damage is found.
func (d *db) verify() {
	if verdict := d.texts("PRAGMA quick_check(1)"); d.err == nil && !slices.Equal(verdict, []string{"ok"}) {
		d.fail(fmt.Errorf("%q: %w", verdict, sqlite3.CORRUPT))
	}
	d.pages(0, endOfTime, func(int64, int64, []entry) {})
	d.each("SELECT slots FROM buckets", func(row *sqlite3.Stmt) { d.unpackSlots(row.ColumnRawBlob(0)) })
}

// checkClaim returns an error if a file that seems damaged says that it is of a
// newer format, which may check its blocks in another way.
func checkClaim(path string) error {
	const implausible = 10000
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if version := salvage.ClaimedVersion(file, schemaVersion()); version > schemaVersion() && version < implausible {
		return newerError(path, version)
	}
	return nil
}
