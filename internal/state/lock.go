package state

import (
	"context"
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
	const retry = 4 * time.Millisecond
	lock := flock.New(path)
	// The lock is nearly always free, and this first try sets no timer.
	held, err := inFolder(path, lock.TryLock)
	if err == nil && !held {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		_, err = lock.TryLockContext(ctx, retry)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("%s: %w", path, ErrBusy)
	case err != nil:
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}
