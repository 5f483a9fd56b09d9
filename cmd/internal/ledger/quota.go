package ledger

import (
	"cmp"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/session"
)

// A transcript does not say whose quota its requests took. The session's record
// does, but is pruned, so the ledger keeps the answer with the requests. Without a
// record it assumes the login, and corrects that if a record appears.

// quota says how a session's requests are paid for.
type quota struct {
	account   string
	elsewhere bool // whether they take none of the account's quota
	assumed   bool
}

// recordOf returns a session's record, which it reads once in a transaction.
func (w *writer) recordOf(id string) *session.Record {
	if w.records[id] == nil {
		record, _ := session.Read(w.env, id) // one that cannot be read says nothing
		w.records[id] = &record
	}
	return w.records[id]
}

// quotaAt returns how a session paid for a request at a time. account is the one to assume.
func quotaAt(record *session.Record, at time.Time, account string) quota {
	if earlier, found := record.EarlierAt(at); found {
		return quota{account: earlier.Account, elsewhere: earlier.Billing != ""}
	}
	return quotaIn(*record, account)
}

func quotaIn(record session.Record, account string) quota {
	elsewhere := record.Billing != ""
	return quota{cmp.Or(record.Account, account), elsewhere, !elsewhere && (!record.Subscribed || record.Account == "")}
}

// correctQuotas replaces what was assumed about sessions with what their records
// say. Unless all are wanted, it takes only the latest.
func (l *Ledger) correctQuotas(d *db, all bool) {
	limit := int64(latestSessions)
	if all {
		limit = -1
	}
	corrections := map[int64]quota{} // by row
	d.each("SELECT id, name, account FROM sessions WHERE assumed ORDER BY id DESC LIMIT ?", func(row *sqlite3.Stmt) {
		id, account := row.ColumnInt64(0), row.ColumnText(2)
		record, _ := session.Read(l.env, row.ColumnText(1))
		is := quotaIn(record, account)
		// A session can be resumed after a change of login, or with an API key once
		// its limit is spent. Its record then says nothing of the earlier requests.
		if is.account != account && d.shareAFolder(account, is.account) || is.elsewhere && record.Subscribed {
			is = quota{account: account}
		}
		if is != (quota{account: account, assumed: true}) {
			corrections[id] = is
		}
	}, limit)
	for id, is := range corrections {
		l.setQuota(d, id, is)
	}
}

// shareAFolder reports whether two accounts have been logged in to one config folder.
func (d *db) shareAFolder(one, other string) bool {
	return d.number("SELECT count(*) FROM logins a JOIN logins b USING (folder) WHERE a.account = ? AND b.account = ?", one, other) > 0
}

// setQuota changes the quota of a session's row. If that moves its requests, they
// are exported again. They can be on any day from that of the one that named its project.
func (l *Ledger) setQuota(d *db, id int64, is quota) {
	const day = pageSpan * pagesPerDay
	d.begin()
	d.exec("UPDATE days SET changed = ? WHERE id >= (SELECT project_rank % ? / ? FROM sessions WHERE id = ? AND (account, elsewhere) != (?, ?))",
		d.nextMark(l.env.Now().UnixMilli()), int64(agentPenalty), int64(day), id, is.account, is.elsewhere)
	d.exec("UPDATE sessions SET account = ?, elsewhere = ?, assumed = ? WHERE id = ?", is.account, is.elsewhere, is.assumed, id)
	clear(d.threads)
}
