package ledger

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/transcript"
)

// A report looks at every transcript. The background pass runs every few minutes
// and cannot afford that, so it looks only where something is likely to be new:
// in the folders that have gained a session, and at the sessions that were last
// written to or that a hook has seen lately. It looks at all in a sweep.
const (
	sweepInterval  = 6 * time.Hour
	latestSessions = 50
	latestFiles    = 1000 // that are read from the table to find those
)

// A source is a transcript that has something to be read.
type source struct {
	transcript.File
	id    int64
	owner owner // whose requests it holds, unless their sessions say otherwise
}

// A search finds the transcripts that have changed.
type search struct {
	*Ledger
	*db
	folder     string // the client's config folder
	sweep, due bool
	forgot     bool // whether a file was gone
	roots      []root
	listings   map[string]int64 // that have changed
	found      map[string]*source
}

func (l *Ledger) newSearch(d *db, thorough bool) *search {
	s := &search{Ledger: l, db: d, folder: l.store.Account.ConfigDir, roots: l.roots(l.followLogin(d)), listings: map[string]int64{}, found: map[string]*source{}}
	s.due = l.env.Now().Sub(time.UnixMilli(d.cursor(sweepCursor(s.folder)))).Abs() >= sweepInterval
	s.sweep = thorough || s.due
	return s
}

func sweepCursor(folder string) string { return "sweep of " + folder }

// changedFiles returns the transcripts that differ from when they were last read,
// oldest first. A sweep forgets files that are gone, but not their requests.
func (s *search) changedFiles() []source {
	s.searchFolders()
	const known = "SELECT id, path, size, modified, position, checksum, project FROM files WHERE folder = ?"
	var gone []int64
	compare := func(row *sqlite3.Stmt) {
		switch file := s.found[string(row.ColumnRawText(1))]; {
		case file == nil:
			gone = append(gone, row.ColumnInt64(0))
		case file.Size == row.ColumnInt64(2) && file.ModTime.UnixMicro() == row.ColumnInt64(3):
			delete(s.found, file.Path)
		default:
			file.id = row.ColumnInt64(0)
			file.Cursor = transcript.Cursor{Offset: row.ColumnInt64(4), Check: uint32(row.ColumnInt64(5)), Project: row.ColumnText(6)}
		}
	}
	if s.sweep {
		s.each(known, compare, s.folder)
	} else {
		s.searchSessions()
		for path := range s.found {
			s.each(known+" AND path = ?", compare, s.folder, path)
		}
	}
	s.forgot = len(gone) > 0
	for _, id := range gone {
		s.begin()
		s.exec("DELETE FROM files WHERE id = ?", id)
	}

	files := make([]source, 0, len(s.found))
	for _, file := range s.found {
		files = append(files, *file)
	}
	slices.SortFunc(files, func(a, b source) int { return cmp.Or(a.ModTime.Compare(b.ModTime), cmp.Compare(a.Path, b.Path)) })
	return files
}

// register gives an id to each of the changed files that is new.
func (s *search) register(files []source) {
	for i, file := range files {
		if file.id == 0 {
			s.begin()
			s.exec("INSERT INTO files (folder, path) VALUES (?, ?)", s.folder, file.Path)
			files[i].id = s.conn.LastInsertRowID()
		}
	}
}

// searchFolders looks through the folder of each project, if that has changed or this is a sweep.
func (s *search) searchFolders() {
	listed := map[string]int64{}
	s.each("SELECT path, modified FROM listings", func(row *sqlite3.Stmt) { listed[row.ColumnText(0)] = row.ColumnInt64(1) })
	for _, root := range s.roots {
		entries, _ := os.ReadDir(root.path) // a sweep reports what cannot be listed
		for _, entry := range entries {
			path := filepath.Join(root.path, entry.Name())
			if info, err := os.Stat(path); err == nil && info.ModTime().UnixMicro() != listed[path] {
				s.listings[path] = info.ModTime().UnixMicro()
				if !s.sweep {
					s.look(root, path)
				}
			}
		}
		if s.sweep {
			s.look(root, root.path)
		}
	}
}

// searchSessions looks at the files of the sessions that are likely to be running.
func (s *search) searchSessions() {
	stems := map[string]bool{} // a session's file is its stem with .jsonl, and its agents' are under the stem
	s.each("SELECT path FROM files WHERE folder = ? ORDER BY modified DESC LIMIT ?", func(row *sqlite3.Stmt) {
		if len(stems) < latestSessions {
			stem, _, _ := strings.Cut(row.ColumnText(0), filepath.FromSlash("/subagents/"))
			stems[strings.TrimSuffix(stem, ".jsonl")] = true
		}
	}, s.folder, int64(latestFiles))
	session.Changed(s.env, s.env.RealNow().Add(-sweepInterval), func(_ string, record session.Record) { // files have the real clock's times
		stems[strings.TrimSuffix(record.Transcript, ".jsonl")] = true
	})
	for stem := range stems {
		if i := slices.IndexFunc(s.roots, func(r root) bool { return strings.HasPrefix(stem, r.path+string(filepath.Separator)) }); i >= 0 {
			s.look(s.roots[i], stem+".jsonl")
			s.look(s.roots[i], stem)
		}
	}
}

func (s *search) look(root root, path string) {
	files, err := transcript.FindUnder(path)
	if err != nil {
		s.Warn(err)
	}
	for _, file := range files {
		s.found[file.Path] = &source{File: file, owner: root.owner}
	}
}

// finish notes how far the search went. It comes after the scan, so that one that
// was killed is taken up again.
func (s *search) finish() {
	for path, modified := range s.listings {
		s.begin()
		s.exec("INSERT OR REPLACE INTO listings VALUES (?, ?)", path, modified)
	}
	if s.due {
		s.setCursor(sweepCursor(s.folder), s.env.Now().UnixMilli())
	}
}
