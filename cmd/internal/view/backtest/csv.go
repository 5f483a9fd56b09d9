package backtest

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/limitname"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

const maxFile = 100 << 20 // bytes

// The two ways to read a date like 2/3/2026.
const (
	dayFirst   = "2/1/"
	monthFirst = "1/2/"
)

// ReadCSV reads readings from a file with the columns at, limit, used and
// resets_at, also as a spreadsheet saves it. Times that name no zone are in zone.
func ReadCSV(name string, in io.Reader, zone *time.Location) ([]usage.Reading, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxFile+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFile {
		return nil, host.Hint(fmt.Errorf("%s is over 100 MB", name), "replay a shorter span")
	}
	data = text.Decode(data)
	if !bytes.Contains(data, []byte("\n")) { // a spreadsheet's "CSV (Macintosh)"
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	readings, err := parse(name, data, &clock{zone: zone, slashed: monthFirst})
	if bytes.Contains(data, []byte("/")) {
		switch other, otherErr := parse(name, data, &clock{zone: zone, slashed: dayFirst}); {
		case err != nil && otherErr == nil:
			return other, nil
		case err == nil && otherErr == nil && !slices.Equal(readings, other):
			return nil, host.Hint(fmt.Errorf("%s: its dates can be read day first or month first", name), "write them like 2026-12-25 14:20")
		}
	}
	return readings, host.Hint(err, "`glidepath history --format csv` shows the form: at,limit,used,resets_at")
}

func parse(name string, data []byte, times *clock) ([]usage.Reading, error) {
	rows := csv.NewReader(bytes.NewReader(data))
	rows.FieldsPerRecord, rows.ReuseRecord = -1, true
	if i := bytes.IndexAny(data, ",;\t|"); i >= 0 {
		rows.Comma = rune(data[i])
	}
	var readings []usage.Reading
	var columns []int
	for {
		row, err := rows.Read()
		switch {
		case errors.Is(err, io.EOF) && columns == nil:
			return nil, fmt.Errorf("%s is empty", name)
		case errors.Is(err, io.EOF):
			return readings, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for i, cell := range row {
			row[i] = strings.TrimSpace(cell)
		}
		switch all := strings.Join(row, ""); {
		case all == "", all == "sep=": // the second is a spreadsheet's note of its separator
		case columns == nil:
			columns, err = header(row)
		default:
			var r usage.Reading
			r, err = record(row, columns, times)
			readings = append(readings, r)
		}
		if err != nil {
			number, _ := rows.FieldPos(0)
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
}

// plain spells a name as keys are spelled.
func plain(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), " ", "_"), "-", "_")
}

func header(row []string) ([]int, error) {
	var columns []int
	for _, name := range []string{"at", "limit", "used", "resets_at"} {
		i := slices.IndexFunc(row, func(cell string) bool { return plain(cell) == name })
		if i < 0 {
			return nil, fmt.Errorf("the header has no column %q; it must be the first row", name)
		}
		columns = append(columns, i)
	}
	return columns, nil
}

func record(row []string, columns []int, times *clock) (r usage.Reading, err error) {
	if slices.Max(columns) >= len(row) {
		return r, fmt.Errorf("the row has %s, want %d", text.Count(len(row), "cell"), slices.Max(columns)+1)
	}
	at, limit, used, resetsAt := row[columns[0]], row[columns[1]], row[columns[2]], row[columns[3]]
	key, known := limitname.Parse(limit)
	if !known {
		return r, fmt.Errorf("limit is %.40q, want %s", limit, limitname.Choices)
	}
	r.Key = usage.Key(key)
	r.Used, err = strconv.ParseFloat(strings.Replace(strings.TrimRight(used, "% "), ",", ".", 1), 64)
	if inRange := r.Used >= 0 && r.Used <= 1000; err != nil || !inRange {
		return r, fmt.Errorf("used is %.40q, want a percentage", used)
	}
	r.At, err = times.parse("at", at)
	if err == nil && resetsAt != "" {
		r.ResetsAt, err = times.parse("resets_at", resetsAt)
	}
	return r, err
}

// A clock reads the times of one file.
type clock struct {
	zone    *time.Location
	slashed string
	layouts []string // the last one that worked comes first
}

func (c *clock) parse(column, value string) (time.Time, error) {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil && seconds > 1e9 {
		return time.Unix(int64(seconds), 0).UTC(), nil
	}
	if c.layouts == nil {
		for _, date := range []string{"2006-1-2T", "2006-1-2 ", "2006/1/2 ", "2.1.2006 ", c.slashed + "2006 ", c.slashed + "06 "} {
			for _, hour := range []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM"} {
				for _, zone := range []string{"Z07:00", "", "Z0700", " Z07:00", " Z0700"} {
					c.layouts = append(c.layouts, date+hour+zone)
				}
			}
		}
	}
	spelled := strings.Replace(strings.ToUpper(value), " UTC", "Z", 1)
	for i, layout := range c.layouts {
		if t, err := time.ParseInLocation(layout, spelled, c.zone); err == nil {
			c.layouts[0], c.layouts[i] = layout, c.layouts[0]
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%s is %.40q, want a time like 2026-12-25T14:20:00Z", column, value)
}
