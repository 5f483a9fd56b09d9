//go:build unix

package job

import (
	"os/exec"
	"runtime"
	"syscall"

	"github.com/glidepath/glidepath/internal/host"
)

// stayAwake starts the system's program for it around cat, which ends with its
// input. So the machine may sleep again even if this process is killed.
func stayAwake(env host.Env) (unlock func()) {
	cmd := exec.Command("systemd-inhibit", "--what=idle:sleep", "--who=glidepath", "--why=A job is running", "cat")
	if runtime.GOOS == "darwin" {
		cmd = exec.Command("caffeinate", "-i", "cat")
	}
	// Without a terminal it can neither ask for a password nor be ended by Ctrl-C.
	cmd.Env, cmd.SysProcAttr = env.Environ(), &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func() {}
	}
	go func() { _ = cmd.Wait() }() // the job goes on whether or not it works
	return func() {
		_ = input.Close()
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
	}
}
