package machines

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// Version is the version of the folder's format, which docs/sync.md describes.
const Version = 1

// The limits on a file. Sizes are in bytes, and maxSize holds packed and unpacked.
const (
	maxSize     = 64 << 20
	maxLine     = 64 << 10
	maxLines    = 300_000
	maxAccounts = 100
	maxText     = 1024
)

var (
	errNewer    = errors.New("a newer glidepath wrote it")
	errTooLarge = errors.New("it is past the limit of 64 MB, 300,000 lines or 100 accounts")
)

// File is what one machine has to say about one day.
type File struct {
	Header
	Accounts []Account
	Requests []ledger.Record
}

// Header is a file's first line.
type Header struct {
	Version int `json:"v"`
	// Machine is the writer's id, and Name is what reports call it. Of a machine's
	// files, the one with the most Renames has its present name.
	Machine string    `json:"machine"`
	Name    string    `json:"name"`
	Renames int       `json:"renames,omitempty"`
	Written time.Time `json:"written,omitzero"`
	// Batch is a random word that only the writer reads.
	Batch string `json:"batch,omitempty"`
}

// Account is an account that was used on the day, with the readings that the machine took itself.
type Account struct {
	Key      string          `json:"key"`
	Name     string          `json:"name"`
	Readings []usage.Reading `json:"-"`
}

// A line is any later line but a request, which is an array.
type line struct {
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
	Source   usage.Source `json:"source"`
	Absent   bool         `json:"absent,omitempty"`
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

// columns returns the numbers of a request's line, in their order.
func columns(r *ledger.Record) [11]*int64 {
	return [...]*int64{&r.ID, &r.At, &r.Rank, &r.Stored, &r.Options, &r.Searches, &r.Tokens[0], &r.Tokens[1], &r.Tokens[2], &r.Tokens[3], &r.Tokens[4]}
}

// Encode writes the file in the folder's format.
func (f File) Encode(w io.Writer) error {
	packed := gzip.NewWriter(w)
	return errors.Join(f.encodeLines(packed), packed.Close())
}

func (f File) encodeLines(w io.Writer) error {
	lines := []any{f.Header}
	for _, a := range f.Accounts {
		lines = append(lines, line{Account: &a})
		for _, r := range a.Readings {
			lines = append(lines, line{Reading: &reading{r.Key, r.Used, r.ResetsAt.UTC(), r.At.UTC(), r.Source, r.Absent}})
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
		lines = append(append(lines, line{Thread: &t}), requests[t]...)
	}
	encoder := json.NewEncoder(w)
	for _, l := range lines {
		if err := encoder.Encode(l); err != nil {
			return err
		}
	}
	return nil
}

// checksum stands for all that the file says, apart from when it was written.
func (f File) checksum() string {
	f.Written, f.Batch = time.Time{}, ""
	sum := sha256.New()
	_ = f.encodeLines(sum) // Writing the file itself reports the same error.
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// decode reads a whole file or nothing of it. No error quotes the file.
func decode(r io.Reader) (File, error) {
	unpacked, err := gzip.NewReader(io.LimitReader(r, maxSize))
	if err != nil {
		return File{}, errors.New("it is damaged or half written (not a gzip file)")
	}
	limited := &io.LimitedReader{R: unpacked, N: maxSize + 1}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxLine)
	var d decoder
	n := 0
	for err == nil && lines.Scan() {
		n++
		if n == 1 {
			err = d.header(lines.Bytes())
		} else {
			err = d.line(lines.Bytes())
		}
		if n > maxLines || len(d.Accounts) > maxAccounts {
			err = errTooLarge
		}
	}
	switch {
	case errors.Is(err, errNewer):
		return File{}, err
	case errors.Is(err, errTooLarge), limited.N == 0:
		return File{}, errTooLarge
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return File{}, errors.New("it has a line past the limit of 64 KB")
	case lines.Err() != nil, n == 0:
		return File{}, errors.New("it is damaged or half written (it ends early, or its checksum is wrong)")
	case err != nil:
		return File{}, fmt.Errorf("it is damaged (line %d is not in the format)", n)
	}
	return d.File, nil
}

var errFormat = errors.New("not in the format")

type decoder struct {
	File
	thread *thread
}

func (d *decoder) header(data []byte) error {
	if version := gjson.GetBytes(data, "v").Int(); version > Version {
		return fmt.Errorf("%w, in format %d; upgrade this one", errNewer, version)
	}
	if json.Unmarshal(data, &d.Header) != nil || d.Version != Version || state.Name(d.Machine) != d.Machine {
		return errFormat
	}
	d.Name = text.Name(d.Name)
	return nil
}

func (d *decoder) line(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return d.request(data)
	}
	var l line
	switch err := json.Unmarshal(data, &l); {
	case err != nil:
		return err
	case l.Account != nil && isAccountKey(l.Account.Key):
		d.Accounts = append(d.Accounts, Account{Key: l.Account.Key, Name: text.Name(l.Account.Name)})
	case l.Reading != nil && d.Accounts != nil:
		r := usage.Reading{Key: l.Reading.Key, Used: l.Reading.Used, ResetsAt: l.Reading.ResetsAt, At: l.Reading.At, Source: l.Reading.Source, Absent: l.Reading.Absent}
		if !shareable(r) {
			return errFormat
		}
		last := &d.Accounts[len(d.Accounts)-1]
		last.Readings = append(last.Readings, r)
	case l.Thread != nil && slices.ContainsFunc(d.Accounts, func(a Account) bool { return a.Key == l.Thread.Account }):
		d.thread = new(l.Thread.clean())
	default:
		return errFormat
	}
	return nil
}

// request reads its line without package json, which would take most of a merge's time.
func (d *decoder) request(data []byte) error {
	rest, closed := bytes.CutSuffix(bytes.TrimSpace(data[1:]), []byte("]"))
	if !closed || d.thread == nil {
		return errFormat
	}
	d.Requests = append(d.Requests, ledger.Record{Thread: ledger.Thread(*d.thread)})
	for _, column := range columns(&d.Requests[len(d.Requests)-1]) {
		var number []byte
		number, rest, _ = bytes.Cut(rest, []byte(","))
		n, err := strconv.ParseInt(string(bytes.TrimSpace(number)), 10, 64)
		if err != nil {
			return err
		}
		*column = n
	}
	if len(rest) > 0 {
		return errFormat
	}
	return nil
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
	return len(key) == len(state.Hash("")) && strings.Trim(key, "0123456789abcdef") == ""
}

// shareable reports whether a reading is one that glidepath could have taken.
func shareable(r usage.Reading) bool {
	isWord := func(s string) bool {
		return len(s) <= 40 && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
	}
	return (r.Key == usage.FiveHour || r.Key == usage.SevenDay || r.Key.IsCap()) && isWord(string(r.Key)) && isWord(string(r.Source)) &&
		r.Used >= 0 && r.Used <= 1000 && r.At.Unix() >= 0 && r.At.UTC().Year() < 9999 &&
		(r.ResetsAt.IsZero() || r.ResetsAt.Sub(r.At).Abs() <= 2*usage.SevenDay.Length())
}
