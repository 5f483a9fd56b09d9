package quota

import (
	"cmp"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/internal/session"
)

// This file is the one answer to "whose quota is this session on". The answer is
// kept in the session's record, as Billing and Account, for the ledger and doctor.

// noLimits is the Billing of a session whose replies carry no limits, where
// other sessions' do. It covers what no file shows, such as `claude --settings`.
const noLimits = "replies without limits"

// findBilling sets what the session pays with, if that is not a subscription.
// before is its record before the query.
func (v *view) findBilling(before session.Record) {
	record := &v.session
	if record.Subscribed { // a payload with limits is proof, whatever the settings say
		record.Billing = ""
		return
	}
	env := v.store.env
	auth := claudecode.ReadAuth(env, cmp.Or(env.Getenv("CLAUDE_PROJECT_DIR"), v.status.Project, v.event.Dir))
	record.OwnToken = record.OwnToken || auth.OwnToken
	// Some plans' payloads never carry limits, so their absence counts only if a session has reported some.
	replied := v.status.Replied ||
		grew(before.APIMillis, record.APIMillis) && v.status.Tokens != nil && *v.status.Tokens > 0 && record.Resumed.IsZero()
	repliedWithout := replied && !v.saved.Heard[FromSession].IsZero()
	switch {
	case auth.Billing != "":
		record.Billing = auth.Billing
	case record.Gateway:
		record.Billing = "a gateway"
	case isOtherVendors(record.Model):
		record.Billing = "another vendor's model"
	case repliedWithout, record.Billing == noLimits && !v.query.Resumed:
		record.Billing = noLimits
	default:
		record.Billing = ""
	}
}

func isOtherVendors(id string) bool {
	return !model.IsClaude(id) && !slices.Contains([]string{"", "default", "best", "inherit"}, id)
}

// closeQuota notes that the session's requests so far were paid as its record
// before the query says, if a resume or a new login may change that from now on.
func (v *view) closeQuota(before session.Record) {
	switch {
	case before.Account == "":
	case v.query.Resumed:
		v.session.CloseQuota(before, v.now)
	case before.IsOn(v.store.Account.Key):
	case len(v.news.Readings) > 0: // The reply that brought them was the new login's.
		v.session.CloseQuota(before, before.LastFigureAt())
	case !before.QuotaIsClosed() || grew(before.APIMillis, v.session.APIMillis):
		v.session.CloseQuota(before, v.now)
	}
}

// ownReadings returns the session's figures of windows that are still open. A
// figure that was carried over /clear has no time, but its window is the session's.
func (v *view) ownReadings() (own []Reading) {
	if !v.session.IsOn(v.store.Account.Key) {
		return nil // They are from before /login.
	}
	for _, figure := range v.session.Figures {
		if r := v.saved.withMovedReset(readingOf(figure), v.now); !r.ResetsAt.IsZero() && r.plausible(v.now) {
			own = append(own, r)
		}
	}
	return own
}

// findAccount sets the session's account by its windows, once its news is merged.
func (v *view) findAccount() {
	key, own := v.store.Account.Key, v.ownReadings()
	switch {
	case slices.ContainsFunc(own, v.saved.isLogins):
		v.session.Account = key
	case slices.ContainsFunc(own, v.saved.ofSecondAccount):
		v.session.Account = key + session.SecondAccount
	case v.session.Account == "" && len(v.session.Figures) == 0:
		v.session.Account = key
	}
}

// binding returns the readings that bind the asker: the login's, except where a
// session's own windows are others.
func (v *view) binding() *merged {
	login := &v.saved.merged
	if !v.query.inSession() {
		return login
	}
	own := v.ownReadings()
	onLogin := slices.ContainsFunc(own, login.isLogins)
	var outranking []Reading
	for _, r := range own {
		other := login.otherWindowOf(r)
		if other != nil { // The merge has judged the session's figure already.
			r = other.Reading
		}
		// An old figure may be of a window that was reset early, unless it is known to be a second account's.
		if !login.isLogins(r) && (other == nil || other.Ended.IsZero()) && !r.At.IsZero() && (r.SecondAccount || fresh(r.At, v.now) && !login.beganAfter(r)) {
			outranking = append(outranking, r)
		}
	}

	var result merged
	// The client's cache and the poll are the login's too, so a session that may be elsewhere gets none of it.
	elsewhere := len(outranking) > 0 || v.session.Account == v.store.Account.Key+session.SecondAccount ||
		v.session.OwnToken && v.store.hasLogin() || login.tokenIsReplaced(v.now)
	switch {
	case onLogin && len(outranking) == 0:
		return login
	case onLogin, !elsewhere:
		result = *login
		result.Limits = slices.Clone(login.Limits)
	}
	if len(own) == 0 && !elsewhere {
		outranking = login.calmerOthers(v.now)
	}
	for _, r := range outranking {
		result.replace(Reading{}, r, false)
	}
	return &result
}

// calmerOthers returns the second account's figures that a session with none of
// its own goes by. With no poll to say which account is the login's, it could be
// on either, and it goes by the lower figure until its first reply.
func (m *merged) calmerOthers(now time.Time) (calmer []Reading) {
	for _, other := range m.OtherWindows {
		current, _ := m.reading(other.Key)
		if other.SecondAccount && m.Polled[other.Key].IsZero() && fresh(other.At, now) && other.Used < current.Used {
			calmer = append(calmer, other.Reading)
		}
	}
	return calmer
}
