// Package wording has the sentences that several of glidepath's views share, so
// that the status line, the dashboard, the brief and the commands say the same.
package wording

import (
	"strconv"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// GoCommand is the slash command that lets a session's waiting work go on.
const GoCommand = "/glidepath-go"

// PollTrouble says what keeps polling from working and what to do about it, or
// returns two empty strings.
func PollTrouble(p quota.Poll) (what, advice string) {
	switch p.State {
	case quota.PollRateLimited:
		return "rate-limited", "glidepath backs off and tries again by itself"
	case quota.PollRejected:
		return "login rejected", "run /login in Claude Code"
	case quota.PollFailed:
		return "poll failed", "check the network or the proxy; glidepath tries again by itself"
	case quota.PollNoLogin:
		return "not logged in", "run /login in Claude Code"
	case quota.PollExpired:
		return "login expired", "open Claude Code, which renews it"
	}
	return "", ""
}

// Today says what the day has taken and what it may take, with no full stop:
//
//	Today has used 27 points of the week, 12 over its allowance of 15
func Today(t quota.Today) string {
	used, allowance := text.Whole(t.Used), text.Whole(t.Allowance)
	s := "Today has used " + text.Count(used, "point") + " of the week, "
	switch {
	case allowance == 0:
		return s + "and has no allowance"
	case used > allowance:
		return s + strconv.Itoa(used-allowance) + " over its allowance of " + strconv.Itoa(allowance)
	}
	return s + "out of an allowance of " + strconv.Itoa(allowance)
}

// Expiring says what the week will leave unused, with no full stop, or returns "" if that is little:
//
//	About 55% of the week will expire unused at Sat 08:00
func Expiring(s usage.Snapshot) string {
	unused := s.Expiring()
	if unused == 0 {
		return ""
	}
	week, _ := s.Limit(usage.SevenDay)
	return "About " + text.Percent(unused) + " of the week will expire unused at " + s.When(week.ResetsAt)
}
