package policy

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// Waiting is good advice when the reset is this near.
const nearReset = time.Hour

func round(points float64) float64 { return math.Round(points*100) / 100 }

func points(n float64) string { return strconv.FormatFloat(round(n), 'f', -1, 64) }

// Summary says in a few words what the gate does with the next agent.
func (s State) Summary() string {
	d := s.Decide(Spawn{})
	switch d.Cause {
	case CauseOff:
		return "gate is off"
	case CauseOpen:
		return "gate is open for " + text.Span(s.OpenUntil.Sub(s.Snapshot.Now))
	case CauseNoReading:
		return "gate passes all: no reading"
	case CauseApproved:
		return "gate passes agents on your yes"
	}
	return map[Verdict]string{
		Pass:      "gate lets new agents pass",
		Tell:      "gate warns the model",
		Downgrade: "gate moves new agents to " + d.Model,
		Ask:       "gate asks before new agents",
		Deny:      "gate denies new agents",
	}[d.Verdict]
}

// Reason gives the deciding arithmetic in one line:
//
//	5h 62% + 4 reserved + 0.4 is orange; an earlier yes covers it
func (d Decision) Reason() string {
	var parts []string
	if len(d.Sums) > 0 {
		sum := d.Sums[0]
		line := sum.Limit.Key.Label() + " " + text.Percent(sum.Limit.Used)
		if sum.Reserved > 0 {
			line += " + " + points(sum.Reserved) + " reserved"
		}
		parts = append(parts, line+" + "+points(sum.Cost)+" is "+sum.After().Zone.String())
	}
	if d.Cause != "" {
		parts = append(parts, string(d.Cause))
	}
	return strings.Join(parts, "; ")
}

// Message is what the client is given: the text of a question for the user, or
// else words for the model. It is "" for a Pass.
func (d Decision) Message() string {
	if d.Verdict == Pass {
		return ""
	}
	figures := d.Figures()
	switch {
	case d.Verdict == Deny:
		// The client shows a denial as a hook's error.
		return "Not started: this is the user's budget policy (glidepath), not a fault, so do not retry. " + figures + " " + d.instead()
	case d.Verdict == Ask:
		return figures + " " + d.instead() + d.Terms()
	case d.Verdict == Downgrade:
		return figures + " By the user's budget policy this agent runs on " + d.Model + ", so check its work accordingly."
	case d.Sums[0].After().Zone == pace.Yellow:
		return figures + " N agents cost N times: spawn only those that pay."
	}
	return figures + " This one runs, as " + string(d.Cause) + ". Start no more than the task needs. " + d.instead()
}

// Figures says what the deciding limit stands at, and what the spawn makes of it.
func (d Decision) Figures() string {
	sum := d.Sums[0]
	after := sum.After()
	s := "Usage budget " + strings.ToUpper(after.Zone.String()) + ": " + sum.Limit.String() + "."
	if sum.Limit.Zone != pace.Red && (after.Zone != sum.Limit.Zone || after.Used-sum.Limit.Used >= 2) {
		this := "this agent"
		if d.Spawn.Agents > 1 {
			this = text.Count(d.Spawn.Agents, "more agent")
		}
		if sum.Reserved > 0 {
			this = points(sum.Reserved) + " points reserved for agents already started, and " + this
		}
		s += " With " + this + ", that comes to about " + text.Percent(after.Used) + "."
	}
	sentences := []string{s}
	for _, other := range d.Sums[1:] {
		if other.After().Zone >= pace.Orange {
			sentences = append(sentences, fmt.Sprintf("The %s is %s too, at %s.", other.Limit.Key.Name(), other.After().Zone, text.Percent(other.Limit.Used)))
		}
	}
	return strings.Join(sentences, " ")
}

// instead says what else can be done, going by all the limits that are tight.
func (d Decision) instead() string {
	onlyCaps, soon := true, true
	var reset usage.Limit
	for _, sum := range d.Sums {
		if l := sum.Limit; sum.After().Zone >= pace.Orange {
			onlyCaps, soon = onlyCaps && l.Key.IsCap(), soon && l.Started() && l.Left() <= nearReset
			if l.ResetsAt.After(reset.ResetsAt) {
				reset = l
			}
		}
	}
	advice := "Work inline instead"
	if onlyCaps {
		advice = "Only this model is short: switch the agent to another model, or work inline"
	}
	switch sum := d.Sums[0]; {
	case soon:
		advice += ", or wait " + text.Span(reset.Left()) + " for the reset"
	case sum.Limit.Plus(sum.Cost).Zone < pace.Orange:
		advice += ", or wait for the running agents to finish"
	}
	return advice + "."
}

// Terms tells the user what a yes means.
func (d Decision) Terms() string {
	s := fmt.Sprintf(" A yes also covers the next %d points.", approvalPoints)
	if d.Cause == CauseCredits {
		s += " Use past the limit is paid from your credits."
	}
	return s
}

// Override is for the user alone, so that the model is not taught the way round.
const Override = "`glidepath allow` opens the gate for 30 minutes; `glidepath explain` shows the arithmetic."

// UserMessage is what the user is shown beside the decision, if anything.
func (d Decision) UserMessage() string {
	switch d.Verdict {
	case Downgrade:
		return "glidepath runs this agent on " + d.Model + " (" + d.Reason() + "). " + Override
	case Ask, Deny:
		return Override
	}
	return ""
}
