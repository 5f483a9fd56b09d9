package ledger

import (
	"cmp"

	"github.com/glidepath/glidepath/cmd/internal/ledger/rate"
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/usage"
)

// thread is a stored thread, with what follows from its model.
type thread struct {
	threadInfo
	price  *price
	family rate.Family
	// free is set where the requests take nothing of any limit: they are billed
	// another way, or the model is not Claude.
	free bool
	// lastFile is the transcript of the last request that was read.
	lastFile int64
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
	var (
		r          request
		lastThread int64
	)
	v.db.entries(max(from, 0)/pageSpan, to/pageSpan, func(e *entry) {
		if r.thread == nil || e.thread != lastThread {
			r.thread, lastThread = v.thread(e.thread), e.thread
		}
		r.entry, r.lastFile = e, e.file
		r.dollars = r.price.of(e)
		r.priced = r.price.covers(e)
		each(&r)
	})
}

// isHeadlessOn reports whether a limit charges the request as one of `claude -p`. Only the 5-hour limit tells them apart.
func (r *request) isHeadlessOn(limit usage.Key) bool {
	return r.options&headless != 0 && limit == usage.FiveHour
}

// weighed is the request's price as rises are shared by it. Requests that cost
// nothing share a rise evenly.
func (r *request) weighed() rate.Dollars {
	d := r.dollars
	d[rate.Output] += 1e-12
	return d
}
