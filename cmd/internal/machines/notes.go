package machines

import (
	"encoding/json"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
)

// What a pass must remember is kept among the ledger's notes. It is therefore
// stored in one transaction with what it describes, and a ledger that was built
// anew takes in the whole folder again.
const (
	selfKey       = "self"
	ownPrefix     = "own:"
	filePrefix    = "file:"
	machinePrefix = "machine:"
)

// self is this machine as a writer.
type self struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Renames int    `json:"renames,omitempty"`
	// StateDir is where the id was made. In any other place, this is a copy.
	StateDir string `json:"state_dir"`
	// Batch is in the header of the files that are being written, until all of them
	// are noted. By it, a pass that was killed is told from a clone's.
	Batch string `json:"batch,omitempty"`
	// Requests is the ledger's mark, and Readings has the offset in each account's
	// history, up to which everything has been written.
	Requests int64            `json:"requests,omitempty"`
	Readings map[string]int64 `json:"readings,omitempty"`
}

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
