package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// endOfTime is later than any request, and far from overflow.
const endOfTime = 1 << 60

// thread is a row of the threads table, with what a tally knows about it.
type thread struct {
	session, project, agent, model string
	price                          *price
	group                          *group // unless rows are stretches of time
}

// group is a row in the making.
type group struct {
	Row
	thread      *thread // of its first request
	first, last int64
	weight      float64 // of its requests in the current rise
}

// A tally takes an account's requests in order of time, in one pass, and holds
// nothing for each but its row's sums.
type tally struct {
	*Ledger
	*db
	meter
	by           By
	since, until int64
	zone         *time.Location

	threads  map[int64]*thread // nil for another account's
	priced   map[string]*price
	groups   map[string]*group
	unpriced map[string]bool
	// period is the group of the last request, good until periodEnd.
	period    *group
	periodEnd int64
	// sharers have requests in the current rise, which is rises[0]. weight is that
	// of all its requests, also those outside the range.
	sharers   []*group
	weight    float64
	elsewhere float64
}

func (l *Ledger) tally(d *db, q Query) *tally {
	t := &tally{
		Ledger: l, db: d, by: q.By, until: endOfTime, zone: l.env.Now().Location(),
		threads: map[int64]*thread{}, priced: map[string]*price{}, groups: map[string]*group{}, unpriced: map[string]bool{},
	}
	if !q.Since.IsZero() {
		t.since = q.Since.UnixMilli()
	}
	if !q.Until.IsZero() {
		t.until = q.Until.UnixMilli()
	}
	t.meter = follow(d.readings(l.store.Account.Key, q.Limit, t.since, t.until))
	// A rise that the range cuts is shared among all its requests, so those are read too.
	t.rises = slices.DeleteFunc(t.rises, func(r rise) bool { return r.to < t.since || r.from >= t.until })
	from, to := t.since, t.until
	if len(t.rises) > 0 {
		from, to = min(from, t.rises[0].from), max(to, t.rises[len(t.rises)-1].to)
	}
	d.entries(from/pageSpan, to/pageSpan, t.add)
	t.settle(endOfTime)
	return t
}

func (t *tally) add(e *entry) {
	thread := t.thread(e.thread)
	if thread == nil {
		return
	}
	t.settle(e.at)
	dollars, priced := thread.price.of(e)
	weight := max(dollars, 1e-12) // requests that cost nothing share a rise evenly
	metered := len(t.rises) > 0 && t.rises[0].from < e.at
	if metered {
		t.weight += weight
	}
	if e.at < t.since || e.at >= t.until {
		return
	}

	g := t.groupOf(thread, e)
	if g.last = e.at; g.Requests == 0 {
		g.first, g.thread = e.at, thread
	}
	g.Requests++
	g.Input += e.tokens[input]
	g.Output += e.tokens[output]
	g.CacheWrite += e.tokens[cacheWrite5m] + e.tokens[cacheWrite1h]
	g.CacheRead += e.tokens[cacheRead]
	g.Weight += dollars
	if priced {
		g.Cost += dollars
	} else {
		g.Unpriced++
		t.unpriced[thread.model] = true
	}
	if !metered {
		g.Unmetered++
		return
	}
	if g.weight == 0 {
		t.sharers = append(t.sharers, g)
	}
	g.weight += weight
}

// settle shares out the rises that ended before a time.
func (t *tally) settle(before int64) {
	for ; len(t.rises) > 0 && t.rises[0].to < before; t.rises = t.rises[1:] {
		rise := t.rises[0]
		if t.weight == 0 && rise.to < t.until {
			t.elsewhere += rise.points
		}
		for _, g := range t.sharers {
			g.Points += rise.points * g.weight / t.weight
			g.weight = 0
		}
		t.sharers, t.weight = t.sharers[:0], 0
	}
}

func (t *tally) thread(id int64) *thread {
	found, known := t.threads[id]
	if known {
		return found
	}
	t.each("SELECT account, session, project, agent, model FROM thread_details WHERE id = ?", func(row *sqlite3.Stmt) {
		known = true
		if row.ColumnText(0) != t.store.Account.Key {
			return
		}
		found = &thread{
			session: row.ColumnText(1), project: cmp.Or(row.ColumnText(2), Unknown),
			agent: row.ColumnText(3), model: cmp.Or(row.ColumnText(4), Unknown),
		}
		if t.priced[found.model] == nil {
			t.priced[found.model] = priceOf(found.model, t.prices)
		}
		found.price = t.priced[found.model]
	}, id)
	if !known {
		t.fail(fmt.Errorf("thread %d: %w", id, sqlite3.CORRUPT))
	}
	t.threads[id] = found
	return found
}

func (t *tally) groupOf(thread *thread, e *entry) *group {
	if t.by.IsTime() {
		if e.at >= t.periodEnd {
			var key string
			key, t.periodEnd = t.periodAt(e.at)
			t.period = t.group(key)
		}
		return t.period
	}
	if thread.group == nil {
		key := strconv.FormatInt(e.thread, 10)
		switch t.by {
		case ByProject:
			key = thread.project
		case BySession:
			key = thread.session
		case ByModel:
			key = thread.model
		case ByAgent:
			key = cmp.Or(thread.agent, "main")
		}
		thread.group = t.group(key)
	}
	return thread.group
}

// periodAt returns the key of a time's row, and a later time before which it stays the same.
func (t *tally) periodAt(at int64) (key string, end int64) {
	if t.by == ByWindow {
		if window, found := t.window(at); found {
			return window.ResetsAt.Round(time.Minute).UTC().Format(time.RFC3339), at + 1
		}
		return Unknown, at + 1
	}
	const quarterHour = 15 * 60 * 1000 // every zone's midnight falls on one
	end = (at/quarterHour + 1) * quarterHour
	year, month, day := time.UnixMilli(at).In(t.zone).Date()
	date := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	switch t.by {
	case ByMonth:
		return date.Format("2006-01"), end
	case ByWeek:
		date = date.AddDate(0, 0, -int(date.Weekday()+6)%7)
	}
	return date.Format(time.DateOnly), end
}

func (t *tally) group(key string) *group {
	if t.groups[key] == nil {
		t.groups[key] = &group{Row: Row{Key: key}}
	}
	return t.groups[key]
}

func (l *Ledger) table(d *db, q Query) Table {
	t := l.tally(d, q)
	table := Table{Total: Row{Key: "total"}, UnpricedModels: slices.Sorted(maps.Keys(t.unpriced))}
	for _, g := range t.groups {
		g.First, g.Last = time.UnixMilli(g.first).In(t.zone), time.UnixMilli(g.last).In(t.zone)
		if q.By == BySession {
			g.Project = g.thread.project
		}
		table.Rows = append(table.Rows, g.Row)
	}
	// Sums of fractions depend on their order, so that is fixed first.
	slices.SortFunc(table.Rows, func(a, b Row) int { return cmp.Compare(a.Key, b.Key) })
	table.Total.Points = t.elsewhere
	for _, row := range table.Rows {
		table.Total.add(row)
	}
	if !q.By.IsTime() {
		slices.SortStableFunc(table.Rows, func(a, b Row) int {
			return cmp.Or(cmp.Compare(table.Share(b), table.Share(a)), cmp.Compare(b.Weight, a.Weight))
		})
	}
	if t.elsewhere > 0 {
		table.Rows = append(table.Rows, Row{Key: Elsewhere, Points: t.elsewhere})
	}
	if at := t.first.At.UnixMilli(); at >= t.since && at < t.until {
		table.Before = t.first
	}
	return table
}
