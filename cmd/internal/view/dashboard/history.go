package dashboard

import (
	"sync"
	"time"

	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
)

// historyCache follows one account's history, reading only what is new.
type historyCache struct {
	mu      sync.Mutex
	account string
	offset  int64
	// latest has the time of each limit's newest reading.
	latest  map[usage.Key]time.Time
	builder tuidata.HistoryBuilder
	last    tuidata.History
}

func (h *historyCache) load(store *usage.Store, zone *time.Location) tuidata.History {
	h.mu.Lock()
	defer h.mu.Unlock()
	if store.Account.Key != h.account || stampOf(store.Dir().History().Path).size < h.offset {
		h.account, h.offset, h.last = store.Account.Key, 0, tuidata.History{}
		h.clear()
	}
	inOrder := true
	offset, err := store.History(h.offset, func(r usage.Reading) { inOrder = h.add(r, zone) && inOrder })
	if !inOrder && err == nil {
		// Another machine's readings come late. Only then is the whole history kept in memory, to be sorted.
		var all []usage.Reading
		all, err = store.Readings()
		h.clear()
		for _, r := range all {
			h.add(r, zone)
		}
	}
	if offset != h.offset {
		h.offset, h.last = offset, h.builder.History()
	}
	h.last.Err = err
	return h.last
}

func (h *historyCache) clear() {
	h.latest, h.builder = map[usage.Key]time.Time{}, tuidata.HistoryBuilder{}
}

// add takes in a reading, unless that is older than one before it.
func (h *historyCache) add(r usage.Reading, zone *time.Location) (inOrder bool) {
	if r.SecondAccount { // It is not this account's use.
		return true
	}
	if r.At.Before(h.latest[r.Key]) {
		return false
	}
	h.latest[r.Key] = r.At
	h.builder.Add(r, zone)
	return true
}
