package install

import (
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
)

// clientVersion returns the version of the claude on the PATH. Without one, as
// under an editor or the desktop app, it is that of the latest session, or "".
func clientVersion(env host.Env) string {
	number := regexp.MustCompile(`^\d+\.\d+\.\d+`)
	if claude := lookPath(env, "claude"); claude != "" {
		// With this flag the client reads and writes nothing.
		answer, _ := shell.Job{Args: []string{claude, "--version"}, Timeout: 10 * time.Second}.Run(env)
		if version := number.FindString(answer); version != "" {
			return version
		}
	}
	for _, session := range RecentSessions(env, 5) {
		if version := number.FindString(session.Client); version != "" {
			return version
		}
	}
	return ""
}

// lookPath is exec.LookPath on the PATH of env. It returns "" for a program that is not there.
func lookPath(env host.Env, name string) string {
	for _, dir := range filepath.SplitList(env.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

// Session is one of the client's sessions, as its transcript tells of it.
type Session struct {
	ID, Dir string
	// Started is the time of its first message.
	Started time.Time
	// Client is the version that wrote its last message.
	Client string
}

// RecentSessions returns the n sessions that were active last, the latest first.
func RecentSessions(env host.Env, n int) (sessions []Session) {
	type transcript struct {
		name string
		info fs.FileInfo
	}
	dir := filepath.Join(client.Dir(env), "projects")
	names, _ := fs.Glob(os.DirFS(dir), "*/*.jsonl") // the pattern is valid
	var all []transcript
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			all = append(all, transcript{name, info})
		}
	}
	slices.SortFunc(all, func(a, b transcript) int { return b.info.ModTime().Compare(a.info.ModTime()) })
	for _, t := range all[:min(len(all), n)] {
		sessions = append(sessions, readSession(filepath.Join(dir, t.name), t.info.Size()))
	}
	return sessions
}

// readSession reads the two ends of a transcript. What they do not tell stays zero.
func readSession(path string, size int64) Session {
	const end = 1 << 20 // bytes
	s := Session{ID: strings.TrimSuffix(filepath.Base(path), ".jsonl")}
	file, err := os.Open(path)
	if err != nil {
		return s
	}
	defer file.Close()
	for _, offset := range slices.Compact([]int64{0, max(size-end, 0)}) {
		data, _ := io.ReadAll(io.NewSectionReader(file, offset, end))
		for line := range strings.Lines(string(data)) {
			record := gjson.Parse(line)
			if kind := record.Get("type").Str; kind != "user" && kind != "assistant" || !gjson.Valid(line) {
				continue
			}
			if s.Started.IsZero() && offset == 0 {
				s.Started, s.Dir = record.Get("timestamp").Time(), record.Get("cwd").Str
			}
			s.Client = record.Get("version").Str
		}
	}
	return s
}
