package journal

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/journalfile"
	view "github.com/glidepath/glidepath/cmd/internal/view/journal"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/theme"
)

const oneMoreRow = "1\n2\n3\n4\n5\n6\n"

func TestOneBadFileAffectsNoOther(t *testing.T) {
	large := func(row string) string { return strings.Repeat("same\n", maxCopy/5) + row + "\n" }
	for name, c := range map[string]struct {
		before, during func(*fixture)
		want           string
	}{
		"a conflict in a large file": {
			func(d *fixture) {
				d.Write("api/big", large("base"))
				d.commit()
				d.git("branch", "side")
				d.Write("api/big", large("ours"))
				d.commit()
				d.git("checkout", "-q", "side")
				d.Write("api/big", large("theirs"))
				d.commit()
			},
			func(d *fixture) {
				if out, _ := d.tryGit("merge", "-"); !strings.Contains(out, "CONFLICT") {
					d.t.Fatal(out)
				}
			},
			"big (large)",
		},
		"a file that cannot be opened": {nil, func(d *fixture) {
			if os.Getuid() == 0 || runtime.GOOS == "windows" {
				d.t.Skip("every file can be opened; the next case covers what follows")
			}
			if err := os.Chmod(d.Write("api/secret", "x"), 0); err != nil {
				d.t.Fatal(err)
			}
		}, "secret (unreadable)"},
		"a file that git refuses": {
			func(d *fixture) { d.Write("api/.gitattributes", "*.ps1 working-tree-encoding=UTF-16\n") },
			func(d *fixture) { d.Write("api/b.ps1", "no byte order mark"); d.Write("api/c.txt", "c\n") },
			"b.ps1 (unreadable) / c.txt (new) added 1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newRepo(t)
			if c.before != nil {
				c.before(d)
			}
			d.record(prompt("a", "go"))
			c.during(d)
			d.Write("api/a.txt", oneMoreRow)
			d.record(stop("a", "A"))
			d.expect("Turn 1 · 1s / prompt go / files a.txt added 6 / " + c.want + " / answer A")
		})
	}
}

func TestManyUntrackedFilesHideNoChange(t *testing.T) {
	d := newRepo(t)
	for i := range maxFiles + 100 {
		if err := os.Chtimes(d.Write(fmt.Sprint("api/0/", i), ""), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	d.record(prompt("a", "go"))
	d.Write("api/a.txt", oneMoreRow)
	d.Write("api/z.txt", "z\n")
	d.record(stop("a", "A"))
	d.expect("Turn 1 · 1s / prompt go / files a.txt added 6 / z.txt (new) added 1 / answer A")
}

func TestNoFilterIsRun(t *testing.T) {
	d := newRepo(t)
	d.git("config", "filter.a=b.clean", "echo >>.git/filtered; git hash-object --stdin")
	d.git("config", "filter.a=b.required", "true")
	d.Write("api/.gitattributes", "*.dat filter=a=b\n")
	for _, name := range []string{"changed", "committed", "touched"} {
		d.Write("api/"+name+".dat", "1\n2\n")
	}
	d.commit()
	record := func(e event) {
		d.remove(".git/filtered")
		d.record(e)
		if _, err := os.Stat(filepath.Join(d.project, ".git", "filtered")); err == nil {
			t.Errorf("%s ran the filter", e.name)
		}
	}
	record(prompt("a", "go"))
	d.Write("api/committed.dat", "1\n")
	d.commit()
	d.Write("api/changed.dat", "1\n2\n3\n")
	d.Write("api/touched.dat", "1\n2\n")
	d.Write("api/new.dat", "1\n2\n")
	record(stop("a", "A"))
	d.expect("Turn 1 · 1s / prompt go / files changed.dat added 3 / committed.dat removed 2 / new.dat (new) added 1-2 / answer A")
}

func TestAFailureOfGitShowsAsAGap(t *testing.T) {
	d := newRepo(t)
	journal, err := journalfile.PathFor(d.Env(), state.In(d.Env()).Journals(), "a-session")
	if err != nil {
		t.Fatal(err)
	}
	d.Write("api/.git/index", "damaged")
	start := journalfile.Entry{At: d.Now, Kind: journalfile.KindPrompt, Name: journalfile.FromUser, Turn: "a", Text: "go"}
	if err := state.Append(state.Journal(journal), start); err != nil {
		t.Fatal(err)
	}
	if err := newTracker(d.Env(), "a-session", d.project, journal).track(start, false); err == nil {
		t.Error("git read a damaged index")
	}
	d.remove(".git/index")
	d.record(stop("a", "A"), prompt("b", "again"), stop("b", "B"))
	d.expect("Turn 1 · 1s / prompt go / files (git failed, so changes can be missing here) / answer A / Turn 2 · 1s / prompt again / answer B")
}

// The folder holds what the first release wrote in a session, and what it printed of that.
func TestAJournalOfTheFirstReleaseOpensWhole(t *testing.T) {
	m := testkit.NewMachine(t)
	want, err := os.ReadFile("testdata/v1/printed.txt")
	if err == nil {
		err = view.Print(m.Env(), theme.Look{}, "24h", "testdata/v1", "")
	}
	if err != nil || m.Out.String() != string(want) {
		t.Errorf("%v\n%s", err, &m.Out)
	}
}
