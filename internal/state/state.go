// Package state reads and writes the small files in the state folder.
//
// A file is one JSON object, and a log has one object in each row. Each object opens
// with "v", the format's version. Files are replaced by rename and logs are only
// appended to, so a reader needs no lock and a killed writer costs one record at
// most. Nothing is synced to disk: a file that a power cut empties reads as
// missing. An object of an older version is migrated as it is read, and a file of
// a newer version is never changed or removed. Everything is private to the user.
package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/leanjson"
)

const (
	maxFile = 64 << 20 // bytes
	// unfinished starts the name of a file that is still being written.
	unfinished = ".tmp-"
)

// Name turns an id from outside into a file name that stays inside its folder,
// on any system. Ids like the client's own are kept readable.
func Name(id string) string {
	// Short ids are hashed too: Windows reserves names like "con".
	if len(id) >= 8 && len(id) <= 64 && strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789-") == "" {
		return id
	}
	return "_" + Hash(id)
}

// Hash returns 16 hex digits that stand for s. It is for names, not secrets:
// the crypto packages would slow every start.
func Hash(s string) string {
	sum := fnv.New64a()
	sum.Write([]byte(s))
	return fmt.Sprintf("%016x", sum.Sum64())
}

// ErrDamaged means that a file is not in its format, as after a power cut.
var ErrDamaged = errors.New("the file is damaged")

// Read returns the value in a file. With any error, the value is zero.
func Read[T any](file File) (T, error) {
	var value T
	_, err := read(file, &value)
	return value, err
}

// read is Read into the zero value that target points to, and returns the bytes that it read.
// It is not generic, so that the hot path has one copy of it and not one for each type.
func read(file File, target any) (data []byte, err error) {
	data, err = host.ReadFile(file.Path, maxFile)
	if errors.Is(err, fs.ErrNotExist) && file.format.Gather != nil {
		if object := file.format.Gather(file.Path); object != nil {
			object["v"] = 1
			data, err = json.Marshal(object)
		}
	}
	if err != nil {
		return nil, err
	}
	return data, decode(file, data, leanjson.Unmarshal, target)
}

// Load is Read for a value that will be changed and written back. A missing or
// damaged file is the zero value, since writing loses nothing. An error means
// that the file holds something that could not be read, and must be left alone.
func Load[T any](file File) (T, error) {
	value, err := Read[T](file)
	if errors.Is(err, ErrDamaged) {
		return value, nil
	}
	return value, ignoreMissing(err)
}

// Change is Load, change and Write for a caller that has taken the file's lock, or has
// failed to with lockErr. change is called in any case, and the file is written only
// if change returns nil and has changed the value.
func Change[T any](file File, lockErr error, change func(*T) error) error {
	var value T
	before, readErr := read(file, &value)
	if readErr != nil {
		before, _ = encode(value, file.Version, leanjson.Marshal) // The same error comes again below.
	}
	if errors.Is(readErr, ErrDamaged) || errors.Is(readErr, fs.ErrNotExist) {
		readErr = nil
	}
	if err := change(&value); err != nil {
		return err
	}
	after, err := encode(value, file.Version, leanjson.Marshal)
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	if err := errors.Join(lockErr, readErr); err != nil {
		return err
	}
	return replace(file.Path, after, func() {})
}

// Write replaces a file with value, which is a struct. It refuses to replace a
// file of a newer version, or one that it cannot read.
func Write(file File, value any) error { return WriteAfter(file, value, func() {}) }

// WriteAfter is Write, but calls first once the disk has taken the new contents,
// before they replace the old. On a disk that takes none, it is not called.
func WriteAfter(file File, value any, first func()) error {
	data, err := encode(value, file.Version, leanjson.Marshal)
	if err != nil {
		return err
	}
	if err := mayChange(file); err != nil {
		return err
	}
	if file.format.Checksums {
		data = withSum(data)
	}
	return replace(file.Path, data, first)
}

// decode reads one object into the zero value that target points to, which stays zero on an error.
func decode(file File, data []byte, unmarshal func([]byte, any) error, target any) error {
	if file.format.Checksums && failsSum(data) {
		return fmt.Errorf("%s: %w", file.Path, ErrDamaged)
	}
	found := gjson.GetBytes(data, "v")
	if found.Type == gjson.Number && found.Num > float64(file.Version) {
		return NewerError{file, int(found.Int())}
	}
	data, err := file.format.Migrate(data, int(found.Int()))
	if err != nil || unmarshal(data, target) != nil {
		reflect.ValueOf(target).Elem().SetZero()
		return fmt.Errorf("%s: %w", file.Path, ErrDamaged)
	}
	return nil
}

func encode(value any, version int, marshal func(any) ([]byte, error)) ([]byte, error) {
	object, err := marshal(value)
	if err != nil {
		return nil, err
	}
	start := `{"v":` + strconv.Itoa(version)
	if len(object) > len("{}") {
		start += ","
	}
	return []byte(start + string(object[1:]) + "\n"), nil
}

func replace(path string, data []byte, first func()) error {
	file, err := inFolder(path, func() (*os.File, error) { return os.CreateTemp(filepath.Dir(path), unfinished) })
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err == nil {
		first()
		err = rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// Probe reports whether a folder can take a new file, by writing one block and removing it.
func Probe(dir string) error {
	file, err := os.CreateTemp(dir, unfinished)
	if err != nil {
		return ignoreMissing(err)
	}
	_, err = file.Write(make([]byte, 4096))
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

// inFolder calls open, and makes path's folder if that is what it lacked.
func inFolder[T any](path string, open func() (T, error)) (T, error) {
	opened, err := open()
	if !errors.Is(err, fs.ErrNotExist) {
		return opened, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return opened, err
	}
	return open()
}
