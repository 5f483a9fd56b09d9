package state

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// KeptLog is a log that is kept for good. Whoever reads it first brings a copy of
// it up to date, byte for byte. Where the two differ, one of them is damaged, and
// both are rebuilt from the intact rows of either.
//
// A repair leaves every row of the copy at its offset, and no reader has been past
// the copy's end. So an offset that a reader has stored stays right.
type KeptLog struct {
	Log  File
	Copy string
	// Damage records the repairs.
	Damage File
	// Lock is the path of the lock under which the log is appended to.
	Lock string
}

// Damage is what has happened to a KeptLog.
type Damage struct {
	// RepairedAt dates the last repair.
	RepairedAt time.Time `json:"repaired_at,omitzero"`
	// Gaps are the times from which rows are missing, or may be.
	Gaps []Gap `json:"gaps,omitempty"`
}

// Gap is a time span. From is zero if it reaches back to the log's start.
type Gap struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to"`
}

const (
	keptLockTimeout = 5 * time.Second
	// overlap is how many bytes of the copy's end are always compared, so that a
	// log that was cut and has grown again is noticed.
	overlap = 4096
	maxGaps = 100
)

// Check compares the log with its copy from an offset on, repairs what differs,
// and copies the new rows. It returns the length that was found intact.
func (k KeptLog) Check(from int64, now time.Time) (length int64, err error) {
	found, err := k.compare(from, nil)
	if err != nil || !found.damaged && found.length == found.copied {
		return found.length, err
	}
	unlock, err := Lock(k.Lock, keptLockTimeout)
	if err != nil {
		return 0, err
	}
	defer unlock()
	if err := mayChange(k.Log); err != nil {
		return 0, err
	}
	copyFile, err := os.OpenFile(k.Copy, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0, err
	}
	if !found.damaged {
		from = found.copied
	}
	// The files may have changed before the lock was had.
	newRows := bufio.NewWriterSize(copyFile, 32<<10)
	found, err = k.compare(from, newRows)
	if err = errors.Join(err, newRows.Flush(), copyFile.Close()); err != nil || !found.damaged {
		return found.length, err
	}
	return k.repair(now)
}

// A comparison has the length of the copy, and how far the log is intact.
type comparison struct {
	copied, length int64
	damaged        bool
}

// compare stops at the first damage. It writes the rows that the copy lacks to
// newRows or, if that is nil, stops after the first of them.
func (k KeptLog) compare(from int64, newRows io.Writer) (c comparison, err error) {
	copied, closeCopy, err := openOrEmpty(k.Copy)
	if err != nil {
		return c, err
	}
	defer closeCopy()
	log, closeLog, err := openOrEmpty(k.Log.Path)
	if err != nil {
		return c, err
	}
	defer closeLog()

	c.copied = copied.Size()
	c.length = max(min(from, c.copied-overlap), 0)
	const piece = 16 << 10
	ours, theirs := make([]byte, piece), make([]byte, piece)
	for c.length < c.copied {
		size := min(piece, c.copied-c.length)
		n, logErr := log.ReadAt(ours[:size], c.length)
		_, copyErr := copied.ReadAt(theirs[:size], c.length)
		if err := errors.Join(ignoreEOF(logErr), ignoreEOF(copyErr)); err != nil {
			return c, err
		}
		// A power cut can leave the same zeros in both files.
		if c.damaged = !bytes.Equal(ours[:n], theirs[:size]) || bytes.IndexByte(ours[:n], 0) >= 0; c.damaged {
			return c, nil
		}
		c.length += size
	}

	// The copy can end inside a row, if the process that wrote it was killed.
	start := rowStart(log, c.copied)
	for rows := bufio.NewReaderSize(io.NewSectionReader(log, start, log.Size()-start), piece); ; {
		row, err := rows.ReadBytes('\n')
		if err != nil { // A row without its end may be one that is being written.
			c.damaged = bytes.IndexByte(row, 0) >= 0
			return c, ignoreEOF(err)
		}
		if c.damaged = !isBlank(row) && !isIntact(row); c.damaged {
			return c, nil
		}
		uncopied := row[c.length-start:]
		start += int64(len(row))
		if c.length = start; newRows == nil {
			return c, nil
		}
		if _, err := newRows.Write(uncopied); err != nil {
			return c, err
		}
	}
}

// repair rebuilds both files. Each step is atomic, and a repair that was killed is made again.
func (k KeptLog) repair(now time.Time) (length int64, err error) {
	log, logErr := os.ReadFile(k.Log.Path)
	copied, copyErr := os.ReadFile(k.Copy)
	damage, damageErr := Load[Damage](k.Damage)
	if err := errors.Join(ignoreMissing(logErr), copyErr, damageErr); err != nil {
		return 0, err
	}
	whole, gaps, err := rebuild(k.Log, log, copied, now.UTC())
	if err != nil {
		return 0, err
	}
	for _, gap := range gaps {
		if !slices.ContainsFunc(damage.Gaps, func(known Gap) bool { return known.From.Equal(gap.From) }) {
			damage.Gaps = append(damage.Gaps, gap)
		}
	}
	damage.RepairedAt, damage.Gaps = now.UTC(), damage.Gaps[max(len(damage.Gaps)-maxGaps, 0):]
	if err := Write(k.Damage, damage); err != nil {
		return 0, err
	}
	// The copy goes first, since rebuild believes it about the rows that it has dropped.
	if err := replaceOnDisk(k.Copy, whole); err != nil {
		return 0, err
	}
	return int64(len(whole)), replaceOnDisk(k.Log.Path, whole)
}

// replaceOnDisk is replace for a file that a power cut must not empty.
func replaceOnDisk(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), unfinished)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return rename(file.Name(), path)
}

// openOrEmpty opens a file at its present length. A missing one is empty.
func openOrEmpty(path string) (contents *io.SectionReader, done func(), err error) {
	file, err := os.Open(path)
	if err != nil {
		return io.NewSectionReader(bytes.NewReader(nil), 0, 0), func() {}, ignoreMissing(err)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return io.NewSectionReader(file, 0, info.Size()), func() { _ = file.Close() }, nil
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
