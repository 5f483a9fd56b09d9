package scope

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/transcript"
	"github.com/glidepath/glidepath/usage/theme"
)

// Title returns the title that Claude Code gave a session, or "". It is read
// from the transcript, since the ledger holds no text of a conversation.
func (s *Scope) Title(session string) string {
	path := s.transcripts[session]
	if path == "" {
		return ""
	}
	title, _ := transcript.Title(path) // a session without one is shown by its time
	return title
}

// SessionName returns what a session's row is called: its title, or else the time of its first request.
func (s *Scope) SessionName(r ledger.Row) string {
	return cmp.Or(strings.TrimSpace(text.Clean(s.Title(r.Key))), page.Date(text.Clock(s.Config.Clock), r.First.Truncate(time.Minute), s.Snapshot.Now))
}

// ShortID returns as much of a session's id as --session needs.
func ShortID(id string) string { return text.Truncate(text.Clean(id), 8, "") }

// AccountName returns what the account with a key is called.
func (s *Scope) AccountName(key string) string {
	if s.accountNames == nil {
		// All reads the files of every account, so it is not called for each row of a table.
		s.accountNames = map[string]string{}
		for _, store := range s.Store.All() {
			s.accountNames[store.Account.Key] = store.Account.Name
		}
	}
	if name, found := s.accountNames[key]; found {
		return name
	}
	return (*quota.Store)(s.Store).For(key, "").Account.Name
}

// Head writes a page's title, and under it what the page covers and what that lacks.
func (s *Scope) Head(p *page.Page, title string) {
	p.Say(theme.Plain, title)
	if s.Session != "" {
		p.Say(theme.Dim, strings.TrimSuffix("in session "+ShortID(s.Session)+": "+s.Title(s.Session), ": "))
	} else if s.Project != "" {
		p.Say(theme.Dim, "in "+s.Env.Tilde(s.Project))
	}
	p.Say(theme.Dim, s.period())
	if missing := s.Missing.Sentence(text.Clock(s.Config.Clock), s.Snapshot.Now); missing != "" {
		p.Say(theme.Orange, missing)
	}
	p.Row("")
}

func (s *Scope) period() string {
	now := s.Snapshot.Now
	var parts []string
	if !s.Since.IsZero() {
		parts = append(parts, "since "+page.Date(text.Clock(s.Config.Clock), s.Since, now))
	}
	if !s.Until.IsZero() {
		parts = append(parts, "until "+page.Date(text.Clock(s.Config.Clock), s.Until, now))
	}
	period := strings.Join(parts, " ")
	limit, found := s.Snapshot.Limit(s.Limit)
	if found && limit.Started() && limit.Start().Equal(s.Since) && s.Until.IsZero() && s.By != ledger.ByAccount {
		period += "; " + text.Percent(limit.Used) + " used, resets " + page.Date(text.Clock(s.Config.Clock), limit.ResetsAt, now)
		if limit.Stale {
			period += ", as of " + text.Span(limit.Age()) + " ago"
		}
	}
	return cmp.Or(period, "all time")
}

// NoRequests says that the scope is empty, and what to try.
func (s *Scope) NoRequests() string {
	if s.Since.IsZero() && s.Until.IsZero() {
		return "No requests. Claude Code's transcripts are read from " + s.Env.Tilde(s.Store.Account.ConfigDir) + "."
	}
	return "No requests. Try --since all."
}

// PointsNote says how a table's points were estimated, or why it has none.
func (s *Scope) PointsNote(t ledger.Table) string {
	const shared = "Points are an estimate: each rise of the limit is shared among the requests before it, by "
	switch {
	case !t.Total.HasAnyPoints():
		return "Points are unknown: these requests have no readings of the " + s.Limit.Name() + " around them."
	case !t.Total.HasPoints():
		return "Points are an estimate, which gets better as glidepath sees the limit rise."
	case t.Learned:
		return shared + "the rate learned from your readings."
	}
	return shared + "built-in weights."
}

// Gaps says what a table has only guessed, and what it leaves out.
func (s *Scope) Gaps(t ledger.Table) (notes []string) {
	if t.Before.Used > 0 {
		first := fmt.Sprintf("The first reading, %s, was %s", page.Date(text.Clock(s.Config.Clock), t.Before.At.Truncate(time.Minute), s.Snapshot.Now), text.Percent(t.Before.Used))
		if t.Total.Guessed > 0 {
			notes = append(notes, first+". A ~ marks a guess: those points are spread over the window's requests before it.")
		} else {
			notes = append(notes, first+"; no row has those points.")
		}
	} else if t.Total.Guessed > 0 {
		notes = append(notes, "A ~ marks a guess: what the first reading showed is spread over the window's requests before it.")
	}
	some := func(n int64) string { return page.Thousands(n) + " of " + page.Thousands(t.Total.Requests) + "." }
	if t.Total.HasAnyPoints() && t.Total.WithoutPoints() > 0 {
		notes = append(notes, "Requests with no readings around them have no points: "+some(t.Total.WithoutPoints()))
	}
	if t.Total.Free > 0 && s.Limit.IsCap() {
		notes = append(notes, "Requests that are billed another way, or are not on "+s.Limit.Label()+", take no points: "+some(t.Total.Free))
	} else if t.Total.Free > 0 {
		notes = append(notes, "Requests that are billed another way, or are not on a Claude model, take no points: "+some(t.Total.Free))
	}
	if !t.Metered() {
		notes = append(notes, "Shares are by list price.")
	}
	if len(t.UnpricedModels) > 0 {
		notes = append(notes, "Unpriced: "+strings.Join(t.UnpricedModels, ", ")+". Add prices under [prices] in the config.")
	}
	return notes
}
