package host

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// ReadFile returns a small file's contents, or its first limit bytes.
func ReadFile(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	// A file cannot be opened during the moment in which another process replaces it.
	for pause := time.Millisecond; pause < time.Second && errors.Is(err, windows.ERROR_SHARING_VIOLATION); pause *= 2 {
		time.Sleep(pause)
		file, err = os.Open(path)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}
