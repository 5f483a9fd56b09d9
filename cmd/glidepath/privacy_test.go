//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestTheTokenIsInNoFileAndNoOutput(t *testing.T) {
	// Each endpoint says the token back, wherever it can.
	echo := func(status int) http.HandlerFunc {
		return func(reply http.ResponseWriter, request *http.Request) {
			token := request.Header.Get("Authorization")
			for _, name := range []string{"Location", "Retry-After", "Www-Authenticate", "Content-Type"} {
				reply.Header().Set(name, "/"+token)
			}
			reply.WriteHeader(status)
			fmt.Fprintf(reply, `{"seven_day": {"utilization": 7, "resets_at": null, "locked_reason": %[1]q}, "message": %[1]q}`, token)
		}
	}
	raw := func(format string) http.HandlerFunc {
		return func(reply http.ResponseWriter, request *http.Request) {
			conn, _, _ := reply.(http.Hijacker).Hijack()
			fmt.Fprintf(conn, format, request.Header.Get("Authorization"))
			conn.Close()
		}
	}
	w := newWorkstation(t)
	look := func(what, contents string) {
		if strings.Contains(contents, secretMark) {
			t.Fatalf("a secret is in %s:\n%s", what, contents)
		}
	}
	for i, handler := range []http.HandlerFunc{
		echo(200), echo(302), echo(401), echo(403), echo(429), echo(500),
		raw("%s\r\n\r\n"), raw("HTTP/1.1 500 %s\r\n\r\n"), raw("HTTP/1.1 200 OK\r\nContent-Length: %s\r\n\r\n"),
	} {
		w.handle(handler)
		w.logIn(fmt.Sprint("token-", i))
		w.later(10 * time.Minute)
		for _, call := range [][2]string{
			{"refresh"}, {"status"}, {"status --format json"}, {"doctor"}, {"config"}, {"explain"}, {"history"}, {"report"}, {""},
			{"statusline", w.payload("session-1", i, 90)},
			{"brief", string(testkit.Sample(t, "hooks/SessionStart-startup.json"))},
			{"gate", string(testkit.Sample(t, "hooks/PreToolUse-Agent.json"))},
		} {
			output, _ := w.try(call[1], strings.Fields(call[0])...) // some report a failure
			look("the output of "+call[0], output)
		}
		w.wantRequests(int32(i + 1))
		files, _ := w.walk(w.Home)
		for _, path := range files {
			data, err := os.ReadFile(path)
			w.check(err)
			if filepath.Base(path) != ".credentials.json" {
				look(path, path+string(data))
			}
		}
	}

	files, folders := w.walk(w.Env().StateDir())
	for _, path := range append(files, folders...) {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v, %v", path, info.Mode(), err)
		}
	}
}

func TestNoInputNamesAFileOutsideTheStateFolder(t *testing.T) {
	w := newWorkstation(t)
	// Deep enough that a name which did climb out would stay in the test's own folder.
	w.Vars["XDG_STATE_HOME"] = filepath.Join(w.Home, "a", "b", "c", "d", "e")
	for i, name := range []string{
		"../../escaped", "../../../../escaped", "valid-start/../../../escaped-valid-end", filepath.Join(w.Home, "escaped"),
		`..\..\escaped`, "..", ".", "", "nul\x00escaped", strings.Repeat("long", 2000),
	} {
		quoted, _ := json.Marshal(name)
		w.Write(".claude.json", fmt.Sprintf(`{"oauthAccount": {"accountUuid": %[1]s, "organizationUuid": %[1]s}}`, quoted))
		w.handle(func(reply http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(reply, `{"limits": [{"kind": "session"}, {"kind": "weekly_scoped", "percent": 5, "scope": {"model": {"display_name": %s}}}]}`, quoted)
		})
		w.run(w.payload(name, 1, float64(70+i)), "statusline")
		w.wantStatus(`limits.#(key=="five_hour").used`, fmt.Sprint(70+i))
		for _, event := range []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart", "SubagentStop"} {
			payload := fmt.Sprintf(`{"hook_event_name": %q, "tool_name": "Agent", "source": "resume", "session_id": %[2]s, "agent_id": %[2]s,
				"tool_use_id": %[2]s, "prompt_id": %[2]s, "model": %[2]s, "cwd": %[2]s, "transcript_path": %[2]s}`, event, quoted)
			w.run(payload, "gate")
			w.run(payload, "brief")
		}
	}
	files, _ := w.walk(w.Home)
	for _, path := range files {
		inState := strings.HasPrefix(path, w.Env().StateDir()+"/")
		if name := filepath.Base(path); strings.Contains(path, "escaped") || !inState && name != ".claude.json" && name != ".credentials.json" {
			t.Errorf("%s was made", path)
		}
	}
}
