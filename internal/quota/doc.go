// Package quota keeps each account's readings, and says which of them are current.
//
//	status line payload ─┐
//	usage endpoint ──────┼─► merge ─► Store ─► Figures
//	client's own cache ──┘              └────► history
//
// Each source gives dated Readings, and per limit the newest wins. A Store keeps
// the winners of one account in a small file and every change in a history.
// Package usage gives the Figures their zones and forecasts.
//
// Absent, unknown and 0% are three different things: only the last is in the Figures.
//
// The status line runs this package on every redraw, so a Store reads a few
// small files, writes only what changed, and never waits for the network.
package quota
