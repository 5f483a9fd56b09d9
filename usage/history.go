package usage

import (
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/state"
)

// History calls each for every change of a figure, in the order they were
// stored, and returns an offset. Given that, a later call goes on from there.
// Readings from other machines come late and can come twice, so to replay the
// past use Readings.
func (s *Store) History(offset int64, each func(Reading)) (int64, error) {
	if _, p, _ := s.loadAll(s.env.Now()); len(p.changes) > 0 {
		_, err := s.update(lockTimeout, func(*stored) []Reading { return nil })
		state.LogFault(s.env, "store", err)
	}
	return state.ScanWith(s.Dir().History(), offset, unmarshalReading, each)
}

// unmarshalReading reads a line of the history into a *Reading. With json.Unmarshal,
// a month of history took a tenth of the first report's time.
func unmarshalReading(line []byte, target any) (err error) {
	if !gjson.ValidBytes(line) {
		return state.ErrDamaged
	}
	r := target.(*Reading)
	gjson.ParseBytes(line).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "key":
			r.Key = Key(value.Str)
		case "used":
			r.Used = value.Num
			if value.Type != gjson.Number || math.IsInf(r.Used, 0) {
				err = state.ErrDamaged
			}
		case "resets_at":
			err = r.ResetsAt.UnmarshalJSON([]byte(value.Raw))
		case "at":
			err = r.At.UnmarshalJSON([]byte(value.Raw))
		case "source":
			r.Source = Source(value.Str)
		case "absent":
			r.Absent = value.Bool()
		case "machine":
			r.Machine = value.Str
		case "second_account":
			r.SecondAccount = value.Bool()
		}
		return err == nil
	})
	return err
}

// Readings returns the whole history in time order, with each reading once.
func (s *Store) Readings() ([]Reading, error) {
	var all []Reading
	_, err := s.History(0, func(r Reading) { all = append(all, r) })
	markSecondAccounts(all)
	redate(all)
	slices.SortStableFunc(all, func(a, b Reading) int { return a.At.Compare(b.At) })
	const lookBack = 64 // a repeat that is further off than this does no harm
	var unique []Reading
	sameTime := 0 // where the readings of the present time begin in unique
	for i, r := range all {
		if i > 0 && !r.At.Equal(all[i-1].At) {
			sameTime = len(unique)
		}
		if !slices.ContainsFunc(unique[max(sameTime, len(unique)-lookBack):], func(kept Reading) bool { return kept.SameWindow(r) && kept.Used == r.Used }) {
			unique = append(unique, r)
		}
	}
	return unique, err
}

// markSecondAccounts passes the mark of a second account on to the readings of
// its window that were stored before that was known.
func markSecondAccounts(stored []Reading) {
	type window struct {
		key    Key
		resets int64
	}
	// A reset time jitters around a 10-minute mark.
	windowOf := func(r Reading) window { return window{r.Key, r.ResetsAt.Round(10 * time.Minute).Unix()} }
	marked := map[window]bool{}
	for i, r := range slices.Backward(stored) {
		if r.SecondAccount {
			marked[windowOf(r)] = true
		}
		stored[i].SecondAccount = marked[windowOf(r)]
	}
}

// redate mends the times of readings that were taken while the clock was ahead.
// This machine stores a limit's readings in the order they came, so a lower
// figure that is dated after its successor gets the successor's time.
func redate(stored []Reading) {
	next := map[Key]Reading{}
	for i, r := range slices.Backward(stored) {
		if r.Machine != "" || r.SecondAccount {
			continue
		}
		if after := next[r.Key]; r.SameWindow(after) && r.Used < after.Used && r.At.Sub(after.At) > clockSlack {
			stored[i].At = after.At
		}
		next[r.Key] = stored[i]
	}
}

// Window is one window of one limit, as the history has it.
type Window struct {
	// Reading is the window's last.
	Reading
	// RanOutAt is the time of its first reading of 100 or more, or zero.
	RanOutAt time.Time
}

// Windows is a list of windows in the order they first appeared.
type Windows []Window

// Add counts in the next reading, and returns the index of its window, or -1
// for a reading that belongs to none.
func (w *Windows) Add(r Reading) int {
	if r.Absent || r.ResetsAt.IsZero() {
		return -1
	}
	// Enough to reach the start of a week across its 5-hour windows and caps.
	const recent = 200
	first := max(len(*w)-recent, 0)
	i := len(*w)
	for j, window := range slices.Backward((*w)[first:]) {
		if window.SameWindow(r) {
			i = first + j
			break
		}
	}
	if i == len(*w) {
		*w = append(*w, Window{})
	}
	window := &(*w)[i]
	window.Reading = r
	if r.Used >= 100 && window.RanOutAt.IsZero() {
		window.RanOutAt = r.At
	}
	return i
}
