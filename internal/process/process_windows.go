package process

import "golang.org/x/sys/windows"

// startOf returns nanoseconds since 1970.
func startOf(pid int) (start int64, running bool) {
	const stillActive = 259 // the exit code of a process that has not ended
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return 0, false
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var code uint32
	var created, ended, kernel, user windows.Filetime
	if windows.GetExitCodeProcess(handle, &code) != nil || code != stillActive ||
		windows.GetProcessTimes(handle, &created, &ended, &kernel, &user) != nil {
		return 0, false
	}
	return created.Nanoseconds(), true
}
