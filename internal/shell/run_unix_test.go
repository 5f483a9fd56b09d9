//go:build unix

package shell

import (
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
)

func run(t *testing.T, c Command) (string, error) {
	m := testkit.NewMachine(t)
	m.Vars["PATH"] = "/usr/bin:/bin"
	return c.Run(m.Env())
}

func TestRun(t *testing.T) {
	signal.Ignore(syscall.SIGPIPE) // as in a hook
	for commandLine, want := range map[string]string{
		`cat; echo $A`:                          "in1\n",
		`echo secret >&2; echo partial; exit 3`: "exit status 3",
		`yes`:                                   "printed over 64 KB",
		`while :; do echo y; done | head -n 1`:  "y\n",
		`echo early; (while echo; do sleep 1; done &)`: "early\n",
	} {
		got, err := run(t, Command{Text: commandLine, Input: []byte("in"), Vars: []string{"A=1"}, Timeout: time.Minute})
		if err != nil {
			got += err.Error()
		}
		if strings.TrimSpace(got) != strings.TrimSpace(want) {
			t.Errorf("%s: got %q, want %q", commandLine, got, want)
		}
	}
}

func TestRunGivesUp(t *testing.T) {
	if _, err := run(t, Command{Text: "sleep 600", Timeout: 50 * time.Millisecond}); err == nil || err.Error() != "did not end within 50ms" {
		t.Errorf("got %v", err)
	}
}

func TestRunEndsChildren(t *testing.T) {
	// The pipe reads as ended once no process holds it open.
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() {
		file, err := os.Open(pipe)
		if err == nil {
			_, err = io.ReadAll(file)
			file.Close()
		}
		ended <- err
	}()
	if _, err := run(t, Command{Text: `exec 3>"$PIPE"; sleep 120 & yes`, Vars: []string{"PIPE=" + pipe}, Timeout: time.Minute}); err == nil {
		t.Error("the command was not cut off")
	}
	select {
	case err := <-ended:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(time.Minute):
		t.Error("a child lives on")
	}
}
