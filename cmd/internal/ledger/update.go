package ledger

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/transcript"
	"github.com/glidepath/glidepath/usage"
)

// update takes in what is new, and reports whether anything was. With nothing
// new it opens no transcript and writes nothing.
func (l *Ledger) update(d *db) (changed bool) {
	if d.err != nil {
		return false
	}
	before := d.conn.TotalChanges()
	source := d.source(l.store.Account)
	// Readings go first, so that the requests behind each of them are on disk by the scan.
	l.takeReadings(d, source)
	l.takeRequests(d, source)
	d.commit()
	return d.conn.TotalChanges() > before
}

// source returns the id of an account in its config folder.
func (d *db) source(account usage.Account) int64 {
	folder, key := account.ConfigDir, account.Key
	if id := d.number("SELECT id FROM sources WHERE folder = ? AND account = ?", folder, key); id != 0 {
		return id
	}
	// Until the client names an account, a folder stands for one. The first login inherits that.
	if id := d.number(`UPDATE sources SET account = ?2, history = 0
		WHERE folder = ?1 AND account = ?3 AND (SELECT count(*) FROM sources WHERE folder = ?1) = 1 RETURNING id`, folder, key, state.Hash(folder)); id != 0 {
		return id
	}
	// With one salt, a request counts once across a change of login and across one
	// account's folders. Accounts that share no folder never meet.
	return d.number(`INSERT INTO sources (folder, account, salt) VALUES (?1, ?2, coalesce(
		(SELECT salt FROM sources WHERE folder = ?1), (SELECT salt FROM sources WHERE account = ?2), ?2)) RETURNING id`, folder, key)
}

func (l *Ledger) takeReadings(d *db, source int64) {
	from := d.number("SELECT history FROM sources WHERE id = ?", source)
	if info, err := os.Stat(l.store.Dir().History().Path); err != nil || info.Size() < from {
		from = 0
	}
	to, err := l.store.History(from, func(r usage.Reading) {
		if r.Key != usage.FiveHour && r.Key != usage.SevenDay {
			return
		}
		var resets int64
		if !r.Absent && !r.ResetsAt.IsZero() {
			resets = r.ResetsAt.UnixMilli()
		}
		d.begin()
		d.exec("INSERT OR IGNORE INTO readings VALUES (?, ?, ?, ?, ?)", l.store.Account.Key, string(r.Key), r.At.UnixMilli(), resets, r.Used)
	})
	if err != nil {
		l.Warn(err)
	}
	if to != from {
		d.exec("UPDATE sources SET history = ? WHERE id = ?", to, source)
	}
}

func (l *Ledger) takeRequests(d *db, source int64) {
	files, ids := l.changedFiles(d)
	if d.err != nil {
		return
	}
	var done, total int64
	for _, file := range files {
		total += max(file.Size-file.Cursor.Offset, 0)
	}
	w := newWriter(d, source)
	for batch := range transcript.Scan(files) {
		file, id := &files[batch.File], ids[batch.File]
		d.begin()
		w.add(id, batch.Requests)
		size := int64(-1) // matches no file, so one that is not read to its end is read on
		if batch.Last && batch.Err == nil {
			size = file.Size
		} else if batch.Err != nil && !errors.Is(batch.Err, fs.ErrNotExist) {
			l.Warn(batch.Err)
		}
		d.exec("UPDATE files SET size = ?, modified = ?, position = ?, checksum = ?, project = ? WHERE id = ?",
			size, file.ModTime.UnixMicro(), batch.Cursor.Offset, int64(batch.Cursor.Check), batch.Cursor.Project, id)
		if len(w.pending) >= commitSize {
			w.commit()
		}
		if d.err != nil {
			return
		}
		done += max(batch.Cursor.Offset-file.Cursor.Offset, 0)
		file.Cursor = batch.Cursor
		if total > 0 {
			l.progress(min(done, total), total)
		}
	}
	w.commit()
}

// changedFiles returns the transcripts that differ from when they were last read,
// oldest first, with their cursors and their ids. It forgets files that are gone,
// but not their requests.
func (l *Ledger) changedFiles(d *db) (files []transcript.File, ids []int64) {
	folder := l.store.Account.ConfigDir
	files, err := transcript.Find(folder)
	if err != nil {
		l.Warn(err)
	}
	byPath := func(file transcript.File, path string) int { return cmp.Compare(file.Path, path) }
	slices.SortFunc(files, func(a, b transcript.File) int { return byPath(a, b.Path) })
	known := map[string]int64{}
	var gone []int64
	d.each("SELECT id, path, size, modified, position, checksum, project FROM files WHERE folder = ?", func(row *sqlite3.Stmt) {
		switch i, found := slices.BinarySearchFunc(files, row.ColumnText(1), byPath); {
		case !found:
			gone = append(gone, row.ColumnInt64(0))
		case files[i].Size == row.ColumnInt64(2) && files[i].ModTime.UnixMicro() == row.ColumnInt64(3):
			files[i].Size = -1
		default:
			known[files[i].Path] = row.ColumnInt64(0)
			files[i].Cursor = transcript.Cursor{Offset: row.ColumnInt64(4), Check: uint32(row.ColumnInt64(5)), Project: row.ColumnText(6)}
		}
	}, folder)
	for _, id := range gone {
		d.begin()
		d.exec("DELETE FROM files WHERE id = ?", id)
	}
	files = slices.DeleteFunc(files, func(file transcript.File) bool { return file.Size < 0 })
	slices.SortFunc(files, func(a, b transcript.File) int { return cmp.Or(a.ModTime.Compare(b.ModTime), byPath(a, b.Path)) })
	for _, file := range files {
		id, found := known[file.Path]
		if !found {
			d.begin()
			d.exec("INSERT INTO files (folder, path) VALUES (?, ?)", folder, file.Path)
			id = d.conn.LastInsertRowID()
		}
		ids = append(ids, id)
	}
	return files, ids
}
