package ledger

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/project"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/transcript"
)

const (
	// commitSize is how many requests go into one transaction. Ids are random, so
	// each commit rewrites most of the index, and few large ones are cheaper.
	commitSize = 16_000
	// agentPenalty is above any time, and puts a rank behind all that are only a time.
	agentPenalty = 1 << 60
)

// keyOf returns the key of the request with an ID.
func keyOf(id string) int64 {
	hash := sha256.Sum256(append(make([]byte, 0, 128), id...))
	return int64(binary.LittleEndian.Uint64(hash[:]))
}

type threadKey struct {
	session, agentID, agent, model string
	quota                          quota
}

// writer stores this machine's requests in the current transaction.
type writer struct {
	*editor
	now       int64
	env       host.Env
	salts     []string
	projects  map[string]string          // by folder
	records   map[string]*session.Record // by session
	threadIDs map[threadKey]int64
	pending   int // requests since the last commit
}

func (l *Ledger) newWriter(d *db) *writer {
	return &writer{
		editor: newEditor(d), now: l.env.Now().UnixMilli(), env: l.env, salts: d.oldSalts(),
		projects: map[string]string{}, records: map[string]*session.Record{}, threadIDs: map[threadKey]int64{},
	}
}

// take stores a batch of a file's requests.
func (w *writer) take(file *source, batch *transcript.Batch) {
	for call, request := range batch.Calls {
		w.exec("INSERT OR IGNORE INTO calls VALUES (?, ?)", call, keyOf(request))
	}
	for name, at := range batch.Used {
		w.exec("INSERT INTO uses VALUES (?1, ?2) ON CONFLICT DO UPDATE SET at = ?2 WHERE at < ?2", name, at.UnixMilli())
	}
	var last threadKey
	var thread int64
	for i := range batch.Requests {
		r := &batch.Requests[i]
		if key := (threadKey{r.Session, r.AgentID, r.Agent, r.Model, quotaAt(w.recordOf(r.Session), r.At, file.owner.at(r.At))}); key != last || thread == 0 {
			if w.threadIDs[key] == 0 {
				w.threadIDs[key] = w.threadOf(r, batch.StartedBy[r.AgentID], key.quota)
			}
			last, thread = key, w.threadIDs[key]
		}
		e := entry{
			id: keyOf(r.ID), at: max(r.At.UnixMilli(), 0), thread: thread, options: optionsOf(r), searches: r.Searches,
			tokens: [kinds]int64{r.Input, r.CacheWrite5m, r.CacheWrite1h, r.CacheRead, r.Output},
			rank:   r.Rank(), stored: w.now, file: file.id,
		}
		if w.salts != nil {
			w.adopt(r.ID, &e)
		}
		w.offer(e)
	}
	w.pending += len(batch.Requests)
}

// offer stores a copy of a request, unless a better one is stored. Between equal
// ranks the older file wins, and within a file the later row.
func (w *writer) offer(e entry) {
	if old := w.find(e.id); old != nil {
		if e.rank < old.rank || e.rank == old.rank && e.file > old.file && !w.wasRestoredFrom(old, &e) {
			return
		}
		if e.rank == old.rank {
			e.stored = old.stored // reading a request again does not make it newer
		}
		// A request stays on the quota that it was first found to have taken.
		if was, is := w.thread(old.thread), w.thread(e.thread); !was.isUnnamed() && !was.sameQuota(is) {
			e.thread = old.thread
		}
		if e == *old {
			return
		}
		w.remove(old)
	}
	w.add(e)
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
	if r.Headless {
		options |= headless
	}
	return options | cacheMissOption(r.CacheMiss)
}

// threadOf stores a request's thread.
func (w *writer) threadOf(r *transcript.Request, startedBy string, quota quota) int64 {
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
	return w.storeThread(thisMachine, &threadInfo{
		account: quota.account, elsewhere: quota.elsewhere, session: r.Session, project: w.projects[r.Project], projectRank: rank,
		agentID: r.AgentID, agent: r.Agent, model: r.Model, fanout: startedBy,
	}, quota.assumed)
}

// commit stores what was taken, and ends the transaction.
func (w *writer) commit() {
	w.store(w.nextMark(w.now))
	w.db.commit()
	w.pending = 0
	clear(w.threadIDs)
	clear(w.records)
}
