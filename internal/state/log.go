package state

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/glidepath/glidepath/internal/leanjson"
)

// Append adds records to a log in one write, so that its callers need no lock.
func Append[T any](log File, records ...T) error {
	marshal := leanjson.Marshal
	if len(records) > 10 {
		marshal = json.Marshal // whose tables pay off from about here
	}
	var lines []byte
	for _, record := range records {
		line, err := encode(record, log.Version, marshal)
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
	end, err := checkEnds(log, file)
	if err == nil {
		if len(end) > 0 && end[len(end)-1] != '\n' { // half a line would spoil the next
			lines = append([]byte{'\n'}, lines...)
		}
		err = appendTo(file, lines)
	}
	return errors.Join(err, file.Close())
}

// checkEnds returns the last bytes of a log, and an error if its first or last
// records are of a newer version.
func checkEnds(log File, file *os.File) (end []byte, err error) {
	const size = 4096
	length, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	start, end := make([]byte, min(length, 64)), make([]byte, min(length, size))
	_, startErr := file.ReadAt(start, 0)
	_, endErr := file.ReadAt(end, length-int64(len(end)))
	whole := end
	if length > size {
		_, whole, _ = bytes.Cut(end, []byte{'\n'})
	}
	return end, cmp.Or(startErr, endErr, checkVersion(log, start), checkVersion(log, whole))
}

// Scan calls each for every whole record of a log from a byte offset on, and
// returns the offset to go on from. Damaged lines and those of a newer version
// are skipped, and a missing log is an empty one.
func Scan[T any](log File, offset int64, each func(T)) (int64, error) {
	return ScanWith(log, offset, json.Unmarshal, each)
}

// ScanWith is Scan with another decoder than json.Unmarshal.
func ScanWith[T any](log File, offset int64, unmarshal func([]byte, any) error, each func(T)) (int64, error) {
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
	for lines := bufio.NewReaderSize(file, 32<<10); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return offset, nil
		} else if err != nil {
			return offset, err
		}
		offset += int64(len(line))
		if record, err := decode[T](log, line, unmarshal); err == nil {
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
	if err := checkVersion(log, data); err != nil {
		return err
	}
	_, newer, _ := bytes.Cut(data[max(int64(len(data))-limit/2, 0):], []byte{'\n'})
	return replace(log.Path, newer, func() {})
}
