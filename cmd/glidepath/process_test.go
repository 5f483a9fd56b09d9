//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// Every secret in a workstation's credentials starts with this.
const secretMark = "s3cr3t"

// A workstation is a logged-in machine that runs glidepath as real processes.
type workstation struct {
	*testkit.Machine
	t        *testing.T
	handler  atomic.Value // of http.HandlerFunc
	requests atomic.Int32
	// prelude is shell code that runs before each command.
	prelude string
	// These are the ends of a pipe. Every process gets inherited, detached ones too, so
	// reading freed ends when the last process does.
	freed, inherited *os.File
}

func newWorkstation(t *testing.T) *workstation {
	w := &workstation{Machine: testkit.NewMachine(t), t: t}
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		w.requests.Add(1)
		w.handler.Load().(http.HandlerFunc)(reply, request)
	}))
	t.Cleanup(server.Close)
	t.Cleanup(w.settle)
	maps.Copy(w.Vars, map[string]string{
		"GLIDEPATH_USAGE_URL": server.URL, "USER": "glidepath-test", "TZ": "UTC", "NO_COLOR": "1", "GORACE": "atexit_sleep_ms=0",
	})
	w.logIn("first")
	w.answer(http.StatusOK, "05-limits-scoped-binding.json")
	return w
}

func (w *workstation) logIn(name string) {
	w.Write(".claude/.credentials.json", fmt.Sprintf(`{"mcpOAuth": {"a": {"accessToken": "%[1]s-mcp"}},
		"claudeAiOauth": {"accessToken": "%[1]s-%[2]s", "refreshToken": "%[1]s-refresh", "subscriptionType": "pro"}}`, secretMark, name))
}

func (w *workstation) handle(handler http.HandlerFunc) { w.handler.Store(handler) }

func (w *workstation) answer(status int, sample string, retryAfter ...string) {
	body := testkit.Sample(w.t, "usage/"+sample)
	w.handle(func(reply http.ResponseWriter, _ *http.Request) {
		reply.Header()["Retry-After"] = retryAfter
		reply.WriteHeader(status)
		fmt.Fprintf(reply, "%s", body)
	})
}

func (w *workstation) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *workstation) later(d time.Duration) { w.Now = w.Now.Add(d) }

func (w *workstation) store() *usage.Store { return usage.Open(w.Env(), config.Default()) }

// payload is a status line's, with a figure for the 5-hour window that the endpoint's samples have.
func (w *workstation) payload(session string, replies int, used float64) string {
	return testkit.Payload(session, replies, testkit.Figure{Key: "five_hour", Used: used, ResetsAt: testkit.Noon().Add(140 * time.Minute)})
}

// command returns glidepath, ready to start, and where its stdout and stderr go.
func (w *workstation) command(args ...string) (*exec.Cmd, *bytes.Buffer) {
	program, err := exec.LookPath("glidepath") // TestMain puts this test program there
	w.check(err)
	cmd := exec.Command(program, args...)
	if w.prelude != "" {
		cmd = exec.Command("/bin/sh", append([]string{"-c", w.prelude + `; exec "$0" "$@"`, program}, args...)...)
	}
	if w.inherited == nil {
		w.freed, w.inherited, err = os.Pipe()
		w.check(err)
	}
	output := new(bytes.Buffer)
	cmd.Env = append(w.Env().Environ(), "GLIDEPATH_NOW="+w.Now.Format(time.RFC3339))
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = w.Home, output, output, []*os.File{w.inherited}
	return cmd, output
}

// settle waits for every process to end, the detached ones too.
func (w *workstation) settle() {
	if w.inherited != nil {
		w.inherited.Close()
		_, err := io.Copy(io.Discard, w.freed)
		w.freed.Close()
		w.inherited = nil
		w.check(err)
	}
}

// try runs a command and whatever it starts to their end.
func (w *workstation) try(stdin string, args ...string) (string, error) {
	cmd, output := w.command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	err := cmd.Run()
	w.settle()
	return output.String(), err
}

// run is try, for a command that must exit 0.
func (w *workstation) run(stdin string, args ...string) string {
	w.t.Helper()
	output, err := w.try(stdin, args...)
	if err != nil {
		w.t.Fatalf("%v: %v\n%s", args, err, output)
	}
	return output
}

// wantStatus checks a gjson path in what status prints.
func (w *workstation) wantStatus(path, want string) {
	w.t.Helper()
	if got := gjson.Get(w.run("", "status", "--format", "json"), path).String(); got != want {
		w.t.Fatalf("%s is %s, want %s", path, got, want)
	}
}

func (w *workstation) wantRequests(n int32) {
	w.t.Helper()
	if got := w.requests.Load(); got != n {
		w.t.Fatalf("the endpoint has had %d requests, want %d", got, n)
	}
}

// history returns the figures that sessions reported, as they were stored.
func (w *workstation) history() (used []float64) {
	_, err := w.store().History(0, func(r usage.Reading) {
		if r.Source == quota.FromSession {
			used = append(used, r.Used)
		}
	})
	w.check(err)
	return used
}

// walk returns the paths of the files and of the folders under dir.
func (w *workstation) walk(dir string) (files, folders []string) {
	w.check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, path)
		} else {
			files = append(files, path)
		}
		return err
	}))
	return files, folders
}
