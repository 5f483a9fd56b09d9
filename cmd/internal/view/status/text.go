package status

import (
	"fmt"
	"strings"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

const (
	barWidth        = 20
	unfinishedLabel = "unfinished"
)

func plain(accounts []Account, look theme.Look) string {
	var pages []string
	for _, a := range accounts {
		heading := ""
		if a.Name != "" {
			heading = draw.Bold(look, theme.Accent, text.Clean(a.Name))
			if a.Current && len(accounts) > 1 {
				heading += look.Paint(theme.Dim, " (logged in here)")
			}
			heading += "\n"
		}
		pages = append(pages, heading+page(a, look))
	}
	return strings.Join(pages, "\n\n")
}

func page(a Account, look theme.Look) string {
	var b strings.Builder
	snap := a.Snapshot
	labelWidth := len("credits")
	if a.Unfinished.Count > 0 {
		labelWidth = len(unfinishedLabel)
	}
	for _, l := range snap.Limits {
		labelWidth = max(labelWidth, text.Width(l.Key.Label()))
	}
	row := func(label, rest string) { fmt.Fprintln(&b, text.Pad(label, labelWidth), rest) }

	switch binding, found := snap.Binding(); {
	case found:
		fmt.Fprintln(&b, draw.Bold(look, draw.Ink(binding.Zone), strings.ToUpper(binding.Zone.String())), binding.Key.Label(), binding.Outlook())
	case snap.Credits != nil:
		b.WriteString("This plan has no usage limit, only spend.\n")
	case len(snap.Limits) == 0 && (!a.Current || len(snap.NotStarted) > 0):
		b.WriteString("No current reading: usage is unknown until the account is used again.\n")
	case len(snap.Limits) == 0:
		b.WriteString("No reading yet: usage is unknown.\nSend a prompt in Claude Code. If that brings none, run `glidepath doctor`.\n")
	}
	for _, key := range snap.NotStarted {
		empty := bar.Pair{}.Budget(barWidth, look)
		b.WriteString("\n")
		row(key.Label(), empty)
		row(look.Paint(theme.Dim, "time"), empty+"       not started")
	}
	for _, l := range snap.Limits {
		pair := bar.Pair{Used: l.Used, Elapsed: l.Elapsed, Zone: l.Zone}
		b.WriteString("\n")
		row(l.Key.Label(), fmt.Sprintf("%s %4s  %s", pair.Budget(barWidth, look), text.Percent(l.Used), strings.Join(notes(l), ", ")))
		clock := "not started"
		if l.Started() {
			clock = "resets " + snap.When(l.ResetsAt) + ", in " + text.Span(l.Left())
		}
		row(look.Paint(theme.Dim, "time"), fmt.Sprintf("%s %4s  %s", pair.Time(barWidth, look), text.Percent(l.Elapsed), clock))
	}

	gap := "\n"
	fact := func(label, rest string) {
		b.WriteString(gap)
		gap = ""
		row(label, rest)
	}
	if today := snap.Today; today != nil {
		fact("today", draw.Bold(look, todayInk(*today), today.String())+" points of the week"+balance(*today))
	}
	if sentence := wording.Expiring(snap); sentence != "" {
		fact("unused", look.Paint(theme.Green, sentence)+"; `glidepath run --spare` can use it")
	}
	if snap.Waiting.Agents > 0 {
		fact("waiting", whoWaits(snap))
	}
	if a.Unfinished.Count > 0 {
		fact(unfinishedLabel, look.Paint(theme.Yellow, whatIsUnfinished(a.Unfinished, snap)))
	}
	if snap.Credits != nil {
		fact("credits", snap.Credits.String())
	}
	if snap.Context.Tokens != nil {
		fact("context", snap.Context.String())
	}
	if a.Current { // another account is polled only by its own sessions
		fact("poll", polling(snap))
		if snap.Poll.Detail != "" {
			fact("", snap.Poll.Detail)
		}
	}
	if snap.StateErr != nil {
		fact("state!", text.Clean(snap.StateErr.Error()))
	}
	return b.String()
}

func todayInk(today quota.Today) theme.Ink {
	if today.Over() {
		return theme.Yellow
	}
	return theme.Plain
}

func balance(today quota.Today) string {
	left := text.Whole(today.Allowance) - text.Whole(today.Used)
	if left < 0 {
		return fmt.Sprintf(", %d over the allowance", -left)
	}
	return fmt.Sprintf(", %d left of the allowance", left)
}

func notes(l usage.Limit) []string {
	notes := []string{l.Zone.String()}
	if l.Warning() != "" {
		notes = append(notes, l.Outlook())
	} else if l.Started() && l.Forecast(l.ResetsAt) < 100 {
		notes = append(notes, "about "+text.Percent(l.Forecast(l.ResetsAt))+" at the reset")
	}
	if l.Machine != "" {
		notes = append(notes, "read on "+text.Name(l.Machine))
	}
	if l.Stale {
		notes = append(notes, text.Span(l.Age())+" old")
	}
	return notes
}

func polling(snap usage.Snapshot) string {
	if what, advice := wording.PollTrouble(snap.Poll); what != "" {
		return what + ": " + advice
	}
	switch snap.Poll.State {
	case quota.PollOff:
		return "off"
	case quota.PollOK:
		if snap.Poll.NextAt.After(snap.Now) {
			return "ok, next at " + snap.When(snap.Poll.NextAt)
		}
	}
	return "due"
}
