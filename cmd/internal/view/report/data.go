package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/cmd/internal/view/scope"
	"github.com/glidepath/glidepath/internal/text"
)

type rowData struct {
	Key        string   `json:"key"`
	Project    string   `json:"project,omitempty"`
	Title      string   `json:"title,omitempty"`
	AccountKey string   `json:"account_key,omitempty"`
	Requests   int64    `json:"requests"`
	Input      int64    `json:"input"`
	Output     int64    `json:"output"`
	CacheWrite int64    `json:"cache_write"`
	CacheRead  int64    `json:"cache_read"`
	Cost       *float64 `json:"cost_usd"`
	Points     *float64 `json:"points"`
	Guessed    float64  `json:"guessed_points"`
	Unpriced   int64    `json:"unpriced_requests"`
	Unmetered  int64    `json:"unmetered_requests"`
}

func dataOf(r ledger.Row) rowData {
	return rowData{
		Key: r.Key, Project: r.Project,
		Requests: r.Requests, Input: r.Input, Output: r.Output, CacheWrite: r.CacheWrite, CacheRead: r.CacheRead,
		Cost: page.Figure(r.Cost, r.HasCost()), Points: page.Figure(r.Points, r.HasPoints()), Guessed: *page.Figure(r.Guessed, true),
		Unpriced: r.Unpriced, Unmetered: r.Unmetered,
	}
}

func (v view) rowsData() []rowData {
	rows := make([]rowData, len(v.Rows))
	for i, row := range v.Rows {
		rows[i] = dataOf(row)
		if v.By == ledger.ByAccount {
			rows[i].Key, rows[i].AccountKey = v.AccountName(row.Key), row.Key
		}
	}
	return rows
}

func (v view) json() any {
	rows := v.rowsData()
	if v.By == ledger.BySession {
		for i := range rows {
			rows[i].Title = v.Title(rows[i].Key)
		}
	}
	return struct {
		Version int       `json:"version"`
		By      ledger.By `json:"by"`
		scope.Data
		Rows  []rowData `json:"rows"`
		Total rowData   `json:"total"`
	}{page.JSONVersion, v.By, v.Data(), rows, dataOf(v.Total)}
}

func (v view) csv(out io.Writer) error {
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	records := [][]string{{"key", "requests", "input", "output", "cache_write", "cache_read", "cost_usd", "points", "guessed_points"}}
	for _, r := range v.rowsData() {
		records = append(records, []string{
			inert(r.Key), whole(r.Requests), whole(r.Input), whole(r.Output), whole(r.CacheWrite), whole(r.CacheRead),
			decimal(r.Cost), decimal(r.Points), decimal(&r.Guessed),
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
