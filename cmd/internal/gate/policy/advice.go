package policy

import (
	"slices"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// Advice is what a model should do about the budget. The brief and the gate both
// take their words from it, so they cannot contradict each other.
type Advice string

// The kinds of advice. A session's record keeps the last one that was given.
const (
	WorkNormally Advice = "work normally"
	SizeTheWork  Advice = "size the work"
	WorkInline   Advice = "work inline"
	SwitchModel  Advice = "switch model"
	// CarryOn is for red with a near reset. The client continues by itself only
	// after a refusal, so a model that stopped short of one would never be woken.
	CarryOn Advice = "carry on"
	WrapUp  Advice = "wrap up"
	Allowed Advice = "allowed"
	InJob   Advice = "in a job"
)

// Advice returns the advice for the session's own conversation, or for an agent.
func (s State) Advice(agent bool) Advice {
	binding, _ := s.Snapshot.Binding()
	// beyondSaving is true of a limit that will end the work, with no reset near.
	beyondSaving := func(l usage.Limit) bool {
		tight := l.Zone == pace.Red || agent && l.Used >= 100-s.Hold.Keep
		return tight && l.Key.Counts(s.Snapshot.Model) && l.Started() && !s.resetsInTime(l) && !s.paysWithCredits()
	}
	switch {
	case s.Job != nil:
		return InJob
	case s.open() && binding.Zone > pace.Green:
		return Allowed
	case binding.Key.IsCap() && binding.Zone >= pace.Orange && !agent:
		return SwitchModel
	case slices.ContainsFunc(s.Snapshot.Limits, beyondSaving):
		return WrapUp
	}
	return [...]Advice{WorkNormally, WorkNormally, SizeTheWork, WorkInline, CarryOn}[binding.Zone]
}

// Instruction gives the Advice in words.
func (s State) Instruction(agent bool) string {
	switch advice := s.Advice(agent); {
	case advice == InJob:
		return "This is a job under `glidepath run`, which pauses or ends it for you. Save your work as you go, and carry on."
	case advice == Allowed:
		return "The user has opened the gate until " + text.Clock(s.Opening.Until, s.Snapshot.Now) + ": carry on, with agents if they help, and save your work as you go."
	case advice == SwitchModel:
		return "Only this model is short: run agents on another model, save your work and suggest switching."
	case advice == WrapUp && agent:
		return "Start no agents. Wrap up: save your work and report now, before the limit cuts you off."
	case advice == WrapUp:
		return "Start no agents. Save your work now, note what is left, tell the user and stop."
	case advice == CarryOn:
		return "Start no agents. Save your work as you go, and carry on: the reset is near."
	case advice == WorkNormally:
		return "Work normally and in full."
	case agent:
		return "Keep to your task, and spawn no further agents unless it needs them."
	case advice == SizeTheWork:
		return "Size the work first; N agents cost N times."
	}
	return "Work inline, finish and save what is open, start nothing large."
}
