package ledger

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
)

// newOldWreck has the frozen ledger that db902bf wrote from the transcripts of
// rig.month, of which the last two are left.
func newOldWreck(t *testing.T) *wreck {
	w := &wreck{rig: newRig(t), recent: map[int64]bool{}}
	w.login(".claude", "first")
	paths := w.month()
	w.must(w.ledger().Update())
	w.truth = w.records()
	for id, record := range w.truth {
		w.recent[id] = record.At >= minute(-wreckLeft*dayMinutes).UnixMilli()
	}
	for _, path := range paths[:wreckSessions-wreckLeft] {
		w.must(os.Remove(path))
	}
	var err error
	w.sound, err = os.ReadFile(filepath.Join("testdata", "format-2", "ledger.db"))
	w.must(err)
	w.saved = map[string][]byte{}
	w.reset(nil)
	return w
}

// setAside does what earlier releases did with a damaged ledger: it builds a new
// one from the transcripts that are left, and keeps the damaged one beside it.
func (w *wreck) setAside(database []byte) {
	if len(w.saved) == 0 {
		w.must(w.ledger().Update())
		sound := w.sound
		w.save()
		w.sound = sound
	}
	w.reset(w.saved[w.ledger().path()])
	w.must(os.WriteFile(w.ledger().path()+".damaged-1", database, 0o600))
}

func TestFormat2KeepsEveryRequest(t *testing.T) {
	w := newOldWreck(t)
	w.reset(w.sound)
	if total, missing := w.totalAndMissing(); total.Requests != 1025 || missing != (Missing{}) || w.warnings != nil {
		t.Errorf("got %d requests, %+v and warnings %q", total.Requests, missing, w.warnings)
	}
	if gone, unnamed := w.compare("migrated"); len(gone) > 0 || unnamed > 0 {
		t.Errorf("%d requests are gone, and %d unnamed", len(gone), unnamed)
	}
}

// Without checksums a flipped bit cannot be found, so those injuries are left out.
func TestADamagedFormat2CostsItsOwnPartAndIsReported(t *testing.T) {
	t.Parallel()
	w := newOldWreck(t)
	var exact int
	for i, hurt := range w.injuries(thinning()) {
		if strings.Contains(hurt.name, "flipped") || len(hurt.database) == 0 {
			continue
		}
		// It was either set aside by db902bf, or is found damaged at the upgrade.
		if w.setAside(hurt.database); i%2 == 0 {
			asides, _ := filepath.Glob(filepath.Join(w.Env().StateDir(), "ledger*"))
			for _, path := range asides {
				w.must(os.Remove(path))
			}
			w.must(os.WriteFile(w.ledger().path(), hurt.database, 0o600))
		}
		_, missing := w.totalAndMissing()
		gone, unnamed := w.compare(hurt.name)
		allowed := w.mayLose(hurt.from, hurt.to)
		if slices.ContainsFunc(gone, func(id int64) bool { return !allowed[id] }) {
			t.Fatalf("%s: a request outside the damaged part is gone", hurt.name)
		}
		// The file's own index counts the loss, unless that was cut off too.
		counted := missing.Requests == int64(len(gone)) && missing.Uncounted == ""
		if !counted && (missing.Uncounted == "" || missing.Requests > int64(len(gone)) || !strings.Contains(hurt.name, "cut")) || missing.Unnamed != unnamed {
			t.Fatalf("%s: %d are gone and %d unnamed, but the report has %+v", hurt.name, len(gone), unnamed, missing)
		}
		if counted && len(gone) > 0 {
			exact++
		}
	}
	if !testing.Short() && exact < 5 {
		t.Errorf("only %d injuries cost requests", exact)
	}
}

func TestAFormat2WithAnAlteredSchemaIsRepaired(t *testing.T) {
	w := newOldWreck(t)
	for was, is := range map[string]string{"agent_id TEXT": "agent_hd TEXT", "position INTEGER": "positikn INTEGER", "TABLE pages (": "TABLE pages ,"} {
		w.reset(bytes.Replace(w.sound, []byte(was), []byte(is), 1))
		if total, missing := w.totalAndMissing(); total.Requests != 1025 || missing != (Missing{}) || len(w.warnings) != 1 {
			t.Errorf("%s: got %d requests, %+v and warnings %q", is, total.Requests, missing, w.warnings)
		}
	}
}

func TestARowThatLostAByteCostsItsOwnRequests(t *testing.T) {
	w := newOldWreck(t)
	path := w.Write("cut.db", string(w.sound))
	w.must(use(path, func(d *db) error {
		d.exec("UPDATE pages SET entries = substr(entries, 1, length(entries) - 1) WHERE id = (SELECT min(id) FROM pages)")
		return nil
	}))
	cut, _ := os.ReadFile(path)
	w.setAside(cut)
	if total, missing := w.totalAndMissing(); total.Requests != 1021 || missing.Requests != 4 || missing.Uncounted != "" {
		t.Errorf("got %d requests and %+v, want all but the 4 of the first ten minutes", total.Requests, missing)
	}
}

func TestALossThatCannotBeCountedIsReportedWhileItsFileIsThere(t *testing.T) {
	w := newOldWreck(t)
	w.setAside(bytes.Repeat([]byte("rubbish "), 1000))
	oldest := minute(-2 * dayMinutes)
	w.must(os.Chtimes(filepath.Join(w.Home, ".claude", "projects", "p", "24.jsonl"), oldest, oldest))
	_, missing := w.totalAndMissing()
	want := "Missing since the ledger was damaged: any requests from before Dec 23 12:00 that could not be read from ledger.db.damaged-1."
	if got := missing.Sentence("24h", w.Now); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	w.must(w.ledger().ReadStored(func(v *View) {
		if covered := v.Missing(oldest, time.Time{}); covered != (Missing{}) {
			t.Errorf("the transcripts cover this range, but it has %+v", covered)
		}
	}))
	w.must(os.Remove(missing.Uncounted))
	if _, missing := w.totalAndMissing(); missing != (Missing{}) {
		t.Errorf("got %+v after the file was deleted", missing)
	}
}

func TestWhatWasSetAsideKeepsItsAccount(t *testing.T) {
	w := newOldWreck(t)
	w.login(".claude", "second")
	w.Now = w.Now.Add(time.Hour)
	w.setAside(w.sound) // the new ledger took the 50 requests that were left for the second account's
	if total, _ := w.totalAndMissing(); total.Requests != 0 {
		t.Errorf("the second account has %d requests", total.Requests)
	}
	w.login(".claude", "first")
	if total, _ := w.totalAndMissing(); total.Requests != 1025 {
		t.Errorf("the first account has %d requests", total.Requests)
	}
}

func TestWhatWasSetAsideBeforeALoginGoesToThatLogin(t *testing.T) {
	r := newRig(t)
	old := r.transcript("old", reply("m1", "old", 0, 1))
	path := r.ledger().path()
	r.must(r.ledger().Update())
	data, _ := os.ReadFile(path)
	r.must(os.Remove(old))
	r.must(os.RemoveAll(r.Env().StateDir()))
	r.login(".claude", "first")
	r.transcript("new", reply("m2", "new", 0, 2))
	r.expect(Query{}, outputs, "new=2")
	r.must(os.WriteFile(path+".damaged-1", data, 0o600))
	r.expect(Query{}, outputs, "new=2 old=1")
}

// Format 1 has other keys, so only their times and counts show which requests the ledger has already.
func TestAFormat1ThatWasSetAsideCountsOnce(t *testing.T) {
	frozen, err := os.ReadFile(filepath.Join("testdata", "format-1", "one-account.db"))
	if err != nil {
		t.Fatal(err)
	}
	headless := slices.Concat(make([]byte, block), frozen[block:])
	for name, data := range map[string][]byte{"whole": frozen, "without its first block": headless} {
		for _, transcripts := range []string{"gone", "read before", "read after"} {
			t.Run(name+"/transcripts "+transcripts, func(t *testing.T) {
				r := newRig(t)
				r.login(".claude", "first")
				want := inTranscripts
				if transcripts == "read before" {
					r.installTranscripts()
				}
				r.must(r.ledger().Update())
				r.must(os.RemoveAll(filepath.Join(r.Home, ".claude", "projects")))
				r.must(os.WriteFile(r.ledger().path()+".damaged-1", data, 0o600))
				switch transcripts {
				case "read after":
					r.installTranscripts()
				case "gone":
					want = storedInFormat1
				}
				r.expect(Query{}, outputs, want)
				if _, missing := r.totalAndMissing(); missing != (Missing{}) {
					t.Errorf("got %+v", missing)
				}
			})
		}
	}
}

func TestAKillAtAnyPointOfARepairLosesNothingMore(t *testing.T) {
	if home := os.Getenv("LEDGER_VICTIM_HOME"); home != "" {
		// Every stage of a repair looks at the clock or reports to the user, and the victim dies at the nth time.
		r := newRig(t)
		r.Vars = testkit.HomeVars(home)
		fuse, _ := os.ReadFile(filepath.Join(home, "fuse"))
		n, _ := strconv.Atoi(string(fuse))
		l, burn := r.ledger(), func() {
			if n--; n == 0 {
				r.die()
			}
		}
		l.env.Now = func() time.Time { burn(); return r.Now }
		l.Warn, l.Progress = func(error) { burn() }, func(_, _ int64) { burn() }
		_, err := l.Check()
		r.must(err)
		return
	}

	t.Parallel()
	// One block is lost in both files, so the report of a loss has to last too. Another is only in the copy.
	w := newWreck(t, true)
	path, copyPath := w.ledger().path(), w.ledger().copyPath()
	first := func(session string) int {
		return bytes.Index(w.sound, binary.LittleEndian.AppendUint64(nil, uint64(keyOf(session+"-0"))))
	}
	data := bytes.Clone(w.sound)
	data[first("0")]++
	data[first("20")]++
	w.saved[copyPath][first("20")]++
	w.reset(data)
	wantTotal, wantMissing := w.totalAndMissing()
	if wantMissing.Requests == 0 || wantMissing.Requests+wantTotal.Requests != int64(len(w.truth)) {
		t.Fatalf("undisturbed, the repair gives %d requests and %+v", wantTotal.Requests, wantMissing)
	}
	check := func(when string) {
		t.Helper()
		if total, missing := w.totalAndMissing(); total != wantTotal || missing != wantMissing {
			t.Fatalf("killed %s: got %+v and %+v, want %+v and %+v", when, total, missing, wantTotal, wantMissing)
		}
	}

	var committed map[string][]byte // the files just after the repair's commit
	kills := 0
	for {
		w.reset(data)
		w.Write("fuse", fmt.Sprint(kills+1))
		if _, err := w.runVictim(); err == nil {
			break
		} else if kills++; kills > 100 {
			t.Fatal("the victim never finishes:", err)
		}
		if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 && committed == nil {
			after := wreck{rig: w.rig}
			after.save()
			committed = after.saved
		}
		check(fmt.Sprint("at point ", kills))
	}
	if kills < 8 || committed == nil {
		t.Fatalf("the victim was killed only %d times, or never after a commit", kills)
	}

	// A kill within the commit leaves the start of its log.
	w.saved = committed
	delete(w.saved, path+"-shm")
	log := committed[path+"-wal"]
	for _, end := range []int{0, 20, len(log) / 3, len(log) - block, len(log) - 1} {
		w.saved[path+"-wal"] = log[:end]
		w.reset(committed[path])
		check(fmt.Sprint("after ", end, " bytes of the log"))
	}
}
