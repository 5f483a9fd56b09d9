package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// lost fills the parts of a log under repair that no intact row covers yet.
const lost = 0

func isBlank(data []byte) bool { return len(bytes.TrimLeft(data, " \r\n")) == 0 }

// isIntact reports whether a row's checksum is right or, if it has none, whether it is in the format.
func isIntact(row []byte) bool {
	if has, right := checkSum(row); has {
		return right
	}
	return json.Valid(row) && gjson.GetBytes(row, "v").Int() >= 1
}

// intactRows yields the intact rows of a log by their offsets, each with its newline.
// The spaces before a row, which stand for rows that were lost, are yielded by themselves.
func intactRows(data []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		offset := 0
		for raw := range bytes.Lines(data) {
			if rest, marked := bytes.CutPrefix(raw, []byte("\ufeff")); marked { // An editor's byte order mark is no lost row.
				raw = append([]byte("   "), rest...)
			}
			blank := len(raw) - len(bytes.TrimLeft(raw, " \r\n"))
			if blank > 0 && !yield(offset, raw[:blank]) {
				return
			}
			// Damage that took a newline has joined the next row to it.
			start := max(bytes.LastIndex(raw, []byte(`{"v":`)), blank)
			if row := raw[start:]; bytes.HasSuffix(row, []byte{'\n'}) && isIntact(row) && !yield(offset+start, row) {
				return
			}
			offset += len(raw)
		}
	}
}

// rebuild makes one log of the intact rows of a log and its copy. Those of the copy keep
// their offsets, and so do the log's until one does not fit. Spaces take the place of what
// both have lost, which leaves each row valid JSON for other programs.
func rebuild(file File, log, copied []byte, now time.Time) ([]byte, []Gap, error) {
	// A row that both files have with a newer version is no damage, whatever its checksum.
	if err := checkVersion(file, slices.Concat(copied, []byte{'\n'}, log)); err != nil {
		return nil, nil, err
	}
	r := rebuilder{whole: make([]byte, len(copied), max(len(copied), len(log))), inCopy: map[string]bool{}}
	var lastCopied []byte
	for offset, row := range intactRows(copied) {
		copy(r.whole[offset:], row)
		if !isBlank(row) {
			lastCopied = bytes.TrimSpace(row)
			r.inCopy[string(lastCopied)] = true
		}
	}

	cut := Gap{timeOf(lastCopied), now}
	var appended []byte
	for offset, row := range intactRows(log) {
		if r.place(offset, row) || r.inCopy[string(bytes.TrimSpace(row))] {
			continue
		}
		if err := checkVersion(file, row); err != nil {
			return nil, nil, err
		}
		// The row was written after the log was cut. Without a checksum it can also be a damaged old one.
		if hasSum, _ := checkSum(row); hasSum || offset >= len(copied) {
			if appended == nil {
				cut.To = timeOf(row)
			}
			appended = append(appended, row...)
		}
	}
	if !r.shifted {
		r.grow(len(log))
	}
	whole := slices.Concat(r.whole, appended)
	gaps := blankOut(whole, now)
	if (r.shifted || len(log) < len(copied)) && !bytes.Contains(log, lastCopied) {
		gaps = append(gaps, cut) // Rows that had yet to be copied may be gone.
	}
	return whole, gaps, checkVersion(file, whole)
}

// A rebuilder adds a log's rows to those of its copy.
type rebuilder struct {
	whole  []byte
	inCopy map[string]bool
	// shifted is set once a row of the log was at the offset of another row of the copy.
	shifted bool
}

func (r *rebuilder) grow(length int) {
	r.whole = append(r.whole, make([]byte, max(length-len(r.whole), 0))...)
}

// place settles a row at its own offset, and reports whether it could.
func (r *rebuilder) place(offset int, row []byte) bool {
	end := offset + len(row)
	there := r.whole[min(offset, len(r.whole)):min(end, len(r.whole))]
	hasSum, _ := checkSum(row)
	switch {
	case bytes.Equal(there, row):
	case !r.shifted && bytes.Count(there, []byte{lost}) == len(there):
		r.grow(end)
		copy(r.whole[offset:], row)
	case isBlank(row):
	case len(there) == len(row) && isBlank(there) && !hasSum: // A repair that was killed has dropped it.
	case differBySlip(there, row):
		if copyHasSum, _ := checkSum(there); hasSum {
			copy(there, row)
		} else if !copyHasSum {
			clear(there) // Nothing says which of the two is right.
		}
	default:
		r.shifted = true
		return false
	}
	return true
}

// differBySlip reports whether two rows are the same but for a flipped bit or two.
func differBySlip(a, b []byte) bool {
	if len(a) != len(b) {
		return false
	}
	different := 0
	for i := range a {
		if a[i] != b[i] {
			different++
		}
	}
	return different <= 2
}

// blankOut fills what is lost with spaces, and returns the times between the rows around it.
func blankOut(whole []byte, now time.Time) (gaps []Gap) {
	var last []byte
	for raw := range bytes.Lines(whole) {
		damaged := bytes.IndexByte(raw, lost) >= 0
		if damaged {
			copy(raw, bytes.ReplaceAll(raw, []byte{lost}, []byte{' '}))
			gaps = append(gaps, Gap{timeOf(last), cmp.Or(timeOf(raw), now)})
		}
		if !isBlank(raw) {
			last = raw
		}
	}
	return gaps
}

// timeOf returns the time under a row's key "at", or zero.
func timeOf(row []byte) time.Time { return gjson.GetBytes(row, "at").Time().UTC() }
