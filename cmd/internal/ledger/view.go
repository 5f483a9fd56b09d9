package ledger

import (
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/cmd/internal/ledger/rate"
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

	threads   map[int64]*thread
	prices    map[string]*price
	weights   map[string]*rate.Weights // by account
	timelines map[timelineKey]coveredTimeline
}

type timelineKey struct {
	account string
	limit   usage.Key
}

// coveredTimeline is a timeline that is good for any range from since to until.
type coveredTimeline struct {
	*rate.Timeline
	since, until int64
}

func (l *Ledger) view(d *db) *View {
	return &View{
		ledger: l, db: d, now: l.env.Now(),
		threads: map[int64]*thread{}, prices: map[string]*price{}, weights: map[string]*rate.Weights{}, timelines: map[timelineKey]coveredTimeline{},
	}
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
		for account, timeline := range v.follow(open, limit, v.learnSince(), endOfTime) {
			if weights := timeline.Fit(v.learnSince()); weights.Learned || limit == usage.SevenDay {
				v.weights[account] = &weights
			}
		}
	}
}

// shared returns how a limit of some accounts moved from one time to another,
// with every rise shared out.
func (v *View) shared(accounts []string, limit usage.Key, since, until int64) map[string]*rate.Timeline {
	v.learnWeights(accounts)
	var finer map[string]*rate.Timeline
	if limit == usage.SevenDay {
		finer = v.shared(accounts, usage.FiveHour, since-margin(limit), until+margin(limit))
	}
	timelines := v.follow(accounts, limit, since, until)
	for account, timeline := range timelines {
		timeline.Share(v.weights[account], finer[account])
	}
	return timelines
}

// margin is how far to read around a range, so that a request's points do not depend on the range.
func margin(limit usage.Key) int64 { return (rate.Reach + 2*limit.Length()).Milliseconds() }

// follow returns the rises of a limit of some accounts, with their requests added.
func (v *View) follow(accounts []string, limit usage.Key, since, until int64) map[string]*rate.Timeline {
	timelines, cursors := map[string]*rate.Timeline{}, map[string]*rate.Cursor{}
	until = min(until, endOfTime)
	from, to := int64(endOfTime), int64(0)
	for _, account := range accounts {
		known, found := v.timelines[timelineKey{account, limit}]
		if !found || since < known.since || until > known.until {
			known = v.readTimeline(account, limit, since, until)
			if rises := known.Rises; len(rises) > 0 {
				cursors[account] = new(rate.Cursor(rises))
				from, to = min(from, rises[0].From), max(to, rises[len(rises)-1].To)
			}
		}
		timelines[account], v.timelines[timelineKey{account, limit}] = known.Timeline, known
	}
	if len(cursors) > 0 {
		v.requests(max(from, since-margin(limit)), to, func(r *request) {
			if cursor := cursors[r.account]; cursor != nil && r.takes(limit) {
				if rise := cursor.At(r.at); rise != nil {
					rise.Add(r.at, r.family, r.weighed(), r.isHeadlessOn(limit))
				}
			}
		})
	}
	return timelines
}

func (v *View) readTimeline(account string, limit usage.Key, since, until int64) coveredTimeline {
	from := since - margin(limit)
	timeline := rate.Follow(limit, v.db.readings(account, limit, from, until+margin(limit)))
	// The first reading's guess goes back as far as a window.
	if v.db.number("SELECT 1 FROM readings WHERE account = ? AND key = ? AND at < ? LIMIT 1", account, string(limit), from+limit.Length().Milliseconds()) == 0 {
		since = -endOfTime // there is nothing earlier to read
	}
	return coveredTimeline{timeline, since, until}
}

// readings returns those of an account's limit from one time to another, and one before them.
func (d *db) readings(account string, limit usage.Key, from, to int64) []usage.Reading {
	count := d.number("SELECT count(*) FROM readings WHERE account = ? AND key = ? AND at BETWEEN ? AND ?", account, string(limit), from, to)
	readings := make([]usage.Reading, 0, count+1)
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
