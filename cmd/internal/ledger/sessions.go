package ledger

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// Session names a session and its project.
type Session struct{ ID, Project string }

// Sessions returns the sessions of the accounts that a query covers, whatever their times.
func (v *View) Sessions(q Query) (sessions []Session) {
	v.db.each("SELECT DISTINCT session, project, account FROM thread_details", func(row *sqlite3.Stmt) {
		if q.By == ByAccount || row.ColumnText(2) == v.ledger.store.Account.Key {
			sessions = append(sessions, Session{row.ColumnText(0), cmp.Or(row.ColumnText(1), Unknown)})
		}
	})
	return sessions
}

// Transcripts returns where this machine has the transcripts of sessions, by
// their ids. One that was renamed is found only if an answer so far included its
// requests, or if everywhere is set, which reads them all.
func (v *View) Transcripts(everywhere bool) map[string]string {
	if everywhere {
		v.requests(0, endOfTime, func(*request) {})
	}
	byID, bySession := map[int64]string{}, map[string]string{}
	v.db.each("SELECT id, path FROM files ORDER BY id", func(row *sqlite3.Stmt) {
		path := row.ColumnText(1)
		byID[row.ColumnInt64(0)], bySession[strings.TrimSuffix(filepath.Base(path), ".jsonl")] = path, path
	})
	for _, id := range slices.Sorted(maps.Keys(v.threads)) {
		if t := v.threads[id]; t.agent == "" && t.machine == "" && bySession[t.session] == "" {
			bySession[t.session] = byID[t.lastFile]
		}
	}
	return bySession
}
