//go:build !linux

package state

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// rename tries again for a moment: Windows refuses while a reader has the file open.
func rename(from, to string) error {
	err := os.Rename(from, to)
	for tries := 0; errors.Is(err, fs.ErrPermission) && tries < 20; tries++ {
		time.Sleep(time.Millisecond)
		err = os.Rename(from, to)
	}
	return err
}
