package process

import "golang.org/x/sys/unix"

// startOf returns nanoseconds since 1970.
func startOf(pid int) (start int64, running bool) {
	const zombie = 5 // SZOMB in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return 0, false
	}
	return info.Proc.P_starttime.Nano(), true
}
