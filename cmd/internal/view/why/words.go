package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

const (
	mostFindings = 5
	// A finding is shown from this many points or, where there are none, from this percent of the list price.
	leastShown = 1
	// Waste is notable if its change would have saved this percent of what the known requests took.
	notableShare = 10
)

// Advice is a finding in words. All of its text is safe to draw.
type Advice struct {
	// Title is like "Long contexts".
	Title string
	// Size is like "12.4 points", "~12 points" for a guess, or "$3.10" where points are unknown.
	Size string
	// Saving is what the change would have saved, spelled like Size, or "" if no change is advised.
	Saving string
	// Trend is a sentence with the size, its share of the total, and both a week earlier.
	Trend string
	// Evidence says what was seen, and Change what to do and what that would have saved.
	Evidence, Change string
	// Notable marks waste that is large enough to act on. A trade, such as a cheaper model, never is.
	Notable bool

	finding ledger.Finding
}

// Advise returns the findings that are worth showing, in their order.
func Advise(env host.Env, findings ledger.Findings) []Advice {
	return words{Findings: findings, env: env}.shown()
}

// words puts findings into sentences.
type words struct {
	ledger.Findings
	env host.Env
	// synced is set if other machines' requests are counted.
	synced bool
	// products is the week's use by product, or "".
	products string
}

// shown includes a cause that was large only a week earlier, so that a change is seen to have worked.
func (w words) shown() (list []Advice) {
	for _, f := range w.List {
		if worthSaying(w.Table, f.Row) || worthSaying(w.Table, f.Saving) || w.Earlier != nil && worthSaying(*w.Earlier, f.Earlier) {
			list = append(list, w.advice(f))
		}
	}
	if len(list) > mostFindings {
		weight := func(a Advice) float64 { return w.Share(a.finding.Row) + w.Share(a.finding.Saving) }
		least := slices.MinFunc(list[1:], func(a, b Advice) int { return cmp.Compare(weight(a), weight(b)) })
		list = slices.DeleteFunc(list, func(a Advice) bool { return a.Title == least.Title })
	}
	return list
}

func worthSaying(t ledger.Table, r ledger.Row) bool {
	if t.Metered() {
		return r.AllPoints() >= leastShown
	}
	return t.Share(r) >= leastShown
}

// knownShare returns the percent of the total that was not used elsewhere.
func (w words) knownShare() float64 {
	if n := len(w.Rows); n > 0 && w.Rows[n-1].Requests == 0 {
		return 100 - w.Share(w.Rows[n-1])
	}
	return 100
}

// isNone reports whether a row is that of a cause which did not occur.
func isNone(r ledger.Row) bool { return r.Requests == 0 && r.Points == 0 }

// figure spells an amount in the unit that the findings are ranked by, and size adds that unit's name.
func (w words) figure(r ledger.Row) string {
	switch {
	case !w.Metered():
		return page.Dollars(r)
	case isNone(r):
		return "0"
	}
	return page.Points(r)
}

func (w words) size(r ledger.Row) string {
	if w.Metered() {
		return w.figure(r) + " points"
	}
	return w.figure(r)
}

// summary says what was studied, and where to start.
func (w words) summary(shown []Advice) (studied, verdict string) {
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
	switch {
	case w.Total.Requests == 0:
		return "The limit rose by " + w.size(w.Total) + ".", "No requests are known from that time."
	case w.Total.Free == w.Total.Requests:
		return studied, "None of them counts against the limit."
	case len(shown) == 0:
		return studied, "No cause is large enough to name."
	case !shown[0].Notable:
		return studied, "Nothing stands out as waste."
	}
	return studied, "Start with the " + strings.ToLower(shown[0].Title) + ", where " + shown[0].Saving + " could have been saved."
}

func sessions(rows []ledger.Row) string {
	count := len(rows)
	if count > 0 && rows[count-1].Requests == 0 { // elsewhere
		count--
	}
	return page.Count(int64(count), "session")
}

func (w words) advice(f ledger.Finding) Advice {
	a := Advice{Size: w.size(f.Row), Trend: w.trend(f), finding: f}
	a.Notable = f.Kind.IsWaste() && worthSaying(w.Table, f.Saving) && 100*w.Share(f.Saving) >= notableShare*w.knownShare()
	if len(f.Changes) > 0 {
		a.Saving = w.size(f.Saving)
	}
	var explain func(ledger.Finding) (evidence, change string)
	switch f.Kind {
	case ledger.LongContext:
		a.Title, explain = "Long contexts", w.longContext
	case ledger.CacheRebuild:
		a.Title, explain = "Cache rebuilds", w.cacheRebuild
	case ledger.OpeningContext:
		a.Title, explain = "Opening context", w.openingContext
	case ledger.Agents:
		a.Title, explain = "Agents (a trade)", w.agents
	case ledger.Model:
		a.Title, explain = "Model (a trade)", w.model
	case ledger.UsedElsewhere:
		a.Title, explain = "Used elsewhere", w.elsewhere
	}
	if isNone(f.Row) {
		a.Evidence, a.Change = "There was none of this.", "Keep it that way."
		return a
	}
	evidence, change := explain(f)
	a.Evidence, a.Change = text.Clean(evidence), text.Clean(change)
	return a
}

// trend compares in dollars unless both weeks have points, as the week before the first reading has not.
func (w words) trend(f ledger.Finding) string {
	now := fmt.Sprintf("This came to %s (%s)", w.size(f.Row), text.Percent(w.Share(f.Row)))
	if w.Earlier == nil || f.Kind == ledger.UsedElsewhere && !w.Earlier.Metered() {
		return now + "."
	}
	earlier := w.figure(f.Earlier)
	if w.Metered() && !w.Earlier.Metered() {
		now, earlier = now+", or "+page.Dollars(f.Row)+" at list price", page.Dollars(f.Earlier)
	}
	share := w.Earlier.Share(f.Earlier)
	return fmt.Sprintf("%s, against %s (%s) a week earlier.", now, earlier, text.Percent(share))
}

// list joins items as a sentence does.
func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
