// Package tuidata has the data that a source hands the dashboard, and the optional interfaces of a source.
package tuidata

import (
	"os/exec"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// Watcher is a Source that can tell cheaply when its data has changed. The
// dashboard then calls Live after a change and every ten seconds, not every second.
type Watcher interface {
	// Changed reports whether the data may have changed since the last call of Live.
	Changed() bool
}

// ProjectSource is a Source whose projects can be opened in the Spend view.
type ProjectSource interface {
	// ProjectSpend is Spend for the requests of one project, given by the ID of its Share.
	ProjectSpend(live Live, id string) Spend
}

// WorkSource is a Source whose rows can be acted on in the Work view. The
// methods that return a string say in a few words what came of it.
type WorkSource interface {
	// GoOn lets a row pass its lines for a while or, if it may, ends that.
	GoOn(Live, Work) (string, error)
	// ToggleSpare makes a row spare work, or ordinary work again.
	ToggleSpare(Live, Work) (string, error)
	// Resume returns the command that goes on with a row that has stopped, or nil
	// if there is none. The dashboard leaves the terminal to it until it ends.
	Resume(Live, Work) (*exec.Cmd, error)
	// Dismiss takes a row that has stopped off the list.
	Dismiss(Live, Work) (string, error)
}

// Live is what can change from one second to the next.
type Live struct {
	// Demo is set for made-up data.
	Demo    bool
	Account quota.Account
	// Accounts are all that can be shown, the one that is logged in first.
	Accounts []quota.Account
	// Overview has the figures of those accounts, if there are several.
	Overview []AccountSummary
	Plan     string
	Snapshot usage.Snapshot
	Sessions []Session
	// Work has the sessions and jobs, in the order in which they are listed.
	Work []Work
	Gate Gate
	// Problems are what is wrong with the config file.
	Problems []string
}

// AccountSummary is one account in the overview.
type AccountSummary struct {
	Account  quota.Account
	Plan     string
	Snapshot usage.Snapshot
}

// Session is a running Claude Code session.
type Session struct {
	ID, Dir, Project, Model string
	Context                 quota.Context
	Agents                  int
	Busy                    bool
	// Neighbor is set for a session in the dashboard's own tmux window.
	Neighbor bool
}

// Work is a session or a job, as a row of the Work view.
type Work struct {
	// ID is the session's, or the job's if Job is set.
	ID             string
	Job            bool
	Title, Project string
	State          WorkState
	// Agents counts those that are running, and Waiting is what waits.
	Agents  int
	Waiting quota.Waiting
	// Firm is set for a wait that GoOn would not end, as at a job's own budget.
	Firm bool
	// Reason says in whole sentences why it waits or has ended.
	Reason string
	// Ended is when it stopped, finished or failed.
	Ended time.Time
	// Resume is the command that goes on with it once it has stopped, as the person would type it.
	Resume string
	// Spare is set for work that uses only what would otherwise expire.
	Spare bool
	// FreeUntil is how long the person has let it pass its lines.
	FreeUntil time.Time
	// Sessions has the IDs of those whose points are its own.
	Sessions []string
	// Decisions are the latest about it, newest first.
	Decisions []Decision
}

// WorkState is what a session or a job is doing.
type WorkState int

// The states. From Stopped on, nothing of it runs, and Stopped is unfinished.
const (
	Idle WorkState = iota
	Working
	Waiting
	Stopped
	Finished
	Failed
)

// Gate is the state of the gate.
type Gate struct {
	Mode      string
	OpenUntil time.Time
	// Summary says what it does with the next agent, and Next is that decision.
	Summary string
	Next    Decision
	// Reserved is the points set aside for agents that no reading shows yet.
	Reserved map[usage.Key]float64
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
	// Reason says in whole sentences what it did, and why.
	Reason string
}

// History is what the past readings of an account come to.
type History struct {
	Windows quota.Windows
	// Trails are the readings of each limit's latest window, oldest first.
	Trails map[usage.Key][]usage.Reading
	// Hours is the use by time.Weekday and local hour, on any scale.
	Hours [7][24]float64
	Err   error
}

// Spend is who took the points of each limit's present window.
type Spend struct {
	Limits map[usage.Key]Breakdown
	// Today has each session's points of the week since midnight, by its ID. It is nil if they are unknown.
	Today map[string]Share
	Err   error
}

// Of returns a limit's Breakdown, which is empty while the spend loads.
func (s *Spend) Of(key usage.Key) Breakdown {
	if s == nil {
		return Breakdown{}
	}
	return s.Limits[key]
}

// Breakdown is one window's points, grouped in several ways. Each list has its largest share first.
type Breakdown struct {
	Projects, Sessions, Models, Agents []Share
	// Unseen is the window's use at the account's first reading, if no row has that, not even as a guess.
	Unseen float64
	// ByPrice is set where too little was read for points: Percent is then of the list price.
	ByPrice bool
	// Missing is a sentence on what damage to the ledger has cost in this window, or "".
	Missing string
	// Machines is empty unless several machines made requests.
	Machines []Share
	// Findings say why the points went, the largest saving first.
	Findings []Finding
}

// Finding is one cause of spending, with the change that would lessen it.
type Finding struct {
	Title string
	// Size is an amount with its unit, such as "12.4 points".
	Size string
	// Saving is what the change would have saved, spelled like Size, or "" if none is advised.
	Saving string
	// Trend is a sentence that compares the size with that of a week earlier.
	Trend string
	// Evidence and Change are a sentence each.
	Evidence, Change string
}

// Share is one row of a Breakdown.
type Share struct {
	// ID identifies a session or a project, in the lists of those.
	ID, Name string
	// Points is nil if it is unknown.
	Points  *float64
	Percent float64
	// Elsewhere marks the row for what no known request explains.
	Elsewhere bool
	// Guessed is set if Points includes a guess at what went before the window's first reading.
	Guessed bool
}
