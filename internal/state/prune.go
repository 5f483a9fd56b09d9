package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
)

// Remove deletes a file, unless it is of a newer version. A missing file is no error.
func Remove(file File) error {
	if err := mayChange(file); err != nil {
		return err
	}
	return ignoreMissing(os.Remove(file.Path))
}

// Prune removes the files in dir that were last written before a time, except
// those of a newer version.
func (r Root) Prune(dir string, before time.Time) error {
	return eachOld(dir, "", before, func(path string) error {
		if err := Remove(r.fileAt(path)); !IsNewer(err) {
			return err
		}
		return nil
	})
}

// Sweep removes the half-written files that killed writers left in dir.
func Sweep(env host.Env, dir string) error {
	return eachOld(dir, unfinished, env.RealNow().Add(-time.Hour), os.Remove)
}

func eachOld(dir, prefix string, before time.Time, do func(path string) error) error {
	entries, err := os.ReadDir(dir)
	err = ignoreMissing(err)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) || entry.IsDir() {
			continue
		}
		if info, statErr := entry.Info(); statErr == nil && info.ModTime().Before(before) {
			err = errors.Join(err, ignoreMissing(do(filepath.Join(dir, entry.Name()))))
		}
	}
	return err
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// TouchedWithin returns the names of the files in dir that were written or touched
// at most so long ago. It goes by the real clock, as the files' times do.
func TouchedWithin(env host.Env, dir string, age time.Duration) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !strings.HasPrefix(entry.Name(), unfinished) && env.RealNow().Sub(info.ModTime()).Abs() <= age {
			names = append(names, entry.Name())
		}
	}
	return names
}
