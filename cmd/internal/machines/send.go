package machines

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/host"
)

const (
	secondsPerDay = 24 * 60 * 60
	// partSize is the most requests in one file, which keeps it within a reader's limits.
	partSize = 100_000
)

// A day is the contents of this machine's files of one day, with the keys that accounts have here.
type day struct {
	number   int64
	requests []ledger.Record
	readings dayReadings
}

// send writes the days on which this machine has news. The marks move on only
// once all are written, so a pass that is cut short is simply done again.
func (p *pass) send(accounts []localAccount, intact map[string]entry) error {
	news, err := p.newReadings()
	if err != nil {
		return err
	}
	var numbers []int64
	var mark int64
	err = p.exchange(func(x *ledger.Exchange) {
		p.nameMachines(x)
		numbers, mark = x.Changed(p.self.Requests)
	})
	if err != nil {
		return err
	}
	for name := range intact {
		if p.self.Requests == 0 && p.self.Readings == nil {
			numbers = append(numbers, dayOf(name))
		}
	}
	numbers = slices.Compact(slices.Sorted(slices.Values(append(numbers, news.days()...))))
	names := map[string]string{}
	for _, a := range accounts {
		names[a.key], _, _ = strings.Cut(a.name, "@") // A config folder can be named by an e-mail address.
	}
	for len(numbers) > 0 {
		p.self.Batch = cmp.Or(p.self.Batch, rand.Text()[:8])
		days, err := p.nextDays(numbers, intact)
		for i := 0; i < len(days) && err == nil; i++ {
			days[i].readings = news.addTo(days[i].readings, days[i].number)
			if err = p.writeDay(days[i], names); err != nil {
				err = host.Hint(fmt.Errorf("writing to the sync folder: %w", err), "see that you can write there, and that its disk has room")
			}
		}
		if err != nil {
			return err
		}
		numbers = numbers[len(days):]
	}
	p.self.Requests, p.self.Readings, p.self.Batch = mark, news.offsets, ""
	return nil
}

// nextDays returns as many of some days as fit in memory, and at least the first.
// Each has the requests to send, and the readings that were sent before.
func (p *pass) nextDays(numbers []int64, intact map[string]entry) (days []day, err error) {
	var sent []day
	for size := 0; size < batchSize && len(sent) < len(numbers); size += len(sent[len(sent)-1].requests) {
		d, err := p.readDay(numbers[len(sent)], intact)
		if err != nil {
			return nil, host.Hint(fmt.Errorf("reading this machine's file in the sync folder: %w", err), checkMount)
		}
		sent = append(sent, d)
	}
	err = p.exchange(func(x *ledger.Exchange) {
		days = nil
		for size := 0; size < batchSize && len(days) < len(sent); {
			d := sent[len(days)]
			d.requests = p.requestsToSend(x, d)
			days, size = append(days, d), size+len(d.requests)
		}
	})
	return days, err
}

// readDay returns what this machine has written about a day.
func (p *pass) readDay(number int64, intact map[string]entry) (day, error) {
	d := day{number: number, readings: dayReadings{}}
	for part := 0; ; part++ {
		e, found := intact[p.fileName(number, part)]
		if !found {
			return d, nil
		}
		file, err := p.readOwn(e)
		if err != nil {
			n := note[ownNote](p.notes, ownPrefix+e.name)
			p.notes.set(ownPrefix+e.name, ownNote{Checksum: n.Checksum}) // Without its stamp, the next pass checks it.
			return d, err
		}
		p.self.Revision = max(p.self.Revision, file.Revision)
		d.requests = append(d.requests, file.Requests...)
		for _, a := range file.Accounts {
			if p.shares(a.Key) {
				d.readings[a.Key] = append(d.readings[a.Key], a.Readings...)
			}
		}
	}
}

// requestsToSend returns a day's requests of the shared accounts. It adds a
// withdrawal for each that was sent before and has since taken a new key, or has
// proved to be of an account that is not shared. A request that has moved to a
// shared account needs none, since its new row replaces the old.
func (p *pass) requestsToSend(x *ledger.Exchange, sent day) (requests []ledger.Record) {
	gone := x.Restore(sent.number, sent.requests)
	accounts := map[int64]string{} // by request
	x.Export(sent.number, func(r ledger.Record) {
		if r.LostItsSession() {
			return // It may be of an account that is not shared.
		}
		if accounts[r.ID] = r.Account; p.shares(r.Account) {
			requests = append(requests, r)
		}
	})
	for _, r := range sent.requests {
		if account, found := accounts[r.ID]; !p.shares(account) && (r.IsWithdrawal() || found && account != r.Account) {
			gone = append(gone, r)
		}
	}
	slices.SortFunc(gone, func(a, b ledger.Record) int { return cmp.Compare(a.ID, b.ID) })
	for _, r := range gone {
		if p.shares(r.Account) {
			requests = append(requests, r.Withdrawal())
		}
	}
	return requests
}

// writeDay writes those of a day's files that would change, and removes those that would be empty.
func (p *pass) writeDay(d day, names map[string]string) error {
	touched := false
	for part := 0; ; part++ {
		file := p.newFile(d.requests[:min(len(d.requests), partSize)], d.readings, names)
		d.requests, d.readings = d.requests[len(file.Requests):], nil
		name, sum := p.fileName(d.number, part), file.checksum()
		switch last := note[ownNote](p.notes, ownPrefix+name).Checksum; {
		case file.size() == 0 && last == "":
			if !touched {
				return nil
			}
			return p.folder.sweep(p.env, p.self.ID)
		case file.size() == 0:
			if err := p.folder.root.Remove(name); err != nil {
				return err
			}
			p.notes.remove(ownPrefix + name)
		case last != sum:
			p.self.Revision = max(p.self.Revision+1, file.Written.Unix())
			file.Revision, file.Ahead = p.self.Revision, p.clocksAhead()
			written, err := p.folder.write(name, file)
			if err != nil {
				return err
			}
			p.notes.set(ownPrefix+name, ownNote{written.stamp, sum})
			p.hear(file.Header)
			p.progress.step(file.size())
			touched = true
		}
	}
}

func (p *pass) newFile(requests []ledger.Record, readings dayReadings, names map[string]string) File {
	file := File{Requests: requests, Header: Header{
		Machine: p.self.ID, Name: p.self.Name, Hostname: p.self.Hostname, Renames: p.self.Renames, Written: p.env.Now().UTC(), Batch: p.self.Batch,
	}}
	used := map[string]bool{}
	for _, r := range requests {
		used[r.Account] = true
	}
	for key := range readings {
		if len(readings[key]) > 0 {
			used[key] = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(used)) {
		file.Accounts = append(file.Accounts, Account{key, names[key], readings[key]})
	}
	file.rekey(func(key string) string { return p.keyFrom(p.self.ID, key) })
	return file
}
