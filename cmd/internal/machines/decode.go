package machines

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// decode reads a whole file or nothing of it. No error quotes the file.
func decode(r io.Reader) (File, error) {
	unpacked, err := gzip.NewReader(io.LimitReader(r, maxSize))
	if err != nil {
		return File{}, errors.New("it is damaged or half written (not a gzip file)")
	}
	limited := &io.LimitedReader{R: unpacked, N: maxSize + 1}
	rows := bufio.NewScanner(limited)
	rows.Buffer(nil, maxRow)
	var d decoder
	n := 0
	for err == nil && rows.Scan() {
		n++
		if n == 1 {
			err = d.header(rows.Bytes())
		} else {
			err = d.row(rows.Bytes())
		}
		if n > maxRows || len(d.Accounts) > maxAccounts {
			err = errTooLarge
		}
	}
	switch {
	case errors.Is(err, errNewer):
		return File{}, err
	case errors.Is(err, errTooLarge), limited.N == 0:
		return File{}, errTooLarge
	case errors.Is(rows.Err(), bufio.ErrTooLong):
		return File{}, errors.New("it has a row past the limit of 64 KB")
	case rows.Err() != nil, n == 0:
		return File{}, errors.New("it is damaged or half written (it ends early, or its checksum is wrong)")
	case err != nil:
		return File{}, fmt.Errorf("it is damaged (row %d is not in the format)", n)
	}
	return d.File, nil
}

var errFormat = errors.New("not in the format")

type decoder struct {
	File
	thread *thread
}

func (d *decoder) header(data []byte) error {
	version := gjson.GetBytes(data, "v").Int()
	if version > int64(format.Version()) {
		return fmt.Errorf("%w, in format %d; upgrade this one", errNewer, version)
	}
	d.neverWithdraws = !gjson.GetBytes(data, "revision").Exists()
	data, err := format.Migrate(data, int(version))
	if err != nil || json.Unmarshal(data, &d.Header) != nil || state.Name(d.Machine) != d.Machine {
		return errFormat
	}
	d.Name = text.Name(d.Name)
	return nil
}

func (d *decoder) row(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return d.request(data)
	}
	var l row
	switch err := json.Unmarshal(data, &l); {
	case err != nil:
		return err
	case l.Account != nil && isAccountKey(l.Account.Key):
		d.Accounts = append(d.Accounts, Account{Key: l.Account.Key, Name: text.Name(l.Account.Name)})
	case l.Reading != nil && d.Accounts != nil:
		r := usage.Reading{Key: l.Reading.Key, Used: l.Reading.Used, ResetsAt: l.Reading.ResetsAt, At: l.Reading.At, Source: l.Reading.Source, Absent: l.Reading.Absent}
		r.SecondAccount = l.Reading.SecondAccount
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

// request reads its row without package json, which would take most of a merge's time.
func (d *decoder) request(data []byte) error {
	rest, closed := bytes.CutSuffix(bytes.TrimSpace(data[1:]), []byte("]"))
	if !closed || d.thread == nil {
		return errFormat
	}
	d.Requests = append(d.Requests, ledger.Record{Revision: d.Revision, Thread: ledger.Thread(*d.thread)})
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
