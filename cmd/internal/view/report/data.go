package report

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/text"
)

// jsonVersion is that of both documents. Keys may be added, never changed.
const jsonVersion = 1

type rowData struct {
	Key        string   `json:"key"`
	Project    string   `json:"project,omitempty"`
	Requests   int64    `json:"requests"`
	Input      int64    `json:"input"`
	Output     int64    `json:"output"`
	CacheWrite int64    `json:"cache_write"`
	CacheRead  int64    `json:"cache_read"`
	Cost       *float64 `json:"cost_usd"`
	Points     *float64 `json:"points"`
	Unpriced   int64    `json:"unpriced_requests"`
	Unmetered  int64    `json:"unmetered_requests"`
}

func dataOf(r ledger.Row) rowData {
	return rowData{
		r.Key, r.Project, r.Requests, r.Input, r.Output, r.CacheWrite, r.CacheRead,
		figure(r.Cost, r.HasCost()), figure(r.Points, r.HasPoints()), r.Unpriced, r.Unmetered,
	}
}

// figure drops the noise of floating point, and keeps the price of one token.
func figure(value float64, known bool) *float64 {
	if !known {
		return nil
	}
	return new(math.Round(value*1e9) / 1e9)
}

// stamp returns a time as programs get it, or nil for the zero time.
func stamp(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339))
}

func reportJSON(q ledger.Query, table ledger.Table) any {
	rows := make([]rowData, len(table.Rows))
	for i, row := range table.Rows {
		rows[i] = dataOf(row)
	}
	return struct {
		Version int       `json:"version"`
		By      ledger.By `json:"by"`
		Limit   string    `json:"limit"`
		Since   *string   `json:"since"`
		Until   *string   `json:"until"`
		Rows    []rowData `json:"rows"`
		Total   rowData   `json:"total"`
	}{jsonVersion, q.By, string(q.Limit), stamp(q.Since), stamp(q.Until), rows, dataOf(table.Total)}
}

func writeJSON(out io.Writer, document any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func reportCSV(out io.Writer, table ledger.Table) error {
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	records := [][]string{{"key", "requests", "input", "output", "cache_write", "cache_read", "cost_usd", "points"}}
	for _, row := range table.Rows {
		r := dataOf(row)
		records = append(records, []string{
			inert(r.Key), whole(r.Requests), whole(r.Input), whole(r.Output), whole(r.CacheWrite), whole(r.CacheRead), decimal(r.Cost), decimal(r.Points),
		})
	}
	return csv.NewWriter(out).WriteAll(records)
}

func decimal(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', -1, 64)
}

// inert makes outside text a cell that no spreadsheet takes for a formula.
func inert(cell string) string {
	cell = text.Clean(cell)
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0 {
		return "'" + cell
	}
	return cell
}
