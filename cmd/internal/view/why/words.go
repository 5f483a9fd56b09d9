package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/internal/text"
)

const (
	mostFindings = 5
	// A finding is shown from this many points or, where there are none, from this percent of the list price.
	leastShown = 1
	// A habit is notable if changing it would have saved this percent of the total.
	notableShare = 10
)

// Line is a finding in words. All of its text is safe to draw.
type Line struct {
	Kind ledger.Kind
	// Title is like "Long contexts".
	Title string
	// Size is like "12.4 points", "~12 points" for a guess, or "$3.10" where points are unknown.
	Size string
	// Percent is the finding's share of the total.
	Percent float64
	// Evidence says what was seen, and Change what to do and what that would have saved.
	Evidence, Change string
	// Notable marks waste that is large enough to act on. A trade, such as a cheaper model, never is.
	Notable bool

	finding ledger.Finding
}

// String returns the finding in one line.
func (l Line) String() string { return l.Title + ": " + l.Size + ". " + l.Change }

// Lines returns the findings that are worth showing, the largest first.
func Lines(findings ledger.Findings) []Line { return words{Findings: findings}.lines() }

// words puts findings into sentences.
type words struct {
	ledger.Findings
	// synced is set if other machines' requests are counted.
	synced bool
	// products is the week's use by product, or "".
	products string
}

func (w words) lines() (lines []Line) {
	for _, f := range w.List {
		if w.worthSaying(f.Row) && len(lines) < mostFindings {
			lines = append(lines, w.line(f))
		}
	}
	return lines
}

func (w words) worthSaying(r ledger.Row) bool {
	if w.Metered() {
		return r.AllPoints() >= leastShown
	}
	return w.Share(r) >= leastShown
}

// figure spells an amount in the unit that the findings are ranked by, and size adds that unit's name.
func (w words) figure(r ledger.Row) string {
	if w.Metered() {
		return page.Points(r)
	}
	return page.Dollars(r)
}

func (w words) size(r ledger.Row) string {
	if w.Metered() {
		return page.Points(r) + " points"
	}
	return page.Dollars(r)
}

// summary says what was studied, and where to start.
func (w words) summary(lines []Line) (studied, verdict string) {
	studied = page.Count(w.Total.Requests, "request") + " in " + sessions(w.Rows)
	local, last := w.Total, w.Rows[len(w.Rows)-1]
	switch {
	case !w.Metered():
		studied += " came to " + w.size(w.Total) + " at list price."
	case last.Requests == 0:
		local.Points -= last.Points
		studied += " took " + w.size(local) + ", and " + w.figure(last) + " more went elsewhere."
	default:
		studied += " took " + w.size(local) + "."
	}
	notable := slices.DeleteFunc(slices.Clone(lines), func(l Line) bool { return !l.Notable })
	switch {
	case w.Total.Requests == 0:
		return "The limit rose by " + w.size(w.Total) + ".", "No requests are known from that time."
	case w.Total.Free == w.Total.Requests:
		return studied, "None of them counts against the limit."
	case len(lines) == 0:
		return studied, "No cause is large enough to name."
	case len(notable) == 0:
		return studied, "Nothing stands out as waste."
	}
	best := slices.MaxFunc(notable, func(a, b Line) int { return cmp.Compare(w.Share(a.finding.Saving), w.Share(b.finding.Saving)) })
	return studied, "Start with the " + strings.ToLower(best.Title) + ", where up to " + w.size(best.finding.Saving) + " could have been saved."
}

func sessions(rows []ledger.Row) string {
	count := len(rows)
	if count > 0 && rows[count-1].Requests == 0 { // elsewhere
		count--
	}
	return page.Count(int64(count), "session")
}

// bestPart returns the part of a finding where a change would have saved most.
func (w words) bestPart(f ledger.Finding) ledger.Part {
	return slices.MaxFunc(f.Parts, func(a, b ledger.Part) int { return cmp.Compare(w.Share(a.Saving), w.Share(b.Saving)) })
}

func (w words) line(f ledger.Finding) Line {
	if f.Kind == ledger.CacheRebuild { // each reason has its own change, and only one is advised
		f.Saving = w.bestPart(f).Saving
	}
	l := Line{Kind: f.Kind, Size: w.size(f.Row), Percent: w.Share(f.Row), finding: f}
	wasteful := w.worthSaying(f.Saving) && w.Share(f.Saving) >= notableShare
	switch f.Kind {
	case ledger.LongContext:
		l.Title, l.Notable = "Long contexts", wasteful
		l.Evidence, l.Change = w.longContext(f)
	case ledger.CacheRebuild:
		l.Title, l.Notable = "Cache rebuilds", wasteful
		l.Evidence, l.Change = w.cacheRebuild(f)
	case ledger.OpeningContext:
		l.Title, l.Notable = "Opening context", wasteful
		l.Evidence, l.Change = w.openingContext(f)
	case ledger.Agents:
		l.Title = "Sub-agents"
		l.Evidence, l.Change = w.agents(f)
	case ledger.Model:
		l.Title = "Model (a trade)"
		l.Evidence, l.Change = w.model(f)
	case ledger.UsedElsewhere:
		l.Title = "Used elsewhere"
		l.Evidence, l.Change = w.elsewhere()
	}
	l.Evidence, l.Change = text.Clean(l.Evidence), text.Clean(l.Change)
	return l
}

// saved says what a change would have saved at most.
func (w words) saved(saving ledger.Row) string {
	if !w.worthSaying(saving) {
		return "That would have saved little."
	}
	return "That would have saved up to " + w.size(saving) + "."
}

func (w words) longContext(f ledger.Finding) (evidence, change string) {
	return fmt.Sprintf("Every request reads its whole context again. This is the part beyond %s tokens, in %s; the longest context was %s.",
			text.Tokens(ledger.LongContextTokens), page.Count(f.Requests, "request"), text.Tokens(f.Tokens)),
		"Run /clear between tasks, or lower autoCompactWindow in Claude Code's settings. " + w.saved(f.Saving)
}

func (w words) cacheRebuild(f ledger.Finding) (evidence, change string) {
	var reasons []string
	for _, part := range f.Parts {
		reason := map[string]string{
			ledger.AfterBreak: "after a break", ledger.AfterSwitch: "after a switch of model", ledger.NoReason: "with no visible cause",
		}[part.Key]
		if len(f.Parts) > 1 {
			reason = page.Thousands(part.Requests) + " " + reason
		}
		reasons = append(reasons, reason)
	}
	joint := ": "
	if len(f.Parts) == 1 {
		joint = ", "
	}
	evidence = fmt.Sprintf("The cache was lost %s%s%s. Up to %s tokens had to be written again, which costs far more than reading them.",
		times(f.Requests), joint, list(reasons), text.Tokens(f.Tokens))
	best := w.bestPart(f)
	return evidence, map[string]string{
		ledger.AfterBreak:  "After a break, run /clear rather than go on with a long conversation. ",
		ledger.AfterSwitch: "Switch models at the start of a task, not in the middle. ",
		ledger.NoReason:    "Leave MCP servers, tools and CLAUDE.md as they are during a session, since a change can drop the cache. ",
	}[best.Key] + w.saved(best.Saving)
}

func (w words) openingContext(f ledger.Finding) (evidence, change string) {
	// A conversation with fewer requests than this is mostly its opening.
	const short = 4
	lean, who := text.Tokens(ledger.LeanOpeningTokens), "The conversation"
	if f.Conversations > 1 {
		who = "A typical conversation"
	}
	evidence = fmt.Sprintf("%s opened with %s tokens of system prompt, tools and instructions, which are written once and read by every request.", who, text.Tokens(f.Tokens))
	if f.Conversations > 1 && f.Requests < short*int64(f.Conversations) {
		evidence += fmt.Sprintf(" Yours averaged only %s, so they paid mostly for opening.", page.Count(max(f.Requests/int64(f.Conversations), 1), "request"))
	}
	if !w.worthSaying(f.Saving) {
		return evidence, "There is little to trim: about " + lean + " is Claude Code's own."
	}
	return evidence, "Trim CLAUDE.md, MCP servers and skills; /context lists them. Opening with " + lean + " would have saved " + w.size(f.Saving) + "."
}

func (w words) agents(f ledger.Finding) (evidence, change string) {
	const named = 3
	var types []string
	for _, part := range f.Parts[:min(len(f.Parts), named)] {
		kind := page.Thousands(int64(part.Conversations)) + " " + text.Name(part.Key)
		if len(f.Parts) > 1 {
			kind += " (" + w.figure(part.Row) + ")"
		}
		types = append(types, kind)
	}
	if others := len(f.Parts) - named; others > 0 {
		types = append(types, page.Count(int64(others), "other type"))
	}
	evidence = page.Count(int64(f.Conversations), "agent") + " ran: " + list(types) + "."
	if i := slices.IndexFunc(f.FanOuts, func(p ledger.Part) bool { return p.Conversations > 1 }); i >= 0 {
		evidence += fmt.Sprintf(" The costliest fan-out started %d at once, for %s.", f.FanOuts[i].Conversations, w.size(f.FanOuts[i].Row))
	}
	if !w.worthSaying(f.Saving) {
		return evidence, "A cheaper model would have saved little, so start fewer. Each took " + w.size(divided(f.Row, f.Conversations)) + " on average."
	}
	return evidence, "Give agents that search or read a cheaper model, with `model:` in their files. One family down, all of them would have saved " + w.size(f.Saving) + "."
}

func (w words) model(f ledger.Finding) (evidence, change string) {
	var trades []string
	for i, part := range f.Parts {
		trade := capital(ledger.CheaperFamily(part.Key)) + " instead of " + capital(part.Key)
		if len(f.Parts) > 1 {
			trade += " (" + w.figure(part.Row) + ")"
		}
		if i == 0 || w.worthSaying(part.Row) {
			trades = append(trades, trade)
		}
	}
	return "This is what the same tokens would have saved on " + list(trades) + ". It is not waste: a smaller model can need more turns.",
		fmt.Sprintf("Start routine tasks with /model %s. Moving a quarter of that work would have saved %s.",
			ledger.CheaperFamily(f.Parts[0].Key), w.size(divided(f.Parts[0].Row, 4)))
}

func divided(r ledger.Row, by int) ledger.Row {
	n := float64(by)
	r.Points, r.Guessed, r.Cost = r.Points/n, r.Guessed/n, r.Cost/n
	return r
}

func (w words) elsewhere() (evidence, change string) {
	evidence = "The limit rose by more than the known requests can explain: chat, another machine, or another program on this login."
	if w.products != "" {
		evidence += " Anthropic splits the current week into " + w.products + "."
	}
	if w.synced {
		return evidence, "Check that every machine shares the sync folder: `glidepath doctor` lists them."
	}
	return evidence, "If it is another machine, set sync.dir in glidepath's config on both, and its requests are counted here too."
}

func times(n int64) string {
	if n == 1 {
		return "once"
	}
	return page.Count(n, "time")
}

func capital(family string) string { return strings.ToUpper(family[:1]) + family[1:] }

// list joins items as a sentence does.
func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
