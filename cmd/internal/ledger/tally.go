package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger/rate"
)

// A tally takes requests in order of time, gives each its points, and holds
// nothing but the sums of its rows.
type tally struct {
	*View
	Query
	since, until int64
	accounts     map[string]*account

	rows     rows
	unpriced map[string]bool
	// period is the row of the last request, good until periodEnd.
	period    *Row
	periodEnd int64
}

// account is one account's limit, and a tally's position in it.
type account struct {
	*rate.Timeline
	cursor  rate.Cursor
	weights *rate.Weights
}

// charged is a request with what its list price takes of the limit.
type charged struct {
	*request
	weights *rate.Weights
	// rise is nil if the limit was not watched at the time.
	rise *rate.Rise
	// counts is false for a request that takes nothing of the limit, and asked for one outside the query.
	counts, asked bool
	// factor is what the request's weight is multiplied by.
	factor float64
}

// weigh returns the weight of a price on a family, were the request to have it.
func (c *charged) weigh(family rate.Family, dollars rate.Dollars) float64 {
	return c.factor * c.weights.Of(family, &dollars)
}

// amount returns what the request, or a part of its price, comes to.
func (c *charged) amount(part rate.Dollars) Row {
	return c.amountOf(part.Sum(), c.weigh(c.family, part))
}

func (c *charged) amountOf(dollars, weight float64) Row {
	row := Row{Requests: 1, Weight: dollars}
	if c.priced {
		row.Cost = dollars
	} else {
		row.Unpriced = 1
	}
	if !c.counts {
		weight, row.Free = 0, 1
	}
	switch {
	case c.rise == nil:
		row.Unmetered = 1
	case c.rise.Guess:
		row.Guessed, row.Unmetered, row.GuessedRequests = weight*c.rise.PerWeight, 1, 1
	default:
		row.Points = weight * c.rise.PerWeight
	}
	return row
}

func (v *View) tally(q Query) *tally {
	t := &tally{View: v, Query: q, until: endOfTime, accounts: map[string]*account{}, rows: rows{}, unpriced: map[string]bool{}}
	if !q.Since.IsZero() {
		t.since = q.Since.UnixMilli()
	}
	if !q.Until.IsZero() {
		t.until = q.Until.UnixMilli()
	}
	keys := []string{v.ledger.store.Account.Key}
	if q.By == ByAccount {
		keys = v.db.texts("SELECT account FROM thread_details UNION SELECT account FROM readings")
	}
	for key, timeline := range v.shared(keys, q.Limit, t.since, t.until) {
		t.accounts[key] = &account{timeline, timeline.Rises, v.weights[key]}
	}
	return t
}

// each calls do for the accounts' requests from a time up to the end of the range.
func (t *tally) each(from int64, do func(*charged)) {
	var c charged
	t.requests(from, t.until, func(r *request) {
		a := t.accounts[r.account]
		if a == nil {
			return
		}
		c = charged{request: r, weights: a.weights, rise: a.cursor.At(r.at), counts: r.takes(t.Limit), factor: 1}
		if r.isHeadlessOn(t.Limit) {
			c.factor = a.weights.Headless
		}
		c.asked = r.at >= t.since && r.at < t.until && (t.Project == "" || t.Project == r.project) && (t.Session == "" || t.Session == r.session)
		do(&c)
	})
}

// add counts a request into its row, if the query asks for it.
func (t *tally) add(c *charged) {
	if !c.asked {
		return
	}
	amount := c.amountOf(c.dollars.Sum(), c.weigh(c.family, c.weighed()))
	amount.Input, amount.Output, amount.CacheRead = c.tokens[input], c.tokens[output], c.tokens[cacheRead]
	amount.CacheWrite = c.tokens[cacheWrite5m] + c.tokens[cacheWrite1h]
	t.rowOf(c).addAt(c, &amount)
	if !c.priced {
		t.unpriced[c.model] = true
	}
}

func (t *tally) rowOf(c *charged) *Row {
	switch t.By {
	case ByProject:
		return t.rows.get(c.project)
	case BySession:
		return t.rows.ofSession(c)
	case ByModel:
		return t.rows.get(c.model)
	case ByAgent:
		return t.rows.get(cmp.Or(c.agent, "main"))
	case ByMachine:
		return t.rows.get(cmp.Or(c.machine, t.ledger.machine))
	case ByAccount:
		return t.rows.get(c.account)
	}
	if c.at >= t.periodEnd {
		var key string
		key, t.periodEnd = t.periodAt(c)
		t.period = t.rows.get(key)
	}
	return t.period
}

// periodAt returns the key of a request's row, and a later time before which it stays the same.
func (t *tally) periodAt(c *charged) (key string, end int64) {
	if t.By == ByWindow {
		if window, found := t.accounts[c.account].Window(c.at); found {
			return window.ResetsAt.Round(time.Minute).UTC().Format(time.RFC3339), c.at + 1
		}
		return Unknown, c.at + 1
	}
	const quarterHour = 15 * 60 * 1000 // every zone's midnight falls on one
	end = (c.at/quarterHour + 1) * quarterHour
	year, month, day := time.UnixMilli(c.at).In(t.now.Location()).Date()
	date := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	switch t.By {
	case ByMonth:
		return date.Format("2006-01"), end
	case ByWeek:
		date = rate.Monday(date)
	}
	return date.Format(time.DateOnly), end
}

// elsewhere returns the points in the range that none of an account's requests took.
func (t *tally) elsewhere(a *account) (points float64) {
	for i := range a.Rises {
		if r := &a.Rises[i]; !r.Guess && r.To >= t.since && r.To < t.until {
			points += r.Elsewhere
		}
	}
	return points
}

// Table answers a query.
func (v *View) Table(q Query) Table {
	t := v.tally(q)
	t.each(t.since, t.add)
	return t.table()
}

func (t *tally) table() Table {
	table := Table{Total: Row{Key: "total"}, UnpricedModels: slices.Sorted(maps.Keys(t.unpriced))}
	elsewhere := Row{Key: Elsewhere}
	for key, a := range t.accounts {
		points := t.elsewhere(a)
		table.Learned = table.Learned || a.weights.Learned
		switch {
		case t.Project != "" || t.Session != "": // points with no request belong to neither
		case t.By != ByAccount:
			elsewhere.Points = points
			if at := a.First.At.UnixMilli(); at >= t.since && at < t.until {
				table.Before = a.First
			}
		case points > 0:
			t.rows.get(key).Points += points
		}
	}
	table.Rows = t.rows.list(t.now.Location())
	table.Total.add(&elsewhere)
	for i := range table.Rows {
		table.Total.add(&table.Rows[i])
	}
	if !t.By.IsTime() {
		slices.SortStableFunc(table.Rows, table.larger)
	}
	if elsewhere.Points > 0 {
		table.Rows = append(table.Rows, elsewhere)
	}
	return table
}

// rows are sums in the making, by key.
type rows map[string]*Row

func (r rows) get(key string) *Row {
	row := r[key]
	if row == nil {
		row = &Row{Key: key}
		r[key] = row
	}
	return row
}

func (r rows) ofSession(c *charged) *Row {
	row := r.get(c.session)
	row.Project = cmp.Or(row.Project, c.project)
	return row
}

// list returns the rows in order of their keys, since sums of fractions depend on their order.
func (r rows) list(zone *time.Location) (list []Row) {
	for _, key := range slices.Sorted(maps.Keys(r)) {
		row := *r[key]
		row.First, row.Last = row.First.In(zone), row.Last.In(zone)
		list = append(list, row)
	}
	return list
}

// addAt adds an amount of a request, which is no older than those before it.
func (r *Row) addAt(c *charged, amount *Row) {
	r.Last = time.UnixMilli(c.at)
	if r.Requests == 0 {
		r.First = r.Last
	}
	r.add(amount)
}
