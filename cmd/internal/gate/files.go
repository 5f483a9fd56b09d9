package gate

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/cost"
	"github.com/glidepath/glidepath/internal/config"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

const (
	bookFile = "gate.json"
	lockFile = "gate.lock"
	logFile  = "decisions.jsonl"
	maxLog   = 256 << 10 // bytes
	// lockPatience and the wait for a poll together stay under the hook's timeout.
	lockPatience = 3 * time.Second

	// DefaultOpening is how long `allow` opens the gate for.
	DefaultOpening = 30 * time.Minute
	// MaxOpening is how long it can.
	MaxOpening = 7 * 24 * time.Hour
)

// Load returns the gate's state on an account, around a snapshot of it.
func Load(env host.Env, cfg config.Config, store *usage.Store, snap usage.Snapshot) State {
	return State{Snapshot: snap, Config: cfg.Gate, Costs: cost.Load(store), Book: readBook(store), OpenUntil: OpenUntil(env)}
}

// readBook reads a damaged book as an empty one, which the next write heals.
func readBook(store *usage.Store) Book {
	book, _ := state.Read[Book](store.File(bookFile))
	return book
}

// update changes an account's book under its lock, since parallel calls run
// their hooks at the same moment. change returns what to log. It is called even
// if nothing can be stored, so that a full disk does not open the gate.
func update(store *usage.Store, s State, change func(*State) []Record) error {
	unlock, err := state.Lock(store.File(lockFile), lockPatience)
	if err == nil {
		defer unlock()
	}
	s.Book = readBook(store)
	retired := s.Book.prune(s.Snapshot.Now)
	before := Book{slices.Clone(s.Book.Agents), slices.Clone(s.Book.Questions), slices.Clone(s.Book.Approvals)}
	records := change(&s)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(before, s.Book) {
		err = errors.Join(retire(store, retired), state.Write(store.File(bookFile), s.Book))
	}
	if len(records) > 0 {
		err = errors.Join(err, state.Append(store.File(logFile), records...), state.Trim(store.File(logFile), maxLog))
	}
	return err
}

// retire moves agents from the book, which every spawn reads, to their
// sessions' logs, since a message can wake them at any later time.
func retire(store *usage.Store, agents []Agent) (err error) {
	bySession := map[string][]Agent{}
	for _, agent := range agents {
		bySession[agent.Session] = append(bySession[agent.Session], agent)
	}
	for session, agents := range bySession {
		err = errors.Join(err, state.Append(store.SessionFile(session, "agents"), agents...))
	}
	return err
}

// findAgent returns the last run of the agent that a session knows by an id or a name.
func findAgent(store *usage.Store, session, address string) (found Agent) {
	book := readBook(store) // first: an agent that has left it is in the log by then
	retired, _ := state.Records[Agent](store.SessionFile(session, "agents"))
	for _, agent := range append(retired, book.Agents...) {
		if agent.Session == session && !agent.waiting() && address != "" && (agent.ID == address || agent.Name == address || agent.ID == found.ID) {
			found = agent
		}
	}
	return found
}

// Record is one decision in the log. It holds figures, and never a prompt.
type Record struct {
	At      time.Time `json:"at"`
	Session string    `json:"session,omitempty"`
	Tool    string    `json:"tool"`
	Type    string    `json:"type,omitempty"`
	Model   string    `json:"model,omitempty"`
	Agents  int       `json:"agents"`
	Verdict Verdict   `json:"verdict"`
	// Reason is one short line, safe to draw.
	Reason string `json:"reason"`
	// Limit is the one that decided, and "" without a reading. Zone is that of
	// Used + Reserved + Cost on it.
	Limit    usage.Key `json:"limit,omitempty"`
	Zone     pace.Zone `json:"zone"`
	Used     *float64  `json:"used,omitempty"`
	Elapsed  *float64  `json:"elapsed,omitempty"`
	Reserved float64   `json:"reserved,omitempty"`
	Cost     float64   `json:"cost,omitempty"`
}

// Subject names what was to start: the type of agent, or else the tool.
func (r Record) Subject() string { return cmp.Or(r.Type, r.Tool) }

// LogFile returns the file that Recent reads.
func LogFile(store *usage.Store) string { return store.File(logFile) }

// Recent returns an account's last few hundred decisions, oldest first.
func Recent(store *usage.Store) ([]Record, error) { return state.Records[Record](store.File(logFile)) }

// An opening is a pause of the gate, on every account.
type opening struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

func openingFile(env host.Env) string { return filepath.Join(env.StateDir(), "allow.json") }

// Allow opens the gate for every session, from now on.
func Allow(env host.Env, d time.Duration) error {
	now := env.Now().UTC()
	return state.Write(openingFile(env), opening{now, now.Add(d)})
}

// Close ends what Allow began.
func Close(env host.Env) error {
	if err := os.Remove(openingFile(env)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// OpenUntil returns when the gate closes again, or zero if it is not open.
func OpenUntil(env host.Env) time.Time {
	open, err := state.Read[opening](openingFile(env))
	switch now := env.Now(); {
	case err != nil, open.From.Sub(now) > time.Minute: // the clock was set back
	case open.Until.After(now):
		return open.Until
	case now.Sub(open.Until) > time.Hour:
		_ = Close(env) // it only spares every later status line the read
	}
	return time.Time{}
}
