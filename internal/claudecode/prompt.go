package claudecode

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/leanjson"
)

// LastTyped returns when the person last sent a prompt to a session that was
// idle. A hook's payload does not say where a prompt came from, but the client's
// list of live sessions has this time, and neither a scheduled prompt nor the
// client's own continue moves it. listed is false if that list lacks the session.
func LastTyped(env host.Env, sessionID string) (at time.Time, listed bool) {
	dir := filepath.Join(Dir(env), "sessions")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		live := readJSON(filepath.Join(dir, entry.Name()))
		if live.Get("sessionId").Str != sessionID {
			continue
		}
		listed = true
		if prompted := epoch(live.Get("promptedAt"), time.Millisecond); prompted.After(at) {
			at = prompted
		}
	}
	return at, listed
}

// StopPrompt answers UserPromptSubmit so that the client shows a reason and
// sends nothing. The prompt stays in the input box.
func StopPrompt(w io.Writer, reason string) error {
	return leanjson.Write(w, struct {
		Decision string `json:"decision"`
		Reason   string `json:"reason"`
	}{"block", reason})
}
