package tui

import "github.com/glidepath/glidepath/internal/tuidata"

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

// Live is what can change from one second to the next. A Source needs to set only its Snapshot.
type Live = tuidata.Live

// History is what an account's past readings come to. It may be left zero.
type History = tuidata.History

// Spend is who took the points of each limit's present window. It may be left zero.
type Spend = tuidata.Spend
