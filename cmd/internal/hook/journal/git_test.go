package journal

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// newRepo returns a fixture whose project has committed files.
func newRepo(t *testing.T) *fixture {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("no git")
	}
	d := newFixture(t)
	d.Write("api/a.txt", "1\n2\n3\n4\n5\n")
	d.Write("api/sub/b.txt", "b\n")
	d.Write("api/.gitignore", "*.log\n")
	d.git("init", "-q")
	d.commit()
	return d
}

func (d *fixture) git(args ...string) {
	d.t.Helper()
	if out, err := d.tryGit(args...); err != nil {
		d.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
}

func (d *fixture) tryGit(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env = d.project, d.Env().Environ()
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (d *fixture) commit() {
	d.git("add", "-A")
	d.git("commit", "-qm", "work")
}

func (d *fixture) remove(path string) {
	if err := os.RemoveAll(filepath.Join(d.project, path)); err != nil {
		d.t.Fatal(err)
	}
}

func TestChangesOfOneTurn(t *testing.T) {
	for name, c := range map[string]struct {
		before, during func(*fixture)
		want           string
	}{
		"only this turn's part of a changed file": {
			func(d *fixture) { d.Write("api/a.txt", "one\n2\n3\n4\n5\n"); d.Write("api/old.txt", "x\n") },
			func(d *fixture) { d.Write("api/a.txt", "one\n2\n@@ -9 +9 @@\ndiff --git x x\n3\n4\n") },
			"a.txt added 3-4 removed 5",
		},
		"committed at once": {nil, func(d *fixture) { d.Write("api/c d.txt", "c\n"); d.remove("a.txt"); d.commit() },
			"a.txt (deleted) removed 1-5 / c d.txt (new) added 1"},
		"undone by git": {func(d *fixture) { d.Write("api/sub/b.txt", "b\nc\n") }, func(d *fixture) { d.git("checkout", "-q", ".") },
			"sub/b.txt removed 2"},
		"a folder becomes a file": {nil, func(d *fixture) { d.remove("sub"); d.Write("api/sub", "s\n") },
			"sub (new) added 1 / sub/b.txt (deleted) removed 1"},
		"binary, large and very long": {
			func(d *fixture) {
				d.Write("api/idle.bin", strings.Repeat("x", maxCopy+1))
				d.Write("api/x.png", "\x00")
			},
			func(d *fixture) {
				d.Write("api/a.txt", strings.Repeat("x", maxCopy+1))
				d.Write("api/min.js", strings.Repeat("@@ ", 100_000))
				d.Write("api/x.png", "\x00\x01")
			},
			"a.txt (large) / min.js (new) added 1 / x.png (binary)",
		},
		"before the first commit": {func(d *fixture) { d.remove(".git"); d.git("init", "-q") }, func(d *fixture) { d.Write("api/sub/b.txt", "c\n") },
			"sub/b.txt added 1 removed 1"},
		"a project below the repository's root": {func(d *fixture) { d.project = filepath.Join(d.project, "sub") }, func(d *fixture) { d.Write("api/sub/b.txt", "") },
			"b.txt removed 1"},
		"the journal in the project": {func(d *fixture) { d.cfg.JournalDir = "." }, func(d *fixture) { d.Write("api/sub/b.txt", ""); d.commit() },
			"sub/b.txt removed 1"},
		"hostile names": {nil, func(d *fixture) {
			if runtime.GOOS == "windows" {
				d.t.Skip("no such names")
			}
			d.Write("api/--output=$(id) é", "")
			d.Write("api/a\"\n\x1b[2J", "")
		}, `--output=$(id) é (new) / "a\"\n\x1b[2J" (new)`},
	} {
		t.Run(name, func(t *testing.T) {
			d := newRepo(t)
			if c.before != nil {
				c.before(d)
			}
			d.record(prompt("a", "go"))
			c.during(d)
			d.record(stop("a", "A"))
			d.expect("Turn 1 · 1s / prompt go / files " + c.want + " / answer A")
		})
	}
}

func TestWhoseChangeItIs(t *testing.T) {
	d := newRepo(t)
	d.record(prompt("a", "interrupted"))
	d.Write("api/1", "")
	d.record(prompt("b", "leaves a task"), event{"Stop", "b", fields{"background_tasks": []int{1}}})
	d.Write("api/2", "")
	d.record(prompt("c", "stop comes late"))
	d.Write("api/3", "")
	late := d.Now.Add(time.Millisecond)
	d.record(prompt("d", "idle"))
	d.recordAt(late, stop("c", ""))
	d.record(stop("d", ""))
	d.Write("api/4", "")
	d.record(event{"SessionEnd", "e", nil})
	d.expect("Turn 1 · interrupted or still running / prompt interrupted / files 1 (new) / Turn 2 · 1s / prompt leaves a task / files 2 (new) / " +
		"Turn 3 · 0s / prompt stop comes late / files 3 (new) / Turn 4 · 1s / prompt idle / Between turns / files 4 (new) / Ended")
	if copies, _ := filepath.Glob(filepath.Join(d.Env().StateDir(), "*", "*", "objects")); copies != nil {
		t.Errorf("copies of the user's files outlive the session: %q", copies)
	}
}

func TestTheRepositoryIsOnlyRead(t *testing.T) {
	d := newRepo(t)
	d.git("config", "core.splitIndex", "true")
	d.git("update-index", "--split-index")
	d.git("config", "core.fsmonitor", "echo >monitored")
	if err := os.Chmod(d.Write("api/.git/hooks/post-index-change", "#!/bin/sh\necho >hooked\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	d.Write("api/.git/index.lock", "the user's git is at work")
	contents := func() map[string]string {
		all := map[string]string{}
		if err := filepath.WalkDir(d.project, func(path string, _ fs.DirEntry, err error) error {
			data, _ := os.ReadFile(path) // a folder has none
			all[path] = string(data)
			return err
		}); err != nil {
			t.Fatal(err)
		}
		return all
	}
	want := contents()
	d.record(prompt("a", "go"))
	want[d.Write("api/new.txt", "n\n")] = "n\n"
	d.record(stop("a", "A"))
	d.expect("Turn 1 · 1s / prompt go / files new.txt (new) added 1 / answer A")
	if got := contents(); !maps.Equal(got, want) {
		t.Errorf("the project has %d files, had %d, or one differs", len(got), len(want))
	}
}

func TestAnIgnoredFileCountsOnlyIfAToolWroteIt(t *testing.T) {
	d := newRepo(t)
	write := func(path string) event {
		return event{"PostToolUse", "a", fields{"tool_name": "Write", "tool_input": fields{"file_path": d.Write(path, "x\n")}}}
	}
	d.record(prompt("a", "go"))
	d.Write("api/noise.log", "x")
	d.record(write("api/kept.log"), write("api/sub/c.txt"), stop("a", "A"))
	d.expect("Turn 1 · 3s / prompt go / tools 2 Write / files sub/c.txt (new) added 1 / kept.log / answer A")
}

func TestAChangeThatBeatsTheTurnsFirstCapture(t *testing.T) {
	d := newRepo(t)
	d.record(event{"SessionStart", "", nil})
	d.Write("api/users", "")
	if err := os.Chtimes(d.Write("api/agents", ""), time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	d.record(prompt("a", "go"), stop("a", "A"))
	d.expect("Started / Between turns / files users (new) / Turn 1 · 1s / prompt go / files agents (new) / answer A")
}
