package ledger

import (
	"fmt"

	"github.com/ncruces/go-sqlite3"
)

// threadInfo is what the requests of a thread have in common.
type threadInfo struct {
	account   string
	elsewhere bool   // whether it billed elsewhere, and took none of the account's quota
	machine   string // its name, or "" for this one
	session   string
	project   string
	// Of all that the requests of a session say about its project, the lowest projectRank wins.
	projectRank           int64
	agentID, agent, model string
	// fanout is the same for the agents that one request or one workflow run
	// started. It is "" in the main thread, and where the transcripts do not say.
	fanout string
}

// thread returns a thread by the id that its entries have. It is never nil.
func (d *db) thread(id int64) *threadInfo {
	if t := d.threads[id]; t != nil {
		return t
	}
	t, found := &threadInfo{}, false
	d.each(`SELECT account, elsewhere, machine, session, project, project_rank, agent_id, agent, model, fanout
		FROM thread_details WHERE id = ?`, func(row *sqlite3.Stmt) {
		found, *t = true, threadInfo{
			row.ColumnText(0), row.ColumnBool(1), row.ColumnText(2), row.ColumnText(3), row.ColumnText(4),
			row.ColumnInt64(5), row.ColumnText(6), row.ColumnText(7), row.ColumnText(8), row.ColumnText(9),
		}
	}, id)
	if !found {
		d.fail(fmt.Errorf("thread %d: %w", id, sqlite3.CORRUPT))
	}
	d.threads[id] = t
	return t
}

// storeThread returns the id of a machine's thread, and adds it and its session
// if they are new. assumed says that the account is only what the login suggests.
func (d *db) storeThread(machine int64, t *threadInfo, assumed bool) int64 {
	clear(d.threads)
	var session int64
	var moved bool
	d.each(`SELECT id, ?5 < project_rank OR ?5 = project_rank AND machine != 0 AND ?6 < project FROM sessions
		WHERE name = ?1 AND machine = ?2 AND account = ?3 AND elsewhere = ?4 ORDER BY id LIMIT 1`, func(row *sqlite3.Stmt) {
		session, moved = row.ColumnInt64(0), row.ColumnBool(1)
	}, t.session, machine, t.account, t.elsewhere, t.projectRank, t.project)
	if session == 0 {
		d.exec("INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", machine, t.session, t.account, t.elsewhere, assumed, t.project, t.projectRank)
		session = d.conn.LastInsertRowID()
	} else if moved {
		d.exec("UPDATE sessions SET project = ?, project_rank = ? WHERE id = ?", t.project, t.projectRank, session)
	}

	var id int64
	var startedBy string
	d.each("SELECT id, started_by FROM threads WHERE session = ? AND agent_id = ? AND agent = ? AND model = ?", func(row *sqlite3.Stmt) {
		id, startedBy = row.ColumnInt64(0), row.ColumnText(1)
	}, session, t.agentID, t.agent, t.model)
	if id == 0 {
		d.exec("INSERT INTO threads VALUES (NULL, ?, ?, ?, ?, ?)", session, t.agentID, t.agent, t.model, t.fanout)
		return d.conn.LastInsertRowID()
	}
	if t.fanout != "" && t.fanout != startedBy {
		d.exec("UPDATE threads SET started_by = ? WHERE id = ?", t.fanout, id)
	}
	return id
}
