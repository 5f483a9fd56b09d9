package state

import (
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"
)

// ErrBusy means that another process holds a lock.
var ErrBusy = errors.New("another process holds the lock")

// Lock takes the lock at path, waiting at most timeout for it. The system
// releases the lock of a process that dies.
func Lock(path string, timeout time.Duration) (unlock func(), err error) {
	lock := flock.New(path)
	deadline := time.Now().Add(timeout)
	for pause := 200 * time.Microsecond; ; pause = min(2*pause, 10*time.Millisecond) {
		held, err := inFolder(path, lock.TryLock)
		switch {
		case err != nil:
			return nil, err
		case held:
			return func() { _ = lock.Unlock() }, nil
		case !time.Now().Before(deadline):
			return nil, fmt.Errorf("%s: %w", path, ErrBusy)
		}
		time.Sleep(pause)
	}
}
