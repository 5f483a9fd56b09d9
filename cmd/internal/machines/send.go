package machines

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage"
)

const (
	secondsPerDay = 24 * 60 * 60
	// partSize is the most requests in one file, which keeps it within a reader's limits.
	partSize = 100_000
)

// dayReadings are the readings of one day, by account.
type dayReadings map[string][]usage.Reading

// send writes the days on which this machine has news. The marks move on only
// once all are written, so a pass that is cut short is simply done again.
func (p *pass) send(intact map[string]entry) error {
	stores := p.store.All()
	readings, offsets, err := p.newReadings(stores)
	if err != nil {
		return err
	}
	var days []int64
	var mark int64
	if err := p.exchange(func(x *ledger.Exchange) { days, mark = x.Changed(p.self.Requests) }); err != nil {
		return err
	}
	days = slices.AppendSeq(days, maps.Keys(readings))
	slices.Sort(days)
	days = slices.Compact(days)
	names := map[string]string{}
	for _, store := range stores {
		names[store.Account.Key], _, _ = strings.Cut(store.Account.Name, "@") // A config folder can be named by an e-mail address.
	}
	for len(days) > 0 {
		p.self.Batch = cmp.Or(p.self.Batch, rand.Text()[:8])
		var batch [][]ledger.Record
		err := p.exchange(func(x *ledger.Exchange) {
			batch = nil
			for size := 0; size < batchSize && len(batch) < len(days); {
				var requests []ledger.Record
				x.Export(days[len(batch)], func(r ledger.Record) { requests = append(requests, r) })
				batch, size = append(batch, requests), size+len(requests)
			}
		})
		if err != nil {
			return err
		}
		for i, requests := range batch {
			if err := p.sendDay(days[i], requests, readings[days[i]], names, intact); err != nil {
				return host.Hint(fmt.Errorf("writing to the sync folder: %w", err), "see that you can write there, and that its disk has room")
			}
		}
		days = days[len(batch):]
	}
	p.self.Requests, p.self.Readings, p.self.Batch = mark, offsets, ""
	return nil
}

// newReadings returns, by day, the readings that this machine has taken since it
// last wrote, and how far each history has now been read.
func (p *pass) newReadings(stores []*usage.Store) (byDay map[int64]dayReadings, offsets map[string]int64, err error) {
	byDay, offsets = map[int64]dayReadings{}, map[string]int64{}
	return byDay, offsets, p.progress.during(func() error {
		for _, store := range stores {
			key := store.Account.Key
			from := p.self.Readings[key]
			if info, err := os.Stat(store.Dir().History().Path); err != nil || info.Size() < from {
				from = 0
			}
			offsets[key], err = store.History(from, func(r usage.Reading) {
				if day := r.At.Unix() / secondsPerDay; r.Machine == "" && !r.SecondAccount && shareable(r) && isAccountKey(key) {
					if byDay[day] == nil {
						byDay[day] = dayReadings{}
					}
					byDay[day][key] = append(byDay[day][key], r)
				}
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// sendDay writes a day's file, unless it says all of this already.
func (p *pass) sendDay(day int64, requests []ledger.Record, news dayReadings, names map[string]string, intact map[string]entry) error {
	// The day's earlier readings come from its file, which spares reading the whole history.
	readings := dayReadings{}
	if e, found := intact[p.fileName(day, 0)]; found {
		earlier, err := p.folder.read(e)
		if err != nil {
			n := note[ownNote](p.notes, ownPrefix+e.name)
			p.notes.set(ownPrefix+e.name, ownNote{Checksum: n.Checksum}) // Without its stamp, the next pass checks it.
			return err
		}
		for _, a := range earlier.Accounts {
			readings[a.Key] = a.Readings
		}
	}
	for key, added := range news {
		readings[key] = appendNew(readings[key], added)
	}
	for part := 0; part == 0 || len(requests) > 0; part++ {
		file := p.newFile(requests[:min(len(requests), partSize)], readings, names)
		requests, readings = requests[len(file.Requests):], nil
		name, sum := p.fileName(day, part), file.checksum()
		if last := note[ownNote](p.notes, ownPrefix+name).Checksum; last == sum || last == "" && file.size() == 0 {
			continue
		}
		written, err := p.folder.write(name, file)
		if err != nil {
			return err
		}
		p.notes.set(ownPrefix+name, ownNote{written.stamp, sum})
		p.hear(file.Header)
		p.progress.step(file.size())
	}
	return p.folder.sweep(p.self.ID)
}

func (p *pass) newFile(requests []ledger.Record, readings dayReadings, names map[string]string) File {
	file := File{Header: Header{Version, p.self.ID, p.self.Name, p.self.Renames, p.env.Now().UTC(), p.self.Batch}, Requests: requests}
	used := map[string]bool{}
	for _, r := range requests {
		used[r.Account] = true
	}
	for key := range readings {
		used[key] = true
	}
	for _, key := range slices.Sorted(maps.Keys(used)) {
		file.Accounts = append(file.Accounts, Account{key, names[key], readings[key]})
	}
	return file
}

// appendNew keeps the order of earlier, so that a reader can tell which are new to it.
func appendNew(earlier, added []usage.Reading) []usage.Reading {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(earlier, added), func(r usage.Reading) bool {
		key := identity(r)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func identity(r usage.Reading) string {
	return fmt.Sprintln(r.Key, r.At.UnixNano(), r.ResetsAt.Unix(), r.Used, r.Absent)
}

// size counts the file's requests and readings.
func (f File) size() int {
	n := len(f.Requests)
	for _, a := range f.Accounts {
		n += len(a.Readings)
	}
	return n
}
