package ledger

import (
	"errors"
	"time"

	"github.com/glidepath/glidepath/internal/state"
)

// Health is what Check finds.
type Health struct {
	// Requests is how many are stored, those of other machines included.
	Requests int64
	// Copied is when the copy was made, or zero if there is none.
	Copied  time.Time
	Missing Missing
	// SetAside has the paths of the damaged files. All that can be read of them has been taken in.
	SetAside []string
}

// Check reads all of the ledger and of its copy, and repairs whichever is damaged.
func (l *Ledger) Check() (h Health, err error) {
	err = l.read(func(d *db) {
		d.verify()
		h.Missing, h.Requests = l.view(d).Missing(time.Time{}, time.Time{}), 0
		d.pages(0, endOfTime, func(_, _ int64, entries []entry) { h.Requests += int64(len(entries)) })
	})
	if err != nil {
		return h, err
	}
	if l.lastCopy().Size > 0 && damaged(verifyFile(l.copyPath())) {
		err = state.Remove(state.In(l.env).LedgerCopyRecord()) // which makes a copy due
	}
	err = errors.Join(err, l.Copy())
	h.Copied = l.lastCopy().At
	h.SetAside, _ = l.asides()
	return h, err
}
