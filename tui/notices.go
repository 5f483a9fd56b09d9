package tui

import (
	"cmp"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/theme"
)

// drawWaiting says who waits, until when, and how to let them go.
func drawWaiting(c *common, width int) string {
	waiting := c.live.Snapshot.Waiting
	if waiting.Agents == 0 {
		return ""
	}
	how := "press a to let them go now"
	if waiting.Agents == 1 {
		how = "press a to let it go now"
	}
	how += costsMoney(c.live.Snapshot)
	how = cmp.Or(firstFit(width, how+"; the Work view says why, and frees one session", how+"; 4 says why"), how)
	if c.gateOpen() {
		// The key would close the gate again.
		how = "the gate is open, so only a job's own budget can keep any waiting"
	}
	return joinRows(c.bold(theme.Time, wrap(width, waiting.Sentence(c.now()))), c.prose(width, theme.Dim, how))
}

// costsMoney ends a sentence that offers to let work go on, if credits would pay for it past the limit.
func costsMoney(snap usage.Snapshot) string {
	if snap.Credits == nil || !snap.Credits.CanPay {
		return ""
	}
	return ", which costs money past the limit"
}

// drawNotices says what is wrong with the figures, or why there are none, and what to do.
func drawNotices(c *common, width int) string {
	const send = "send a prompt in Claude Code"
	snap := c.live.Snapshot
	trouble, advice := wording.PollTrouble(snap.Poll)
	shown, _ := c.chosenLimit()
	var figures, poll, config, stored string
	switch {
	case len(c.live.Accounts) > 1 && c.live.Account != c.live.Accounts[0]:
		trouble = ""
		figures = c.notice(width, theme.Yellow, "Not the login in use here", "its figures move only while its own sessions run")
	case shown.Stale:
		figures = c.notice(width, theme.Yellow, "These figures are "+text.Span(shown.Age())+" old", "for new ones, "+send)
	case len(snap.Limits)+len(snap.NotStarted) > 0:
	case snap.Credits != nil:
		figures = c.prose(width, theme.Plain, "This plan has no usage limit, only spend.")
	case snap.Poll.State == "":
		figures = c.notice(width, theme.Plain, "Loading your usage"+c.glyph("…", "..."), "if nothing comes, run `glidepath doctor`")
	default:
		figures = c.notice(width, theme.Plain, "No reading yet: usage is unknown.", "run `glidepath install`, then "+send)
	}
	if trouble != "" {
		if snap.Poll.NextAt.After(snap.Now) && (snap.Poll.State == quota.PollFailed || snap.Poll.State == quota.PollRateLimited) {
			trouble += ", next try " + snap.When(snap.Poll.NextAt)
		}
		poll = c.notice(width, theme.Yellow, text.Capital(trouble), advice)
	}
	if len(c.live.Problems) > 0 {
		config = c.notice(width, theme.Yellow, c.live.Problems[0], "`glidepath doctor` says how to mend it")
	}
	if snap.StateErr != nil {
		stored = c.notice(width, theme.Yellow, snap.StateErr.Error(), "`glidepath doctor` says how to mend it")
	}
	return stack(figures, poll, config, stored)
}
