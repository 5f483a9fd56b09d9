package main

// The stack is grown once, before anything else, while it is nearly empty. Left
// alone it would double four times with deep calls on it, and those copies are a
// tenth of a status line's own time.
var _ = growStack(nil)

//go:noinline
func growStack(never []byte) bool {
	if never != nil {
		var frame [24 << 10]byte
		return copy(frame[:], never) > 0 && frame[len(never)] == 0
	}
	return false
}
