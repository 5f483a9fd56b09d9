// Package tui is the dashboard: four views of a budget, made first for a
// 36-column pane. It draws what a Source hands it and computes no zone of its own.
//
//	Source ─► commands ─► Update ─► screen ─► rows of text
//
// Live data is asked for every second. The history and the spend are asked for
// apart from it, so that neither can hold up a frame. No frame is wider or
// taller than its screen, and text from outside is cleaned where it is drawn.
package tui

import (
	"time"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// Source is where a dashboard gets its data. Its methods are called from several
// goroutines at once, and what they return is not changed afterwards.
type Source interface {
	// Live returns the state of an account, or for "" of the one that is logged
	// in. It must wait for nothing.
	Live(account string) Live
	// History and Spend are about the account of a Live, and may take long.
	History(Live) History
	Spend(Live) Spend
	// Allow opens the gate or, if it is open, closes it. Refresh polls if a poll
	// is due. Both say in a few words what came of it.
	Allow(Live) (string, error)
	Refresh(Live) (string, error)
}

// Live is what can change from one second to the next.
type Live struct {
	// Demo is set for made-up data.
	Demo    bool
	Account usage.Account
	// Accounts are all that can be shown, the one that is logged in first.
	Accounts []usage.Account
	Plan     string
	Snapshot usage.Snapshot
	Sessions []Session
	Gate     Gate
	// Problems are what is wrong with the config file.
	Problems []string
}

// Session is a running Claude Code session.
type Session struct {
	ID, Project, Model string
	Context            usage.Context
	Agents             int
	Busy               bool
	// Neighbor is set for a session in the dashboard's own tmux window.
	Neighbor bool
}

// Gate is the state of the gate.
type Gate struct {
	Mode      string
	OpenUntil time.Time
	// Summary says what it does with the next agent, and Next is that decision.
	Summary string
	Next    Decision
	// Reserved is the points set aside for agents that no reading shows yet.
	Reserved map[usage.Key]float64
	Running  int
	// Fits is empty without a reading.
	Fits []Fit
	// Decisions are the latest, newest first.
	Decisions []Decision
}

// Fit is how many more agents on a model pass before the gate steps in.
type Fit struct {
	// Model is "" for any that has no entry.
	Model  string
	Agents int
}

// Decision is what the gate does with a call.
type Decision struct {
	At time.Time
	// Verdict is one word, such as "ask", and Zone that of the sum it went by.
	Verdict string
	Zone    pace.Zone
	Reason  string
	// Agents of a Type were to run on a Model.
	Agents      int
	Type, Model string
}

// History is what the past readings of an account come to.
type History struct {
	Windows usage.Windows
	// Trails are the readings of each limit's latest window, oldest first.
	Trails map[usage.Key][]usage.Reading
	// Hours is the use by time.Weekday and local hour, on any scale.
	Hours [7][24]float64
	Err   error
}

// Spend is who took the points of each limit's present window.
type Spend struct {
	Limits map[usage.Key]Breakdown
	Err    error
}

// Breakdown is one window's points four times over, each list largest first.
type Breakdown struct {
	Projects, Sessions, Models, Agents []Share
	// Unseen is what the window held at the account's first reading. No row has it.
	Unseen float64
	// ByPrice is set where too little was read for points: Percent is then of the list price.
	ByPrice bool
}

// Share is one row of a Breakdown.
type Share struct {
	// ID is a session's, in the list of sessions.
	ID, Name string
	// Points is nil if it is unknown.
	Points  *float64
	Percent float64
	// Elsewhere marks the row for what no request on this machine explains.
	Elsewhere bool
}
