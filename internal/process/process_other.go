//go:build !linux && !darwin && !windows

package process

import "syscall"

// startOf cannot tell a start on this system, so a reused id passes for the same process.
func startOf(pid int) (start int64, running bool) { return 0, syscall.Kill(pid, 0) == nil }
