package machines

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

const (
	// waitTimeout is how long another process waits for a pass that is not busy.
	waitTimeout = 5 * time.Second
	// stallTimeout is how long a pass waits for one answer from the folder.
	stallTimeout = 2 * time.Minute
	// busyWork is how many requests and readings a pass handles to count as busy.
	busyWork = 10_000

	checkMount = "see that the folder is mounted, and that the program that carries it runs"
)

func errSlow(env host.Env, dir string) error {
	return host.Hint(fmt.Errorf("the sync folder %s is slow or does not answer", env.Tilde(dir)), checkMount)
}

// progress tells a pass with much to do from one that waits for the folder. A
// first merge is worth waiting for, and a slow folder is not. A busy pass shows
// that to other processes by touching its lock file.
type progress struct {
	env   host.Env
	lock  string
	steps atomic.Int64
	work  int
}

func newProgress(env host.Env) *progress {
	return &progress{env: env, lock: state.In(env).Lock("sync")}
}

// step counts one file that was read or written, with so many requests and readings.
func (p *progress) step(size int) {
	p.steps.Add(1)
	p.work += size
	if p.work >= busyWork {
		p.work = 0
		p.touch()
	}
}

// during runs work that does not touch the folder, and so counts as busy however long it takes.
func (p *progress) during(work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(time.Second):
			p.steps.Add(1)
			p.touch()
		}
	}
}

func (p *progress) touch() {
	_ = os.Chtimes(p.lock, time.Time{}, p.env.RealNow()) // If this fails, a waiting process only gives up sooner.
}

// lastBusy returns a number that changes while any process's pass is busy.
func (p *progress) lastBusy() int64 {
	info, err := os.Stat(p.lock)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

// await returns what done gives. It gives up once a whole timeout passes in which sign's result does not change.
func await[T any](done <-chan T, timeout time.Duration, sign func() int64) (result T, ended bool) {
	for last := sign(); ; {
		select {
		case result = <-done:
			return result, true
		case <-time.After(timeout):
		}
		latest := sign()
		if latest == last {
			return result, false
		}
		last = latest
	}
}

// lockPass waits for another process's pass for as long as that is busy.
func lockPass(env host.Env, dir string) (unlock func(), err error) {
	for p := newProgress(env); ; {
		last := p.lastBusy()
		unlock, err = state.Lock(p.lock, waitTimeout)
		if !errors.Is(err, state.ErrBusy) {
			return unlock, err
		}
		if p.lastBusy() == last {
			return nil, errSlow(env, dir)
		}
	}
}
