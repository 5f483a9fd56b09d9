package userfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

const (
	// Private is the mode of a new file.
	Private = 0o600
	// Unfinished starts the name of a file that is still being written, so that
	// the next run can tell what a killed one left from the user's own files.
	Unfinished = ".glidepath-tmp-"
)

// Replace writes a file whole or not at all, and to the disk.
func Replace(path string, contents []byte, mode fs.FileMode) error {
	staged, err := Stage(path, contents, mode)
	if err != nil {
		return err
	}
	return Settle(staged, path)
}

// Stage is the slow half of Replace. It returns the name of a new file beside path.
func Stage(path string, contents []byte, mode fs.FileMode) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(path), Unfinished)
	if err != nil {
		return "", err
	}
	_, err = file.Write(contents)
	if err := errors.Join(err, file.Sync(), file.Close(), os.Chmod(file.Name(), mode)); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// Settle puts a staged file in its place.
func Settle(staged, path string) error {
	defer os.Remove(staged)
	return robustio.Rename(staged, path)
}

// Lock waits until no other glidepath is changing the user's files.
func Lock(env host.Env) (unlock func(), err error) {
	return state.Lock(state.In(env).Lock("install"), time.Minute)
}

// RemoveUnfinished removes what killed writers left in a folder. The caller has the Lock.
func RemoveUnfinished(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), Unfinished) {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // it does no harm where it is
		}
	}
}
