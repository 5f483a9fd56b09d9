package quota

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage/config"
)

const (
	// lockTimeout is how long a writer that may wait does so.
	lockTimeout  = 5 * time.Second
	keepSessions = 14 * 24 * time.Hour
)

// Store is one account's readings on disk. Any number of processes can use it
// at once: one that finds the lock taken leaves its readings in an inbox, which
// readers count at once and the next writer empties.
type Store struct {
	Account Account

	env   host.Env
	cfg   config.Config
	login *claudecode.Login // nil unless the client is logged in to this account
	// rememberLogin stores what Open took from the client's files, if that was new.
	rememberLogin func()
}

// stored is the contents of readings.json.
type stored struct {
	Account Account `json:"account"`
	merged
	// ClientAt dates the last copy of the client's cache that was merged.
	ClientAt time.Time `json:"client_at,omitzero"`
	Poll     Poll      `json:"poll,omitzero"`
	Refresh  refresh   `json:"refresh,omitzero"`
	// RechecksUntil is when the polls that were made ahead of the schedule no longer count against more.
	RechecksUntil time.Time `json:"rechecks_until,omitzero"`
}

// Dir returns the account's folder.
func (s *Store) Dir() state.Account { return state.In(s.env).Account(s.Account.Key) }

// read returns readings.json for a reader that can do nothing about an error.
func (s *Store) read() stored {
	saved, _ := state.Read[stored](s.Dir().Readings())
	return saved
}

// Heard returns the time of a source's newest reading, or zero if it gave none.
func (s *Store) Heard(source Source) time.Time {
	saved, _, _ := s.loadAll(s.env.Now())
	return saved.Heard[source]
}

// Skew returns the evidence that this machine's clock is behind, or the zero Skew.
func (s *Store) Skew() Skew {
	saved, _, _ := s.loadAll(s.env.Now())
	return saved.Skew
}

// pending is what loadAll found that readings.json does not hold yet.
type pending struct {
	changes []Reading
	inbox   []state.File
	client  bool
}

// loadAll returns the store with the inbox and the client's cache merged in. A
// damaged readings.json reads as empty, and the next write replaces it. With an
// error, that file is left out and must not be written.
func (s *Store) loadAll(now time.Time) (stored, pending, error) {
	// The inbox is read first: a batch that has left it is in the file by then.
	var p pending
	var batches []batch
	entries, _ := os.ReadDir(s.Dir().Inbox())
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		file := s.Dir().InboxFile(entry.Name())
		if waiting, err := state.Load[batch](file); err == nil {
			batches, p.inbox = append(batches, waiting), append(p.inbox, file)
		}
	}
	saved, err := state.Load[stored](s.Dir().Readings())
	saved.trimLimits()
	s.startWeek(&saved.merged)
	if login := s.login; login != nil && login.Usage != nil && !login.UsageAt.Equal(saved.ClientAt) && login.UsageAt.Sub(now) <= clockSlack {
		cached, _ := parseReply(login.Usage, FromClient, login.UsageAt, saved.Limits)
		cached.Received = now
		batches = slices.Insert(batches, 0, cached)
		saved.ClientAt, p.client = login.UsageAt, true
	}
	for _, r := range batches {
		p.changes = append(p.changes, saved.merge(r)...)
	}
	return saved, p, err
}

// update changes the store under its lock. change returns readings for the history.
func (s *Store) update(timeout time.Duration, change func(*stored) []Reading) (stored, error) {
	unlock, err := state.Lock(s.Dir().Lock("readings"), timeout)
	if err != nil {
		return stored{}, err
	}
	defer unlock()
	s.rememberLogin()
	saved, p, err := s.loadAll(s.env.Now())
	if err != nil {
		return saved, err
	}
	changes := slices.Concat(p.changes, change(&saved))
	// Keep the name that this machine gave the account, and not another machine's.
	if s.Account.ConfigDir != "" || saved.Account.ConfigDir == "" {
		saved.Account = s.Account
	}
	// The history goes first, so that a kill in between repeats a row rather than losing it.
	record := func() { state.LogFault(s.env, "history", state.Append(s.Dir().History(), changes...)) }
	if err := state.WriteAfter(s.Dir().Readings(), saved, record); err != nil {
		return saved, err
	}
	for _, file := range p.inbox {
		_ = state.Remove(file) // merging it again changes nothing
	}
	return saved, nil
}

// put merges a batch into the store, along with whatever was pending. It never
// waits: if the lock is taken, the batch goes into the inbox.
func (s *Store) put(news batch) error {
	_, err := s.update(0, func(saved *stored) []Reading { return saved.merge(news) })
	if !errors.Is(err, state.ErrBusy) {
		return err
	}
	if len(news.Readings) == 0 {
		return nil
	}
	name := fmt.Sprintf("%020d-%d.json", s.env.RealNow().UnixNano(), os.Getpid())
	return state.Write(s.Dir().InboxFile(name), news)
}

// RecordReply stores what the usage endpoint answered to a request made at a
// time. A body that reports no limit and no credits changes nothing, and
// reported is then false.
func (s *Store) RecordReply(body []byte, at time.Time) (reported bool, err error) {
	_, err = s.update(lockTimeout, func(saved *stored) []Reading {
		var r batch
		r, reported = parseReply(body, FromEndpoint, at.UTC(), saved.Limits)
		r.Received, saved.TokenReplaced = s.env.Now(), time.Time{}
		return saved.merge(r)
	})
	return reported, err
}

// Prune removes the files of sessions that ended long ago, and what killed
// writers left behind. It also checks the whole history against its copy.
func (s *Store) Prune() error {
	root, before := state.In(s.env), s.env.RealNow().Add(-keepSessions)
	err := errors.Join(root.Prune(root.Sessions(), before), root.Prune(root.Logins(), before),
		root.Prune(root.Jobs(), before), root.Prune(s.Dir().Clients(), before))
	_, historyErr := s.Dir().KeptHistory().Check(0, s.env.Now())
	return errors.Join(err, historyErr, state.Sweep(s.env, s.env.StateDir()), state.Sweep(s.env, string(s.Dir())), state.Sweep(s.env, s.Dir().Inbox()))
}
