package ledger

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/transcript"
)

const (
	// commitSize is how many requests go into one transaction. Ids are random, so
	// each commit rewrites much of their table, and few large ones are cheaper.
	commitSize = 16_000
	// insertSize is how many go into one statement.
	insertSize = 32
)

// A candidate is a copy of a request that may be the one to count.
type candidate struct {
	entry
	rank, file int64
	arrival    int
}

// beats reports whether c replaces a copy that was read before it. Between
// equals the older file wins, and within a file the later line.
func (c *candidate) beats(rank, file int64) bool {
	return c.rank > rank || c.rank == rank && c.file <= file
}

type threadKey struct{ session, agentID, agent, model string }

// writer stores requests in the current transaction.
type writer struct {
	*db
	source  int64
	salt    string
	threads map[threadKey]int64
	pending []candidate
}

func newWriter(d *db, source int64) *writer {
	w := &writer{db: d, source: source, threads: map[threadKey]int64{}}
	d.each("SELECT salt FROM sources WHERE id = ?", func(row *sqlite3.Stmt) { w.salt = row.ColumnText(0) }, source)
	return w
}

func (w *writer) add(file int64, requests []transcript.Request) {
	for _, r := range requests {
		hash := sha256.Sum256(append(append(make([]byte, 0, 64), w.salt...), r.ID...))
		e := entry{
			id: int64(binary.LittleEndian.Uint64(hash[:])), at: max(r.At.UnixMilli(), 0), thread: w.thread(&r),
			tokens: [kinds]int64{r.Input, r.CacheWrite5m, r.CacheWrite1h, r.CacheRead, r.Output},
		}
		if r.Fast {
			e.options |= fast
		}
		if r.USOnly {
			e.options |= usOnly
		}
		w.pending = append(w.pending, candidate{e, r.Rank(), file, len(w.pending)})
	}
}

func (w *writer) thread(r *transcript.Request) int64 {
	key := threadKey{r.Session, r.AgentID, r.Agent, r.Model}
	if id, found := w.threads[key]; found {
		return id
	}
	// The main thread's first request knows best where a session started: an agent
	// can run in a worktree.
	doubt := r.At.UnixMilli()
	if r.Agent != "" {
		doubt += 1 << 60
	}
	if r.Project == "" {
		doubt += 1 << 61
	}
	w.exec(`INSERT INTO sessions (source, name, project, doubt) VALUES (?1, ?2, ?3, ?4)
		ON CONFLICT DO UPDATE SET project = ?3, doubt = ?4 WHERE ?4 < doubt`, w.source, r.Session, r.Project, doubt)
	session := w.number("SELECT id FROM sessions WHERE source = ? AND name = ?", w.source, r.Session)
	w.exec("INSERT OR IGNORE INTO threads (session, agent_id, agent, model) VALUES (?, ?, ?, ?)", session, r.AgentID, r.Agent, r.Model)
	w.threads[key] = w.number("SELECT id FROM threads WHERE session = ? AND agent_id = ? AND agent = ? AND model = ?", session, r.AgentID, r.Agent, r.Model)
	return w.threads[key]
}

// commit stores the pending requests that count, and ends the transaction.
func (w *writer) commit() {
	// In order of id, the table is walked once however large it is.
	order := make([]*candidate, len(w.pending))
	for i := range order {
		order[i] = &w.pending[i]
	}
	slices.SortFunc(order, func(a, b *candidate) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.arrival, b.arrival)) })

	winners := make(map[int64]*entry, len(order))
	touched := map[int64][]*entry{} // by page
	for some := range slices.Chunk(order, insertSize) {
		allNew := w.insert(some)
		for _, c := range some {
			if !allNew {
				page, won := w.contest(c)
				if !won {
					continue
				}
				touched[page] = slices.Grow(touched[page], 1) // it may only lose one
			}
			winners[c.id] = &c.entry
			touched[c.page()] = append(touched[c.page()], &c.entry)
		}
	}
	for page, added := range touched {
		w.rewrite(page, added, winners)
	}
	w.db.commit()
	w.pending = w.pending[:0]
	clear(w.threads)
}

// insert stores the candidates whose ids are new, and reports whether all were.
func (w *writer) insert(some []*candidate) (allNew bool) {
	const row = "(?, ?, ?, ?, ?)"
	values := make([]any, 0, 5*len(some))
	for _, c := range some {
		values = append(values, c.id, c.page(), c.rank, c.file, w.source)
	}
	w.exec("INSERT OR IGNORE INTO requests VALUES "+row+strings.Repeat(","+row, len(some)-1), values...)
	return w.conn.Changes() == int64(len(some))
}

// contest makes c the copy that counts, unless a better one is stored or the
// request was made under another login. It returns the page that held it so far.
func (w *writer) contest(c *candidate) (page int64, won bool) {
	w.each("SELECT page, rank, file, source FROM requests WHERE id = ?", func(row *sqlite3.Stmt) {
		page, won = row.ColumnInt64(0), c.beats(row.ColumnInt64(1), row.ColumnInt64(2)) && row.ColumnInt64(3) == w.source
	}, c.id)
	if won {
		w.exec("UPDATE requests SET page = ?, rank = ?, file = ? WHERE id = ?", c.page(), c.rank, c.file, c.id)
	}
	return page, won
}

// rewrite stores a page with the winners among added, and without the copies that they beat.
func (w *writer) rewrite(page int64, added []*entry, winners map[int64]*entry) {
	entries := slices.DeleteFunc(added, func(e *entry) bool { return winners[e.id] != e })
	w.entries(page, page, func(e *entry) {
		if winners[e.id] == nil {
			entries = append(entries, new(*e))
		}
	})
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.id, b.id)) })
	data := make([]byte, 0, 32*len(entries))
	for _, e := range entries {
		data = e.pack(data)
	}
	w.exec("INSERT OR REPLACE INTO pages VALUES (?, ?)", page, data)
}
