package ledger

import (
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"
	"github.com/tidwall/gjson"
)

// divideSharedFolder serves accounts whose projects folders are links to one. A
// session that no hook saw goes to the account in whose config folder its prompts
// were typed, if there is just one.
func (l *Ledger) divideSharedFolder(d *db) {
	own := l.store.Account
	projects, err := os.Stat(filepath.Join(own.ConfigDir, "projects"))
	if err != nil {
		return
	}
	folders := map[string]string{own.ConfigDir: own.Key} // their accounts
	d.each("SELECT folder, account FROM logins WHERE folder != ? AND account != ?", func(row *sqlite3.Stmt) {
		if other, err := os.Stat(filepath.Join(row.ColumnText(0), "projects")); err == nil && os.SameFile(projects, other) {
			folders[row.ColumnText(0)] = row.ColumnText(1)
		}
	}, own.ConfigDir, own.Key)
	if len(folders) == 1 {
		return
	}
	typedIn := map[string][]string{} // folders, by session
	for folder := range folders {
		for session := range promptedSessions(folder) {
			typedIn[session] = append(typedIn[session], folder)
		}
	}
	moves := map[int64]string{} // accounts, by row
	d.each("SELECT id, name, account FROM sessions WHERE assumed", func(row *sqlite3.Stmt) {
		if in := typedIn[row.ColumnText(1)]; len(in) == 1 && !d.shareAFolder(row.ColumnText(2), folders[in[0]]) {
			moves[row.ColumnInt64(0)] = folders[in[0]]
		}
	})
	for id, account := range moves {
		l.setQuota(d, id, quota{account: account, assumed: true})
	}
}

// promptedSessions returns the sessions that a config folder's history of prompts names.
func promptedSessions(folder string) map[string]bool {
	sessions := map[string]bool{}
	eachPrompt(folder, func(prompt []byte) { sessions[gjson.GetBytes(prompt, "sessionId").Str] = true })
	return sessions
}
