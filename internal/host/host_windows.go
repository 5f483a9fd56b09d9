package host

import (
	"os"
	"syscall"
	"time"
	_ "time/tzdata" // Windows has no zone database that Go can read.

	"golang.org/x/sys/windows"
)

// localZone honours TZ, which Go ignores on Windows.
func localZone() *time.Location {
	if name := os.Getenv("TZ"); name != "" {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone
		}
	}
	return time.Local
}

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
