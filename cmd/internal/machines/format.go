package machines

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// A file is gzip, with one JSON value in each row. The first row is a Header. An
// "account" row introduces an Account, and the "reading" rows below it are that
// account's. A "thread" row holds what the requests below it have in common, and
// a request is an array of the numbers that columns lists. Unknown keys are ignored.
//
// Version 2 adds withdrawals, which a reader of version 1 would count as use. A
// file without any is written as version 1, so that such a reader can go on reading it.

var format = &state.Format{Migrations: []state.Migration{addRevision}}

// addRevision orders the files that have no revision by when they were written.
func addRevision(header state.Object) {
	written, _ := header["written"].(string)
	if at, err := time.Parse(time.RFC3339, written); err == nil && header["revision"] == nil {
		header["revision"] = at.Unix()
	}
}

// The limits on a file. Sizes are in bytes, and maxSize holds packed and unpacked.
const (
	maxSize     = 64 << 20
	maxRow      = 64 << 10
	maxRows     = 300_000
	maxAccounts = 100
	maxText     = 1024
)

var (
	errNewer    = errors.New("a newer glidepath wrote it")
	errTooLarge = errors.New("it is past the limit of 64 MB, 300,000 rows or 100 accounts")
)

// File is one machine's readings and requests of one day.
type File struct {
	Header
	Accounts []Account
	Requests []ledger.Record
	// neverWithdraws is set if the writer was of a release without withdrawals.
	neverWithdraws bool
}

// Header is a file's first row.
type Header struct {
	Version int `json:"v"`
	// Machine is the writer's id, and Name is what reports call it. Of a machine's
	// files, the one with the most Renames has its present name.
	Machine string `json:"machine"`
	Name    string `json:"name"`
	// Hostname is set if nobody chose the name, so that other machines can have it by chance.
	Hostname bool      `json:"hostname,omitempty"`
	Renames  int       `json:"renames,omitempty"`
	Written  time.Time `json:"written,omitzero"`
	// Revision is higher each time that the file is written, also if the clock is set back.
	Revision int64 `json:"revision,omitempty"`
	// Ahead has, by id, the machines whose clocks the writer found ahead of its own, in seconds.
	Ahead map[string]int64 `json:"ahead,omitempty"`
	// Batch is a random word that only the writer reads.
	Batch string `json:"batch,omitempty"`
}

// Account is an account that was used on the day, with the readings that the machine took itself.
type Account struct {
	Key      string          `json:"key"`
	Name     string          `json:"name"`
	Readings []usage.Reading `json:"-"`
}

// A row is any later row but a request, which is an array.
type row struct {
	Account *Account `json:"account,omitempty"`
	Reading *reading `json:"reading,omitempty"`
	Thread  *thread  `json:"thread,omitempty"`
}

// reading and thread list what is shared, so that a field that is added to the
// history or the ledger does not leave the machine by accident.
type reading struct {
	Key      usage.Key    `json:"key"`
	Used     float64      `json:"used"`
	ResetsAt time.Time    `json:"resets_at,omitzero"`
	At       time.Time    `json:"at"`
	Source   quota.Source `json:"source"`
	Absent   bool         `json:"absent,omitempty"`
	// SecondAccount withdraws the readings of the window up to At.
	SecondAccount bool `json:"second_account,omitempty"`
}

type thread struct {
	Account     string `json:"account"`
	Elsewhere   bool   `json:"elsewhere,omitempty"`
	Session     string `json:"session"`
	Project     string `json:"project"`
	ProjectRank int64  `json:"project_rank"`
	AgentID     string `json:"agent_id,omitempty"`
	Agent       string `json:"agent,omitempty"`
	Fanout      string `json:"fanout,omitempty"`
	Model       string `json:"model"`
}

// columns returns the numbers of a request's row, in their order.
func columns(r *ledger.Record) [11]*int64 {
	return [...]*int64{&r.ID, &r.At, &r.Rank, &r.Stored, &r.Options, &r.Searches, &r.Tokens[0], &r.Tokens[1], &r.Tokens[2], &r.Tokens[3], &r.Tokens[4]}
}

// version returns the oldest version that can express the file.
func (f File) version() int {
	withdraws := func(a Account) bool {
		return slices.ContainsFunc(a.Readings, func(r usage.Reading) bool { return r.SecondAccount })
	}
	if slices.ContainsFunc(f.Requests, ledger.Record.IsWithdrawal) || slices.ContainsFunc(f.Accounts, withdraws) {
		return 2
	}
	return 1
}

// size counts the file's requests and readings.
func (f File) size() int {
	n := len(f.Requests)
	for _, a := range f.Accounts {
		n += len(a.Readings)
	}
	return n
}

// Encode writes the file in the folder's format.
func (f File) Encode(w io.Writer) error {
	packed := gzip.NewWriter(w)
	return errors.Join(f.encodeRows(packed), packed.Close())
}

func (f File) encodeRows(w io.Writer) error {
	f.Version = f.version()
	rows := []any{f.Header}
	for _, a := range f.Accounts {
		rows = append(rows, row{Account: &a})
		for _, r := range a.Readings {
			rows = append(rows, row{Reading: &reading{r.Key, r.Used, r.ResetsAt.UTC(), r.At.UTC(), r.Source, r.Absent, r.SecondAccount}})
		}
	}
	var threads []thread
	requests := map[thread][]any{}
	for i := range f.Requests {
		t := thread(f.Requests[i].Thread).clean()
		if requests[t] == nil {
			threads = append(threads, t)
		}
		requests[t] = append(requests[t], columns(&f.Requests[i]))
	}
	for _, t := range threads {
		rows = append(append(rows, row{Thread: &t}), requests[t]...)
	}
	encoder := json.NewEncoder(w)
	for _, l := range rows {
		if err := encoder.Encode(l); err != nil {
			return err
		}
	}
	return nil
}

// checksum covers the file's contents, apart from what changes with every write.
func (f File) checksum() string {
	f.Written, f.Revision, f.Ahead, f.Batch = time.Time{}, 0, nil, ""
	sum := sha256.New()
	_ = f.encodeRows(sum) // Writing the file itself reports the same error.
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// clean makes a thread's texts short, and safe to print.
func (t thread) clean() thread {
	for _, s := range []*string{&t.Session, &t.Project, &t.AgentID, &t.Agent, &t.Fanout, &t.Model} {
		*s = text.Clean(strings.ToValidUTF8((*s)[:min(len(*s), maxText)], ""))
	}
	return t
}

// isAccountKey guards the one value in a file that becomes part of a path.
func isAccountKey(key string) bool {
	key = strings.TrimSuffix(key, secondSuffix)
	return len(key) == len(state.Hash("")) && strings.Trim(key, "0123456789abcdef") == ""
}

// shareable reports whether a reading can be written in the format.
func shareable(r usage.Reading) bool {
	isWord := func(s string) bool {
		return len(s) <= 40 && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
	}
	return (r.Key == usage.FiveHour || r.Key == usage.SevenDay || r.Key.IsCap()) && isWord(string(r.Key)) && isWord(string(r.Source)) &&
		r.Used >= 0 && r.Used <= 1000 && r.At.Unix() >= 0 && r.At.UTC().Year() < 9999 &&
		(r.ResetsAt.IsZero() || r.ResetsAt.Sub(r.At).Abs() <= 2*usage.SevenDay.Length())
}
