//go:build unix

package job

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/glidepath/glidepath/internal/host"
)

func catchSignals(to chan<- os.Signal) {
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2} {
		// One that is ignored, as under nohup, must stay so for the command.
		if !signal.Ignored(s) {
			signal.Notify(to, s)
		}
	}
}

// passOn hands the command a signal, and reports whether that is one which asks it to end.
func passOn(command *os.Process, s os.Signal) (ends bool) {
	// A terminal sends these two to the command itself.
	if s != syscall.SIGINT && s != syscall.SIGQUIT || !inForeground() {
		_ = command.Signal(s) // it may just have ended
	}
	return s != syscall.SIGUSR1 && s != syscall.SIGUSR2
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// exitStatus returns the status that a shell would give.
func exitStatus(ended *os.ProcessState) int {
	if status, ok := ended.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return ended.ExitCode()
}

// repeatInterrupt ends this process by Ctrl-C too, if the command ended so. Only
// then does a shell leave the loop that it is in.
func repeatInterrupt(env host.Env, ended *os.ProcessState) {
	if status, ok := ended.Sys().(syscall.WaitStatus); ok && status.Signaled() && status.Signal() == syscall.SIGINT && inForeground() {
		signal.Reset(syscall.SIGINT)
		_ = syscall.Kill(os.Getpid(), syscall.SIGINT)
		env.Sleep(time.Second) // another thread may get the signal
	}
}
