package state

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// appendTo lets one writer append at a time. Wine finds the end of a file and
// writes there in two steps, so two writers could land on the same place.
// Windows keeps readers out of a locked range, so it lies past any log's end.
func appendTo(file *os.File, rows []byte) error {
	handle, place := windows.Handle(file.Fd()), &windows.Overlapped{OffsetHigh: math.MaxInt32}
	locked := windows.LockFileEx(handle, windows.LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, place) == nil
	_, err := file.Write(rows) // also on a file system that has no locks
	if locked {
		err = errors.Join(err, windows.UnlockFileEx(handle, 0, 1, 0, place))
	}
	return err
}
