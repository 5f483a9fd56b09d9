package install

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
	// private is the mode of a new file.
	private = 0o600
	// unfinished starts the name of a file that is still being written, so that
	// the next run can tell what a killed one left from the user's own files.
	unfinished = ".glidepath-tmp-"
)

// replace writes a file whole or not at all, and to the disk.
func replace(path string, contents []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), unfinished)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(contents)
	if err := errors.Join(err, file.Sync(), file.Close(), os.Chmod(file.Name(), mode)); err != nil {
		return err
	}
	return robustio.Rename(file.Name(), path)
}

// begin waits for any other install or uninstall, and removes what a killed one
// left in some folders. The caller calls end when it is done.
func begin(env host.Env, dirs ...string) (end func()) {
	end, err := state.Lock(state.In(env).Lock("install"), time.Minute)
	if err != nil {
		return func() {} // a state folder that cannot be written is reported when the backup fails
	}
	for _, dir := range append(dirs, state.In(env).Backups(), filepath.Dir(env.ConfigFile())) {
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
