//go:build !windows

package state

import "os"

// appendTo leaves it to the system to put the writes of several processes one after another.
func appendTo(file *os.File, rows []byte) error {
	_, err := file.Write(rows)
	return err
}
