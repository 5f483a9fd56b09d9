//go:build !linux

package claudecode

import (
	"os"

	"github.com/glidepath/glidepath/internal/host"
)

// Stderr opens the terminal of the client that started this process, if it has
// one. That is as near to its standard error as this system lets a child get.
func Stderr(host.Env) (*os.File, error) { return os.OpenFile("/dev/tty", os.O_WRONLY, 0) }
