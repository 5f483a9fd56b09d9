// Package machines shares readings and request counts with the user's other
// machines, through a folder that some other program carries between them.
//
//	ledger, history ─► <folder>/<this machine>/<day>.jsonl.gz
//	ledger, history ◄─ <folder>/<other machine>/<day>.jsonl.gz
//
// A merge is a union in which a request counts once by its id, so files can
// arrive late, twice or in any order. What a file leaves out is never removed:
// a correction is a row of its own, called a withdrawal. Nothing in the folder is
// trusted, and only `glidepath sync` touches it. format.go describes the files.
package machines
