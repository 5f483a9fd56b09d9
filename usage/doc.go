// Package usage knows how much of each limit is used, and what that means.
//
// Status lines and polls give dated Readings, and per limit the newest wins. A
// Snapshot has each winner as a Limit, with its zone and its forecast. Views draw
// a Snapshot and compute no zone of their own.
//
// Current returns the user's own Snapshot, and is all that most programs need.
// For more, Open a Store: its Read method changes nothing, and Record stores a
// payload. NewSnapshot judges readings from anywhere else, such as a demo.
//
// Absent, unknown and 0% are three different things: only the last is in a Snapshot.
package usage
