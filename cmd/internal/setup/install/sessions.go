package install

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
)

// Session is one of the client's sessions, as its transcript tells of it.
type Session struct {
	ID, Dir string
	// Started is the time of its first message.
	Started time.Time
	// Client is the version that wrote its last message.
	Client string
	// OwnSettings is set for a program on the Agent SDK, which chooses what settings it loads.
	OwnSettings bool
}

// RecentSessions returns the n sessions that were active last, the latest first.
func RecentSessions(env host.Env, n int) (sessions []Session) {
	for _, f := range newest(claudecode.Dir(env), n, "projects/*/*.jsonl") {
		sessions = append(sessions, readSession(f))
	}
	return sessions
}

type foundFile struct {
	path string
	fs.FileInfo
}

// newest returns the n files below dir that match a pattern and were written last, the latest first.
func newest(dir string, n int, patterns ...string) (files []foundFile) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are valid
		for _, name := range names {
			path := filepath.Join(dir, name)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, foundFile{path, info})
			}
		}
	}
	slices.SortFunc(files, func(a, b foundFile) int { return b.ModTime().Compare(a.ModTime()) })
	return files[:min(len(files), n)]
}

// readSession reads the two ends of a transcript. What they do not tell stays zero.
func readSession(f foundFile) Session {
	const end = 1 << 20 // bytes
	s := Session{ID: strings.TrimSuffix(f.Name(), ".jsonl")}
	file, err := os.Open(f.path)
	if err != nil {
		return s
	}
	defer file.Close()
	for _, offset := range slices.Compact([]int64{0, max(f.Size()-end, 0)}) {
		data, _ := io.ReadAll(io.NewSectionReader(file, offset, end))
		for row := range strings.Lines(string(data)) {
			record := gjson.Parse(row)
			if kind := record.Get("type").Str; kind != "user" && kind != "assistant" || !json.Valid([]byte(row)) {
				continue
			}
			if s.Started.IsZero() && offset == 0 {
				s.Started, s.Dir = record.Get("timestamp").Time(), record.Get("cwd").Str
			}
			entry := record.Get("entrypoint").Str
			s.Client, s.OwnSettings = record.Get("version").Str, strings.HasPrefix(entry, "sdk-") && entry != "sdk-cli"
		}
	}
	return s
}
