package ledger

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/state"
)

// An owner is the account to assume for the requests of a folder of transcripts.
type owner struct {
	account string
	// Requests from before switched, in Unix milliseconds, are of the previous account.
	previous string
	switched int64
}

func (o owner) at(t time.Time) string {
	if o.switched > 0 && t.UnixMilli() < o.switched {
		return o.previous
	}
	return o.account
}

// followLogin returns the owner of the client's own transcripts. The ledger can
// hear of another login long after it, so it asks the history of prompts when /login was typed.
func (l *Ledger) followLogin(d *db) owner {
	folder, o := l.store.Account.ConfigDir, owner{account: l.store.Account.Key}
	const noticed = "login noticed in " // with a folder and an account
	latest := func() []string {
		return d.texts("SELECT account FROM logins JOIN cursors ON name = ? || folder || account WHERE folder = ? ORDER BY value DESC LIMIT 2", noticed, folder)
	}
	l.noteLogin(d)
	if known := latest(); len(known) == 0 || known[0] != o.account {
		var switched int64
		if len(known) > 0 && known[0] != state.Hash(folder) {
			// The previous account was still logged in at both times, and so until the next /login.
			since := d.cursor(noticed + folder + known[0])
			switched = firstLoginAfter(folder, max(since, d.cursor(sweepCursor(folder))))
		}
		d.setCursor("login typed in "+folder, switched)
		d.setCursor(noticed+folder+o.account, max(l.env.Now().UnixMilli(), d.number("SELECT max(value) + 1 FROM cursors WHERE name GLOB ?", noticed+"*")))
	}
	if known := latest(); len(known) == 2 {
		o.previous, o.switched = known[1], d.cursor("login typed in "+folder)
	}
	return o
}

// noteLogin records which account is logged in to the config folder.
func (l *Ledger) noteLogin(d *db) {
	folder, account := l.store.Account.ConfigDir, l.store.Account.Key
	if d.number("SELECT count(*) FROM logins WHERE folder = ? AND account = ?", folder, account) > 0 {
		return
	}
	d.begin()
	// Until the client names an account, a folder stands for one. The first login inherits its requests.
	if unnamed := state.Hash(folder); d.number("SELECT min(account = ?) FROM logins WHERE folder = ?", unnamed, folder) == 1 {
		d.exec("UPDATE sessions SET account = ? WHERE account = ? AND machine = 0", account, unnamed)
		d.exec("UPDATE days SET changed = ?", d.nextMark(l.env.Now().UnixMilli()))
	}
	d.exec("INSERT INTO logins VALUES (?, ?)", folder, account)
}

// firstLoginAfter returns when /login was first typed after a time, or 0.
func firstLoginAfter(folder string, after int64) (first int64) {
	eachPrompt(folder, func(prompt []byte) {
		if first == 0 && strings.TrimSpace(gjson.GetBytes(prompt, "display").Str) == "/login" {
			if at := gjson.GetBytes(prompt, "timestamp").Int(); at > after {
				first = at
			}
		}
	})
	return first
}

// eachPrompt calls each for the rows of a config folder's history of prompts. What
// cannot be read is only evidence that is missing.
func eachPrompt(folder string, each func(prompt []byte)) {
	const maxRow = 16 << 20
	path := filepath.Join(folder, "history.jsonl")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	rows := bufio.NewScanner(file)
	for rows.Buffer(nil, maxRow); rows.Scan(); {
		each(rows.Bytes())
	}
}
