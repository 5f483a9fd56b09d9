package state

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// ErrBusy means that another process holds a lock.
var ErrBusy = errors.New("another process holds the lock")

// Lock takes the lock at path, waiting at most timeout for it. The system
// frees the lock of a process that dies.
func Lock(path string, timeout time.Duration) (unlock func(), err error) {
	lock := flock.New(path)
	// The lock is nearly always free, and this first try sets no timer.
	locked, err := inFolder(path, lock.TryLock)
	if err == nil && !locked {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		// Many processes can wait long for one lock, and their tries must not starve its holder.
		_, err = lock.TryLockContext(ctx, min(max(timeout/300, time.Millisecond), 10*time.Millisecond))
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("%s: %w", path, ErrBusy)
	case err != nil:
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// IsLocked reports whether a process holds the lock at path. It makes no file, and
// two processes that ask at once do not take each other for the holder.
func IsLocked(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Unlock()
	return err == nil && !free
}
