package machines

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/state"
)

// What a pass must remember is kept among the ledger's notes. It is therefore
// stored in one transaction with what it describes, and a ledger that was repaired
// or built anew takes in the whole folder again.
const (
	selfKey       = "self"
	ownPrefix     = "own:"
	filePrefix    = "file:"
	machinePrefix = "machine:"
	clockPrefix   = "clock:"
)

// self is this machine as a writer.
type self struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Hostname bool   `json:"hostname,omitempty"`
	Renames  int    `json:"renames,omitempty"`
	Revision int64  `json:"revision,omitempty"`
	// StateDir is where the id was made. A state folder in any other place is a copy, and needs its own id.
	StateDir string `json:"state_dir"`
	// Accounts are the keys of the accounts that are shared in the folder Dir.
	Dir      string   `json:"dir,omitempty"`
	Accounts []string `json:"accounts,omitempty"`
	// Unnamed has the key that each config folder's account has while Claude Code does not name it.
	Unnamed []string `json:"unnamed,omitempty"`
	// Batch is in the header of the files that are being written, until all of them are
	// noted. It tells a file that a killed pass wrote from one that a clone wrote.
	Batch string `json:"batch,omitempty"`
	// Requests is the ledger's mark, and Readings has the offset in each account's
	// history, up to which everything has been written.
	Requests int64            `json:"requests,omitempty"`
	Readings map[string]int64 `json:"readings,omitempty"`
}

// sendAllAgain makes the next send compare every day with its file.
func (s *self) sendAllAgain() { s.Requests, s.Readings = 0, nil }

// An ownNote is a file as this machine last wrote it.
type ownNote struct {
	Stamp    string `json:"stamp"`
	Checksum string `json:"checksum"`
}

// A fileNote is another machine's file as it was last read.
type fileNote struct {
	Stamp string `json:"stamp"`
	// Taken has, by account, the readings that were added to the history.
	Taken map[string]taken `json:"taken,omitempty"`
}

// taken stands for the first Count readings of an account in a file.
type taken struct {
	Count    int    `json:"count"`
	Checksum string `json:"checksum"`
}

// notes are the ledger's notes, with the changes that are not stored yet.
type notes struct{ all, changed map[string]string }

// note returns a note's value, which is zero if there is none.
func note[T any](n notes, key string) (value T) {
	_ = json.Unmarshal([]byte(n.all[key]), &value) // A damaged note only makes a pass repeat some work.
	return value
}

func (n notes) set(key string, value any) {
	data, _ := json.Marshal(value) // Notes are plain structs.
	if n.all[key] != string(data) {
		n.all[key], n.changed[key] = string(data), string(data)
	}
}

func (n notes) remove(key string) {
	delete(n.all, key)
	n.changed[key] = ""
}

func (n notes) store(x *ledger.Exchange) {
	for key, value := range n.changed {
		x.SetNote(key, value)
	}
}

// writerNotes is a second copy of the notes about this machine as a writer. With
// it the machine keeps its id and its choice of accounts if the ledger is lost,
// and finds out that the ledger has been set back.
type writerNotes struct {
	Notes map[string]string `json:"notes"`
}

func (n notes) ofWriter() map[string]string {
	own := maps.Clone(n.all)
	maps.DeleteFunc(own, func(key, _ string) bool { return key != selfKey && !strings.HasPrefix(key, ownPrefix) })
	return own
}

// loadNotes reads the notes, and prefers the second copy where the two differ.
func (p *pass) loadNotes() error {
	p.notes = notes{changed: map[string]string{}}
	err := p.progress.during(func() error {
		return p.ledger.Exchange(ledgerTimeout, func(x *ledger.Exchange) error {
			p.notes.all = x.Notes()
			return nil
		})
	})
	if err != nil {
		return err
	}
	if p.copied, err = state.Load[writerNotes](state.In(p.env).SyncWriter()); err != nil {
		return err
	}
	inLedger := p.notes.ofWriter()
	setBack := p.copied.Notes[selfKey] != "" && !maps.Equal(inLedger, p.copied.Notes)
	if setBack {
		for key := range inLedger {
			p.notes.remove(key)
		}
		maps.Copy(p.notes.all, p.copied.Notes)
		maps.Copy(p.notes.changed, p.copied.Notes)
	}
	if p.self = note[self](p.notes, selfKey); setBack {
		p.self.sendAllAgain()
	}
	return nil
}

// copyNotes brings the second copy up to date. It is written before the ledger, so it is never the older one.
func (p *pass) copyNotes() error {
	p.notes.set(selfKey, p.self)
	latest := writerNotes{p.notes.ofWriter()}
	if maps.Equal(latest.Notes, p.copied.Notes) {
		return nil
	}
	p.copied = latest
	return state.Write(state.In(p.env).SyncWriter(), latest)
}
