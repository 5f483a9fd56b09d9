package ledger

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger/salvage"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

const (
	block      = salvage.BlockSize
	dayMinutes = 24 * 60
	// A wreck had so many sessions, and the transcripts of so many are left.
	wreckSessions, wreckLeft = 26, 2
)

// A wreck is a ledger whose older transcripts are gone, ready to be damaged again and again.
type wreck struct {
	*rig
	saved map[string][]byte // the state folder's files, by path
	sound []byte            // the database
	truth map[int64]Record  // by id
	// recent has the ids of the requests whose transcripts are left.
	recent map[int64]bool
}

// month writes a transcript for each session, a day apart, and returns their
// paths. Every request has another output. One session is so busy that a page fills several blocks.
func (r *rig) month() (paths []string) {
	for session := range wreckSessions {
		var rows []string
		count, step := 25, 3
		if session == 2 {
			count, step = 400, 0
		}
		for i := range count {
			project := fmt.Sprintf("/a/path/that/is/long/enough/to/fill/several/blocks/with/few/sessions/%d", session)
			rows = append(rows, reply(fmt.Sprint(session, "-", i), project, (session-wreckSessions)*dayMinutes+i*step, 1000*session+i+1))
		}
		paths = append(paths, r.transcript(fmt.Sprint(session), rows...))
	}
	return paths
}

func newWreck(t *testing.T, withCopy bool) *wreck {
	w := &wreck{rig: newRig(t), recent: map[int64]bool{}}
	paths := w.month()
	l := w.ledger()
	w.must(l.Update())
	if withCopy {
		w.must(l.Copy())
	}
	for _, path := range paths[:wreckSessions-wreckLeft] {
		w.must(os.Remove(path))
	}
	// These came after the copy.
	w.transcript("today", reply("t1", "today", -5, 7), reply("t2", "today", -4, 8))
	w.must(l.Update())
	w.truth = w.records()
	for id, record := range w.truth {
		w.recent[id] = record.At >= minute(-wreckLeft*dayMinutes).UnixMilli()
	}
	w.save()
	return w
}

func (w *wreck) save() {
	w.saved = map[string][]byte{}
	paths, _ := filepath.Glob(filepath.Join(w.Env().StateDir(), "ledger*"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		w.must(err)
		w.saved[path] = data
	}
	w.sound = w.saved[w.ledger().path()]
}

// reset puts the state folder back, with other contents for the database. Nil deletes it.
func (w *wreck) reset(database []byte) {
	w.warnings = nil
	paths, _ := filepath.Glob(filepath.Join(w.Env().StateDir(), "ledger*"))
	for _, path := range paths {
		w.must(os.Remove(path))
	}
	files := maps.Clone(w.saved)
	files[w.ledger().path()] = database
	for path, data := range files {
		if data != nil {
			w.must(os.WriteFile(path, data, 0o600))
		}
	}
}

// records returns this machine's requests by id. One that is there twice fails the test.
func (r *rig) records() map[int64]Record {
	r.t.Helper()
	all := map[int64]Record{}
	r.must(r.ledger().read(func(d *db) {
		clear(all)
		d.verify()
		d.pages(0, endOfTime, func(_, machine int64, entries []entry) {
			for _, e := range entries {
				if _, twice := all[e.id]; twice && d.err == nil {
					r.t.Errorf("request %x is stored twice", e.id)
				}
				if t := d.thread(e.thread); machine == thisMachine {
					all[e.id] = Record{At: e.at, Tokens: e.tokens, Thread: Thread{Account: t.account, Session: t.session, Project: t.project, Model: t.model}}
				}
			}
		})
	}))
	return all
}

// totalAndMissing makes a report of all time.
func (r *rig) totalAndMissing() (total Row, missing Missing) {
	r.t.Helper()
	r.must(r.ledger().Read(func(v *View) {
		total, missing = v.Table(Query{By: ByProject, Limit: "five_hour"}).Total, v.Missing(time.Time{}, time.Time{})
	}))
	return total, missing
}

// mayLose returns the requests that the design lets go with a part of the file:
// those of the pages that have a request in it, unless their transcripts are left.
func (w *wreck) mayLose(from, to int) map[int64]bool {
	part, pages, ids := w.sound[from:to], map[int64]bool{}, map[int64]bool{}
	for id, record := range w.truth {
		if bytes.Contains(part, binary.LittleEndian.AppendUint64(nil, uint64(id))) {
			pages[record.At/pageSpan] = true
		}
	}
	for id, record := range w.truth {
		ids[id] = pages[record.At/pageSpan] && !w.recent[id]
	}
	return ids
}

// An injury is a damaged database, and the range of bytes that the damage touches.
type injury struct {
	name     string
	database []byte
	from, to int
}

// injuries returns one in so many of all the ways to damage the database.
func (w *wreck) injuries(oneIn int) (all []injury) {
	random, size := rand.New(rand.NewPCG(20, 1)), len(w.sound)
	flip := func(at, bit int) {
		data := bytes.Clone(w.sound)
		data[at] ^= 1 << bit
		all = append(all, injury{fmt.Sprintf("bit %d of byte %d flipped", bit, at), data, at / block * block, (at/block + 1) * block})
	}
	for start := 0; start < size; start += block {
		zeroed := slices.Concat(w.sound[:start], make([]byte, block), w.sound[start+block:])
		all = append(all, injury{fmt.Sprint("block ", start/block+1, " zeroed"), zeroed, start, start + block})
		if start/block%3 == 0 {
			flip(start+random.IntN(block), random.IntN(8))
		}
	}
	// In the header: the mark of SQLite, the block's size, the room for checksums, and the version.
	for _, bit := range [][2]int{{0, 0}, {16, 0}, {20, 3}, {63, 0}, {63, 2}, {60, 7}} {
		flip(bit[0], bit[1])
	}
	for _, end := range []int{50, block, size / 2, size * 3 / 4 / block * block, size - block, size - 1} {
		all = append(all, injury{fmt.Sprint("cut to ", end, " bytes"), w.sound[:end], end / block * block, size})
	}
	all = slices.DeleteFunc(all, func(injury) bool { return random.IntN(oneIn) > 0 })
	return append(all, injury{"emptied", []byte{}, 0, size}, injury{"deleted", nil, 0, size})
}

func thinning() int {
	if testing.Short() {
		return 6
	}
	return 1
}

// compare checks that every stored request is as it was, and returns the ids of
// those that are gone and how many have lost their session.
func (w *wreck) compare(name string) (gone []int64, unnamed int64) {
	w.t.Helper()
	got := w.records()
	for id, was := range w.truth {
		is, found := got[id]
		if is.Session == lostSession && !w.recent[id] {
			unnamed, is.Thread = unnamed+1, was.Thread
		}
		if !found {
			gone = append(gone, id)
		} else if is != was {
			w.t.Fatalf("%s: got %+v, want %+v", name, is, was)
		}
	}
	if len(got)+len(gone) != len(w.truth) {
		w.t.Fatalf("%s: there are requests that were never made", name)
	}
	return gone, unnamed
}

func TestWithACopyNoDamageCostsAnything(t *testing.T) {
	t.Parallel()
	w := newWreck(t, true)
	want, _ := w.totalAndMissing()
	for _, hurt := range w.injuries(thinning()) {
		w.reset(hurt.database)
		if total, missing := w.totalAndMissing(); total != want || missing != (Missing{}) {
			t.Fatalf("%s: got %+v and %+v, want %+v", hurt.name, total, missing, want)
		}
		if gone, unnamed := w.compare(hurt.name); len(gone) > 0 || unnamed > 0 {
			t.Fatalf("%s: %d requests are gone, and %d unnamed", hurt.name, len(gone), unnamed)
		}
	}
}

func TestWithoutACopyDamageCostsItsOwnPartAndIsReported(t *testing.T) {
	t.Parallel()
	w := newWreck(t, false)
	var lossy, nameless int
	for _, hurt := range w.injuries(thinning()) {
		w.reset(hurt.database)
		var total Row
		var missing Missing
		w.must(w.ledger().ReadStored(func(v *View) {
			total, missing = v.Table(Query{By: ByProject, Limit: "five_hour"}).Total, v.Missing(time.Time{}, time.Time{})
		}))
		gone, unnamed := w.compare(hurt.name)
		allowed := w.mayLose(hurt.from, hurt.to)
		var output int64
		for id, record := range w.truth {
			output += record.Tokens[4]
			if slices.Contains(gone, id) {
				output -= record.Tokens[4]
				if at := time.UnixMilli(record.At); !allowed[id] || at.Before(missing.From) || at.After(missing.To) {
					t.Fatalf("%s: %+v is gone, outside the damaged part or outside %+v", hurt.name, record, missing)
				}
			}
		}
		if total.Output != output || missing.Requests != int64(len(gone)) || missing.Unnamed != unnamed || missing.Uncounted != "" {
			t.Fatalf("%s: %d are gone and %d unnamed, which leaves an output of %d; the report has %d and %+v", hurt.name, len(gone), unnamed, output, total.Output, missing)
		}
		lossy, nameless = lossy+min(len(gone), 1), nameless+int(min(unnamed, 1))
	}
	if !testing.Short() && (lossy < 10 || nameless < 2) {
		t.Errorf("only %d injuries cost requests, and %d their sessions", lossy, nameless)
	}
}

func TestALossIsReportedUntilItIsMadeGood(t *testing.T) {
	w := newWreck(t, false)
	w.reset(nil)
	_, missing := w.totalAndMissing()
	if missing.Requests != 975 || len(w.warnings) != 1 || !strings.Contains(w.warnings[0], "emptied or deleted") {
		t.Fatalf("got %+v and warnings %q, want 975 requests", missing, w.warnings)
	}
	if got, want := missing.Sentence("24h", w.Now), "Missing since the ledger was damaged: at least 975 requests made between Nov 29 00:00 and Dec 23 00:00."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	w.must(w.ledger().ReadStored(func(v *View) {
		if recent := v.Missing(minute(-2*dayMinutes), time.Time{}); recent != (Missing{}) {
			t.Errorf("a range without a loss has %+v", recent)
		}
	}))

	// New requests do not hide it, and it outlasts the next damage.
	w.transcript("new", reply("n1", "new", 0, 1))
	w.totalAndMissing()
	w.must(w.ledger().Copy())
	w.must(os.Truncate(w.ledger().path(), 0))
	if health, err := w.ledger().Check(); err != nil || health.Missing != missing {
		t.Errorf("got %+v, %v; want %+v", health.Missing, err, missing)
	}

	paths := w.month() // as from a backup of the transcripts
	w.must(os.Remove(paths[0]))
	if _, missing := w.totalAndMissing(); missing.Requests != 25 {
		t.Errorf("got %+v, want the 25 requests of one transcript", missing)
	}
	w.month()
	if total, missing := w.totalAndMissing(); missing != (Missing{}) || total.Requests != int64(len(w.truth))+1 {
		t.Errorf("got %d requests and %+v", total.Requests, missing)
	}
}

func TestALedgerThatWasPutBackToAnEarlierStateIsCompleted(t *testing.T) {
	w := newWreck(t, true)
	path := w.transcript("late", reply("l1", "late", -40*dayMinutes, 1))
	w.must(w.ledger().Update())
	w.must(w.ledger().Copy())
	w.must(os.Remove(path))
	w.must(os.WriteFile(w.ledger().path(), w.sound, 0o600))
	if total, missing := w.totalAndMissing(); total.Requests != int64(len(w.truth))+1 || missing != (Missing{}) {
		t.Errorf("got %d requests and %+v, want %d", total.Requests, missing, len(w.truth)+1)
	}
}

func TestABlockThatIsSoundButOutOfDateIsFound(t *testing.T) {
	w := newWreck(t, true)
	stale := w.sound
	path := w.transcript("late", reply("l1", "late", -20*dayMinutes, 1))
	w.must(w.ledger().Update())
	w.must(w.ledger().Copy())
	w.must(os.Remove(path))
	w.save()
	at := bytes.Index(w.sound, binary.LittleEndian.AppendUint64(nil, uint64(keyOf("l1")))) / block * block
	w.reset(slices.Concat(w.sound[:at], stale[at:at+block], w.sound[at+block:]))
	if total, missing := w.totalAndMissing(); total.Requests != int64(len(w.truth))+1 || missing != (Missing{}) || len(w.warnings) != 1 {
		t.Errorf("got %d requests, %+v and warnings %q; want %d", total.Requests, missing, w.warnings, len(w.truth)+1)
	}
}

func TestDamagedCountsRaiseNoAlarm(t *testing.T) {
	w := newWreck(t, true)
	path := state.In(w.Env()).LedgerCounts().Path
	sound := w.saved[path]
	if w.saved[path] = bytes.Replace(sound, []byte(`"n":25`), []byte(`"n":27`), 1); bytes.Equal(w.saved[path], sound) {
		t.Fatalf("no count was changed in %s", sound)
	}
	w.reset(w.sound)
	if total, missing := w.totalAndMissing(); total.Requests != int64(len(w.truth)) || missing != (Missing{}) || w.warnings != nil {
		t.Errorf("got %d requests, %+v and warnings %q", total.Requests, missing, w.warnings)
	}
	if counted := w.ledger().loadCounts(); len(counted.Days) != wreckSessions+1 {
		t.Errorf("the requests were not counted again: %+v", counted)
	}
}

func TestALedgerAndACopyThatAreBothDamagedCompleteEachOther(t *testing.T) {
	w := newWreck(t, true)
	// Both have the same rows in the same blocks, but for the last.
	path := w.ledger().copyPath()
	copied := bytes.Clone(w.saved[path])
	first := func(session string) int {
		return bytes.Index(w.sound, binary.LittleEndian.AppendUint64(nil, uint64(keyOf(session+"-0"))))
	}
	data := bytes.Clone(w.sound)
	data[first("0")]++
	copied[first("20")]++
	w.saved[path] = copied
	w.reset(data)
	if gone, unnamed := w.compare("both"); len(gone) > 0 || unnamed > 0 || len(w.warnings) != 1 {
		t.Errorf("%d requests are gone, and %d unnamed; warnings %q", len(gone), unnamed, w.warnings)
	}
	if kept, _ := os.ReadFile(w.ledger().path() + ".damaged-1"); !bytes.Equal(kept, data) {
		t.Error("the damaged file was not kept as it was")
	}
}

func TestOtherMachinesRequestsAreRestored(t *testing.T) {
	r := newRig(t)
	r.transcript("a", reply("m1", "a", 0, 1))
	l := r.ledger()
	r.must(l.Update())
	r.must(l.Exchange(0, func(x *Exchange) error {
		x.NameMachine("key", "laptop")
		x.SetNote("read", "so far")
		x.Import("key", []Record{{ID: 5, At: minute(-9).UnixMilli(), Tokens: [kinds]int64{output: 20}, Thread: Thread{Account: r.store().Account.Key, Session: "s", Project: "b"}}})
		return nil
	}))
	r.must(l.Copy())
	r.must(os.Remove(l.path()))
	r.expect(Query{By: ByMachine}, outputs, "laptop=20 "+host.MachineName(r.Env(), r.cfg.Sync.Machine)+"=1")
	r.must(l.Exchange(0, func(x *Exchange) error {
		if notes := x.Notes(); len(notes) > 0 {
			t.Errorf("got notes %v, so the shared folder would not be read again", notes)
		}
		return nil
	}))

	r.must(os.Remove(l.path()))
	r.must(os.Remove(l.copyPath()))
	if _, missing := r.totalAndMissing(); missing.Requests != 1 {
		t.Errorf("got %+v, want the other machine's request", missing)
	}
}

func TestTheCopyIsMadeWhenItIsDue(t *testing.T) {
	r := newRig(t)
	step := func(what string, due bool) {
		t.Helper()
		l := r.ledger()
		r.must(l.Update())
		if l.CopyIsDue() != due {
			t.Errorf("%s: a copy is due: %v", what, !due)
		}
		if r.must(l.Copy()); l.CopyIsDue() {
			t.Errorf("%s: a copy is still due", what)
		}
	}
	step("no requests", false)
	r.transcript("a", reply("m1", "a", 0, 1))
	step("the first request", true)
	r.transcript("b", reply("m2", "b", 0, 1))
	step("a recent request", false)
	r.Now = r.Now.Add(copyInterval)
	step("the same, later", true)
	r.Now = r.Now.Add(10 * copyInterval)
	step("nothing new", false)
	r.transcript("c", reply("m3", "c", 0, 1))
	step("an old request", true)
	r.transcript("d", reply("m4", "d", 0, 1))
	step("another at once", true)
	r.must(os.Truncate(r.ledger().copyPath(), 0))
	step("an emptied copy", true)
}

func TestDamageNeverReachesTheCopy(t *testing.T) {
	w := newWreck(t, true)
	l := w.ledger()
	at := bytes.Index(w.sound, binary.LittleEndian.AppendUint64(nil, uint64(keyOf("2-200")))) / block * block
	w.reset(slices.Concat(w.sound[:at], make([]byte, block), w.sound[at+block:]))
	w.Now = w.Now.Add(copyInterval)
	w.must(l.Copy())
	w.must(os.Remove(l.path()))
	w.must(os.Remove(l.path() + ".damaged-1"))
	if gone, _ := w.compare("the copy"); len(gone) > 0 {
		t.Errorf("%d requests are gone", len(gone))
	}
}

func TestCheckReplacesADamagedCopy(t *testing.T) {
	w := newWreck(t, true)
	l := w.ledger()
	w.saved[l.copyPath()][len(w.saved[l.copyPath()])-block/2]++
	w.reset(w.sound)
	health, err := l.Check()
	if err != nil || health.Requests != int64(len(w.truth)) || !health.Copied.Equal(w.Now) || verifyFile(l.copyPath()) != nil {
		t.Errorf("got %+v, %v, and a copy with %v", health, err, verifyFile(l.copyPath()))
	}
}

func TestANewerDatabaseIsLeftAlone(t *testing.T) {
	for name, raise := range map[string]func(*rig, string){
		"with checksums": func(r *rig, path string) {
			r.must(use(path, func(d *db) error { d.exec("PRAGMA user_version = 99"); return nil }))
		},
		"by a program that knows none": func(r *rig, path string) {
			data, _ := os.ReadFile(path)
			data[27], data[63] = data[27]+1, 99
			r.must(os.WriteFile(path, data, 0o600))
		},
	} {
		r := newRig(t)
		l := r.ledger()
		r.must(l.Update())
		raise(r, l.path())
		before, _ := os.ReadFile(l.path())
		_, readErr := l.Stored(Query{})
		_, checkErr := l.Check()
		for _, err := range []error{l.Update(), readErr, checkErr} {
			if !state.IsNewer(err) || !strings.Contains(err.Error(), "version 99") || r.warnings != nil {
				t.Errorf("%s: got %v, and warnings %q", name, err, r.warnings)
			}
		}
		if after, _ := os.ReadFile(l.path()); !bytes.Equal(after, before) {
			t.Errorf("%s: the file was changed", name)
		}
	}
}
