//go:build e2e

package lab

import (
	"fmt"
	"path/filepath"
	"regexp"
	"time"

	"github.com/tidwall/gjson"
)

// Status returns what `glidepath status` says as JSON.
func (l *Lab) Status(args ...string) gjson.Result {
	l.t.Helper()
	return gjson.Parse(l.Glidepath(append([]string{"status", "--format", "json"}, args...)...))
}

// Waiting returns how many threads wait, of all the lab's sessions.
func (l *Lab) Waiting() int {
	l.t.Helper()
	return int(l.Status().Get("waiting.agents").Int())
}

// AwaitWaiting waits until exactly so many threads wait.
func (l *Lab) AwaitWaiting(threads int) {
	l.t.Helper()
	l.Eventually(fmt.Sprint(threads, " threads to wait"), func() bool { return l.Waiting() == threads })
}

// Reset begins a new window of the first limit, lets glidepath hear of it, and returns when
// it began. Give the limit a reset that is hours off, and call this once the work waits.
func (l *Lab) Reset() time.Time {
	l.t.Helper()
	l.API.ResetNow()
	began := time.Now()
	if l.API.Limits()[0].model != "" {
		l.Poll() // Replies do not report a model's cap.
	} else {
		l.Print("another session")
	}
	return began
}

// EarlyReset is Reset, once no request has come for some seconds.
func (l *Lab) EarlyReset() time.Time {
	l.t.Helper()
	l.Eventually("the work to stand still", func() bool { return l.API.Quiet() > 4*time.Second })
	return l.Reset()
}

// Poll has glidepath poll the endpoint now, by dating its next poll back.
func (l *Lab) Poll() {
	l.t.Helper()
	polls, next := l.API.Polls(), regexp.MustCompile(`"next_at":"[^"]*"`)
	l.Eventually("a poll", func() bool {
		files, _ := filepath.Glob(l.Path(".local/state/glidepath/accounts/*/readings.json"))
		for _, file := range files {
			l.Write(file, next.ReplaceAllString(l.Read(file), `"next_at":"2020-01-01T00:00:00Z"`))
		}
		l.Glidepath("refresh")
		return l.API.Polls() > polls
	})
}
