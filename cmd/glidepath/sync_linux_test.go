package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/testkit/gen"
)

// While this process holds a lease on a file, the kernel makes every other one
// wait in open, as on a mount that does not answer. It does so for 45 seconds.
func TestAHungSyncFolderDelaysOnlyReportsAndNotForLong(t *testing.T) {
	t.Parallel()
	w := newWorkstation(t)
	w.Write(".config/glidepath/config.toml", "[sync]\ndir = \"shared\"\n")
	_, err := gen.Write(filepath.Join(w.Home, ".claude"), gen.Options{Bytes: 50e3, Span: time.Hour, End: w.Now})
	w.check(err)
	hung, err := os.Open(w.Write("shared/other/2026-12-25.jsonl.gz", ""))
	w.check(err)
	defer hung.Close()
	_, err = unix.FcntlInt(hung.Fd(), unix.F_SETLEASE, unix.F_WRLCK)
	w.check(err)
	stuck := func() bool { // The lease changes its kind once a process waits for it.
		kind, _ := unix.FcntlInt(hung.Fd(), unix.F_GETLEASE, 0)
		unlock, err := state.Lock(state.In(w.Env()).Lock("sync"), 0)
		if err == nil {
			unlock()
		}
		return kind == unix.F_RDLCK && err != nil
	}
	run := func(stdin string, args ...string) string {
		cmd, output := w.command(args...)
		cmd.Stdin = strings.NewReader(stdin)
		if err := cmd.Run(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, output)
		}
		return output.String()
	}

	run(w.payload("session-1", 1, 40), "statusline") // It starts a refresh.
	testkit.Await(t, "a pass to hang", func() bool {
		kind, _ := unix.FcntlInt(hung.Fd(), unix.F_GETLEASE, 0)
		return kind == unix.F_RDLCK
	})
	w.wantRequests(1)
	w.later(6 * time.Minute)
	if row := run(w.payload("session-1", 2, 41), "statusline"); !strings.Contains(row, "41%") {
		t.Errorf("the status line is %q", row)
	}
	run(string(testkit.Sample(t, "hooks/SessionStart-startup.json")), "brief")
	run(string(testkit.Sample(t, "hooks/PreToolUse-Agent.json")), "gate")
	testkit.Await(t, "the next poll", func() bool { return w.requests.Load() == 2 })
	if report := run("", "report"); !strings.Contains(report, "does not answer") || !strings.Contains(report, "proj0") {
		t.Errorf("the report is\n%s", report)
	}
	testkit.Await(t, "all but the first pass to end", func() bool { return len(processesOf(w.Home)) == 1 })
	if !stuck() {
		t.Error("the folder did not hang for the whole test")
	}

	hung.Close()
	w.settle()
	if said := w.run("", "sync"); !strings.Contains(said, "this machine") {
		t.Errorf("once the folder answers, sync says\n%s", said)
	}
}

// processesOf returns the processes that work in a folder.
func processesOf(dir string) (found []string) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if target, _ := os.Readlink(link); target == dir {
			found = append(found, link)
		}
	}
	return found
}
