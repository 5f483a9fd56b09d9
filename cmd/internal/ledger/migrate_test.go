package ledger

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit"
)

// The ledgers in testdata/format-1 are frozen. The first release wrote them from
// the transcripts beside them: for the account "first", and then also for
// "second", whose projects folder was a link to the same one. Each request's
// output is another power of two, so a sum says which were counted.
const (
	// storedInFormat1 lacks the advisor's 4, the 16 of a progress record, and the gateway's 64.
	storedInFormat1 = "/srv/docs=256 /srv/web=128 /srv/api=43"
	inTranscripts   = "/srv/docs=256 /srv/web=192 /srv/api=63"
)

func (r *rig) installFormat1(name string) {
	r.login(".claude", "first")
	data, err := os.ReadFile(filepath.Join("testdata", "format-1", name))
	r.must(err)
	path := r.ledger().path()
	r.must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.must(os.WriteFile(path, data, 0o600))
}

func (r *rig) installTranscripts() {
	r.must(os.CopyFS(filepath.Join(r.Home, ".claude", "projects"), os.DirFS(filepath.Join("testdata", "format-1", "projects"))))
}

func TestFormat1KeepsEveryRequestAndGainsWhatItMissed(t *testing.T) {
	r := newRig(t)
	r.installFormat1("one-account.db")
	if table, err := r.ledger().Stored(Query{By: ByProject}); err != nil || table.Total.Requests != 6 {
		t.Errorf("before any update: got %+v, %v; want 6 requests", table.Total, err)
	}
	r.expect(Query{}, outputs, storedInFormat1) // the transcripts are gone
	r.installTranscripts()
	r.expect(Query{}, outputs, inTranscripts)
	r.transcript("copy", reply("m6", "copy", 0, 32))
	r.must(os.Remove(filepath.Join(r.Home, ".claude", "projects", "p", "main.jsonl")))
	r.expect(Query{}, outputs, inTranscripts)
}

func TestFormat1sBetterCopyOutlivesAWorseOne(t *testing.T) {
	r := newRig(t)
	r.installFormat1("one-account.db")
	r.transcript("zeroed", reply("m7", "other", 0, 0))
	r.expect(Query{}, outputs, storedInFormat1)
}

func TestFormat1HasTranscriptsReadAgain(t *testing.T) {
	r := newRig(t)
	r.installFormat1("one-account.db")
	r.must(r.ledger().read(func(d *db) {
		if files, read := d.number("SELECT count(*) FROM files"), d.number("SELECT count(*) FROM files WHERE size >= 0 OR position > 0"); files != 5 || read != 0 {
			t.Errorf("%d of %d files count as read, want 0 of 5", read, files)
		}
	}))
}

func TestFormat1sTwoAccountsWithOneFolderArePulledApart(t *testing.T) {
	r := newRig(t)
	r.installFormat1("two-accounts.db")
	r.installTranscripts()
	r.linkProjects("work")
	r.login("work", "second")
	r.subscribe("resumed")
	r.login(".claude", "first")
	r.expect(Query{}, outputs, "/srv/web=192 /srv/api=63")
	r.login("work", "second")
	r.expect(Query{}, outputs, "/srv/docs=256")
}

func TestAKillInMidMigrationLosesNothing(t *testing.T) {
	r := newRig(t)
	if home := os.Getenv("LEDGER_VICTIM_HOME"); home != "" {
		r.Vars = testkit.HomeVars(home)
		r.must(use(r.ledger().path(), func(d *db) error {
			d.begin()
			d.migrate(1)
			r.must(d.conn.CacheFlush()) // all of it is on disk, except the commit
			r.die()
			return nil
		}))
	}
	r.installFormat1("one-account.db")
	out, err := r.runVictim()
	if log, statErr := os.Stat(r.ledger().path() + "-wal"); err == nil || statErr != nil || log.Size() == 0 {
		t.Fatalf("the victim ended with %v and left no log, %v:\n%s", err, statErr, out)
	}
	r.expect(Query{}, outputs, storedInFormat1)
	r.installTranscripts()
	r.expect(Query{}, outputs, inTranscripts)
	if r.warnings != nil {
		t.Errorf("got warnings %q", r.warnings)
	}
}

// runVictim runs the current test again in a process of its own, which is to die.
func (r *rig) runVictim() ([]byte, error) {
	victim := exec.Command(os.Args[0], "-test.run=^"+r.t.Name()+"$")
	victim.Env = append(r.Env().Environ(), "LEDGER_VICTIM_HOME="+r.Home, "TMPDIR="+r.Home, "TMP="+r.Home)
	return victim.CombinedOutput()
}

func (r *rig) die() {
	self, _ := os.FindProcess(os.Getpid())
	r.must(self.Kill())
	select {}
}

func TestEveryFormatMigratesToTheTablesOfANewLedger(t *testing.T) {
	shape := func(version int64) (columns []string) {
		r := newRig(t)
		r.must(use(r.Write("ledger.db", ""), func(d *db) error {
			if version > 0 {
				d.script(fmt.Sprintf("PRAGMA journal_mode = WAL; %s; PRAGMA user_version = %d", formats()[version-1].schema, version))
			}
			r.ledger().prepare(d, counts{})
			columns = d.columns()
			return nil
		}))
		r.must(use(filepath.Join(r.Home, "ledger.db"), func(d *db) error {
			if d.version() != schemaVersion() || d.number("PRAGMA checksum_verification") != 1 {
				t.Errorf("from version %d: got version %d, or no checksums", version, d.version())
			}
			return nil
		}))
		return columns
	}
	if int64(len(formats())) != schemaVersion() {
		t.Fatalf("%d formats are listed, and the version is %d", len(formats()), schemaVersion())
	}
	want := shape(0)
	for version := int64(1); version < schemaVersion(); version++ {
		if got := shape(version); !slices.Equal(got, want) {
			t.Errorf("from version %d:\ngot  %q\nwant %q", version, got, want)
		}
	}
}
