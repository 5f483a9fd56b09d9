package policy

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/pace"
)

func round(points float64) float64 { return math.Round(points*100) / 100 }

func points(n float64) string { return strconv.FormatFloat(round(n), 'f', -1, 64) }

// Summary says in a few words what the gate does with the next agent.
func (s State) Summary() string {
	d := s.Decide(Spawn{})
	switch d.Cause {
	case CauseOff:
		return "gate is off"
	case CauseOpen:
		return "gate is open for " + text.Span(s.Opening.Until.Sub(s.Snapshot.Now))
	case CauseNoReading:
		return "gate passes all: no reading"
	case CauseApproved:
		return "gate passes agents on your yes"
	}
	return map[Verdict]string{
		Pass:      "gate lets new agents pass",
		Tell:      "gate lets new agents pass, and tells the model",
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

// figures says what the deciding limit stands at, and what the spawn makes of it.
func (d Decision) figures() string {
	sum := d.Sums[0]
	after := sum.After()
	s := "Usage budget " + strings.ToUpper(after.Zone.String()) + ": " + sum.Limit.String() + "."
	if sum.Limit.Zone != pace.Red && (after.Zone != sum.Limit.Zone || after.Used-sum.Limit.Used >= 2) {
		this := "this agent"
		switch {
		case d.Spawn.Workflow:
			this = "this workflow's first " + text.Count(d.Spawn.Agents, "agent")
		case d.Spawn.Agents > 1:
			this = text.Count(d.Spawn.Agents, "more agent")
		}
		if sum.Reserved > 0 {
			unit := map[bool]string{true: " point", false: " points"}[round(sum.Reserved) == 1]
			this = points(sum.Reserved) + unit + " reserved for agents already started, and " + this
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

// ForModel is what the model is told of a decision. It is "" for a Pass or a question.
func (s State) ForModel(d Decision) string {
	switch {
	case d.Verdict == Pass, d.Verdict == Ask:
		return ""
	case d.Verdict == Deny && (d.Cause == CauseDeclined || len(d.Sums) == 0):
		return refusal + "The user said no. Work inline instead."
	case d.Verdict == Deny:
		return refusal + d.figures() + " " + s.instead(d)
	case d.Verdict == Downgrade:
		return d.figures() + " By the user's budget policy this agent runs on " + d.Model + ", so check its work accordingly."
	case d.Sums[0].After().Zone == pace.Yellow:
		return d.figures() + " N agents cost N times: spawn only those that pay."
	}
	return d.figures() + " This one runs, as " + string(d.Cause) + ". " + s.instead(d)
}

// The client shows a denial as an error, which a model would try to get around.
const refusal = "Not started: this is the user's budget policy (glidepath), not a fault, so do not retry. "

// instead is the brief's instruction, or what to do where only the agents are the trouble.
func (s State) instead(d Decision) string {
	onlyCaps := !slices.ContainsFunc(d.Sums, func(sum Sum) bool { return sum.After().Zone >= pace.Orange && !sum.Limit.Key.IsCap() })
	switch {
	case s.Snapshot.Zone() >= pace.Orange:
		return s.Instruction(d.Spawn.Nested)
	case onlyCaps:
		return "Only this model is short: switch the agent to another model, or work inline."
	}
	return "Start no more agents until those that run have finished, and work inline meanwhile."
}

// ForThread is what a step's own thread is told, or "".
func (s State) ForThread(step Step, o Outcome) string {
	switch {
	case o.Verdict == Stop:
		return "glidepath has stopped this job, as " + o.Reason + ". The task is not finished, and goes on from here when it is resumed."
	case o.Holds(step), step.Launch == nil:
		return ""
	case o.Verdict == Wait:
		return "By the user's budget policy this work waits for the reset at " + text.Clock(o.Until, s.Snapshot.Now) +
			", and then starts by itself. Do not start it again."
	}
	return s.ForModel(o.Decision)
}

// Question asks the person about a decision.
func (d Decision) Question() string {
	s := d.figures() + fmt.Sprintf(" A yes also covers the next %d points.", approvalPoints)
	if d.Cause == CauseCredits {
		s += " Use past the limit is paid from your credits."
	}
	switch {
	case d.Spawn.Workflow:
		return s + " Start this workflow?"
	case d.Spawn.Type == WorkflowType:
		return s + " Let this workflow start more agents?"
	case d.Spawn.Agents > 1:
		return s + " Start these " + text.Count(d.Spawn.Agents, "agent") + "?"
	}
	return s + " Start this agent?"
}

// override is for the user alone, so that the model is not taught the way round.
const override = "`glidepath allow` opens the gate for 30 minutes; `glidepath explain` shows the arithmetic."

// ForUser is the notice that the user is shown beside a decision, or "".
func (d Decision) ForUser() string {
	inWorkflow := d.Spawn.Type == WorkflowType && !d.Spawn.Workflow
	switch {
	case d.Verdict == Downgrade && inWorkflow:
		return "further agents of this workflow run on " + d.Model + ": " + d.Reason() + ". " + override
	case d.Verdict == Downgrade:
		return "glidepath runs this agent on " + d.Model + " (" + d.Reason() + "). " + override
	case d.Verdict == Deny && inWorkflow:
		return "further agents of this workflow are not started: " + d.Reason() + ". " + override
	case d.Verdict == Deny && d.Cause != CauseDeclined:
		return "new agents are not started, by your budget policy: " + d.Reason() + ". " + override
	case d.Verdict == Ask:
		return override
	}
	return ""
}

// Notice is ForUser, but "" where the session has just been shown the like.
// Parallel calls get the same verdict, and once is enough.
func (s *State) Notice(session string, d Decision) string {
	notice, key := d.ForUser(), string(d.Verdict)+" "+session
	if notice == "" {
		return ""
	}
	if _, shown := s.Book.Notices[key]; shown {
		notice = ""
	} else if s.Book.Notices == nil {
		s.Book.Notices = map[string]time.Time{}
	}
	s.Book.Notices[key] = s.Snapshot.Now.UTC()
	return notice
}

// Released says what the slash command has done.
func Released(until, now time.Time) string {
	return "The gate is open until " + text.Clock(until, now) + ": agents go on, and may use the last points. `glidepath allow --off` closes it."
}
