package ledger

import (
	"time"

	"github.com/glidepath/glidepath/usage"
)

// By is what a table's rows stand for.
type By string

// The groupings. A row's key is, in this order: a local date; the date of a
// Monday; a month like 2026-12; a window's reset in RFC 3339; a folder; a session
// id; a model id; "main" or an agent's type.
const (
	ByDay     By = "day"
	ByWeek    By = "week"
	ByMonth   By = "month"
	ByWindow  By = "window"
	ByProject By = "project"
	BySession By = "session"
	ByModel   By = "model"
	ByAgent   By = "agent"

	byThread By = "thread"
)

// IsTime reports whether the rows are stretches of time.
func (b By) IsTime() bool { return b == ByDay || b == ByWeek || b == ByMonth || b == ByWindow }

// The keys of two special rows.
const (
	// Elsewhere has the rises that no local request explains: chat, or another machine.
	Elsewhere = "elsewhere"
	// Unknown has the requests with no project or model, or in no window that was seen.
	Unknown = "unknown"
)

// Query asks where the points of a limit went.
type Query struct {
	By    By
	Limit usage.Key // FiveHour or SevenDay
	// Requests count from Since on, and before Until. Zero leaves that end open.
	Since, Until time.Time
}

// Table is the answer to a Query.
type Table struct {
	// Rows are in order of time, or else the largest Share first. Elsewhere is last.
	Rows  []Row
	Total Row
	// Before is the account's first reading of the limit, if that is in the range.
	// No row has the points that it shows.
	Before usage.Reading
	// UnpricedModels are those that a price is missing for, sorted.
	UnpricedModels []string
}

// Metered reports whether points tell the story: most requests were made while
// there were readings.
func (t Table) Metered() bool { return t.Total.Points > 0 && 2*t.Total.Unmetered <= t.Total.Requests }

// Share returns a row's part of the total in percent: of the points if the table
// is Metered, else of the list price.
func (t Table) Share(r Row) float64 {
	if t.Metered() {
		return 100 * r.Points / t.Total.Points
	}
	return 100 * r.Weight / max(t.Total.Weight, 1e-12)
}

// Row is the sum of some requests.
type Row struct {
	Key string
	// Project is the folder of a session's row.
	Project string
	// First and Last are the times of the row's requests. Total and Elsewhere have none.
	First, Last time.Time

	Requests, Input, Output, CacheWrite, CacheRead int64
	// Cost is the list price, in US dollars, of all but the Unpriced requests.
	Cost     float64
	Unpriced int64
	// Weight is Cost with a stand-in price for those.
	Weight float64
	// Points is the estimated share of the limit of all but the Unmetered
	// requests, which were made while there were no readings.
	Points    float64
	Unmetered int64
}

// HasCost reports whether Cost says anything. If not it is unknown, not zero.
func (r Row) HasCost() bool { return r.Unpriced < r.Requests || r.Requests == 0 && r.Points == 0 }

// HasPoints reports whether Points says anything. If not it is unknown, not zero.
func (r Row) HasPoints() bool { return r.Unmetered < r.Requests || r.Points > 0 }

func (r *Row) add(other Row) {
	r.Requests += other.Requests
	r.Input += other.Input
	r.Output += other.Output
	r.CacheWrite += other.CacheWrite
	r.CacheRead += other.CacheRead
	r.Cost += other.Cost
	r.Unpriced += other.Unpriced
	r.Weight += other.Weight
	r.Points += other.Points
	r.Unmetered += other.Unmetered
}
