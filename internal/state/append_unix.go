//go:build !windows

package state

import "os"

// appendTo leaves it to the system to put the writes of several processes one after another.
func appendTo(file *os.File, lines []byte) error {
	_, err := file.Write(lines)
	return err
}
