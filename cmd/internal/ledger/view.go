package ledger

import (
	"cmp"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/cmd/internal/ledger/rate"
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/usage"
)

const (
	// endOfTime is later than any request, and far from overflow.
	endOfTime = 1 << 60
	// learnSpan is how far back the rate and the costs of agents are learned from.
	learnSpan = 28 * 24 * time.Hour
)

// View answers questions about the ledger as it is at one moment. It keeps what
// the answers share, and is good only within the call that hands it out.
type View struct {
	ledger *Ledger
	db     *db
	now    time.Time

	threads map[int64]*thread
	prices  map[string]*price
	weights map[string]*rate.Weights // by account
	courses map[courseKey]*rate.Course
}

type courseKey struct {
	account      string
	limit        usage.Key
	since, until int64
}

func (l *Ledger) view(d *db) *View {
	return &View{
		ledger: l, db: d, now: l.env.Now(),
		threads: map[int64]*thread{}, prices: map[string]*price{}, weights: map[string]*rate.Weights{}, courses: map[courseKey]*rate.Course{},
	}
}

// thread is a stored thread, with what follows from its model.
type thread struct {
	threadInfo
	price  *price
	family rate.Family
	// free is set where the requests take nothing of any limit: they are billed
	// another way, or the model is not Claude.
	free bool
}

// takes reports whether the thread's requests count against a limit.
func (t *thread) takes(limit usage.Key) bool {
	return !t.free && (!limit.IsCap() || limit.Counts(t.model))
}

func (v *View) thread(id int64) *thread {
	t, found := v.threads[id]
	if found {
		return t
	}
	t = &thread{threadInfo: *v.db.thread(id)}
	t.free = t.elsewhere || t.model != "" && !model.IsClaude(t.model)
	t.project, t.model = cmp.Or(t.project, Unknown), cmp.Or(t.model, Unknown)
	t.price, t.family = v.price(t.model), rate.FamilyOf(t.model)
	v.threads[id] = t
	return t
}

func (v *View) price(modelID string) *price {
	if v.prices[modelID] == nil {
		v.prices[modelID] = priceOf(modelID, v.ledger.prices)
	}
	return v.prices[modelID]
}

// request is an entry with its thread and its list price.
type request struct {
	*entry
	*thread
	dollars rate.Dollars
	// priced is false where dollars is only a stand-in.
	priced bool
}

// requests calls each for the requests from one time to another, and for a few around them, oldest first.
func (v *View) requests(from, to int64, each func(*request)) {
	var r request
	v.db.entries(max(from, 0)/pageSpan, to/pageSpan, func(e *entry) {
		r.entry, r.thread = e, v.thread(e.thread)
		r.dollars, r.priced = dollarsOf(r.price, e)
		each(&r)
	})
}

// dollarsOf returns an entry's list price in the kinds that have a weight.
func dollarsOf(p *price, e *entry) (rate.Dollars, bool) {
	dollars, known := p.byKind(e)
	return rate.Dollars{
		rate.Written: dollars[input] + dollars[cacheWrite5m] + dollars[cacheWrite1h],
		rate.Read:    dollars[cacheRead],
		rate.Output:  dollars[output],
	}, known
}

// weighed is the request's price as rises are shared by it. Requests that cost
// nothing share a rise evenly.
func (r *request) weighed() rate.Dollars {
	d := r.dollars
	d[rate.Output] += 1e-12
	return d
}

// learnSince is the time from which the rate is learned.
func (v *View) learnSince() int64 { return v.now.Add(-learnSpan).UnixMilli() }

// learnWeights fits the weights of some accounts. The 5-hour limit moves in the
// finest steps, so the weekly one is used only where that tells nothing.
func (v *View) learnWeights(accounts []string) {
	for _, limit := range []usage.Key{usage.FiveHour, usage.SevenDay} {
		var open []string
		for _, account := range accounts {
			if v.weights[account] == nil {
				open = append(open, account)
			}
		}
		for account, course := range v.follow(open, limit, v.learnSince(), endOfTime) {
			if weights, learned := course.Fit(v.learnSince()); learned || limit == usage.SevenDay {
				v.weights[account] = &weights
			}
		}
	}
}

// shared returns how a limit of some accounts moved from one time to another,
// with every rise shared out.
func (v *View) shared(accounts []string, limit usage.Key, since, until int64) map[string]*rate.Course {
	v.learnWeights(accounts)
	var finer map[string]*rate.Course
	if limit == usage.SevenDay {
		finer = v.shared(accounts, usage.FiveHour, since-margin(limit), until+margin(limit))
	}
	courses := v.follow(accounts, limit, since, until)
	for account, course := range courses {
		course.Share(v.weights[account], finer[account])
	}
	return courses
}

// margin is how far to read around a range, so that a request's points do not depend on the range.
func margin(limit usage.Key) int64 { return (rate.Reach + 2*limit.Length()).Milliseconds() }

// follow returns the rises of a limit of some accounts, with their requests added.
func (v *View) follow(accounts []string, limit usage.Key, since, until int64) map[string]*rate.Course {
	until = min(until, endOfTime)
	if limit == usage.FiveHour && since > v.learnSince() { // learnWeights has read all of that
		since, until = v.learnSince(), endOfTime
	}
	courses, cursors := map[string]*rate.Course{}, map[string]*rate.Cursor{}
	from, to := int64(endOfTime), int64(0)
	for _, account := range accounts {
		key := courseKey{account, limit, since, until}
		if v.courses[key] == nil {
			course := rate.Follow(limit, v.db.readings(account, limit, since-margin(limit), until+margin(limit)))
			if rises := course.Rises; len(rises) > 0 {
				cursors[account] = new(rate.Cursor(rises))
				from, to = min(from, rises[0].From), max(to, rises[len(rises)-1].To)
			}
			v.courses[key] = course
		}
		courses[account] = v.courses[key]
	}
	if len(cursors) > 0 {
		v.requests(max(from, since-margin(limit)), to, func(r *request) {
			if cursor := cursors[r.account]; cursor != nil && r.takes(limit) {
				if rise := cursor.At(r.at); rise != nil {
					rise.Add(r.at, r.family, r.weighed())
				}
			}
		})
	}
	return courses
}

// readings returns those of an account's limit from one time to another, and one before them.
func (d *db) readings(account string, limit usage.Key, from, to int64) (readings []usage.Reading) {
	d.each(`SELECT at, resets_at, used FROM readings WHERE account = ?1 AND key = ?2 AND at <= ?4
		AND at >= (SELECT ifnull(max(at), 0) FROM readings WHERE account = ?1 AND key = ?2 AND at < ?3)
		ORDER BY at, resets_at, used`, func(row *sqlite3.Stmt) {
		r := usage.Reading{Key: limit, At: time.UnixMilli(row.ColumnInt64(0)), Used: row.ColumnFloat(2)}
		if resets := row.ColumnInt64(1); resets != 0 {
			r.ResetsAt = time.UnixMilli(resets)
		}
		readings = append(readings, r)
	}, account, string(limit), from, to)
	return readings
}

// texts returns the first column of a statement's rows.
func (d *db) texts(sql string, args ...any) (list []string) {
	d.each(sql, func(row *sqlite3.Stmt) { list = append(list, row.ColumnText(0)) }, args...)
	return list
}

// Weeks returns what a point of a limit bought in each week that has enough readings.
func (v *View) Weeks(limit usage.Key) []rate.Week {
	account := v.ledger.store.Account.Key
	return v.shared([]string{account}, limit, 0, endOfTime)[account].Weeks(v.now.Location())
}

// Session names a session and its project.
type Session struct{ ID, Project string }

// Sessions returns the sessions of the accounts that a query covers, whatever their times.
func (v *View) Sessions(q Query) (sessions []Session) {
	v.db.each("SELECT DISTINCT session, project, account FROM thread_details", func(row *sqlite3.Stmt) {
		if q.By == ByAccount || row.ColumnText(2) == v.ledger.store.Account.Key {
			sessions = append(sessions, Session{row.ColumnText(0), cmp.Or(row.ColumnText(1), Unknown)})
		}
	})
	return sessions
}
