package quota

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
)

// A trial is a history that is damaged while a reader follows it by its offset.
type trial struct {
	*world
	kept    state.KeptLog
	written []Reading
	offset  int64
	heard   []Reading
}

func newTrial(t *testing.T) *trial {
	w := newWorld(t)
	return &trial{world: w, kept: w.store().Dir().KeptHistory()}
}

func (r *trial) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// next makes a reading whose figure no other has.
func (r *trial) next() Reading {
	r.later(time.Minute)
	reading := Reading{Key: SevenDay, Used: float64(len(r.written)) / 4, ResetsAt: testkit.Noon().AddDate(0, 0, 3), At: r.Now.UTC(), Source: FromSession}
	r.written = append(r.written, reading)
	return reading
}

// writeOld starts the history as a release without checksums did.
func (r *trial) writeOld(count int) {
	var rows []byte
	for range count {
		row, err := json.Marshal(r.next())
		r.must(err)
		rows = fmt.Appendf(rows, "{\"v\":1,%s\n", row[1:])
	}
	r.must(errors.Join(os.MkdirAll(string(r.store().Dir()), 0o700), os.WriteFile(r.kept.Log.Path, rows, 0o600)))
}

func (r *trial) write(count int) {
	for range count {
		r.must(state.Append(r.kept.Log, r.next()))
	}
}

func (r *trial) follow() {
	var err error
	r.offset, err = r.store().History(r.offset, func(reading Reading) { r.heard = append(r.heard, reading) })
	r.must(err)
}

func (r *trial) change(path string, how func([]byte) []byte) {
	data, err := os.ReadFile(path)
	r.must(errors.Join(err, os.WriteFile(path, how(data), 0o600)))
}

// missing returns the readings that are lost. It fails if one is wrong, or lost in silence.
func (r *trial) missing(t interface{ Fatalf(string, ...any) }) (missing []Reading) {
	r.follow()
	got, err := r.store().Readings()
	damage, damageErr := state.Load[state.Damage](r.kept.Damage)
	r.must(errors.Join(err, damageErr))
	for _, reading := range slices.Concat(got, r.heard) {
		if !slices.Contains(r.written, reading) {
			t.Fatalf("%v was never written", reading)
		}
	}
	for _, reading := range r.written {
		inGap := slices.ContainsFunc(damage.Gaps, func(g state.Gap) bool { return !reading.At.Before(g.From) && !reading.At.After(g.To) })
		switch kept := slices.Contains(got, reading); {
		case kept && !slices.Contains(r.heard, reading):
			t.Fatalf("the reader with an offset has missed %v", reading)
		case !kept && !inGap:
			t.Fatalf("%v is lost, and the gaps are %v", reading, damage.Gaps)
		case !kept:
			missing = append(missing, reading)
		}
	}
	log, _ := os.ReadFile(r.kept.Log.Path)
	copied, _ := os.ReadFile(r.kept.Copy)
	for row := range bytes.Lines(log) {
		if !json.Valid(row) || !bytes.Equal(log, copied) {
			t.Fatalf("the history has the row %q, and %d bytes to its copy's %d", row, len(log), len(copied))
		}
	}
	return missing
}

const (
	block       = 4096
	shortestRow = 100 // bytes
)

func zeroBlock(start int) func([]byte) []byte {
	return func(data []byte) []byte {
		clear(data[min(start, len(data)):min(start+block, len(data))])
		return data
	}
}

func TestDamageToTheHistoryCostsAtMostTheDamagedPart(t *testing.T) {
	testkit.Check(t, func(rt *rapid.T) {
		r := newTrial(t)
		old := rapid.IntRange(0, 40).Draw(rt, "old rows")
		r.writeOld(old)
		r.write(rapid.IntRange(1, 40).Draw(rt, "copied rows"))
		r.follow()
		uncopied := rapid.IntRange(0, 3).Draw(rt, "uncopied rows")
		r.write(uncopied)

		path := rapid.SampledFrom([]string{r.kept.Log.Path, r.kept.Log.Path, r.kept.Copy}).Draw(rt, "file")
		copied, err := os.Stat(r.kept.Copy)
		info, infoErr := os.Stat(path)
		r.must(errors.Join(err, infoErr))
		at := rapid.IntRange(0, int(info.Size())-1).Draw(rt, "offset")
		most := 0
		switch rapid.SampledFrom([]string{"flip", "flip", "zero", "drop a byte", "cut", "empty", "delete"}).Draw(rt, "damage") {
		case "flip":
			bit := rapid.IntRange(0, 7).Draw(rt, "bit")
			r.change(path, func(data []byte) []byte { data[at] ^= 1 << bit; return data })
			if at >= int(copied.Size()) || at < 2*shortestRow*old {
				most = 1
			}
		case "zero":
			r.change(path, zeroBlock(at/block*block))
			most = uncopied
		case "drop a byte":
			if path == r.kept.Copy && old > 0 {
				rt.Skip("nothing shows which of two old rows has lost a digit")
			}
			r.change(path, func(data []byte) []byte { return slices.Delete(data, at, at+1) })
			most = min(uncopied, 1)
		case "cut":
			r.must(os.Truncate(path, min(int64(at), copied.Size()-2))) // A cut at the very end of the copy cannot be seen.
			most = uncopied
		case "empty":
			r.must(os.Truncate(path, 0))
			most = uncopied
		case "delete":
			r.must(os.Remove(path))
			most = uncopied
		}

		// The status line goes on appending before anybody notices. A flipped version can stop that.
		for range rapid.IntRange(0, 40).Draw(rt, "rows before the repair") {
			if err := state.Append(r.kept.Log, r.next()); state.IsNewer(err) && old > 0 {
				r.written = r.written[:len(r.written)-1]
			} else {
				r.must(err)
			}
		}
		_, err = r.store().Readings()
		r.must(err)
		r.write(1)
		if missing := r.missing(rt); len(missing) > most {
			rt.Fatalf("lost %v, want at most %d", missing, most)
		}
	})
}

func TestTheSameBlockLostInBothFilesCostsOnlyItsRows(t *testing.T) {
	for start := 0; start < 3*block; start += block {
		r := newTrial(t)
		r.write(80)
		r.follow()
		r.change(r.kept.Log.Path, zeroBlock(start))
		r.change(r.kept.Copy, zeroBlock(start))
		r.write(1)
		if missing := r.missing(t); len(missing) == 0 || len(missing) > block/shortestRow {
			t.Errorf("the block at %d cost %d readings", start, len(missing))
		}
	}
}

func TestARepairThatWasKilledLosesNothingMore(t *testing.T) {
	r := newTrial(t)
	r.writeOld(10)
	r.write(40)
	r.follow()
	var damaged []byte
	r.change(r.kept.Log.Path, func(data []byte) []byte {
		damaged = bytes.Replace(data[:3000], []byte(`"used":1.25`), []byte(`"used":9.25`), 1)
		return damaged
	})
	first := r.missing(t)
	r.must(os.WriteFile(r.kept.Log.Path, damaged, 0o600)) // The copy is replaced first.
	if second := r.missing(t); len(first) != 1 || !slices.Equal(first, second) {
		t.Errorf("the repair lost %v, and then %v", first, second)
	}
}

func TestAHistoryThatAnEditorHasSavedIsWhole(t *testing.T) {
	for _, hasCopy := range []bool{false, true} {
		r := newTrial(t)
		r.writeOld(3)
		if r.write(3); hasCopy {
			r.follow()
		}
		r.change(r.kept.Log.Path, func(data []byte) []byte {
			return append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)
		})
		missing := r.missing(t)
		if damage, _ := state.Read[state.Damage](r.kept.Damage); missing != nil || damage.Gaps != nil {
			t.Errorf("with a copy %v: lost %v, and the gaps are %v", hasCopy, missing, damage.Gaps)
		}
	}
}

func TestANewerHistoryIsNotRepaired(t *testing.T) {
	r := newTrial(t)
	r.write(3)
	r.follow()
	const newer = `{"v":2,"limit":"week"}` + "\n"
	r.must(os.WriteFile(r.kept.Log.Path, []byte(newer), 0o600))
	r.follow()
	if data, _ := os.ReadFile(r.kept.Log.Path); string(data) != newer {
		t.Errorf("it is now %s", data)
	}
}
