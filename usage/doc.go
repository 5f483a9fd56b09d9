// Package usage knows how much of each limit is used, and what that means.
//
//	status line payload ─┐
//	usage endpoint ──────┼─► merge ─► Store ─► Snapshot
//	client's own cache ──┘              └────► history
//
// Each source gives dated Readings, and per limit the newest wins. A Store keeps
// the winners of one account in a small file and every change in a history. Its
// Snapshot method is the one call that views make; they compute no zone of
// their own. NewSnapshot judges readings from anywhere else, such as a demo.
//
// Absent, unknown and 0% are three different things: only the last is in a Snapshot.
//
// The status line runs this package on every redraw, so Snapshot reads a few
// small files, writes only what changed, and waits for neither a lock nor the network.
package usage
