package ledger

import (
	"cmp"
	"time"

	"github.com/glidepath/glidepath/usage"
)

// By is what a table's rows stand for.
type By string

// The groupings. A row's key is, in this order: a local date; the date of a
// Monday; a month like 2026-12; a window's reset in RFC 3339; a folder; a session
// id; a model id; "main" or an agent's type; a machine's name; an account's key.
// Only ByAccount covers accounts other than the ledger's own. Each of its rows is
// in points of that account's limit, and includes what was used elsewhere.
const (
	ByDay     By = "day"
	ByWeek    By = "week"
	ByMonth   By = "month"
	ByWindow  By = "window"
	ByProject By = "project"
	BySession By = "session"
	ByModel   By = "model"
	ByAgent   By = "agent"
	ByMachine By = "machine"
	ByAccount By = "account"
)

// IsTime reports whether the rows are stretches of time.
func (b By) IsTime() bool { return b == ByDay || b == ByWeek || b == ByMonth || b == ByWindow }

// The keys of two special rows.
const (
	// Elsewhere has the points that no known request explains: chat, or another machine.
	Elsewhere = "elsewhere"
	// Unknown has the requests with no project or model, or in no window that was seen.
	Unknown = "unknown"
)

// Query asks where the points of a limit went.
type Query struct {
	By    By
	Limit usage.Key
	// Requests count from Since on, and before Until. Zero leaves that end open.
	Since, Until time.Time
	// Project and Session, if set, are the key of the one project or session to count.
	Project, Session string
}

// Table is the answer to a Query.
type Table struct {
	// Rows are in order of time, or else the largest Share first. Elsewhere is last.
	Rows  []Row
	Total Row
	// Before is the account's first reading of the limit, if that is in the range.
	// The points that it shows are in the rows only as a guess.
	Before usage.Reading
	// Learned is set if rises were shared by a learned rate, and not by the one that is built in.
	Learned bool
	// UnpricedModels are those that a price is missing for, sorted.
	UnpricedModels []string
}

// Metered reports whether points tell the story: most requests have them, if only as a guess.
func (t Table) Metered() bool {
	return t.Total.AllPoints() > 0 && 2*t.Total.WithoutPoints() <= t.Total.Requests
}

// Share returns a row's part of the total in percent: of the points if the table
// is Metered, else of the list price.
func (t Table) Share(r Row) float64 {
	if t.Metered() {
		return 100 * r.AllPoints() / t.Total.AllPoints()
	}
	return 100 * r.Weight / max(t.Total.Weight, 1e-12)
}

// larger orders rows by their share, the largest first.
func (t Table) larger(a, b Row) int {
	return cmp.Or(cmp.Compare(t.Share(b), t.Share(a)), cmp.Compare(b.Weight, a.Weight))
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
	// Guessed is the share of the first reading that goes to GuessedRequests,
	// which are those of the Unmetered that came before it in its window.
	Guessed         float64
	GuessedRequests int64
	// Free requests take no points: they are billed another way, or their model is not Claude.
	Free int64
}

// AllPoints returns the points, the guessed ones included.
func (r Row) AllPoints() float64 { return r.Points + r.Guessed }

// WithoutPoints returns how many requests have no points, not even as a guess.
func (r Row) WithoutPoints() int64 { return r.Unmetered - r.GuessedRequests }

// HasAnyPoints reports whether AllPoints says anything. If not it is unknown, not zero.
func (r Row) HasAnyPoints() bool { return r.HasPoints() || r.GuessedRequests > 0 }

// HasCost reports whether Cost says anything. If not it is unknown, not zero.
func (r Row) HasCost() bool { return r.Unpriced < r.Requests || r.Requests == 0 && r.Points == 0 }

// HasPoints reports whether Points says anything. If not it is unknown, not zero.
func (r Row) HasPoints() bool { return r.Unmetered < r.Requests || r.Points > 0 }

func (r *Row) add(other *Row) {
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
	r.Guessed += other.Guessed
	r.GuessedRequests += other.GuessedRequests
	r.Free += other.Free
}
