// Package usage knows how much of each limit is used, and what that means.
//
//	status line payload ─┐
//	usage endpoint ──────┼─► merge ─► Store ─► Snapshot
//	client's own cache ──┘              └────► history
//
// Each source gives dated Readings, and per limit the newest wins. A Store keeps
// the winners of one account in a small file and every change in a history. Views
// draw a Snapshot and compute no zone of their own.
//
// Current returns the user's own Snapshot, and is all that most programs need.
// For more, Open a Store: its Read method changes nothing, and Record stores a
// payload. NewSnapshot judges readings from anywhere else, such as a demo.
//
// Absent, unknown and 0% are three different things: only the last is in a Snapshot.
//
// The status line runs this package on every redraw, so a Store reads a few
// small files, writes only what changed, and never waits for the network.
package usage
