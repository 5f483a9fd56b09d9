package quota

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/transcript"
)

// sessionTimeout is how long a redraw waits for its session's lock. What it
// cannot store then, the next payload repeats.
const sessionTimeout = 100 * time.Millisecond

// Query says who asks for the figures. The zero Query is about the account alone.
type Query struct {
	// Status is a payload of the asking session, whose figures are merged first.
	Status *claudecode.Status
	// Event is the hook that asks, if it is one.
	Event *claudecode.Event
	// Resumed says that the session has just been resumed.
	Resumed bool
	// Context asks for the context fill of that session, or else of Transcript.
	Context    bool
	Transcript string
	// Wait lets Store.Figures wait up to 1.5 s for a poll, if no reading is fresh.
	Wait bool
	// Recheck has Store.Figures poll ahead of the schedule, and wait up to 5 s for that.
	Recheck bool
	// Passive keeps Store.Figures from starting a refresh that is due.
	Passive bool
}

// Read returns the figures now. The query's payload counts, but Read writes nothing, starts nothing and never waits.
func (s *Store) Read(q Query) Figures { return s.load(q).figures() }

// Record stores what the query's payload or hook says about its session and the
// account. With nothing new it writes nothing.
func (s *Store) Record(q Query) error { return s.load(q).record() }

// Figures is Record, StartRefresh and Read in one pass over the files. It cannot
// fail: what could not be stored is still in the result, with the cause in StateErr.
func (s *Store) Figures(q Query) Figures {
	v := s.load(q)
	state.LogFault(s.env, "store", v.record())
	if !q.Passive {
		v.startRefresh()
	}
	if q.Recheck {
		v.recheck()
	}
	if q.Wait {
		v.awaitPoll()
	}
	if !q.inSession() && v.err == nil {
		s.completeWeek(&v.saved.merged)
	}
	return v.figures()
}

// A view is the stored state with one query applied to it in memory.
type view struct {
	store *Store
	query Query
	now   time.Time
	// status and event are the query's, or else empty.
	status    *claudecode.Status
	event     *claudecode.Event
	lastReply func() transcript.Reply

	// before is the asking session's stored record, and session is that with the query applied.
	before, session session.Record
	// news is the readings that the query brought. They are merged into stored.
	news    batch
	saved   stored
	pending pending
	// err is why the state could not be read or stored.
	err error
}

func (q Query) inSession() bool { return q.Status != nil || q.Event != nil }

func (v *view) sessionID() string { return cmp.Or(v.status.SessionID, v.event.SessionID) }

func (s *Store) load(q Query) *view {
	v := &view{store: s, query: q, now: s.env.Now(), status: cmp.Or(q.Status, &claudecode.Status{}), event: cmp.Or(q.Event, &claudecode.Event{})}
	v.lastReply = sync.OnceValue(func() transcript.Reply {
		reply, _ := transcript.LastReply(cmp.Or(q.Transcript, v.status.Transcript, v.event.Transcript)) // often not written yet
		return reply
	})
	var before session.Record
	if q.inSession() {
		before, _ = session.Read(s.env, v.sessionID()) // record meets the same error
	} else if q.Transcript != "" {
		before = session.ByTranscript(s.env, q.Transcript)
	}
	v.saved, v.pending, v.err = s.loadAll(v.now)
	v.apply(before)
	return v
}

// apply works out the session's record and the news from the record before the
// query, and merges the news into what is stored.
func (v *view) apply(before session.Record) {
	v.before, v.session, v.news = before, before, batch{Received: v.now}
	if !v.query.inSession() {
		return
	}
	if v.query.Resumed {
		// The process that resumes a session may be billed differently from the one before.
		v.session.Resumed, v.session.APIMillis = v.now.UTC(), nil
		v.session.Subscribed, v.session.Gateway, v.session.OwnToken = false, false, false
		if v.session.Account == v.store.Account.Key+session.SecondAccount {
			v.session.Account = v.store.Account.Key
		}
	}
	if v.query.Status != nil {
		v.session, v.news = observe(v.session, v.status, v.store.Account.Key, v.now, v.lastReply)
	}
	if v.session.Model == "" || v.query.Resumed {
		v.session.Model = cmp.Or(v.event.Model, v.session.Model)
	}
	v.session.Transcript = cmp.Or(v.session.Transcript, v.event.Transcript)
	v.closeQuota(before)
	v.findBilling(before)
	v.restoreLost()
	v.saved.merge(v.news)
	v.findAccount()
}

// restoreLost adds to the news what the session knows and the store does not,
// so that even an idle session mends a store that was lost.
func (v *view) restoreLost() {
	if v.query.Status == nil || v.session.Account != v.store.Account.Key {
		return
	}
	for _, figure := range v.session.Figures {
		r := readingOf(figure)
		if _, known := v.saved.reading(r.Key); !known && !r.At.IsZero() && r.plausible(v.now) && !slices.Contains(v.news.Readings, r) {
			v.news.Readings = append(v.news.Readings, r)
		}
	}
}

// record stores the view's changes.
func (v *view) record() error {
	v.store.rememberLogin()
	if reflect.DeepEqual(v.before, v.session) {
		v.err = cmp.Or(v.err, v.recordNews(), v.probe())
		return v.err
	}
	timeout := sessionTimeout
	if v.query.Resumed {
		timeout = lockTimeout // no later payload repeats this
	}
	err := session.Update(v.store.env, v.sessionID(), timeout, func(record *session.Record) error {
		if !reflect.DeepEqual(*record, v.before) { // another process was first
			v.saved, v.pending, v.err = v.store.loadAll(v.now)
			v.apply(*record)
		}
		*record = v.session
		// Save the session only with its readings, or the next payload would not count as new.
		return cmp.Or(v.err, v.recordNews())
	})
	if !errors.Is(err, state.ErrBusy) {
		v.err = cmp.Or(v.err, err)
	}
	return v.err
}

func (v *view) recordNews() error {
	if len(v.news.Readings) == 0 && len(v.pending.inbox) == 0 && !v.pending.client {
		return nil
	}
	return v.store.put(v.news)
}

// probe tries a write for the hooks that give figures. On a full disk the status
// line cannot store newer ones, and a hook, which gets none in its payload, has no
// other way to find that out. The gate writes for every spawn, so it needs no probe.
func (v *view) probe() error {
	acts := slices.Contains([]string{"SessionStart", "UserPromptSubmit", "SubagentStart"}, v.event.Name)
	if !acts || v.query.Status != nil || v.session.Billing != "" || len(v.saved.Limits) == 0 {
		return nil
	}
	return state.Probe(string(v.store.Dir()))
}

func (v *view) figures() Figures {
	cfg := v.store.cfg
	f := Figures{Now: v.now, Config: cfg, OffSubscription: true}
	if v.session.Billing == "" || !v.query.inSession() {
		f = v.binding().figures(cfg, v.now)
		f.Poll, f.Waiting = v.saved.Poll, v.store.waiting(v.now)
		if !cfg.Poll.Enabled {
			f.Poll = Poll{State: PollOff}
		}
		f.CanRecheck = v.canRecheck()
	}
	f.StateErr = v.err
	for _, r := range f.Limits {
		// A payload's own figures are current, whether or not they could be stored.
		if v.err != nil && !slices.ContainsFunc(v.status.Limits, func(own claudecode.Figure) bool { return Key(own.Key) == r.Key }) {
			f.Lagging = append(f.Lagging, r.Key)
		}
	}
	if v.status.SpentUSD != nil {
		f.Credits = &Credits{Used: *v.status.SpentUSD, Limit: v.status.SpendLimitUSD, Currency: "USD", Decimals: 2, At: v.now}
	}
	if v.query.Context {
		f.Context = contextOf(v.session, v.query.Status, v.lastReply)
	}
	f.Model = cmp.Or(v.event.Model, v.session.Model)
	// Older clients name no model in a hook, and `claude -p` has no status line that could name it.
	if f.Model == "" && v.query.Event != nil && slices.ContainsFunc(f.Limits, func(r Reading) bool { return r.Key.IsCap() }) {
		f.Model = v.lastReply().Model
	}
	return f
}
