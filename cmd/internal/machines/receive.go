package machines

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// receive takes in the files that have changed. One that cannot be used is tried
// again by every pass, since it may be on its way or this program may be upgraded.
func (p *pass) receive(entries []entry) error {
	// In order of day, the history and the ledger grow at their ends.
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(path.Base(a.name), path.Base(b.name)) })
	p.histories = map[string]*history{}
	var batch []File
	size := 0
	for _, e := range entries {
		before := note[fileNote](p.notes, filePrefix+e.name)
		if e.unusable == nil && before.Stamp == e.stamp {
			continue
		}
		file, err := p.folder.read(e)
		p.progress.step(file.size())
		if err != nil {
			p.skipped = append(p.skipped, Skipped{text.Clean(strings.ToValidUTF8(e.name, "?")), text.Clean(err.Error()), errors.Is(err, errNewer)})
			continue
		}
		p.hear(file.Header)
		p.checkClock(file.Header)
		file.rekey(func(key string) string { return p.keyFrom(file.Machine, key) })
		p.notes.set(filePrefix+e.name, p.keepNewReadings(file, e.stamp, before))
		batch, size = append(batch, file), size+file.size()
		if size >= batchSize {
			if err := p.merge(batch); err != nil {
				return err
			}
			batch, size = nil, 0
		}
	}
	if err := p.merge(batch); err != nil || len(p.histories) == 0 {
		return err
	}
	p.histories = nil
	return p.progress.during(p.ledger.Update) // It takes in the new readings.
}

// keepNewReadings removes from a file the readings that were taken from an
// earlier version of it, and returns the file's note for once the rest are taken.
func (p *pass) keepNewReadings(file File, stamp string, before fileNote) fileNote {
	checksum := func(readings []usage.Reading) string {
		var all strings.Builder
		for _, r := range readings {
			fmt.Fprintln(&all, r.Key, r.At.UnixNano(), r.ResetsAt.Unix(), r.Used, r.Absent)
		}
		return state.Hash(all.String())
	}
	horizon := p.env.Now().Add(clockReach)
	after := fileNote{stamp, map[string]taken{}}
	for i, a := range file.Accounts {
		// The wrong clock may be this machine's, so readings from far ahead are tried again later.
		due := slices.DeleteFunc(a.Readings, func(r usage.Reading) bool { return r.At.After(horizon) })
		if len(due) < len(a.Readings) {
			after.Stamp = ""
		}
		if len(due) > 0 {
			after.Taken[a.Key] = taken{len(due), checksum(due)}
		}
		from := 0
		if t := before.Taken[a.Key]; t.Count <= len(due) && t.Checksum == checksum(due[:t.Count]) {
			from = t.Count
		}
		if file.neverWithdraws {
			due = withdrawDetours(due)
		}
		file.Accounts[i].Readings = due[from:]
	}
	return after
}

// merge stores some files. The readings go first, so that a kill in between loses none of them.
func (p *pass) merge(files []File) error {
	if len(files) == 0 {
		return nil
	}
	heard, names, offers := p.heard(), map[string]string{}, map[string][]offer{}
	for _, file := range files {
		machine := heard[file.Machine].Name
		for _, a := range file.Accounts {
			for i := range a.Readings {
				a.Readings[i].Machine = machine
			}
			names[a.Key], offers[a.Key] = p.accountName(a, machine), append(offers[a.Key], offer{file.Machine, a.Readings})
		}
	}
	for _, key := range p.self.Unnamed {
		delete(offers, p.keyFrom(p.self.ID, key)) // They are in a conflict copy of this machine's own file.
	}
	err := p.progress.during(func() error {
		for _, key := range slices.Sorted(maps.Keys(offers)) {
			store := p.store.For(key, names[key])
			readings, err := p.admit(store, offers[key])
			if err == nil {
				err = store.Import(readings)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return p.exchange(func(x *ledger.Exchange) {
		for _, file := range files {
			x.Import(file.Machine, file.Requests)
			x.NameMachine(file.Machine, heard[file.Machine].Name)
		}
	})
}
