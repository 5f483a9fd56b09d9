package policy

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// This file decides on tool calls that start agents. A gate that nags gets
// switched off, so it interrupts as seldom as it can.

const (
	// MaxReadingAge is the age at which a reading no longer counts for a spawn.
	MaxReadingAge = 3 * time.Hour
	// MaxAgents is the most agents that are judged at once, or said to fit.
	MaxAgents = 10_000
)

// Cause says why a spawn's verdict is not simply that of its zone.
type Cause string

// The causes.
const (
	CauseOff        Cause = "the gate is off"
	CauseOverride   Cause = "the gate is open"
	CauseExempt     Cause = "the agent type is exempt"
	CauseNoReading  Cause = "no limit has a current reading"
	CauseSpare      Cause = "spare work waits for its room"
	CauseAdvise     Cause = "the gate only advises"
	CauseNeverDeny  Cause = "the gate is set never to deny"
	CauseApproved   Cause = "an earlier yes covers it"
	CauseUnattended Cause = "nobody is there to ask"
	CauseStale      Cause = "the reading is stale"
	CauseCredits    Cause = "paid credits can cover it"
	CauseForeseen   Cause = "the reading itself is not red"
	CauseCheap      Cause = "it runs on a cheap model already"
	CauseYes        Cause = "the user said yes"
	CauseNo         Cause = "the user said no"
	CauseText       Cause = "the user answered in their own words"
)

// Sum is a spawn's arithmetic on one limit: used + reserved + its own cost.
type Sum struct {
	Limit    usage.Limit
	Reserved float64
	// Each is what one agent is expected to cost, and Cost what the call is.
	Each    profile.Estimate
	Cost    float64
	Verdict Verdict
	Cause   Cause
}

// After returns the limit as it will be when everything has run.
func (s Sum) After() usage.Limit { return s.Limit.Plus(s.Reserved + s.Cost) }

func (s *State) decideCall(step Step) Decision {
	if s.Config.Mode == "off" {
		return s.judge(step)
	}
	if step.Streaming && !slices.ContainsFunc(s.Snapshot.Limits, func(l usage.Limit) bool { return !l.Stale }) {
		return Decision{Verdict: Queue} // Otherwise a whole swarm would pass for want of a reading.
	}
	s.DropReservations(step.Call) // A call that is judged twice counts once.
	d := s.judge(step)
	wasAsked := step.Verdict == Ask
	if wasAsked && d.Verdict == Deny && !s.Session.NobodyToAsk {
		d.Verdict = Ask // A question that is on the screen stays the person's to answer.
	}
	deferral, canDefer := s.deferralFor(d)
	// An answer is for all the calls of a reply, but does not touch one that needed none.
	switch needsAnswer := wasAsked || d.Verdict.Blocks(); {
	case needsAnswer && step.Answer == AnswerNo:
		d.Verdict, d.Cause = Deny, CauseNo
	case needsAnswer && step.Answer == AnswerText:
		d.Verdict, d.Cause = Deny, CauseText
	case d.Verdict == Ask && step.Answer == AnswerYes:
		s.approve(d.question(s.Snapshot.Now))
		d.Verdict, d.Cause = Pass, CauseYes
	case d.Verdict == Ask && step.Answer == AfterText && d.Sums[0].After().Zone == pace.Orange:
		d.Verdict, d.Cause = Pass, CauseText
	case canDefer && (step.Answer == AnswerWait || s.defersUnasked(step, deferral)):
		wait := deferral.decision()
		d.Verdict, d.Until, d.Reason = Wait, wait.Until, wait.Reason
	case d.Verdict == Ask && s.Session.HookOnly:
		s.noteQuestion(d.question(s.Snapshot.Now))
	}
	if !d.Verdict.Blocks() {
		reservation := s.ReservationFor(step)
		reservation.Model = d.Model
		if d.Verdict == Wait {
			reservation.Deferral = deferral
		}
		s.addReservations(reservation, step.Agents)
	}
	return d
}

// judge says what the zones make of a spawn. It changes nothing.
func (s State) judge(step Step) Decision {
	step.Type, step.Model, step.Agents = cmp.Or(step.Type, DefaultType), cmp.Or(step.Model, s.Snapshot.Model), max(step.Agents, 1)
	d := Decision{Step: step, Verdict: Pass, Model: step.Model, Sums: s.sums(step)}
	switch {
	case s.Config.Mode == "off":
		d.Cause = CauseOff
	case s.overridden():
		d.Cause = CauseOverride
	case s.exempt(step.Type):
		d.Cause = CauseExempt
	case s.isSpare() && s.mayWait() && (s.Job != nil || !s.Session.Script):
		d.Cause = CauseSpare
	case len(d.Sums) == 0:
		d.Cause = CauseNoReading
	default:
		d.Verdict, d.Cause = d.Sums[0].Verdict, d.Sums[0].Cause
		return s.downgrade(d)
	}
	return d
}

func (s State) sums(step Step) []Sum {
	var sums []Sum
	for _, l := range s.Snapshot.Limits {
		if !l.Key.Counts(step.Model) || l.Age() > MaxReadingAge {
			continue
		}
		sum := Sum{Limit: l, Each: s.Profile.Of(l.Key, step.Type, step.Model)}
		sum.Reserved, _ = s.Reserved(l)
		sum.Cost = float64(step.Agents) * sum.Each.Points
		sum.Verdict, sum.Cause = s.judgeSum(step, sum)
		sums = append(sums, sum)
	}
	sort.SliceStable(sums, func(i, j int) bool {
		a, b := sums[i], sums[j]
		return a.Verdict.rank() > b.Verdict.rank() || a.Verdict == b.Verdict && a.After().Tighter(b.After())
	})
	return sums
}

// judgeSum is the gate's table of zones, for one limit.
func (s State) judgeSum(step Step, sum Sum) (Verdict, Cause) {
	zone := sum.After().Zone
	switch {
	case zone == pace.Green:
		return Pass, ""
	case zone == pace.Yellow:
		return Tell, ""
	case s.Config.Mode == "advise":
		return Tell, CauseAdvise
	}

	var notDenied Cause
	switch {
	case zone != pace.Red:
	case s.Config.Mode == "ask":
		notDenied = CauseNeverDeny
	case sum.Limit.Stale:
		notDenied = CauseStale
	case s.usesCredits():
		notDenied = CauseCredits
	case sum.Limit.Zone == pace.Red:
		return Deny, ""
	default:
		notDenied = CauseForeseen
	}

	switch {
	case step.Tool != WorkflowTool && s.approves(sum):
		return Tell, CauseApproved
	case !s.Session.NobodyToAsk:
		return Ask, notDenied
	case notDenied == CauseForeseen:
		return Deny, CauseUnattended
	}
	return Tell, CauseUnattended
}

// downgrade moves a spawn that would be blocked to the cheaper model, if no limit
// is red there and that model's own cap has room.
func (s State) downgrade(d Decision) Decision {
	if s.Config.Downgrade == "" || d.Step.Pinned ||
		!slices.ContainsFunc(d.Sums, func(sum Sum) bool { return sum.Verdict.Blocks() || sum.Cause == CauseUnattended }) {
		return d
	}
	cheaper := d.Step
	if model.Cheaper(s.Config.Downgrade, cheaper.Model) {
		cheaper.Model = s.Config.Downgrade
	}
	for _, sum := range s.sums(cheaper) {
		if zone := sum.After().Zone; zone == pace.Red || zone == pace.Orange && sum.Limit.Key.IsCap() {
			return d
		}
	}
	d.Verdict, d.Cause, d.Model = Downgrade, "", cheaper.Model
	if d.Model == d.Step.Model {
		d.Verdict, d.Cause = Tell, CauseCheap
	}
	return d
}

// Fit returns how many more agents like a step's the budget carries before an
// enforcing gate asks or denies. Without a reading that is not known.
func (s State) Fit(step Step) (agents int, known bool) {
	s.Config, s.Override, s.Session, s.Job = config.Gate{}, Override{}, Session{}, nil
	if len(s.judge(step).Sums) == 0 {
		return 0, false
	}
	return sort.Search(MaxAgents, func(fitting int) bool {
		step.Agents = fitting + 1
		return s.judge(step).Verdict.Blocks()
	}), true
}

// Together returns the one question for all the calls that need an answer, and
// their steps' ids. unseen is how many more agents the same replies ask for, whose
// calls have not begun. If it can be waited for, Until is the reset that frees them.
func (s State) Together(decisions []Decision, unseen int) (question Decision, ids []string) {
	var first Step
	for _, d := range decisions {
		switch {
		case d.Verdict != Ask:
			continue
		case ids == nil:
			first, question = d.Step, d
		case d.Step.Tool == WorkflowTool || first.Tool == WorkflowTool: // A workflow has a question of its own.
			continue
		default:
			first.Agents += d.Step.Agents
		}
		ids = append(ids, d.Step.ID)
	}
	if ids != nil && first.Tool != WorkflowTool {
		first.Agents += unseen
		together := s.judge(first)
		question.Step, question.Sums = together.Step, together.Sums
	}
	if deferral, possible := s.deferralFor(question); possible {
		question.Until = deferral.Window.ResetsAt
	}
	return question, ids
}
