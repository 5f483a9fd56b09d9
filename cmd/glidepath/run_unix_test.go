//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestRunHasTheCommandsSignals(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Vars["PATH"] = os.Getenv("PATH") // TestMain has put this test's programs first on it
	// With a refresh just made, none is started that would outlive the test.
	m.Vars["GLIDEPATH_NOW"] = "2026-12-25T12:00:00Z"
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command("glidepath", args...)
		cmd.Env, cmd.Dir = m.Env().Environ(), m.Home
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal that the tests may have
		return cmd
	}
	for _, args := range [][]string{{"install", "--no-poll"}, {"refresh"}} {
		if out, err := command(args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	for _, c := range []struct {
		script string
		signal syscall.Signal
		want   int
	}{
		{"echo; kill -KILL $$", 0, 137},
		{"echo; exec sleep 60", syscall.SIGINT, 130},
		{"echo; exec sleep 60", syscall.SIGTERM, 143},
		{"trap 'exit 7' TERM; echo; while sleep 0.1; do :; done", syscall.SIGTERM, 7},
	} {
		cmd := command("run", "--", "sh", "-c", c.script)
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
			t.Fatal(err)
		}
		_ = cmd.Process.Signal(c.signal) // the first has ended by itself
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != c.want {
			t.Errorf("%q with %v: %v, want status %d", c.script, c.signal, cmd.ProcessState, c.want)
		}
	}
	cmd := command("run", "--", m.Write("notes.txt", ""))
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 126 {
		t.Errorf("a file that is no program: %v: %s", cmd.ProcessState, out)
	}
}
