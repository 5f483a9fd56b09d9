package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/glidepath/glidepath/internal/state"
)

const (
	// private is the mode of a new file.
	private = 0o600
	// unfinished starts the name of a file that is still being written, so that
	// the next run can tell what a killed one left from the user's own files.
	unfinished = ".glidepath-tmp-"
)

// replace writes a file whole or not at all, and to the disk.
func replace(path string, contents []byte, mode fs.FileMode) error {
	staged, err := stage(path, contents, mode)
	if err != nil {
		return err
	}
	return settle(staged, path)
}

// stage is the slow half of replace. It returns the name of a new file beside path.
func stage(path string, contents []byte, mode fs.FileMode) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(path), unfinished)
	if err != nil {
		return "", err
	}
	_, err = file.Write(contents)
	if err := errors.Join(err, file.Sync(), file.Close(), os.Chmod(file.Name(), mode)); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// settle puts a staged file in its place.
func settle(staged, path string) error {
	defer os.Remove(staged)
	return robustio.Rename(staged, path)
}

// begin waits for any other install or uninstall, and removes what a killed one
// left in some folders. The caller calls end when it is done.
func (r *runner) begin(dirs ...string) (end func()) {
	done := r.waitFor("another install to end")
	end, err := state.Lock(state.In(r.env).Lock("install"), time.Minute)
	done()
	if err != nil {
		return func() {} // a state folder that cannot be written is reported when the backup fails
	}
	for _, dir := range append(dirs, state.In(r.env).Backups(), filepath.Dir(r.env.ConfigFile()), copyDir(r.env)) {
		removeUnfinished(dir)
	}
	return end
}

func removeUnfinished(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), unfinished) {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // it does no harm where it is
		}
	}
}
