package usage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/client"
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
// at once: one that finds the lock taken leaves its report in an inbox, which
// readers count at once and the next writer empties.
type Store struct {
	Account Account

	env   host.Env
	cfg   config.Config
	login *client.Login // nil unless the client is logged in to this account
}

// stored is the contents of readings.json.
type stored struct {
	Account Account `json:"account"`
	meter
	// ClientAt dates the last copy of the client's cache that was merged.
	ClientAt time.Time `json:"client_at,omitzero"`
	Poll     Poll      `json:"poll,omitzero"`
	Refresh  refresh   `json:"refresh,omitzero"`
}

// Dir returns the account's folder. It is for glidepath's own commands.
func (s *Store) Dir() state.Account { return state.In(s.env).Account(s.Account.Key) }

// File returns the path of a file in the account's folder.
//
// Deprecated: the folder's layout is glidepath's own, and can change.
func (s *Store) File(name string) string { return filepath.Join(string(s.Dir()), name) }

// read returns readings.json. A damaged one reads as empty, and the next write heals it.
func (s *Store) read() stored {
	held, _ := state.Read[stored](s.Dir().Readings())
	return held
}

// Heard returns the time of a source's newest reading, or zero if it gave none.
func (s *Store) Heard(source Source) time.Time {
	held, _ := s.load(s.env.Now())
	return held.Heard[source]
}

// pending is what load found that readings.json does not hold yet.
type pending struct {
	changes []Reading
	inbox   []string
	client  bool
}

// load returns the store with the inbox and the client's cache merged in.
func (s *Store) load(now time.Time) (stored, pending) {
	// The inbox is read first: a report that has left it is in the file by then.
	var p pending
	var reports []report
	entries, _ := os.ReadDir(s.Dir().Inbox())
	for _, entry := range entries {
		if file := s.Dir().InboxFile(entry.Name()); !strings.HasPrefix(entry.Name(), ".") {
			waiting, _ := state.Read[report](file)
			reports, p.inbox = append(reports, waiting), append(p.inbox, file.Path)
		}
	}
	held := s.read()
	if login := s.login; login != nil && login.Usage != nil && !login.UsageAt.Equal(held.ClientAt) && login.UsageAt.Sub(now) <= clockSlack {
		cached, _ := parseReply(login.Usage, FromClient, login.UsageAt, held.Limits)
		cached.Received = now
		reports = slices.Insert(reports, 0, cached)
		held.ClientAt, p.client = login.UsageAt, true
	}
	for _, r := range reports {
		p.changes = append(p.changes, held.merge(r)...)
	}
	return held, p
}

// update changes the store under its lock. change returns readings for the history.
func (s *Store) update(timeout time.Duration, change func(*stored) []Reading) (stored, error) {
	unlock, err := state.Lock(s.Dir().Lock("readings"), timeout)
	if err != nil {
		return stored{}, err
	}
	defer unlock()
	held, p := s.load(s.env.Now())
	changes := slices.Concat(p.changes, change(&held))
	held.Account = s.Account
	// The history goes first, so that a kill in between repeats a line rather than losing it.
	record := func() { state.LogFault(s.env, "history", state.Append(s.Dir().History(), changes...)) }
	if err := state.WriteAfter(s.Dir().Readings(), held, record); err != nil {
		return held, err
	}
	for _, path := range p.inbox {
		_ = os.Remove(path) // merging it again changes nothing
	}
	return held, nil
}

// sync merges a session's news, starts a refresh if one is due and wanted, and
// returns the store as it is then. It never waits. With an error, the news is
// in what it returns but not on disk.
func (s *Store) sync(news report, own []Reading, poll bool) (stored, error) {
	now := s.env.Now()
	held, p := s.load(now)
	// A session that is idle can still mend a store that was lost.
	for _, r := range own {
		if _, known := held.reading(r.Key); !known && !r.At.IsZero() && r.plausible(now) && !slices.Contains(news.Readings, r) {
			news.Readings = append(news.Readings, r)
		}
	}
	poll = poll && s.login != nil
	if len(news.Readings) == 0 && len(p.inbox) == 0 && !p.client && (!poll || !held.refreshDue(s.cfg, now)) {
		return held, nil
	}

	claimed := false
	latest, err := s.update(0, func(latest *stored) []Reading {
		claimed = poll && latest.claimRefresh(s.cfg, now)
		return latest.merge(news)
	})
	if err == nil {
		if claimed {
			latest.Refresh.Running = s.startRefresh()
		}
		return latest, nil
	}
	held.merge(news)
	if !errors.Is(err, state.ErrBusy) {
		return held, err
	}
	if len(news.Readings) == 0 {
		return held, nil
	}
	name := fmt.Sprintf("%020d-%d.json", time.Now().UnixNano(), os.Getpid())
	return held, state.Write(s.Dir().InboxFile(name), news)
}

// RecordReply stores what the usage endpoint answered to a request made at a
// time. A body that reports no limit and no credits changes nothing, and
// reported is then false.
func (s *Store) RecordReply(body []byte, at time.Time) (reported bool, err error) {
	_, err = s.update(lockTimeout, func(held *stored) []Reading {
		var r report
		r, reported = parseReply(body, FromEndpoint, at.UTC(), held.Limits)
		r.Received = s.env.Now()
		return held.merge(r)
	})
	return reported, err
}

// Prune removes the files of sessions that ended long ago, and what killed
// writers left behind. It goes by the real clock, as the files' times do.
func (s *Store) Prune() error {
	now := time.Now()
	err := errors.Join(state.Prune(state.In(s.env).Sessions(), now.Add(-keepSessions)),
		state.Prune(state.In(s.env).Logins(), now.Add(-keepSessions)))
	return errors.Join(err, state.Sweep(s.env.StateDir()), state.Sweep(string(s.Dir())), state.Sweep(s.Dir().Inbox()))
}
