package usage

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/transcript"
)

// A session is what one session's payloads have said so far. Payloads carry no
// time, so a figure is dated by comparing each with the one before.
type session struct {
	Transcript string `json:"transcript,omitempty"`
	Model      string `json:"model,omitempty"`
	// Window is the context window that the client's percentage implies, and
	// Size the model's window that it was implied under. Both are in tokens.
	Window float64 `json:"window,omitempty"`
	Size   float64 `json:"size,omitempty"`

	// Subscribed is set once a payload has carried limits, and Gateway once one
	// has carried a gateway's spend.
	Subscribed bool `json:"subscribed,omitempty"`
	Gateway    bool `json:"gateway,omitempty"`

	// Figures are the last ones seen. One with no time was only carried along.
	Figures   []Reading `json:"figures,omitempty"`
	Account   string    `json:"account,omitempty"` // whose they are
	APIMillis *float64  `json:"api_millis,omitempty"`
	// Resumed is set from /resume until the next reply.
	Resumed time.Time `json:"resumed,omitzero"`
}

// SessionFile returns the path of a file about one session, which is pruned
// with the session. kind keeps the files of different writers apart.
//
// Deprecated: the folder's layout is glidepath's own, and can change.
func (s *Store) SessionFile(id, kind string) string {
	return state.In(s.env).SessionFile(id, kind).Path
}

// sessionOf finds the session that a transcript belongs to.
func (s *Store) sessionOf(path string) session {
	if known, err := state.Read[session](state.In(s.env).SessionFile(strings.TrimSuffix(filepath.Base(path), ".jsonl"), "status")); err == nil {
		return known
	}
	wanted, _ := filepath.Abs(path)
	entries, _ := os.ReadDir(state.In(s.env).Sessions())
	for _, entry := range entries {
		if known, _ := state.Read[session](state.File{Path: filepath.Join(state.In(s.env).Sessions(), entry.Name()), Version: 1}); known.Transcript == wanted {
			return known
		}
	}
	return session{}
}

// observe returns the session after a payload, and the figures that are news.
func (s session) observe(p *client.Status, account string, now time.Time, lastReply func() transcript.Reply) (session, report) {
	after := s
	after.Transcript, after.Model = cmp.Or(p.Transcript, s.Transcript), cmp.Or(p.Model, s.Model)
	after.APIMillis = cmp.Or(p.APIMillis, s.APIMillis)
	after.Subscribed = s.Subscribed || len(p.Limits) > 0
	after.Gateway = s.Gateway || p.SpentUSD != nil
	after.Window, after.Size = s.impliedWindow(p)
	after.Figures = slices.Clone(s.Figures)

	news := report{Received: now}
	for _, figure := range p.Limits {
		next := Reading{Key: Key(figure.Key), Used: denoise(figure.Used), ResetsAt: figure.ResetsAt, Source: FromSession}
		i := slices.IndexFunc(after.Figures, func(r Reading) bool { return r.Key == next.Key })
		if i < 0 {
			i, after.Figures = len(after.Figures), append(after.Figures, Reading{})
		}
		last := after.Figures[i]
		changed := next.Used != last.Used || !next.SameWindow(last)
		if !changed && reflect.DeepEqual(s.APIMillis, after.APIMillis) && !p.Replied {
			continue
		}
		if next.At = s.date(p, changed && last.Key != "", now, lastReply); !next.At.IsZero() {
			news.Readings = append(news.Readings, next)
			after.Resumed, after.Account = time.Time{}, account
			if next.SameWindow(last) && last.Used-next.Used > realFall {
				news.Fell = append(news.Fell, next.Key)
			}
		}
		after.Figures[i] = next
	}
	return after, news
}

// date returns when a figure that differs from the session's last payload was
// true, or zero if it was carried over from before /clear or /resume.
func (s session) date(p *client.Status, moved bool, now time.Time, lastReply func() transcript.Reply) time.Time {
	// The client's totals start again, or are another conversation's.
	restarted := grew(p.APIMillis, s.APIMillis)
	switch {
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

// resume returns the session at the moment that it is resumed.
func (s session) resume(now time.Time) session {
	s.Resumed, s.APIMillis = now.UTC(), nil
	return s
}

// impliedWindow returns the roundest window in which the payload's tokens come
// to its percentage.
func (s session) impliedWindow(p *client.Status) (window, size float64) {
	if size = s.Size; p.WindowSize != nil {
		size = *p.WindowSize
	}
	if window = size; size == s.Size {
		window = s.Window
	}
	if p.Tokens == nil || p.Percent == nil || *p.Tokens == 0 || *p.Percent < 1 || *p.Percent >= 100 {
		return window, size
	}
	tokens := float64(*p.Tokens)
	fits := func(window float64) bool { return math.Round(100*tokens/window) == math.Round(*p.Percent) }
	exact := 100 * tokens / *p.Percent
	candidates := []float64{window, size}
	for _, step := range [...]float64{100_000, 50_000, 10_000} {
		candidates = append(candidates, math.Round(exact/step)*step)
	}
	if i := slices.IndexFunc(candidates, fits); i >= 0 {
		return candidates[i], size
	}
	return math.Round(exact), size
}

// Context is how full a session's context window is. A nil field is unknown.
type Context struct {
	Tokens  *int64
	Percent *float64
}

// context prefers the payload's own figures, so that glidepath and the client
// never disagree on screen.
func (s session) context(p *client.Status, lastReply func() transcript.Reply) Context {
	var c Context
	if p != nil {
		c = Context{p.Tokens, p.Percent}
	}
	if c.Tokens == nil && c.Percent == nil {
		c.Tokens = new(lastReply().Tokens)
	}
	switch {
	case c.Tokens != nil && *c.Tokens == 0, c.Percent != nil && (*c.Percent < 0 || *c.Percent > 1000):
		return Context{}
	case c.Percent == nil && s.Window >= 1:
		c.Percent = new(math.Round(100 * float64(*c.Tokens) / s.Window))
	}
	return c
}
