// Package ledger keeps every request that the transcripts record, and shares the
// rises of a limit among them.
//
//	transcripts ─► this machine's pages ─┬─► entries (each request once, by time) ─┐
//	Exchange ─► other machines' pages ───┘                                         ├─► View
//	history.jsonl ─► readings ─► rises ────────────────────────────────────────────┘
//
// It stores counts and ids, never text of a conversation. Prices and points are
// worked out when asked for, so nothing stored goes stale. One process writes at
// a time, and a file's cursor is committed together with its requests; any number
// read meanwhile.
//
// Claude Code deletes old transcripts, so the ledger can be the only record of a
// request. Every block has a checksum. A file that proves damaged is set aside
// (open.go), and a new one is filled (restore.go) from what is left of it
// (remains.go), from a recent copy (copy.go) and from the transcripts. A small file
// beside it says what it contained (counts.go), so that what is still missing is known (losses.go).
package ledger

import (
	"errors"
	"os"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

const (
	// writerTimeout is how long Read waits for another process's scan.
	writerTimeout = 3 * time.Minute
	// largeUpdate is how many changed rows make it worth a second connection to store them.
	largeUpdate = 1000
)

// Ledger is one account's view of ledger.db. It holds nothing open between calls.
type Ledger struct {
	// Progress, if set, hears how many of the new bytes an update has read. Both
	// are 0 while it waits for another process.
	Progress func(done, total int64)
	// Warn hears of trouble that an update got past. It goes to the fault log by default.
	Warn func(error)

	env    host.Env
	store  *usage.Store
	prices map[string]config.Price
	// machine is this machine's name.
	machine string
}

// New returns the ledger of a store's account.
func New(env host.Env, cfg config.Config, store *usage.Store) *Ledger {
	return &Ledger{
		env: env, store: store, prices: cfg.Prices, machine: host.MachineName(env, cfg.Sync.Machine),
		Warn: func(err error) { state.LogFault(env, "ledger", err) },
	}
}

// Update takes in new requests and readings, and learns from them. It can be hours
// late for an old session that goes on unseen by any hook. If another process is
// at it, it soon returns. The store must be the one that the client is logged in to.
func (l *Ledger) Update() error {
	const readerCloses = 100 * time.Millisecond // For so long a reader may hold the lock.
	err := l.write(readerCloses, func(d *db) error {
		l.update(d, false)
		return l.view(d).learnIfDue()
	})
	if errors.Is(err, state.ErrBusy) {
		return nil
	}
	return err
}

// Read brings the ledger up to date and calls read with it. If the ledger proves
// damaged, it is repaired and read is called again.
func (l *Ledger) Read(read func(*View)) error {
	var forgot bool
	work := func(d *db) error {
		forgot = l.update(d, true)
		if d.conn.TotalChanges() > largeUpdate {
			defer checkpoint(l.path())()
		}
		read(l.view(d))
		return nil
	}
	err := l.write(0, work)
	if errors.Is(err, state.ErrBusy) {
		l.progress(0, 0)
		err = l.write(writerTimeout, work)
	}
	if errors.Is(err, state.ErrBusy) {
		err = host.Hint(err, "another glidepath is still reading transcripts; try again when it is done")
	}
	// The ledger has just become the only record of some requests, so their copy cannot be left for later.
	if err == nil && forgot {
		if copyErr := l.Copy(); copyErr != nil {
			l.Warn(copyErr)
		}
	}
	return err
}

// ReadStored is Read as of the last update, without waiting for a writer. Before
// the first update it does not call read.
func (l *Ledger) ReadStored(read func(*View)) error {
	return l.read(func(d *db) { read(l.view(d)) })
}

// Modified returns a time that changes when an update has ended, or zero before the first.
func (l *Ledger) Modified() (last time.Time) {
	for _, suffix := range []string{"", "-wal"} {
		// A reader makes an empty log, which is no change.
		if info, err := os.Stat(l.path() + suffix); err == nil && info.Size() > 0 && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}

func (l *Ledger) path() string { return state.In(l.env).Ledger().Path }

func (l *Ledger) progress(done, total int64) {
	if l.Progress != nil {
		l.Progress(done, total)
	}
}
