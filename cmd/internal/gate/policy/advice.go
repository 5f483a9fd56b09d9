package policy

import (
	"slices"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// Advice is what a model should do about the budget. The brief and the gate both
// take their words from it, so they cannot contradict each other.
//
// No advice is to stop. The gate pauses work by itself, and the client continues
// after a refused request, but nothing wakes a model that has stopped short of one.
type Advice string

// The kinds of advice. A session's record keeps the last one that was given.
const (
	WorkNormally Advice = "work normally"
	SizeTheWork  Advice = "size the work"
	WorkInline   Advice = "work inline"
	CarryOn      Advice = "carry on"
	SwitchModel  Advice = "switch model"
	Approved     Advice = "approved"
	Allowed      Advice = "allowed"
	InJob        Advice = "in a job"
	Spare        Advice = "spare"
	LeaveNote    Advice = "leave a note"
)

// Advice returns the advice for the session's main turn, or for an agent.
func (s State) Advice(agent bool) Advice {
	binding, _ := s.Snapshot.Binding()
	needsYes := func(l usage.Limit) bool {
		_, approved := s.Approval(l, 0)
		return l.Zone >= pace.Orange && l.Key.Counts(s.Snapshot.Model) && !approved
	}
	switch {
	case s.jobIsNearItsEnd():
		return LeaveNote
	case s.Job != nil:
		return InJob
	case s.overridden() && binding.Zone > pace.Green:
		return Allowed
	case s.isSpare() && !s.Session.Script:
		return Spare
	case binding.Zone >= pace.Orange && !slices.ContainsFunc(s.Snapshot.Limits, needsYes):
		return Approved
	case binding.Key.IsCap() && binding.Zone >= pace.Orange && !agent:
		return SwitchModel
	}
	return [...]Advice{WorkNormally, WorkNormally, SizeTheWork, WorkInline, CarryOn}[binding.Zone]
}

// Instruction gives the Advice in words.
func (s State) Instruction(agent bool) string {
	switch advice := s.Advice(agent); {
	case advice == LeaveNote:
		return "This job is near the end of its budget. Save your work now and say what is left, then carry on while you can."
	case advice == InJob:
		return "This is a job under `glidepath run`, which pauses or ends it for you. Save your work as you go, and carry on."
	case advice == Spare:
		return "This is spare work, which glidepath pauses for you. Save your work as you go, and carry on."
	case advice == Allowed:
		override, _ := s.OverrideInForce()
		return "The user has opened the gate until " + s.Snapshot.When(override.Until) + ": carry on, with agents if they help, and save your work as you go."
	case advice == Approved:
		return "The user has approved agents: carry on, and save your work as you go."
	case advice == SwitchModel:
		return "Only this model is short: run agents on another model, save your work and suggest switching."
	case advice == CarryOn:
		return "Start no agents. Save your work as you go, and carry on."
	case advice == WorkNormally:
		return "Work normally and in full."
	case agent:
		return "Keep to your task, and spawn no further agents unless it needs them."
	case advice == SizeTheWork:
		return "Size the work first; N agents cost N times."
	}
	return "Carry on inline where you can, and save as you go; agents need the user's yes."
}
