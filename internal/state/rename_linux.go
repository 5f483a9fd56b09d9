package state

import (
	"os"

	"golang.org/x/sys/unix"
)

// rename swaps the files where it can. Renaming over a file makes ext4 and
// Btrfs start writing to disk, which takes longer than the rest of a hook.
func rename(from, to string) error {
	if unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_EXCHANGE) != nil {
		return os.Rename(from, to)
	}
	_ = unix.Unlink(from) // or Sweep will
	return nil
}
