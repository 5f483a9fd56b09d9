package state

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// Append adds records to a log in one write, so that writers need no lock.
func Append[T any](log File, records ...T) error {
	var lines []byte
	for _, record := range records {
		line, err := encode(record, log.Version)
		if err != nil {
			return err
		}
		lines = append(lines, line...)
	}
	if lines == nil {
		return nil
	}
	file, err := inFolder(log.Path, func() (*os.File, error) {
		return os.OpenFile(log.Path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	})
	if err != nil {
		return err
	}
	if torn(file) {
		lines = append([]byte{'\n'}, lines...)
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}

// torn reports whether a log ends in half a line, which would spoil the next.
func torn(file *os.File) bool {
	var last [1]byte
	if _, err := file.Seek(-1, io.SeekEnd); err != nil {
		return false // it is empty
	}
	_, err := file.Read(last[:])
	return err == nil && last[0] != '\n'
}

// Scan calls each for every whole record of a log from a byte offset on, and
// returns the offset to go on from. Damaged lines are skipped, and a missing
// log is an empty one.
func Scan[T any](log File, offset int64, each func(T)) (int64, error) {
	file, err := os.Open(log.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return offset, err
	}
	defer file.Close()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return offset, err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return offset, nil
		} else if err != nil {
			return offset, err
		}
		offset += int64(len(line))
		if record, err := decode[T](line, log.Version); err == nil {
			each(record)
		}
	}
}

// Records returns all of a log, oldest first.
func Records[T any](log File) ([]T, error) {
	var records []T
	_, err := Scan(log, 0, func(record T) { records = append(records, record) })
	return records, err
}

// Trim drops the older part of a log that has grown past limit bytes, down to
// half of that. A record appended at the same moment can be lost, so it is for
// logs that are only diagnostic, or under the lock that their writers take.
func Trim(log File, limit int64) error {
	info, err := os.Stat(log.Path)
	if err != nil || info.Size() <= limit {
		return err
	}
	data, err := os.ReadFile(log.Path)
	if err != nil {
		return err
	}
	_, newer, _ := bytes.Cut(data[max(int64(len(data))-limit/2, 0):], []byte{'\n'})
	return replace(log.Path, newer, func() {})
}
