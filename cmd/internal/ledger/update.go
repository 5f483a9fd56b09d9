package ledger

import (
	"errors"
	"io/fs"
	"sync"

	"github.com/glidepath/glidepath/transcript"
)

// changesCursor counts the updates and imports that changed something.
const changesCursor = "changes"

func (d *db) countChange() { d.setCursor(changesCursor, d.cursor(changesCursor)+1) }

// learnIfDue learns if the ledger has changed since the account last did, and once
// more when the agents that were still running then have gone quiet.
func (v *View) learnIfDue() error {
	account := v.ledger.store.Account.Key
	learned, again := "changes learned by "+account, "learn again for "+account
	changes, due := v.db.cursor(changesCursor), v.db.cursor(again)
	switch {
	case v.db.cursor(learned) != changes:
		due = v.now.Add(quiet).UnixMilli()
	case due > 0 && v.now.UnixMilli() >= due:
		due = 0
	default:
		return nil
	}
	err := v.learn()
	if err == nil {
		v.db.setCursor(learned, changes)
		v.db.setCursor(again, due)
		v.db.commit()
	}
	return err
}

// update takes in what is new. With nothing new it opens no transcript and writes
// nothing. Unless it is thorough, it looks at old transcripts only now and then.
// It reports whether it found that some have been deleted.
func (l *Ledger) update(d *db, thorough bool) (forgot bool) {
	if d.err != nil {
		return false
	}
	before := d.conn.TotalChanges()
	search := l.newSearch(d, thorough)
	l.correctQuotas(d, search.sweep)
	changed := search.changedFiles()
	prepare := sync.OnceFunc(func() {
		search.register(changed)
		for _, store := range append(l.store.All()[1:], l.store) {
			l.takeReadings(d, store)
		}
	})
	l.takeRequests(d, changed, prepare)
	prepare()
	if search.sweep {
		l.divideSharedFolder(d)
	}
	search.finish()
	if d.conn.TotalChanges() > before {
		d.countChange()
	}
	d.commit()
	return search.forgot
}

// takeRequests scans the sources. It calls begun before it stores anything, for
// work that would otherwise leave the other cores idle.
func (l *Ledger) takeRequests(d *db, sources []source, begun func()) {
	if d.err != nil || len(sources) == 0 {
		return
	}
	var done, total int64
	files := make([]transcript.File, len(sources))
	for i, source := range sources {
		files[i] = source.File
		total += max(source.Size-source.Cursor.Offset, 0)
	}
	w := l.newWriter(d)
	for batch := range transcript.Scan(files) {
		begun()
		file := &sources[batch.File]
		d.begin()
		w.take(file, &batch)
		size := int64(-1) // matches no file, so one that is not read to its end is read on
		if batch.Last && batch.Err == nil {
			size = file.Size
		} else if batch.Err != nil && !errors.Is(batch.Err, fs.ErrNotExist) {
			l.Warn(batch.Err)
		}
		d.exec("UPDATE files SET size = ?, modified = ?, position = ?, checksum = ?, project = ? WHERE id = ?",
			size, file.ModTime.UnixMicro(), batch.Cursor.Offset, int64(batch.Cursor.Check), batch.Cursor.Project, file.id)
		if w.pending >= commitSize {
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
