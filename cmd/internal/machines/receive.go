package machines

import (
	"cmp"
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
			p.skipped = append(p.skipped, Skipped{text.Clean(strings.ToValidUTF8(e.name, "?")), text.Clean(err.Error())})
			continue
		}
		p.notes.set(filePrefix+e.name, fileNote{Stamp: e.stamp, Taken: dropTaken(file.Accounts, before.Taken)})
		p.hear(file.Header)
		batch, size = append(batch, file), size+file.size()
		if size >= batchSize {
			if err := p.merge(batch); err != nil {
				return err
			}
			batch, size = nil, 0
		}
	}
	return p.merge(batch)
}

// dropTaken removes from accounts the readings that were taken from an earlier
// version of their file, and returns what has been taken once the rest are. If a
// file has changed in any other way, its readings repeat, which does no harm.
func dropTaken(accounts []Account, before map[string]taken) map[string]taken {
	checksum := func(readings []usage.Reading) string {
		var all strings.Builder
		for _, r := range readings {
			all.WriteString(identity(r))
		}
		return state.Hash(all.String())
	}
	after := map[string]taken{}
	for i, a := range accounts {
		if len(a.Readings) == 0 {
			continue
		}
		after[a.Key] = taken{len(a.Readings), checksum(a.Readings)}
		if t := before[a.Key]; t.Count <= len(a.Readings) && t.Checksum == checksum(a.Readings[:t.Count]) {
			accounts[i].Readings = a.Readings[t.Count:]
		}
	}
	return after
}

// accountName returns what to call an account that only other machines know. In
// a team, most have the default name, and the first machine seen with one tells it apart.
func (p *pass) accountName(a Account, machine string) string {
	const defaultName = ".claude"
	if a.Name != defaultName && a.Name != "" {
		return a.Name
	}
	if known := p.store.For(a.Key, "").Account.Name; known != a.Key {
		return known
	}
	return defaultName + " on " + machine
}

// merge stores some files. The readings go first: a kill in between then repeats
// them, where the other order would lose them.
func (p *pass) merge(files []File) error {
	if len(files) == 0 {
		return nil
	}
	accounts := map[string]Account{}
	for _, file := range files {
		for _, a := range file.Accounts {
			for i := range a.Readings {
				a.Readings[i].Machine = cmp.Or(file.Name, file.Machine)
			}
			a.Name = p.accountName(a, file.Name)
			a.Readings = append(accounts[a.Key].Readings, a.Readings...)
			accounts[a.Key] = a
		}
	}
	err := p.progress.during(func() error {
		for _, key := range slices.Sorted(maps.Keys(accounts)) {
			if err := p.store.For(key, accounts[key].Name).Import(accounts[key].Readings); err != nil {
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
			x.NameMachine(file.Machine, note[Header](p.notes, machinePrefix+file.Machine).Name)
		}
	})
}
