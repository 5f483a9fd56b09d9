// Package process tells a process from a later one that the system has given
// the same id. It links no library, so the hot path can use it.
package process

import (
	"os"
	"runtime"
	"syscall"
)

// Process is one process. The zero Process is none.
type Process struct {
	PID int `json:"pid"`
	// Start is when it started, in the system's own unit. Setting the clock does not change it.
	Start int64 `json:"start"`
}

// Find returns the process that has an id now, or the zero Process.
func Find(pid int) Process {
	if start, running := startOf(pid); running && pid > 0 {
		return Process{pid, start}
	}
	return Process{}
}

// Running reports whether the process is still there.
func (p Process) Running() bool { return p.PID > 0 && Find(p.PID) == p }

// Terminate asks the process to end, if it is still there. Windows has no way to ask, so there it is Kill.
func (p Process) Terminate() error {
	if runtime.GOOS == "windows" {
		return p.Kill()
	}
	return p.signal(syscall.SIGTERM)
}

// Kill ends the process, if it is still there.
func (p Process) Kill() error { return p.signal(os.Kill) }

func (p Process) signal(s os.Signal) error {
	if !p.Running() {
		return nil
	}
	found, err := os.FindProcess(p.PID)
	if err != nil {
		return err
	}
	defer func() { _ = found.Release() }()
	return found.Signal(s)
}
