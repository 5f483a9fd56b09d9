package dashboard

import (
	"sync"
	"time"

	"github.com/glidepath/glidepath/tui"
	"github.com/glidepath/glidepath/usage"
)

// history follows one account's history, reading only what is new.
type history struct {
	mu      sync.Mutex
	account string
	offset  int64
	builder tui.HistoryBuilder
	last    tui.History
}

func (h *history) load(store *usage.Store, zone *time.Location) tui.History {
	h.mu.Lock()
	defer h.mu.Unlock()
	if store.Account.Key != h.account || stampOf(store.Dir().History().Path).size < h.offset {
		h.account, h.offset, h.builder, h.last = store.Account.Key, 0, tui.HistoryBuilder{}, tui.History{}
	}
	offset, err := store.History(h.offset, func(r usage.Reading) { h.builder.Add(r, zone) })
	if offset != h.offset {
		h.offset, h.last = offset, h.builder.History()
	}
	h.last.Err = err
	return h.last
}
