package usage

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/transcript"
)

// Query says who asks for a Snapshot. The zero Query is about the account alone.
type Query struct {
	// Status is a payload of the asking session, whose figures are merged first.
	Status *client.Status
	// Event is the hook that asks, if it is one.
	Event *client.Event
	// Resumed says that the session has just been resumed.
	Resumed bool
	// Context asks for the context fill of that session, or else of Transcript.
	Context    bool
	Transcript string
	// Wait allows up to 1.5 s for a poll, if no reading is fresh.
	Wait bool
	// Passive keeps a due refresh from being started.
	Passive bool
}

// Snapshot returns the state of the budget now, bound to the asking session's
// model. It cannot fail: what could not be stored is still in the result, and
// the fault is logged.
func (s *Store) Snapshot(q Query) Snapshot {
	now := s.env.Now()
	status, event := cmp.Or(q.Status, &client.Status{}), cmp.Or(q.Event, &client.Event{})
	inSession := q.Status != nil || q.Event != nil
	var before session
	var file state.File
	if inSession {
		file = state.In(s.env).SessionFile(cmp.Or(status.SessionID, event.SessionID), "status")
		before, _ = state.Read[session](file)
	} else if q.Transcript != "" {
		before = s.sessionOf(q.Transcript)
	}
	lastReply := sync.OnceValue(func() transcript.Reply {
		reply, _ := transcript.LastReply(cmp.Or(q.Transcript, status.Transcript, event.Transcript)) // often not written yet
		return reply
	})

	after, news := before, report{Received: now}
	if q.Resumed {
		after = after.resume(now)
	}
	if q.Status != nil {
		after, news = after.observe(status, s.Account.Key, now, lastReply)
	}
	after.Model = cmp.Or(after.Model, event.Model)

	var snap Snapshot
	var err error
	if inSession && !after.Subscribed && (after.Gateway || client.OtherBilling(s.env)) {
		snap = Snapshot{Now: now, OffSubscription: true}
	} else {
		snap, err = s.current(q, after, news)
	}
	// Were the session saved without its news, the next payload would not repeat it.
	if inSession && err == nil && !reflect.DeepEqual(before, after) {
		err = state.Write(file, after)
	}
	state.LogFault(s.env, "store", err)

	if status.SpentUSD != nil {
		snap.Credits = &Credits{Used: *status.SpentUSD, Limit: status.SpendLimitUSD, Currency: "USD", Decimals: 2, At: now}
	}
	if q.Context {
		snap.Context = after.context(q.Status, lastReply)
	}
	model := cmp.Or(event.Model, after.Model)
	// Older clients name no model in a hook, and `claude -p` has no status line to do it.
	if model == "" && q.Event != nil && slices.ContainsFunc(snap.Limits, func(l Limit) bool { return l.Key.IsCap() }) {
		model = lastReply().Model
	}
	return snap.For(model)
}

func (s *Store) current(q Query, asker session, news report) (Snapshot, error) {
	var own []Reading
	if q.Status != nil && asker.Account == s.Account.Key {
		own = asker.Figures
	}
	held, err := s.sync(news, own, !q.Passive)
	if q.Wait && err == nil {
		held = s.await(held, news.Received)
	}
	snap := held.snapshot(s.cfg, s.env.Now())
	if snap.Poll = held.Poll; !s.cfg.Poll.Enabled {
		snap.Poll = Poll{State: PollOff}
	}
	return snap, err
}
