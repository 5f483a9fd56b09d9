package quota

import (
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/order"
	"github.com/glidepath/glidepath/internal/state"
)

// History calls each for every change of a figure, in the order they were
// stored, and returns an offset. Given that, a later call goes on from there.
// Readings from other machines come late and can come twice, so to replay the
// past use Readings. Damage is repaired first, and leaves every offset valid.
func (s *Store) History(offset int64, each func(Reading)) (int64, error) {
	if _, p, _ := s.loadAll(s.env.Now()); len(p.changes) > 0 {
		_, err := s.update(lockTimeout, func(*stored) []Reading { return nil })
		state.LogFault(s.env, "store", err)
	}
	intact, err := s.Dir().KeptHistory().Check(offset, s.env.Now())
	if err != nil { // The rows that are intact can be read all the same.
		intact = math.MaxInt64
		state.LogFault(s.env, "history", err)
	}
	return state.ScanPart(s.Dir().History(), offset, intact, unmarshalReading, each)
}

// unmarshalReading reads a row of the history into a *Reading. With json.Unmarshal,
// a month of history took a tenth of the first report's time.
func unmarshalReading(row []byte, target any) (err error) {
	if !gjson.ValidBytes(row) {
		return state.ErrDamaged
	}
	r := target.(*Reading)
	gjson.ParseBytes(row).ForEach(func(key, value gjson.Result) bool {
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

// Readings returns the whole history in time order, with each reading once. It
// is the one place that corrects earlier readings by what later ones have shown.
func (s *Store) Readings() ([]Reading, error) {
	var all []Reading
	_, err := s.History(0, func(r Reading) { all = append(all, r) })
	markSecondAccounts(all)
	redate(all)
	order.Stable(all, func(a, b Reading) int { return a.At.Compare(b.At) })
	const lookBack = 64 // a repeat that is further off than this does no harm
	var unique []Reading
	sameTime := 0 // where the readings of the present time begin in unique
	for i, r := range all {
		if i > 0 && !r.At.Equal(all[i-1].At) {
			sameTime = len(unique)
		}
		if !slices.ContainsFunc(unique[max(sameTime, len(unique)-lookBack):], func(kept Reading) bool {
			return kept.SameWindow(r) && kept.Used == r.Used && kept.SecondAccount == r.SecondAccount
		}) {
			unique = append(unique, r)
		}
	}
	return unique, err
}

// markSecondAccounts passes the mark of a second account on to the readings of
// its window that were stored before that was known. Another machine's mark says
// nothing about this machine's own readings.
func markSecondAccounts(stored []Reading) {
	type window struct {
		key    Key
		resets int64
	}
	markedHere, markedElsewhere := map[window]bool{}, map[window]bool{}
	for i, r := range slices.Backward(stored) {
		w := window{r.Key, r.ResetsAt.Round(10 * time.Minute).Unix()} // A reset time jitters around a 10-minute mark.
		switch {
		case r.SecondAccount && r.Machine == "":
			markedHere[w] = true
		case r.SecondAccount:
			markedElsewhere[w] = true
		}
		stored[i].SecondAccount = markedHere[w] || r.Machine != "" && markedElsewhere[w]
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
