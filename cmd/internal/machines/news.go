package machines

import (
	"maps"
	"os"
	"slices"

	"github.com/glidepath/glidepath/usage"
)

// dayReadings are the readings of one day, by account.
type dayReadings map[string][]usage.Reading

// news is what the histories of the shared accounts have gained since they were last sent.
type news struct {
	byDay map[int64]dayReadings
	// second has, by account, the last reading of each window that has proved to be a second account's.
	second map[string]map[window]usage.Reading
	// offsets says how far each history has now been read.
	offsets map[string]int64
}

// newReadings returns the readings that this machine has taken since it last wrote.
func (p *pass) newReadings() (news, error) {
	n := news{map[int64]dayReadings{}, map[string]map[window]usage.Reading{}, map[string]int64{}}
	return n, p.progress.during(func() (err error) {
		for _, key := range p.self.Accounts {
			store, from := p.store.For(key, ""), p.self.Readings[key]
			if info, err := os.Stat(store.Dir().History().Path); err != nil || info.Size() < from {
				from = 0
			}
			n.second[key] = map[window]usage.Reading{}
			if n.offsets[key], err = store.History(from, func(r usage.Reading) { n.add(key, r) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (n news) add(account string, r usage.Reading) {
	switch number := r.At.Unix() / secondsPerDay; {
	case r.Machine != "" || !shareable(r):
	case r.SecondAccount:
		n.second[account][windowOf(r)] = r
	case n.byDay[number] == nil:
		n.byDay[number] = dayReadings{account: {r}}
	default:
		n.byDay[number][account] = append(n.byDay[number][account], r)
	}
}

// days returns the days that have new readings, or may have some to withdraw.
func (n news) days() []int64 {
	numbers := slices.Collect(maps.Keys(n.byDay))
	for _, windows := range n.second {
		for _, r := range windows {
			for number := r.At.Add(-r.Key.Length()).Unix() / secondsPerDay; number <= r.At.Unix()/secondsPerDay; number++ {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}

// addTo returns a day's readings: those that were sent, and after them the new
// ones, so that a reader can tell which are new to it. A second account's are
// left out, and withdrawn if they were sent.
func (n news) addTo(sent dayReadings, number int64) dayReadings {
	all := dayReadings{}
	for account, second := range n.second {
		seen, withdrawals := map[readingID]bool{}, map[window]int{}
		for i, r := range slices.Concat(sent[account], n.byDay[number][account]) {
			w := windowOf(r)
			if last, isSecond := second[w]; isSecond && !r.SecondAccount && !r.At.After(last.At) {
				if i >= len(sent[account]) {
					continue
				}
				r = withdrawal(r)
				if place, found := withdrawals[w]; found {
					all[account][place] = r
					continue
				}
				withdrawals[w] = len(all[account])
			} else if seen[idOf(r)] {
				continue
			}
			seen[idOf(r)], all[account] = true, append(all[account], r)
		}
	}
	return all
}
