// Package state reads and writes the small files in the state folder.
//
// A file is one JSON object, and a log is one object a line. Each object opens
// with "v", the format's version. Files are replaced by rename and logs are only
// appended to, so a reader needs no lock and a killed writer costs one record at
// most. Nothing is synced to disk: a file that a power cut empties reads as
// missing. Everything is private to the user.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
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

// Read returns the value in a file. With any error, the value is zero.
func Read[T any](file File) (T, error) {
	data, err := host.ReadFile(file.Path, maxFile)
	if err != nil {
		return *new(T), err
	}
	value, err := decode[T](data, file.Version)
	if err != nil {
		return value, fmt.Errorf("%s: %w", file.Path, err)
	}
	return value, nil
}

// Write replaces a file with value, which is a struct.
func Write(file File, value any) error { return WriteAfter(file, value, func() {}) }

// WriteAfter is Write, but calls first once the disk has taken the new contents,
// before they replace the old. On a disk that takes none, it is not called.
func WriteAfter(file File, value any, first func()) error {
	data, err := encode(value, file.Version)
	if err != nil {
		return err
	}
	return replace(file.Path, data, first)
}

// Prune removes the files in dir that were last written before a time.
func Prune(dir string, before time.Time) error { return prune(dir, "", before) }

// Sweep removes the half-written files that killed writers left in dir.
func Sweep(dir string) error { return prune(dir, unfinished, time.Now().Add(-time.Hour)) }

func prune(dir, prefix string, before time.Time) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) || entry.IsDir() {
			continue
		}
		if info, statErr := entry.Info(); statErr == nil && info.ModTime().Before(before) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func decode[T any](data []byte, version int) (T, error) {
	var value T
	if err := json.Unmarshal(data, &value); err != nil {
		return *new(T), err
	}
	if found := gjson.GetBytes(data, "v").Int(); found != int64(version) {
		return *new(T), fmt.Errorf("format version is %d, want %d", found, version)
	}
	return value, nil
}

func encode(value any, version int) ([]byte, error) {
	object, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	if len(object) == len("{}") {
		return fmt.Appendf(nil, "{\"v\":%d}\n", version), nil
	}
	return fmt.Appendf(nil, "{\"v\":%d,%s\n", version, object[1:]), nil
}

func replace(path string, data []byte, first func()) error {
	file, err := inFolder(path, func() (*os.File, error) { return os.CreateTemp(filepath.Dir(path), unfinished) })
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		first()
		err = rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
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
