//go:build unix

package shell

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/glidepath/glidepath/internal/host"
)

func shellArgs(_ host.Env, commandLine string) []string {
	return []string{"/bin/sh", "-c", commandLine}
}

func command(ctx context.Context, args []string) *exec.Cmd {
	// A hook ignores SIGPIPE. Its children would inherit that, and a loop piped
	// into head would never end. A signal that is caught is not passed on.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}
