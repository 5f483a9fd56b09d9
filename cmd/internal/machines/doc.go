// Package machines shares readings and request counts with the user's other
// machines, through a folder that some other program carries between them.
//
//	ledger, history ─► <folder>/<this machine>/<day>.jsonl.gz
//	ledger, history ◄─ <folder>/<other machine>/<day>.jsonl.gz
//
// A merge is a union: a request counts once by its id, and nothing is ever taken
// back. So files can arrive late, twice or in any order. Nothing in the folder is
// trusted, and only `glidepath sync` touches it. docs/sync.md has the format.
package machines
