// Package stack grows the main goroutine's stack once, while it is nearly empty.
// Left alone it would double five times with deep calls on it, and each copy
// reads the program's frame tables in from disk.
//
// It imports nothing, so that it starts before the packages that do any work.
package stack

var _ = grow(nil)

//go:noinline
func grow(never []byte) bool {
	if never != nil {
		var frame [48 << 10]byte
		return copy(frame[:], never) > 0 && frame[len(never)] == 0
	}
	return false
}
