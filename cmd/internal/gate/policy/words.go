package policy

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/wording"
	"github.com/glidepath/glidepath/usage/pace"
)

// This file puts decisions into words, for the person and for the model. Only the
// person is told how to get past the gate, so that the model is not taught to.

const (
	// Notices of one kind that follow each other this closely are shown once.
	noticePause = time.Minute
	// The client shows a denial as an error, which a model would try to get around.
	refusal = "Not started: this is the user's budget policy (glidepath), not a fault, so do not retry. "
	// CostsMoney goes with whatever lets work go on to credits.
	CostsMoney = "Past the limit, work is paid from your credits and costs money."
)

func round(points float64) float64 { return math.Round(points*100) / 100 }

func points(n float64) string { return strconv.FormatFloat(round(n), 'f', -1, 64) }

func about(share float64) string {
	if share < 1 {
		return "about " + points(max(share, 0.01)) + "%"
	}
	return "about " + text.Percent(share)
}

// Summary says in a few words what the gate does with the next agent.
func (s State) Summary() string {
	d := s.judge(Step{})
	switch d.Cause {
	case CauseOff:
		return "gate is off"
	case CauseOverride:
		override, _ := s.OverrideInForce()
		return "gate is open for " + text.Span(override.Until.Sub(s.Snapshot.Now))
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

func (s State) whyWait(l line) string {
	name := l.limit.Key.Name()
	switch {
	case l.kind == todayLine:
		return "to keep to today's allowance of " + text.Count(text.Whole(s.Snapshot.Today.Allowance), "point")
	case l.kind == glideLine:
		return "to use only what would otherwise expire of the " + name
	case l.at >= 100 && l.unpolled > 0:
		return "as the " + name + " may be spent, and no poll has shown yet whether it is"
	case l.at >= 100 || l.limit.Used >= 100:
		return "as the " + name + " is spent"
	}
	return "to leave you " + points(100-l.at) + "% of the " + name
}

func (s State) whyStop(l line, step Step) string {
	name := l.limit.Key.Name()
	used := text.Percent(l.limit.Used)
	if l.unpolled > 0 {
		used = about(l.limit.Used + l.unpolled)
	}
	reason := fmt.Sprintf("the %s is at %s and %s%% is to be left", name, used, points(100-l.at))
	switch {
	case l.kind == jobSpendLine:
		return fmt.Sprintf("it has spent the %s points of the %s that it may", points(s.Job.Spend[l.limit.Key]), name)
	case l.kind == todayLine:
		reason = "today's allowance is used up"
	case l.kind == glideLine:
		reason = "none of the " + name + " is spare"
	case l.at >= 100 && l.unpolled > 0:
		reason = "the " + name + " may be spent"
	case l.at >= 100:
		reason = "the " + name + " is spent"
	case s.Job != nil:
		reason = fmt.Sprintf("the %s is at %s and the job must leave %s%%", name, used, points(100-l.at))
	}
	until, late := s.frees(l, step.Model), "too far off to wait for"
	if until.IsZero() {
		return reason
	} else if s.Job != nil && !s.Job.Until.IsZero() {
		late = "after --until"
	}
	what := "its reset"
	if !until.Equal(l.limit.ResetsAt) {
		what = "the next room"
	}
	return reason + "; " + what + ", " + s.Snapshot.When(until) + ", is " + late
}

// Why gives a decision's reason in a sentence or two:
//
//	The 5-hour limit is at 62% and would reach about 70%, which is orange. An earlier yes covers it.
func (s State) Why(d Decision) string {
	switch d.Verdict {
	case Wait:
		return "The wait is until " + s.Snapshot.When(d.Until) + ", " + d.Reason + "."
	case Stop:
		return text.Capital(d.Reason) + "."
	}
	var sentences []string
	if len(d.Sums) > 0 {
		l, after := d.Sums[0].Limit, d.Sums[0].After()
		sentence := "The " + l.Key.Name() + " is at " + text.Percent(l.Used)
		if l.Zone != pace.Red && text.Whole(after.Used) > text.Whole(l.Used) {
			sentence += " and would reach " + about(after.Used)
		}
		sentences = append(sentences, sentence+", which is "+after.Zone.String()+".")
	}
	if d.Cause != "" {
		sentences = append(sentences, text.Capital(string(d.Cause))+".")
	}
	return strings.Join(sentences, " ")
}

// figures says what the deciding limit stands at, and what the spawn would make of it.
func (d Decision) figures() string {
	sum := d.Sums[0]
	after, these := sum.After(), "This agent"
	if d.Step.Tool == WorkflowTool {
		these = "This workflow's first " + text.Count(d.Step.Agents, "agent")
	} else if d.Step.Agents > 1 {
		these = "These " + text.Count(d.Step.Agents, "agent")
	}
	s := "Usage budget " + strings.ToUpper(after.Zone.String()) + ": " + sum.Limit.String() + "."
	if sum.Limit.Zone != pace.Red || d.Verdict == Ask {
		s += " " + these + " would take " + about(sum.Cost) + " of it"
		if sum.Reserved >= 0.5 {
			s += ", and those already started " + about(sum.Reserved)
		}
		s += "."
	}
	var others strings.Builder
	for _, other := range d.Sums[1:] {
		if other.After().Zone >= pace.Orange {
			fmt.Fprintf(&others, " The %s is %s too, at %s.", other.Limit.Key.Name(), other.After().Zone, text.Percent(other.Limit.Used))
		}
	}
	return s + others.String()
}

// ForModel is what a step's own thread is told of a decision, or "".
func (s State) ForModel(d Decision) string {
	switch {
	case d.Verdict == Stop && s.Job != nil:
		return "glidepath has stopped this job, as " + d.Reason + ". The task is not finished, and goes on from here when it is resumed."
	case d.Verdict == Stop:
		return "By the user's budget policy (glidepath) this work cannot go on, as " + d.Reason + ". Its task is not finished."
	case !d.Step.IsCall(), d.Verdict == Pass, d.IsPending():
		return ""
	case d.Verdict == Wait:
		return "By the user's budget policy this work waits for the reset at " + s.Snapshot.When(d.Until) +
			", and then starts by itself. Do not start it again."
	case d.Cause == CauseNo:
		return refusal + "The user said no. Work inline instead."
	case d.Cause == CauseText:
		return "Not started yet: glidepath asked the user whether the budget should carry this. If their answer is a yes, make the call again. They answered: "
	case d.Verdict == Deny:
		return refusal + d.figures() + " " + s.instead(d)
	case d.Verdict == Downgrade:
		return d.figures() + " By the user's budget policy this agent runs on " + d.Model + ", so check its work accordingly."
	case d.Sums[0].After().Zone == pace.Yellow:
		return d.figures() + " N agents cost N times: spawn only those that pay."
	case d.Cause == CauseApproved:
		return d.figures() + " The user has approved agents, so this one runs."
	}
	return d.figures() + " This one runs, as " + string(d.Cause) + ". " + s.instead(d)
}

// instead is the brief's instruction, or what to do where only the agents are the trouble.
func (s State) instead(d Decision) string {
	onlyCaps := !slices.ContainsFunc(d.Sums, func(sum Sum) bool { return sum.After().Zone >= pace.Orange && !sum.Limit.Key.IsCap() })
	switch isAgent := d.Step.Agent != ""; {
	case s.Snapshot.Zone() >= pace.Orange && s.Advice(isAgent) != Approved:
		return s.Instruction(isAgent)
	case onlyCaps:
		return "Only this model is short: switch the agent to another model, or work inline."
	}
	return "Start no more agents until those that run have finished, and work inline meanwhile."
}

// Question asks the person about a decision.
func (s State) Question(d Decision) string {
	question := d.figures() + " A yes lasts until the limit turns red or resets."
	if d.Sums[0].After().Zone == pace.Red {
		question = d.figures()
	}
	if s.usesCredits() || s.HasCredits() && !s.mayWait() {
		question += " " + CostsMoney
	}
	switch {
	case d.Step.Tool == WorkflowTool:
		return question + " Start this workflow?"
	case d.Step.Agents > 1:
		return question + " Start these " + text.Count(d.Step.Agents, "agent") + "?"
	}
	return question + " Start this agent?"
}

// Notice is what the person is shown beside a spawn's decision, or "". Parallel
// calls get the same verdict, so a session is shown each kind once in a while.
func (s *State) Notice(d Decision) string {
	var notice string
	switch {
	case d.Verdict == Downgrade && d.Step.InWorkflow:
		notice = "further agents of this workflow run on " + d.Model + ". " + s.Why(d)
	case d.Verdict == Downgrade:
		notice = "glidepath runs this agent on " + d.Model + ". " + s.Why(d)
	case d.Verdict == Stop && s.Job == nil && d.Step.InWorkflow:
		notice = "further agents of this workflow are not started. " + s.Why(d)
	case d.Verdict == Stop && s.Job == nil:
		notice = "work was ended, since it would have been paid from your credits. " + s.Why(d)
	case d.Verdict == Deny && d.Step.IsCall() && d.Cause != CauseNo && d.Cause != CauseText:
		notice = "new agents are not started, by your budget policy. " + s.Why(d)
	case d.Verdict == Ask && s.Session.HookOnly: // The mod's own dialog has a choice for this.
	default:
		return ""
	}
	key := string(d.Verdict) + " " + s.Session.ID
	_, shown := s.Notices[key]
	if s.Notices == nil {
		s.Notices = map[string]time.Time{}
	}
	s.Notices[key] = s.Snapshot.Now.UTC()
	if shown {
		return ""
	}
	return strings.TrimSpace(notice + " " + s.HowToGoOn() + " `glidepath explain` shows the arithmetic.")
}

// HowToGoOn names the way past the gate, and says so if that can cost money.
func (s State) HowToGoOn() string {
	how := "To go on now: " + wording.GoCommand + "."
	if s.Session.Script || s.Session.HookOnly {
		how = "To go on now: `glidepath allow`."
	}
	if s.HasCredits() && !s.Hold.Credits {
		return how + " " + CostsMoney + " hold.credits = true allows that always."
	} else if s.HasCredits() {
		return how + " " + CostsMoney
	}
	return how
}

// Lines says where each line of the account's unattended work stands, for explain.
func (s State) Lines(model string) (sentences []string) {
	step := Step{Agent: "any", Model: model}
	for _, l := range s.lines(step, "") {
		if !l.limit.Started() || l.kind == spentLine {
			continue
		}
		sentence := fmt.Sprintf("waits at %s%% of the %s", strconv.FormatFloat(l.at, 'f', 0, 64), l.limit.Key.Name())
		if l.kind == todayLine {
			sentence += " today"
		}
		switch until := s.frees(l, model); {
		case !s.mayWaitUntil(step, until):
			sentence = "does not wait for the " + l.limit.Key.Name() + ", which frees after hold.max"
		case s.reached(l, step):
			sentence += ", and so until " + s.Snapshot.When(until)
		}
		sentences = append(sentences, "Unattended work "+sentence+".")
	}
	return slices.Compact(sentences)
}
