package machines

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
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
	cfg      config.Config
	store    *quota.Store
	ledger   *ledger.Ledger
	progress *progress

	folder  folder
	notes   notes
	copied  writerNotes
	self    self
	skipped []Skipped
	// known has the keys of this machine's accounts.
	known []string
	// histories has, by account, the part of the history that new readings are checked against.
	histories map[string]*history
}

// Sync exchanges with the other machines in this process, and returns how that went.
func Sync(env host.Env, cfg config.Config) (Status, error) { return syncWithin(env, cfg, stallTimeout) }

func syncWithin(env host.Env, cfg config.Config, timeout time.Duration) (Status, error) {
	before := LastStatus(env, cfg)
	if before.Dir == "" {
		return before, host.Hint(errors.New("sync is off"), "run `glidepath config set sync.dir FOLDER`, with a folder that your machines share")
	}
	unlock, err := lockPass(env, before.Dir)
	if err != nil {
		return before, err
	}
	before = LastStatus(env, cfg) // Another pass may have ended meanwhile.
	store := usage.Open(env, cfg)
	p := &pass{env: env, cfg: cfg, store: (*quota.Store)(store), ledger: ledger.New(env, cfg, store), progress: newProgress(env)}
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
		// The lock is kept until the process is really gone, so that no second one gets stuck.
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
	if err := p.loadNotes(); err != nil {
		return status, err
	}
	// This update tells the ledger of the login, and takes in the requests to send.
	if err := p.progress.during(p.ledger.Update); err != nil {
		return status, err
	}
	accounts, err := p.localAccounts()
	if err != nil {
		return status, err
	}
	if p.self.Dir != status.Dir {
		if err := p.enter(status.Dir, entries); err != nil {
			return status, err
		}
	}
	status.Sharing = p.choose(accounts)
	intact := p.identify(entries)
	if err := p.receive(slices.DeleteFunc(entries, func(e entry) bool { return p.isOwn(e.name) })); err != nil {
		return status, err
	}
	err = p.send(accounts, intact)
	err = cmp.Or(err, p.saveNotes())
	status.Machines, status.Skipped = p.machines(), p.skipped
	if more := len(p.skipped) - maxSkipped; more > 0 {
		status.Skipped = append(status.Skipped[:maxSkipped], Skipped{File: text.Count(more, "more file"), Reason: "the list ends here"})
	}
	return status, err
}

// enter begins to use a folder, which this machine may have written to before. It
// also runs once after an upgrade from a release that matched unnamed accounts
// across machines, and undoes that.
func (p *pass) enter(dir string, entries []entry) error {
	p.self.Dir, p.self.Accounts = dir, p.accountsIn(entries)
	p.self.sendAllAgain()
	for key := range p.notes.all {
		if strings.HasPrefix(key, filePrefix) {
			p.notes.remove(key)
		}
	}
	return p.withdrawStrangers()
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
	if err := p.copyNotes(); err != nil {
		return err
	}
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
