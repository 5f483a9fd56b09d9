package usage

import (
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage/config"
)

// Key names a limit: FiveHour, SevenDay, or "seven_day_" and a model for that model's cap.
type Key = quota.Key

// The limits that count every model.
const (
	FiveHour = quota.FiveHour
	SevenDay = quota.SevenDay
)

// Reading is one limit's figure at one time. It has the limit's Key, the percent
// that is Used, when the window ResetsAt, and the time At which that was true.
type Reading = quota.Reading

// Query says who asks for a Snapshot. With a Status or an Event it gets that
// session's figures, and the zero Query gets the account's. Context asks for
// the session's context fill too. Passive and Wait are for Store.Snapshot.
type Query = quota.Query

// Store is one Account's readings on disk. Any number of processes can use it at once.
type Store quota.Store

// Open returns the store of the account that the client is logged in to. It
// writes nothing. A zero cfg acts as the default one.
func Open(env Env, cfg config.Config) *Store { return (*Store)(quota.Open(env, cfg)) }

func (s *Store) inner() *quota.Store { return (*quota.Store)(s) }

// All returns this store, and then those of the other accounts that have readings.
func (s *Store) All() []*Store {
	all := []*Store{s}
	for _, other := range s.inner().Others() {
		all = append(all, (*Store)(other))
	}
	return all
}

// Read returns the state of the budget now, bound to the asking session's
// model. The query's payload counts, but Read writes nothing, starts nothing
// and never waits.
func (s *Store) Read(q Query) Snapshot { return snapshotOf(s.inner().Read(q)) }

// Record stores what the query's payload or hook says about its session and the
// account. With nothing new it writes nothing.
func (s *Store) Record(q Query) error { return s.inner().Record(q) }

// StartRefresh starts `glidepath refresh` in the background if one is due, and
// does not wait for it. In a program that only imports glidepath it does nothing.
func (s *Store) StartRefresh() { s.inner().StartRefresh() }

// Snapshot is Record, StartRefresh and Read in one pass over the files. The query's
// Passive skips the refresh, and its Wait gives a poll 1.5 seconds. Snapshot cannot
// fail: what could not be stored is still in the result, with the cause in StateErr.
func (s *Store) Snapshot(q Query) Snapshot { return snapshotOf(s.inner().Figures(q)) }

// Readings returns the whole history in time order, with each reading once.
func (s *Store) Readings() ([]Reading, error) { return s.inner().Readings() }

// History calls each for every change of a figure, in the order they were stored,
// and returns an offset from which a later call goes on. Readings from other machines
// come late and can come twice, so to replay the past use Readings.
func (s *Store) History(offset int64, each func(Reading)) (int64, error) {
	return s.inner().History(offset, each)
}

// Dir returns the account's folder, whose layout can change.
func (s *Store) Dir() state.Account { return s.inner().Dir() }
