package job

import (
	"runtime"

	"golang.org/x/sys/windows"

	"github.com/glidepath/glidepath/internal/host"
)

// stayAwake keeps a thread of its own, because Windows ties the request to the thread that made it.
func stayAwake(host.Env) (unlock func()) {
	const continuous, systemRequired = 0x80000000, 0x00000001
	done := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		set := windows.NewLazySystemDLL("kernel32.dll").NewProc("SetThreadExecutionState")
		_, _, _ = set.Call(continuous | systemRequired) // the job goes on whether or not it works
		<-done
		_, _, _ = set.Call(continuous)
	}()
	return func() { close(done) }
}
