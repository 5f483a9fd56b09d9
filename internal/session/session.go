// Package session holds what glidepath knows about one Claude Code session.
//
// A session has one Record, in one file. Anybody may Read it without a lock,
// and every change goes through Update, which takes the session's lock.
package session

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

// Record is what a session's payloads and hooks have said so far.
type Record struct {
	Transcript string `json:"transcript,omitempty"`
	Model      string `json:"model,omitempty"`
	// Window is the context window that the client's percentage implies, and
	// Size the model's window that it was implied under. Both are in tokens.
	Window float64 `json:"window,omitempty"`
	Size   float64 `json:"size,omitempty"`

	// Account is the key of the account whose quota the session uses, or "" if that is not known yet.
	// A second account behind the stored login has that login's key and SecondAccount.
	Account string `json:"account,omitempty"`
	// Billing says what the session pays with if that is not a subscription, such as "apiKeyHelper".
	Billing string `json:"billing,omitempty"`
	// Earlier has how the session paid before it was resumed or the login changed, oldest first.
	Earlier []Quota `json:"earlier,omitempty"`
	// OwnToken is set if the session was given a subscription's token, which may be another account's.
	OwnToken bool `json:"own_token,omitempty"`
	// Subscribed is set once a payload has carried limits, and Gateway once one
	// has carried a gateway's spend.
	Subscribed bool `json:"subscribed,omitempty"`
	Gateway    bool `json:"gateway,omitempty"`

	// Figures are the last ones that a payload carried.
	Figures []Figure `json:"figures,omitempty"`
	// APIMillis is the time spent on requests, which grows with each reply.
	APIMillis *float64 `json:"api_millis,omitempty"`
	// Resumed is set from /resume until the next reply.
	Resumed time.Time `json:"resumed,omitzero"`
	Cache   Cache     `json:"cache,omitzero"`

	// Told is what the brief last told the session's own conversation.
	Told Told `json:"told,omitzero"`
	// Agents has, by id, those that have been told something or that a limit has cut off.
	Agents map[string]Agent `json:"agents,omitempty"`
	// ModHeard is when the plugin's mod started in the session, or zero if it never has.
	ModHeard time.Time `json:"mod_heard,omitzero"`
}

// Figure is a limit's use in percent, as the session last reported it.
type Figure struct {
	Key      string    `json:"key"`
	Used     float64   `json:"used"`
	ResetsAt time.Time `json:"resets_at,omitzero"`
	// At is zero for a figure that was only carried over from before /clear or /resume.
	At time.Time `json:"at,omitzero"`
}

// Agent is what the brief must remember of a sub-agent.
type Agent struct {
	Told Told `json:"told,omitzero"`
	// CutOff is set until the agent goes on, or the session has been told of it.
	CutOff     bool `json:"cut_off,omitempty"`
	InWorkflow bool `json:"in_workflow,omitempty"`
	// Limit is the one that cut it off, as it stood then, if that is known.
	Limit Figure `json:"limit,omitzero"`
}

// ChangeAgent changes what is kept of an agent. One with nothing to remember is dropped.
func (r *Record) ChangeAgent(id string, change func(*Agent)) {
	agent := r.Agents[id]
	change(&agent)
	if agent.Told.Zone == "" && !agent.CutOff {
		delete(r.Agents, id)
		return
	}
	if r.Agents == nil {
		r.Agents = map[string]Agent{}
	}
	r.Agents[id] = agent
}

// Told is the zone, the advice and the figures, by limit, that a model has heard.
type Told struct {
	Zone   string             `json:"zone,omitempty"`
	Advice string             `json:"advice,omitempty"`
	Used   map[string]float64 `json:"used,omitempty"`
}

// Read returns a session's record. That of a new session is zero, and so is a
// damaged one. An error means that the record is unreadable or of a newer version.
func Read(env host.Env, id string) (Record, error) {
	return state.Load[Record](state.In(env).Session(id))
}

// Update calls change with a session's record, under the session's lock, and
// stores the record if it has changed and change returned nil. It waits at most
// timeout for the lock. Keep change short, since the status line waits for it.
//
// change is called exactly once. If the lock is busy or the file is unreadable,
// it gets what can be read, nothing is stored, and the error says why.
func Update(env host.Env, id string, timeout time.Duration, change func(*Record) error) error {
	root := state.In(env)
	unlock, lockErr := state.Lock(root.SessionLock(id), timeout)
	if lockErr == nil {
		defer unlock()
	}
	return state.Change(root.Session(id), lockErr, change)
}

// ByTranscript returns the record of the session that a transcript belongs to,
// or the zero Record.
func ByTranscript(env host.Env, path string) Record {
	// The client names a transcript after its session.
	if record, _ := Read(env, strings.TrimSuffix(filepath.Base(path), ".jsonl")); record.Transcript != "" || record.Window != 0 {
		return record
	}
	wanted, _ := filepath.Abs(path)
	var found Record
	Changed(env, time.Time{}, func(_ string, record Record) {
		if record.Transcript == wanted && found.Transcript == "" {
			found = record
		}
	})
	return found
}

// Changed calls each for every session with a file that was written after a time,
// by the real clock. name is the session's id, as state.Name gives it.
func Changed(env host.Env, since time.Time, each func(name string, record Record)) {
	entries, _ := os.ReadDir(state.In(env).Sessions())
	last := ""
	for _, entry := range entries { // They are sorted, so a session's files are adjacent.
		name, _, _ := strings.Cut(entry.Name(), ".")
		if name == last || filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		if info, err := entry.Info(); err == nil && info.ModTime().After(since) {
			last = name
			file := state.In(env).Session(name)
			file.Path = filepath.Join(state.In(env).Sessions(), name+".json") // A hashed name must not be hashed again.
			if record, err := state.Read[Record](file); err == nil {
				each(name, record)
			}
		}
	}
}
