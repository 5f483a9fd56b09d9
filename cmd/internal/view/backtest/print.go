package backtest

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// A mean of nothing is unknown, not zero.
type mean struct {
	sum   float64
	count int
}

func (m *mean) add(value float64) { m.sum, m.count = m.sum+value, m.count+1 }

func (m *mean) addShare(hit bool) {
	m.count++
	if hit {
		m.sum += 100
	}
}

func (m mean) format(unit, unknown string) string {
	if m.count == 0 {
		return unknown
	}
	return strconv.FormatFloat(m.sum/float64(m.count), 'f', 1, 64) + unit
}

func (m mean) MarshalJSON() ([]byte, error) { return []byte(m.format("", "null")), nil }

// WriteJSON prints the result for a program.
func (r *Result) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(text.JSONWriter(w))
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// WriteTable prints the result for a person.
func (r *Result) WriteTable(w io.Writer) error {
	if r.Pace.FiveHour.Windows+r.Pace.SevenDay.Windows == 0 {
		_, err := fmt.Fprintln(w, "No readings to replay yet. They collect while glidepath is installed.")
		return err
	}
	keys := []usage.Key{usage.FiveHour, usage.SevenDay}
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "limit\tpolicy\twindows\tran out\twarned\tstanding\tnuisance")
	for _, key := range keys {
		row := func(policy string, s *score) {
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%s\t%s\t%s\n", key.Label(), policy, s.Windows, s.RanOut,
				s.Warned.format("%", "-"), s.Standing.format("%", "-"), s.Nuisance.format("%", "-"))
		}
		row("pace", r.Pace.of(key))
		row("fixed", r.Fixed.of(key))
	}
	fmt.Fprint(table, `
warned:   run-outs that were orange or red at least 30 minutes before (week: 6 hours)
standing: run-outs that still were at the last reading before that time
nuisance: readings that were orange or red, in windows that never ran out

Mean error of the use at the reset, in points:
limit`, "\tforecast\tstraight line\n")
	for _, key := range keys {
		e := r.Error.of(key)
		fmt.Fprintf(table, "%s\t%s\t%s\n", key.Label(), e.Forecast.format("", "-"), e.Linear.format("", "-"))
	}
	return table.Flush()
}
