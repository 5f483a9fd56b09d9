//go:build unix

package host

import (
	"io/fs"
	"slices"
	"syscall"
)

// ReadFile returns a small file's contents, or its first limit bytes. It never
// waits, should the file be a pipe.
//
// Package os would set up its poller and make five more system calls for each
// file, which is a tenth of a status line's own time.
func ReadFile(path string, limit int) ([]byte, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer syscall.Close(fd)
	var data []byte
	for len(data) < limit {
		data = slices.Grow(data, 1024)
		n, err := syscall.Read(fd, data[len(data):min(cap(data), limit)])
		if err != nil {
			return nil, &fs.PathError{Op: "read", Path: path, Err: err}
		}
		data = data[:len(data)+n]
		if len(data) < cap(data) {
			break // a file gives less than was asked for only at its end
		}
	}
	return data, nil
}
