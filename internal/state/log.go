package state

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"

	"github.com/glidepath/glidepath/internal/leanjson"
)

// Append adds records to a log in one write, so that its callers need no lock.
func Append[T any](log File, records ...T) error {
	marshal := leanjson.Marshal
	if len(records) > 10 {
		marshal = json.Marshal // whose tables pay off from about here
	}
	var rows []byte
	for _, record := range records {
		row, err := encode(record, log.Version, marshal)
		if err != nil {
			return err
		}
		if log.format.Checksums {
			row = withSum(row)
		}
		rows = append(rows, row...)
	}
	if rows == nil {
		return nil
	}
	return appendRows(log, rows)
}

func appendRows(log File, rows []byte) error {
	file, err := inFolder(log.Path, func() (*os.File, error) {
		return os.OpenFile(log.Path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	})
	if err != nil {
		return err
	}
	end, err := checkEnds(log, file)
	if err == nil {
		if !isBlank(end[bytes.LastIndexByte(end, '\n')+1:]) { // Half a row would spoil the next.
			rows = append([]byte{'\n'}, rows...)
		}
		err = appendTo(file, rows)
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
	start, end := make([]byte, min(length, 512)), make([]byte, min(length, size))
	_, startErr := file.ReadAt(start, 0)
	start, _, _ = bytes.Cut(start, []byte{'\n'})
	_, endErr := file.ReadAt(end, length-int64(len(end)))
	whole := end
	if length > size {
		_, whole, _ = bytes.Cut(end, []byte{'\n'})
	}
	return end, cmp.Or(startErr, endErr, checkVersion(log, start), checkVersion(log, whole))
}

// Scan calls each for every whole record of a log from a byte offset on, and
// returns the offset to go on from. Damaged rows and those of a newer version
// are skipped, and a missing log is an empty one.
func Scan[T any](log File, offset int64, each func(T)) (int64, error) {
	return ScanPart(log, offset, math.MaxInt64, json.Unmarshal, each)
}

// ScanPart is Scan up to an offset, with a decoder in place of json.Unmarshal.
func ScanPart[T any](log File, from, to int64, unmarshal func([]byte, any) error, each func(T)) (int64, error) {
	return eachRow(log.Path, from, to, func(row []byte) {
		var record T
		if decode(log, row, unmarshal, &record) == nil {
			each(record)
		}
	})
}

// CountDamaged returns how many of a log's rows Scan skips as damaged.
func CountDamaged(log File) (count int, err error) {
	_, err = eachRow(log.Path, 0, math.MaxInt64, func(row []byte) {
		if !isBlank(row) && !isIntact(row) {
			count++
		}
	})
	return count, err
}

// eachRow starts with the row that an offset is in. An offset past the end of the
// file is of a log that was replaced, which is then read from its start.
func eachRow(path string, offset, to int64, do func(row []byte)) (int64, error) {
	file, done, err := openOrEmpty(path)
	if err != nil {
		return offset, err
	}
	defer done()
	if offset > file.Size() {
		offset = 0
	}
	offset = rowStart(file, offset)
	buffer := int(min(file.Size(), 32<<10)) // Most logs that a hook reads are missing or short.
	for rows := bufio.NewReaderSize(io.NewSectionReader(file, offset, max(to-offset, 0)), buffer); ; {
		row, err := rows.ReadBytes('\n')
		if err != nil {
			return offset, ignoreEOF(err)
		}
		offset += int64(len(row))
		do(row)
	}
}

// rowStart returns the start of the row that an offset is in.
func rowStart(file io.ReaderAt, offset int64) int64 {
	for offset > 0 {
		var piece [512]byte
		from := max(offset-int64(len(piece)), 0)
		n, _ := file.ReadAt(piece[:offset-from], from) // The caller's own read meets any error.
		if i := bytes.LastIndexByte(piece[:n], '\n'); i >= 0 {
			return from + int64(i) + 1
		}
		offset = from
	}
	return 0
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
