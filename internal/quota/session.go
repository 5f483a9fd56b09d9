package quota

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/transcript"
)

func readingOf(f session.Figure) Reading {
	return Reading{Key: Key(f.Key), Used: f.Used, ResetsAt: f.ResetsAt, At: f.At, Source: FromSession}
}

// observe returns a session's record after a payload, and the figures that are
// news. Payloads carry no time, so a figure is dated by comparing each payload
// with the one before.
func observe(s session.Record, p *claudecode.Status, account string, now time.Time, lastReply func() transcript.Reply) (session.Record, batch) {
	after := s
	after.Transcript, after.Model = cmp.Or(p.Transcript, s.Transcript), cmp.Or(p.Model, s.Model)
	after.APIMillis = cmp.Or(p.APIMillis, s.APIMillis)
	after.Subscribed = s.Subscribed || len(p.Limits) > 0
	after.Gateway = s.Gateway || p.SpentUSD != nil
	after.Window, after.Size = impliedWindow(s, p)
	after.Cache = s.Cache.Update(p.CacheExpires, p.CacheShort, p.CacheTokens, now)
	after.Figures = slices.Clone(s.Figures)

	news := batch{Second: s.Account == account+session.SecondAccount, Received: now}
	if stillOnFormerLogin(s, p, account, now) {
		return after, news
	}
	for _, figure := range p.Limits {
		next := Reading{Key: Key(figure.Key), Used: denoise(figure.Used), ResetsAt: figure.ResetsAt, Source: FromSession}
		i := slices.IndexFunc(after.Figures, func(f session.Figure) bool { return f.Key == figure.Key })
		if i < 0 {
			i, after.Figures = len(after.Figures), append(after.Figures, session.Figure{})
		}
		last := readingOf(after.Figures[i])
		changed := next.Used != last.Used || !next.SameWindow(last)
		if !changed && reflect.DeepEqual(s.APIMillis, after.APIMillis) && !p.Replied {
			continue
		}
		fell := next.SameWindow(last) && last.Used-next.Used > rise.RealFall
		if fell && mayBeOvertaken(s, p, last, now) {
			continue
		}
		next.At = figureTime(s, p, changed && last.Key != "", now, lastReply)
		if !next.At.IsZero() {
			news.Readings = append(news.Readings, next)
			if began := requestStart(s, p, changed, last.At, next.At, now); began.After(news.Began) {
				news.Began, news.Timed = began, p.RequestAge > 0
			}
			after.Resumed = time.Time{}
			if !news.Second {
				after.Account = account
			}
			// A resumed session may have been on another token before.
			if last.Key != "" && !next.SameWindow(last) && s.Resumed.IsZero() && s.Account == account {
				news.Left = append(news.Left, last)
			}
			if fell {
				news.Fell = append(news.Fell, next.Key)
			}
		}
		if next.At.IsZero() && !changed {
			continue
		}
		after.Figures[i] = session.Figure{Key: figure.Key, Used: next.Used, ResetsAt: next.ResetsAt, At: next.At}
	}
	return after, news
}

// mayBeOvertaken reports whether a payload's figure can be that of a slow reply which
// the session's other agents have overtaken. The mod knows when a request was sent,
// so where it runs, only a request from after the last figure shows an early reset.
func mayBeOvertaken(s session.Record, p *claudecode.Status, last Reading, now time.Time) bool {
	return !s.ModHeard.IsZero() && now.Sub(last.At) < replyLag && (!p.Replied || now.Add(-p.RequestAge).Before(last.At))
}

// stillOnFormerLogin reports whether a payload that came after /login has the figures of
// the account before it, as that of a reply does which was under way at the time.
func stillOnFormerLogin(s session.Record, p *claudecode.Status, account string, now time.Time) bool {
	if s.IsOn(account) || len(p.Limits) < 2 { // One window alone can be the same by chance.
		return false
	}
	return !slices.ContainsFunc(p.Limits, func(next claudecode.Figure) bool {
		return !slices.ContainsFunc(s.Figures, func(last session.Figure) bool {
			return last.Key == next.Key && rise.SameReset(last.ResetsAt, next.ResetsAt) &&
				math.Abs(last.Used-next.Used) <= rise.RealFall && now.Sub(last.At) < replyLag
		})
	})
}

// requestStart returns when the request behind a figure was sent, or zero if that is
// unknown. The session's figure before it is dated last, and this one at.
func requestStart(s session.Record, p *claudecode.Status, changed bool, last, at, now time.Time) time.Time {
	// The client redraws its status line 300 ms after a reply.
	const redrawDelay = 500 * time.Millisecond
	if p.Replied && p.RequestAge > 0 {
		return now.Add(-p.RequestAge).UTC()
	}
	before := cmp.Or(s.APIMillis, new(0.0))
	if !grew(before, p.APIMillis) {
		return time.Time{}
	}
	if last.Equal(now) { // The clock stands still, so only the order of the payloads is known.
		return last
	}
	if !changed {
		at = last // The mod may have reported this very reply, long before the status line does.
	}
	took := min(*p.APIMillis-*before, float64(replyLag.Milliseconds()))
	return at.Add(-redrawDelay - time.Duration(took)*time.Millisecond)
}

// figureTime returns when a figure that differs from the session's last payload was
// true, or zero if it was carried over from before /clear or /resume.
func figureTime(s session.Record, p *claudecode.Status, moved bool, now time.Time, lastReply func() transcript.Reply) time.Time {
	// The client's totals start again, or are another conversation's.
	restarted := grew(p.APIMillis, s.APIMillis)
	switch {
	case p.Replied && !moved:
		return now.Add(-p.ReplyAge).UTC()
	case p.Replied:
	case p.NoReply && !moved:
		return time.Time{}
	case !s.Resumed.IsZero():
		// Just after a reply, the payload is ahead of the transcript.
		worked := grew(s.APIMillis, p.APIMillis)
		if !worked && !lastReply().At.After(s.Resumed) {
			return time.Time{}
		}
	case restarted, !s.Subscribed && s.APIMillis == nil:
		if at := lastReply().At; !at.IsZero() && at.Before(now) {
			return at.UTC()
		}
	}
	return now.UTC()
}

func grew(from, to *float64) bool { return from != nil && to != nil && *to > *from }
