package claudecode

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/glidepath/glidepath/internal/host"
)

// Stderr opens the standard error of the client that started this process. The
// client itself passes on nothing that a hook or a mod writes.
func Stderr(env host.Env) (*os.File, error) {
	pid, err := strconv.Atoi(env.Getenv("CLAUDE_PID"))
	if err != nil {
		return nil, err
	}
	if process, err := unix.PidfdOpen(pid, 0); err == nil {
		defer unix.Close(process)
		if fd, err := unix.PidfdGetfd(process, 2, 0); err == nil {
			return os.NewFile(uintptr(fd), "stderr"), nil
		}
	}
	// Many systems let only a debugger share a descriptor. A file that is opened
	// anew has its own offset, so a row would land inside the client's output.
	streams := "/proc/" + strconv.Itoa(pid) + "/fd/"
	stdout, _ := os.Stat(streams + "1")
	if stderr, err := os.Stat(streams + "2"); err == nil && stderr.Mode().IsRegular() && os.SameFile(stdout, stderr) {
		return nil, errors.New("stderr shares a file with stdout")
	}
	return os.OpenFile(streams+"2", os.O_WRONLY|os.O_APPEND|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
}
