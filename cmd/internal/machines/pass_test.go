package machines

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

const twoDays = 48 * time.Hour

// pair returns two machines that have worked and exchanged, and their requests.
func pair(t *testing.T) (laptop, remote *box, want counts) {
	dir := filepath.Join(t.TempDir(), "shared")
	laptop, remote = newBox(t, "laptop", dir), newBox(t, "remote", dir)
	want = counts{"laptop": laptop.work(1, twoDays), "remote": remote.work(2, twoDays)}
	syncAll(laptop, remote)
	return laptop, remote, want
}

func syncAll(boxes ...*box) {
	for _, b := range slices.Concat(boxes, boxes) {
		b.sync()
	}
}

func TestAReadingCountsLikeAnyOtherAndOnce(t *testing.T) {
	t.Parallel()
	laptop, remote, _ := pair(t)
	for _, used := range []float64{10, 11, 12} {
		laptop.read(used)
		remote.Now = laptop.Now
		syncAll(laptop, remote)
	}
	if limit, _ := remote.store().Read(usage.Query{}).Limit(usage.SevenDay); limit.Used != 12 {
		t.Errorf("the remote machine shows %v", limit)
	}
	for _, b := range []*box{laptop, remote} {
		if got := b.history(); !slices.Equal(got, []float64{10, 11, 12}) {
			t.Errorf("%s has the history %v", b.cfg.Sync.Machine, got)
		}
	}
	want := []Machine{{Name: "laptop", Heard: laptop.Now}, {Name: "remote", Heard: laptop.Now.Add(-3 * time.Minute), This: true}}
	if got := LastStatus(remote.Env(), remote.cfg).Machines; !slices.Equal(got, want) {
		t.Errorf("the machines are %v, want %v", got, want)
	}
}

func TestAColleaguesAccountHasItsOwnRowAndName(t *testing.T) {
	t.Parallel()
	laptop, _, want := pair(t)
	colleague := newBox(t, "desk", laptop.cfg.Sync.Dir)
	colleague.Write(".claude.json", strings.Replace(login, `"a"`, `"b"`, 1))
	theirs := colleague.work(3, time.Hour)
	syncAll(colleague, laptop)
	laptop.wantRequests(want)
	others := (*quota.Store)(laptop.store()).Others()
	if table := laptop.table(ledger.ByAccount); len(table.Rows) != 2 || table.Total.Requests != want["laptop"]+want["remote"]+theirs {
		t.Errorf("by account, the table is %+v", table)
	}
	if len(others) != 1 || others[0].Account.Name != ".claude on desk" {
		t.Errorf("the other accounts are %+v", others)
	}
}

func TestTeammatesAndTheCausesOfCacheMissesTravel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	laptop, remote := newBox(t, "laptop", dir), newBox(t, "remote", dir)
	transcript := func(team, diagnostics string) {
		const written = `"cache_creation_input_tokens":90000,"input_tokens"`
		rows := reply("s", "/srv/api", laptop.Now.Add(-2*time.Minute), 1) +
			strings.Replace(reply("s", "/srv/api", laptop.Now.Add(-time.Minute), 2), `"model"`, diagnostics+`"model"`, 1)
		laptop.Write(".claude/projects/p/s.jsonl", strings.NewReplacer(`"input_tokens"`, written, `"cwd"`, team+`"cwd"`).Replace(rows))
		syncAll(laptop, remote)
	}
	transcript("", "") // This is how an earlier release saw the requests, and sent them.
	transcript(`"teamName":"review","agentName":"tester",`, `"diagnostics":{"cache_miss_reason":{"type":"tools_changed"}},`)

	var causes []string
	must(t, ledger.New(remote.Env(), remote.cfg, remote.store()).Read(func(v *ledger.View) {
		for _, finding := range v.Findings(ledger.Query{Limit: usage.SevenDay}).List {
			for _, part := range finding.Parts {
				causes = append(causes, part.Key)
			}
		}
	}))
	if rows := remote.table(ledger.ByAgent).Rows; len(rows) != 1 || rows[0].Key != "teammate" || rows[0].Requests != 2 || !slices.Contains(causes, ledger.ToolsChanged) {
		t.Errorf("the other machine has the agents %+v and the causes %q", rows, causes)
	}
}

func TestNothingNewWritesNothingAndADayAddsOneFile(t *testing.T) {
	t.Parallel()
	laptop, remote, _ := pair(t)
	dir := laptop.cfg.Sync.Dir
	laptop.read(1)
	syncAll(laptop, remote)
	shared, own := files(t, dir, stampOf), files(t, laptop.Env().StateDir(), stampOf)
	syncAll(laptop, remote)
	if !maps.Equal(shared, files(t, dir, stampOf)) || !maps.Equal(own, files(t, laptop.Env().StateDir(), stampOf)) {
		t.Errorf("a pass with nothing new wrote: from %v to %v", own, files(t, laptop.Env().StateDir(), stampOf))
	}
	laptop.Now = laptop.Now.Add(14 * time.Hour)
	for hour := range 8 {
		laptop.Now = laptop.Now.Add(time.Hour)
		laptop.work(uint64(10+hour), time.Hour)
		laptop.read(float64(2 + hour))
		laptop.sync()
	}
	after := files(t, dir, stampOf)
	maps.DeleteFunc(after, func(name, stamp string) bool { return shared[name] == stamp })
	if len(after) != 1 {
		t.Errorf("a day's work wrote %v", after)
	}
}

func TestACopiedTranscriptCountsForWhoeverSawItFirst(t *testing.T) {
	t.Parallel()
	laptop, remote, want := pair(t)
	want["remote"] += remote.work(3, time.Hour)
	remote.sync()
	laptop.work(3, time.Hour)
	laptop.Now = laptop.Now.Add(time.Minute)
	syncAll(laptop, remote)
	laptop.wantRequests(want)
	remote.wantRequests(want)
}

func TestNamesCanBeSharedAndChanged(t *testing.T) {
	t.Parallel()
	laptop, remote, want := pair(t)
	remote.cfg.Sync.Machine = "laptop"
	syncAll(laptop, remote)
	for _, b := range []*box{laptop, remote} {
		b.wantRequests(counts{"laptop": want["laptop"] + want["remote"]})
	}
	remote.cfg.Sync.Machine = "box"
	syncAll(laptop, remote)
	laptop.wantRequests(counts{"laptop": want["laptop"], "box": want["remote"]})
}

func TestMachinesWithOneHostNameAreToldApart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	one, other := newBox(t, "", dir), newBox(t, "", dir)
	own, theirs := one.work(1, time.Hour), other.work(2, time.Hour)
	syncAll(one, other)
	name, id := host.MachineName(one.Env(), one.cfg.Sync.Machine), other.self().ID
	one.wantRequests(counts{name: own, name + " (" + id[len(id)-4:] + ")": theirs})
	if machines := one.sync().Machines; len(machines) != 2 {
		t.Errorf("the machines are %v", machines)
	}
}

func TestAClonedHomeLosesNothing(t *testing.T) {
	t.Parallel()
	t.Run("in another place", func(t *testing.T) {
		laptop, remote, want := pair(t)
		clone := newBox(t, "clone", laptop.cfg.Sync.Dir)
		must(t, os.Remove(filepath.Join(clone.Home, ".claude.json")))
		must(t, os.CopyFS(clone.Home, os.DirFS(laptop.Home)))
		clone.Now = clone.Now.Add(time.Minute)
		want["clone"] = clone.work(3, time.Hour)
		want["laptop"] += laptop.work(4, time.Hour)
		syncAll(clone, laptop, remote)
		for _, b := range []*box{laptop, clone, remote} {
			b.wantRequests(want)
		}
	})
	t.Run("in the same place on another disk", func(t *testing.T) {
		laptop, remote, want := pair(t)
		otherDisk := filepath.Join(t.TempDir(), "home")
		must(t, os.CopyFS(otherDisk, os.DirFS(laptop.Home)))
		swapDisks := func() {
			must(t, os.Rename(laptop.Home, otherDisk+".next"))
			must(t, os.Rename(otherDisk, laptop.Home))
			must(t, os.Rename(otherDisk+".next", otherDisk))
		}
		for seed := range uint64(4) {
			want["laptop"] += laptop.work(3+seed, time.Hour)
			laptop.sync()
			swapDisks()
		}
		for range 2 {
			syncAll(laptop, remote)
			laptop.wantRequests(want)
			swapDisks()
		}
		newcomer := newBox(t, "newcomer", laptop.cfg.Sync.Dir)
		newcomer.sync()
		newcomer.wantRequests(want)
		if writers, _ := os.ReadDir(laptop.cfg.Sync.Dir); len(writers) != 3 {
			t.Errorf("three machines wrote as %v", writers)
		}
	})
}

func TestAFolderThatIsGoneIsRefilledOnceItIsBack(t *testing.T) {
	t.Parallel()
	laptop, remote, want := pair(t)
	dir := laptop.cfg.Sync.Dir
	laptop.read(7)
	laptop.sync()
	must(t, os.RemoveAll(dir))
	want["laptop"] += laptop.work(3, time.Hour)
	if _, err := Sync(laptop.Env(), laptop.cfg); err == nil || !strings.Contains(LastStatus(laptop.Env(), laptop.cfg).Trouble, "is gone") {
		t.Errorf("got %v", err)
	}
	laptop.wantRequests(want)

	must(t, os.Mkdir(dir, 0o700))
	newcomer := newBox(t, "newcomer", dir)
	newcomer.Now = laptop.Now
	syncAll(laptop, remote, newcomer)
	newcomer.wantRequests(want)
	if got := newcomer.history(); !slices.Equal(got, []float64{7}) || laptop.sync().Trouble != "" {
		t.Errorf("the history is %v, and the status %v", got, laptop.sync())
	}
}

func TestAWriterMendsItsOwnFiles(t *testing.T) {
	t.Parallel()
	laptop, _, want := pair(t)
	dir := laptop.cfg.Sync.Dir
	before := files(t, dir, contentsOf)
	for name, contents := range before {
		put(t, dir, name, contents[:len(contents)/2])
	}
	laptop.sync()
	newcomer := newBox(t, "newcomer", dir)
	skipped := newcomer.sync().Skipped
	newcomer.wantRequests(counts{"laptop": want["laptop"]})
	if len(skipped) != len(before)/2 || len(files(t, dir, stampOf)) != len(before) {
		t.Errorf("of %d files, these were skipped: %v", len(before), skipped)
	}
}

func TestAWriterLeavesANewerFileAlone(t *testing.T) {
	t.Parallel()
	laptop, remote, want := pair(t)
	dir, newer := laptop.cfg.Sync.Dir, packed(`{"v":3}`)
	before := files(t, dir, contentsOf)
	for name := range before {
		put(t, dir, name, newer)
	}
	want["laptop"] += laptop.work(3, time.Hour)
	syncAll(laptop, remote)
	remote.wantRequests(want)
	for name := range before {
		if contentsOf(filepath.Join(dir, name)) != newer {
			t.Errorf("%s was overwritten", name)
		}
	}
}

func TestAPassThatIsKilledKeepsItsID(t *testing.T) {
	t.Parallel()
	laptop, remote, want := pair(t)
	dir, records := laptop.cfg.Sync.Dir, ledger.New(laptop.Env(), laptop.cfg, laptop.store())
	want["laptop"] += laptop.work(3, time.Hour)
	// These are the notes just before the file is written, and the pass never gets to change them.
	n := notes{changed: map[string]string{}}
	must(t, records.Exchange(0, func(x *ledger.Exchange) error {
		n.all = x.Notes()
		me := note[self](n, selfKey)
		me.Batch = "killed"
		n.set(selfKey, me)
		n.store(x)
		return nil
	}))
	copied := state.In(laptop.Env()).SyncWriter()
	must(t, state.Write(copied, writerNotes{n.ofWriter()}))
	laptop.sync()
	must(t, state.Write(copied, writerNotes{n.ofWriter()}))
	must(t, records.Exchange(0, func(x *ledger.Exchange) error {
		notes{changed: n.all}.store(x)
		return nil
	}))
	syncAll(laptop, remote)
	remote.wantRequests(want)
	if writers, _ := os.ReadDir(dir); len(writers) != 2 {
		t.Errorf("two machines wrote as %v", writers)
	}
}
