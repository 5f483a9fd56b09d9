package machines

import (
	"bufio"
	"io"
	"os"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/usage"
)

// A window is one window of one limit.
type window struct {
	key    usage.Key
	resets int64
}

// windowOf rounds the reset time, since that jitters around a 10-minute mark.
func windowOf(r usage.Reading) window {
	return window{r.Key, r.ResetsAt.Round(10 * time.Minute).Unix()}
}

// A readingID is the same for every copy of a reading.
type readingID struct {
	window
	at                    int64
	used                  float64
	absent, secondAccount bool
}

func idOf(r usage.Reading) readingID {
	return readingID{windowOf(r), r.At.UnixNano(), r.Used, r.Absent, r.SecondAccount}
}

// A history is an account's readings from some time on, in the order they were stored.
type history struct {
	since    time.Time
	readings []usage.Reading
}

// historyOf returns an account's history from a time on. Files are merged in
// order of day, so a pass seldom reads a history more than once.
func (p *pass) historyOf(store *quota.Store, since time.Time) (*history, error) {
	h := p.histories[store.Account.Key]
	if h == nil || since.Before(h.since) {
		h = &history{}
		// The file is nearly in order of time, so its end is enough.
		for tail, whole := int64(32<<10), false; !whole; tail *= 8 {
			from := rowNearEnd(store.Dir().History().Path, tail)
			h.readings = nil
			if _, err := store.History(from, func(r usage.Reading) { h.readings = append(h.readings, r) }); err != nil {
				return nil, err
			}
			whole = from == 0 || len(h.readings) > 0 && h.readings[0].At.Before(since)
		}
		p.histories[store.Account.Key] = h
	}
	h.since, h.readings = since, slices.DeleteFunc(h.readings, func(r usage.Reading) bool { return r.At.Before(since) })
	return h, nil
}

// rowNearEnd returns the offset of the first row that starts in a log's last bytes, or 0.
func rowNearEnd(path string, tail int64) int64 {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	offset, err := file.Seek(-tail, io.SeekEnd)
	if err != nil {
		return 0 // The log is shorter.
	}
	rest, err := bufio.NewReader(file).ReadBytes('\n')
	if err != nil {
		return 0
	}
	return offset + int64(len(rest))
}

// withdrawStrangers withdraws other machines' readings from the histories of unnamed accounts.
func (p *pass) withdrawStrangers() error {
	for _, key := range p.self.Unnamed {
		store, last := p.store.For(key, ""), map[window]usage.Reading{}
		_, err := store.History(0, func(r usage.Reading) {
			if r.Machine != "" {
				last[windowOf(r)] = r
			}
		})
		var withdrawals []usage.Reading
		for _, r := range last {
			if !r.SecondAccount {
				withdrawals = append(withdrawals, withdrawal(r))
			}
		}
		if err == nil && withdrawals != nil {
			err = store.Import(withdrawals)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withdrawal returns the row that takes back a reading and those of its window before it.
func withdrawal(r usage.Reading) usage.Reading {
	r.Used, r.SecondAccount = 0, true
	return r
}
