//go:build unix

package host

import (
	"syscall"
	"time"
)

func localZone() *time.Location { return time.Local }

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
