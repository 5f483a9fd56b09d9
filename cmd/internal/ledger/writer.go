package ledger

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/transcript"
)

const (
	// commitSize is how many requests go into one transaction. Ids are random, so
	// each commit rewrites much of their table, and few large ones are cheaper.
	commitSize = 16_000
	// insertSize is how many go into one statement.
	insertSize = 32
	// agentPenalty is above any time, and puts a rank behind all that are only a time.
	agentPenalty = 1 << 60
)

// keyOf returns the key of the request with an ID.
func keyOf(id string) int64 {
	hash := sha256.Sum256(append(make([]byte, 0, 128), id...))
	return int64(binary.LittleEndian.Uint64(hash[:]))
}

// A candidate is a copy of a request that may be the one to count.
type candidate struct {
	entry
	file int64
}

// beats reports whether c replaces a copy that was read before it. Between
// equals the older file wins, and within a file the later line.
func (c *candidate) beats(rank, file int64) bool {
	return c.rank > rank || c.rank == rank && c.file <= file
}

type threadKey struct{ session, agentID, agent, model string }

// writer stores this machine's requests in the current transaction.
type writer struct {
	*db
	now      int64
	quotaOf  func(session, account string) quota
	projects map[string]string // by folder
	salts    []string

	// All of these are for the current transaction.
	threadIDs map[threadKey]int64
	pending   []candidate
	replaced  map[int64]int64 // the pages of the stored copies that are to go, by id
	oldPages  map[int64][]entry
}

func (l *Ledger) newWriter(d *db) *writer {
	return &writer{
		db: d, now: l.env.Now().UnixMilli(), quotaOf: l.quotaOf, projects: map[string]string{}, salts: d.oldSalts(),
		threadIDs: map[threadKey]int64{}, replaced: map[int64]int64{}, oldPages: map[int64][]entry{},
	}
}

func (w *writer) add(file *source, batch *transcript.Batch) {
	for call, request := range batch.Calls {
		w.exec("INSERT OR IGNORE INTO calls VALUES (?, ?)", call, keyOf(request))
	}
	var last threadKey
	var thread int64
	for i := range batch.Requests {
		r := &batch.Requests[i]
		if key := (threadKey{r.Session, r.AgentID, r.Agent, r.Model}); key != last || thread == 0 {
			if w.threadIDs[key] == 0 {
				w.threadIDs[key] = w.threadOf(r, batch.StartedBy[r.AgentID], file.account)
			}
			last, thread = key, w.threadIDs[key]
		}
		e := entry{
			id: keyOf(r.ID), at: max(r.At.UnixMilli(), 0), thread: thread, options: optionsOf(r), searches: r.Searches,
			tokens: [kinds]int64{r.Input, r.CacheWrite5m, r.CacheWrite1h, r.CacheRead, r.Output}, rank: r.Rank(), stored: w.now,
		}
		if w.salts != nil {
			w.adopt(r.ID, &e)
		}
		w.pending = append(w.pending, candidate{e, file.id})
	}
}

func optionsOf(r *transcript.Request) (options int64) {
	if r.Fast {
		options |= fast
	}
	if r.USOnly {
		options |= usOnly
	}
	if r.Extra {
		options |= extra
	}
	return options
}

// threadOf stores a request's thread. account is the one that its file suggests.
func (w *writer) threadOf(r *transcript.Request, startedBy, account string) int64 {
	// The main thread's first request knows best where a session started, since an
	// agent can run in another folder.
	rank := r.At.UnixMilli()
	if r.Agent != "" {
		rank += agentPenalty
	}
	if r.Project == "" {
		rank += 2 * agentPenalty
	}
	if _, found := w.projects[r.Project]; !found {
		w.projects[r.Project] = project.Of(r.Project)
	}
	quota := w.quotaOf(r.Session, account)
	return w.storeThread(thisMachine, &threadInfo{
		account: quota.account, elsewhere: quota.elsewhere, session: r.Session, project: w.projects[r.Project], projectRank: rank,
		agentID: r.AgentID, agent: r.Agent, model: r.Model, fanout: startedBy,
	}, quota.assumed)
}

// commit stores the pending requests that count, and ends the transaction.
func (w *writer) commit() {
	// In order of id, the table is walked once however large it is.
	order := make([]int32, len(w.pending))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(w.pending[a].id, w.pending[b].id), int(a-b)) })

	added := map[int64][]*entry{} // by page
	var winner *entry             // of the copies with the current id
	for some := range slices.Chunk(order, insertSize) {
		allNew := w.insert(some)
		for _, i := range some {
			c := &w.pending[i]
			if !allNew && !w.contest(c) {
				continue
			}
			if winner != nil && winner.id != c.id {
				added[winner.page()] = append(added[winner.page()], winner)
			}
			winner = &c.entry
		}
	}
	if winner != nil {
		added[winner.page()] = append(added[winner.page()], winner)
	}
	for _, page := range w.replaced {
		if added[page] == nil {
			added[page] = []*entry{}
		}
	}
	w.rewrite(added)
	w.db.commit()
	w.pending = w.pending[:0]
	clear(w.threadIDs)
	clear(w.replaced)
	clear(w.oldPages)
}

// insert stores the candidates whose ids are new, and reports whether all were.
func (w *writer) insert(some []int32) (allNew bool) {
	const row = "(?, ?, ?, ?, ?)"
	values := make([]any, 0, 5*len(some))
	for _, i := range some {
		c := &w.pending[i]
		values = append(values, c.id, c.page(), c.rank, c.file, c.thread)
	}
	w.exec("INSERT OR IGNORE INTO requests VALUES "+row+strings.Repeat(","+row, len(some)-1), values...)
	return w.conn.Changes() == int64(len(some))
}

// contest makes c the copy that counts, unless a better one is stored.
func (w *writer) contest(c *candidate) (won bool) {
	var page, thread int64
	w.each("SELECT page, rank, file, thread FROM requests WHERE id = ?", func(row *sqlite3.Stmt) {
		page, thread, won = row.ColumnInt64(0), row.ColumnInt64(3), c.beats(row.ColumnInt64(1), row.ColumnInt64(2))
	}, c.id)
	if !won {
		return false
	}
	// A request stays on the quota that it was first found to have taken.
	if thread != c.thread {
		if was, is := w.thread(thread), w.thread(c.thread); was.account != is.account || was.elsewhere != is.elsewhere {
			c.thread = thread
		}
	}
	w.exec("UPDATE requests SET page = ?, rank = ?, file = ?, thread = ? WHERE id = ?", c.page(), c.rank, c.file, c.thread, c.id)
	if _, found := w.replaced[c.id]; !found {
		w.replaced[c.id] = page
	}
	return true
}

// rewrite stores pages with the entries that were added, and without those that they replace.
func (w *writer) rewrite(added map[int64][]*entry) {
	days := map[int64]bool{}
	for _, page := range slices.Sorted(maps.Keys(added)) {
		fresh := added[page] // in order of id
		entries := slices.Clip(fresh)
		for _, e := range pointers(w.readPage(page, thisMachine)) {
			if _, gone := w.replaced[e.id]; !gone {
				entries = append(entries, e)
				continue
			}
			i, found := slices.BinarySearchFunc(fresh, e.id, func(e *entry, id int64) int { return cmp.Compare(e.id, id) })
			if found && fresh[i].rank == e.rank {
				fresh[i].stored = e.stored // reading a request again does not make it newer
			}
		}
		w.writePage(page, thisMachine, entries)
		days[page/pagesPerDay] = true
	}
	mark := w.nextMark(w.now)
	for day := range days {
		w.markDay(day, mark)
	}
}

// nextMark returns a mark above all before it. It follows the clock, so that it
// is also above those of a ledger that was lost.
func (d *db) nextMark(now int64) int64 {
	return max(now, d.number("SELECT max(changed) FROM days")+1)
}

func (d *db) markDay(day, mark int64) { d.exec("INSERT OR REPLACE INTO days VALUES (?, ?)", day, mark) }
