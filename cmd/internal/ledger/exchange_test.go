package ledger

import (
	"errors"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
)

// machine returns a rig that is logged in as "first".
func machine(t *testing.T, name string) *rig {
	r := newRig(t)
	r.login(".claude", "first")
	r.cfg.Sync.Machine = name
	r.exchange(func(x *Exchange) { x.SetSelf(name) })
	return r
}

func (r *rig) exchange(work func(*Exchange)) {
	r.must(r.ledger().Exchange(time.Minute, func(x *Exchange) error {
		work(x)
		return nil
	}))
}

func (r *rig) export(since int64) (records []Record, next int64) {
	r.report(Query{})
	r.exchange(func(x *Exchange) {
		var days []int64
		days, next = x.Changed(since)
		for _, day := range days {
			x.Export(day, func(record Record) { records = append(records, record) })
		}
	})
	return records, next
}

func (r *rig) takeFrom(other *rig) {
	records, _ := other.export(0)
	r.exchange(func(x *Exchange) { x.Import(other.cfg.Sync.Machine, records) })
}

func TestOnlyTheDaysThatChangedAreExportedAgain(t *testing.T) {
	r, other := machine(t, "laptop"), machine(t, "box")
	other.transcript("b", reply("m9", "b", 0, 1))
	r.transcript("a", reply("m1", "a", -24*60, 1), reply("m2", "a", 0, 1))
	all, mark := r.export(0)
	r.takeFrom(other)
	r.transcript("copy", reply("m1", "a", -24*60, 1))
	if again, next := r.export(mark); len(all) != 2 || again != nil || next != mark {
		t.Errorf("got %v, and with nothing new %v", all, again)
	}
	r.transcript("a", reply("m1", "a", -24*60, 1), reply("m2", "a", 0, 5))
	if got, _ := r.export(mark); len(got) != 1 || got[0].ID != all[1].ID || got[0].Tokens[output] != 5 {
		t.Errorf("got %v, want the finished m2", got)
	}
}

func TestACopiedTranscriptCountsOnceForTheMachineThatHadItFirst(t *testing.T) {
	laptop, box := machine(t, "laptop"), machine(t, "box")
	laptop.transcript("a", reply("m1", "a", 0, 1), reply("m2", "a", 25, 2))
	box.Now = box.Now.Add(time.Hour)
	box.transcript("a", reply("m1", "a", 0, 1), reply("m2", "a", 9, 1), reply("m3", "a", 30, 4))
	for range 2 {
		laptop.takeFrom(box)
		box.takeFrom(laptop)
	}
	for _, r := range []*rig{laptop, box} {
		r.expect(Query{By: ByMachine}, outputs, "box=4 laptop=3")
		r.expect(Query{Until: minute(10)}, outputs, "a=1")
	}
}

func TestARequestOfFormat1CountsOnceAcrossMachines(t *testing.T) {
	laptop, box := newRig(t), machine(t, "box")
	laptop.cfg.Sync.Machine = "laptop"
	laptop.installFormat1("one-account.db")
	box.installTranscripts()
	laptop.takeFrom(box)
	box.takeFrom(laptop)
	laptop.expect(Query{}, outputs, inTranscripts)
	box.expect(Query{}, outputs, inTranscripts)
}

func TestImportsGiveTheSameInAnyOrder(t *testing.T) {
	type delivery struct {
		machine string
		record  Record
	}
	anyDelivery := rapid.Custom(func(rt *rapid.T) delivery {
		id, count := rapid.Int64Range(1, 5).Draw(rt, "id"), rapid.Int64Range(1, 50).Draw(rt, "output")
		return delivery{rapid.SampledFrom([]string{"a", "b", "c"}).Draw(rt, "machine"), Record{
			ID: id, At: minute(int(30*id + count)).UnixMilli(), Rank: count, Tokens: [kinds]int64{output: count},
		}}
	})
	newRig(t).exchange(func(x *Exchange) {
		testkit.Check(t, func(rt *rapid.T) {
			x.d.exec("DELETE FROM pages")
			deliveries := rapid.SliceOfN(anyDelivery, 1, 12).Draw(rt, "deliveries")
			best := map[int64]int64{}
			for _, d := range rapid.Permutation(slices.Concat(deliveries, deliveries)).Draw(rt, "order") {
				best[d.record.ID] = max(best[d.record.ID], d.record.Rank)
				x.Import(d.machine, []Record{d.record, {ID: 9, At: -1}})
			}
			last := int64(0)
			x.d.entries(0, endOfTime/pageSpan, func(e *entry) {
				if e.tokens[output] != best[e.id] || e.at < last {
					rt.Fatalf("got %+v after the time %d, want the output %d", e, last, best[e.id])
				}
				last = e.at
				delete(best, e.id)
			})
			if len(best) > 0 {
				rt.Fatalf("lost %v", best)
			}
		})
	})
}

func TestAnExchangeThatFailsStoresNothing(t *testing.T) {
	r, failure := newRig(t), errors.New("cut short")
	err := r.ledger().Exchange(time.Minute, func(x *Exchange) error {
		x.SetNote("cursor", "1")
		return failure
	})
	r.exchange(func(x *Exchange) {
		if notes := x.Notes(); !errors.Is(err, failure) || len(notes) > 0 {
			t.Errorf("got %v and the notes %v", err, notes)
		}
	})
}
