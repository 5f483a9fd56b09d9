package machines

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

const (
	// ledgerTimeout is how long a pass waits for another process's scan.
	ledgerTimeout = 3 * time.Minute
	// batchSize is how many requests and readings a pass holds in memory.
	batchSize = 50_000
	// maxSkipped is how many skipped files are named.
	maxSkipped = 100
)

// A pass is one exchange with the folder. It never holds the ledger's or a
// store's lock while it touches the folder, so a folder that hangs stops nothing else.
type pass struct {
	env      host.Env
	name     string
	store    *usage.Store
	ledger   *ledger.Ledger
	progress *progress

	folder  folder
	notes   notes
	self    self
	skipped []Skipped
}

// Sync exchanges with the other machines in this process, and returns how that went.
func Sync(env host.Env, cfg config.Config) (Status, error) { return syncWithin(env, cfg, stallTimeout) }

func syncWithin(env host.Env, cfg config.Config, timeout time.Duration) (Status, error) {
	before := LastStatus(env, cfg)
	if before.Dir == "" {
		return before, host.Hint(errors.New("sync is off"), "set `dir` under [sync] in "+env.Tilde(env.ConfigFile())+" to a folder that your machines share")
	}
	unlock, err := lockPass(env, before.Dir)
	if err != nil {
		return before, err
	}
	before = LastStatus(env, cfg) // Another pass may have ended meanwhile.
	store := usage.Open(env, cfg)
	p := &pass{env: env, name: cfg.MachineName(), store: store, ledger: ledger.New(env, cfg, store), progress: newProgress(env)}
	type outcome struct {
		Status
		error
	}
	done := make(chan outcome, 1)
	go func() {
		status, err := p.run(before)
		done <- outcome{status, err}
	}()
	result, ended := await(done, timeout, p.progress.steps.Load)
	if ended {
		defer unlock()
	} else {
		// The lock is held until the process is really gone, so that no second one gets stuck.
		result = outcome{before, errSlow(env, before.Dir)}
	}
	after := result.Status
	after.Trouble, after.Hint = "", ""
	if result.error != nil {
		_, hint := host.Explain(result.error)
		after.Trouble, after.Hint = text.Clean(result.Error()), hint
	}
	if !reflect.DeepEqual(after, before) {
		result.error = errors.Join(result.error, state.Write(state.In(env).Sync(), after))
	}
	return after, result.error
}

func (p *pass) run(status Status) (Status, error) {
	root, err := p.open(status)
	if err != nil {
		return status, err
	}
	defer root.Close()
	p.folder, status.Found = folder{root}, true
	entries, err := p.folder.list(".")
	if err != nil {
		return status, host.Hint(fmt.Errorf("reading the sync folder %s: %w", p.env.Tilde(status.Dir), err), checkMount)
	}
	p.notes = notes{changed: map[string]string{}}
	err = p.progress.during(func() error {
		return p.ledger.Exchange(ledgerTimeout, func(x *ledger.Exchange) error {
			p.notes.all = x.Notes()
			return nil
		})
	})
	if err != nil {
		return status, err
	}
	intact := p.identify(entries)
	if err := p.receive(slices.DeleteFunc(entries, func(e entry) bool { return p.isOwn(e.name) })); err != nil {
		return status, err
	}
	// The update takes in the readings that were received, and the requests to send.
	if err := p.progress.during(p.ledger.Update); err != nil {
		return status, err
	}
	err = p.send(intact)
	err = cmp.Or(err, p.saveNotes())
	status.Machines, status.Skipped = p.machines(), p.skipped
	if more := len(p.skipped) - maxSkipped; more > 0 {
		status.Skipped = append(status.Skipped[:maxSkipped], Skipped{text.Count(more, "more file"), "the list ends here"})
	}
	return status, err
}

// open makes the folder only the first time. Later, a missing one is most likely
// a mount that is down, and a new folder would be in its way.
func (p *pass) open(status Status) (*os.Root, error) {
	var err error
	if !status.Found {
		err = os.MkdirAll(status.Dir, 0o700)
	}
	root, openErr := os.OpenRoot(status.Dir)
	switch {
	case openErr == nil:
		return root, nil
	case err == nil && errors.Is(openErr, fs.ErrNotExist):
		return nil, host.Hint(fmt.Errorf("the sync folder %s is gone", p.env.Tilde(status.Dir)), "mount it, or make it again and every machine will refill it")
	}
	return nil, host.Hint(fmt.Errorf("the sync folder cannot be opened: %w", cmp.Or(err, openErr)), "see that sync.dir names a folder that you can write")
}

// exchange runs work on the ledger, and stores the changed notes with it.
func (p *pass) exchange(work func(*ledger.Exchange)) error {
	p.notes.set(selfKey, p.self)
	err := p.progress.during(func() error {
		return p.ledger.Exchange(ledgerTimeout, func(x *ledger.Exchange) error {
			x.SetSelf(p.self.ID)
			p.notes.store(x)
			work(x)
			return nil
		})
	})
	if err == nil {
		clear(p.notes.changed)
	}
	return err
}

func (p *pass) saveNotes() error {
	p.notes.set(selfKey, p.self)
	if len(p.notes.changed) == 0 {
		return nil
	}
	return p.exchange(func(*ledger.Exchange) {})
}

// hear notes a machine's latest name, and when it last wrote.
func (p *pass) hear(h Header) {
	if now := p.env.Now().UTC(); h.Written.After(now) {
		h.Written = now // Otherwise a clock that was once ahead would hide a machine's silence.
	}
	known := note[Header](p.notes, machinePrefix+h.Machine)
	if cmp.Or(cmp.Compare(h.Renames, known.Renames), cmp.Compare(h.Name, known.Name)) < 0 {
		h.Name, h.Renames = known.Name, known.Renames
	}
	if h.Written.Before(known.Written) {
		h.Written = known.Written
	}
	h.Batch = ""
	p.notes.set(machinePrefix+h.Machine, h)
}

// machines returns a Machine for each name, as reports have a row for each.
func (p *pass) machines() []Machine {
	byName := map[string]Machine{}
	for key := range p.notes.all {
		if id, isMachine := strings.CutPrefix(key, machinePrefix); isMachine {
			h := note[Header](p.notes, key)
			m := byName[h.Name]
			m.Name, m.This = h.Name, m.This || id == p.self.ID
			if h.Written.After(m.Heard) {
				m.Heard = h.Written.UTC()
			}
			byName[h.Name] = m
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Machine) int { return cmp.Compare(a.Name, b.Name) })
}
