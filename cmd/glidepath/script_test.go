package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"glidepath": main, "claude": standInClient})
}

// standInClient comes first on the PATH, so that no test starts a real client.
// It only tells its version, which a script can set with $CLIENT_VERSION.
func standInClient() {
	fmt.Println(cmp.Or(os.Getenv("CLIENT_VERSION"), "2.1.358"), "(Claude Code)")
}

// TestScripts runs testdata/script. Each script starts at testkit.Noon in UTC,
// with an empty $HOME, its own usage endpoint, $STATE and $CONFIG naming
// glidepath's folder and file, and $TESTDATA and $SAMPLES naming this package's
// files and testkit's.
func TestScripts(t *testing.T) { testscript.Run(t, scriptParams(t)) }

func scriptParams(t *testing.T) testscript.Params {
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		UpdateScripts:       *testkit.Update,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			for name, value := range testkit.HomeVars(home) {
				env.Setenv(name, value)
			}
			endpoint := &mockEndpoint{status: http.StatusNotFound}
			server := httptest.NewServer(endpoint)
			env.Defer(server.Close)
			env.Values["endpoint"] = endpoint
			env.Setenv("GLIDEPATH_USAGE_URL", server.URL+"/api/oauth/usage")
			env.Setenv("GLIDEPATH_NOW", testkit.Noon().Format(time.RFC3339))
			env.Setenv("TZ", "UTC")
			env.Setenv("USER", "glidepath-test") // no real Keychain item has this account
			env.Setenv("STATE", filepath.Join(home, ".local", "state", "glidepath"))
			env.Setenv("CONFIG", filepath.Join(home, ".config", "glidepath", "config.toml"))
			env.Setenv("TESTDATA", filepath.Join(here, "testdata"))
			env.Setenv("SAMPLES", filepath.Join(here, "..", "..", "internal", "testkit", "samples"))
			return errors.Join(os.MkdirAll(filepath.Join(home, ".claude"), 0o700), os.MkdirAll(filepath.Dir(env.Getenv("CONFIG")), 0o700))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"endpoint": cmdEndpoint,
			"exits":    cmdExits,
			"jobid":    cmdJobID,
			"json":     cmdJSON,
			"later":    cmdLater,
			"payload":  cmdPayload,
			"requests": cmdRequests,
			"write":    cmdWrite,
		},
	}
}

type mockEndpoint struct {
	mu       sync.Mutex
	status   int
	headers  []string
	body     string
	requests int
}

func (e *mockEndpoint) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.requests++
	for _, header := range e.headers {
		name, value, _ := strings.Cut(header, "=")
		w.Header().Set(name, value)
	}
	w.WriteHeader(e.status)
	fmt.Fprint(w, e.body)
}

// endpoint STATUS FILE [HEADER=VALUE...] sets what the usage endpoint answers.
func cmdEndpoint(ts *testscript.TestScript, _ bool, args []string) {
	e := ts.Value("endpoint").(*mockEndpoint)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.status, e.body, e.headers = number(ts, args[0]), ts.ReadFile(args[1]), args[2:]
}

// requests N checks how many requests the usage endpoint has had.
func cmdRequests(ts *testscript.TestScript, _ bool, args []string) {
	e := ts.Value("endpoint").(*mockEndpoint)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.requests != number(ts, args[0]) {
		ts.Fatalf("the endpoint has had %d requests, want %s", e.requests, args[0])
	}
}

// exits STATUS PROGRAM [ARG...] is exec, for a program that must fail so.
func cmdExits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != number(ts, args[0]) {
		ts.Fatalf("ended with %v, want exit status %s", err, args[0])
	}
}

// json PATH VALUE checks a gjson path in the last stdout. Strings go without quotes.
func cmdJSON(ts *testscript.TestScript, neg bool, args []string) {
	stdout := ts.ReadFile("stdout")
	if !gjson.Valid(stdout) {
		ts.Fatalf("stdout is not JSON")
	}
	value := gjson.Get(stdout, args[0])
	got := gjson.Get(value.Raw, "@ugly").Raw
	if value.Type == gjson.String {
		got = value.Str
	}
	if (got == args[1]) == neg {
		ts.Fatalf("%s is %q", args[0], got)
	}
}

// jobid NAME sets a variable to the id of the job in the last stderr's receipt.
func cmdJobID(ts *testscript.TestScript, _ bool, args []string) {
	_, receipt, found := strings.Cut(ts.ReadFile("stderr"), "glidepath: job ")
	if !found {
		ts.Fatalf("stderr has no receipt")
	}
	ts.Setenv(args[0], strings.Fields(receipt)[0])
}

// later DURATION moves the clock.
func cmdLater(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv("GLIDEPATH_NOW", fromNow(ts, args[0]).Format(time.RFC3339))
}

// payload FILE SESSION REPLIES [KEY USED RESETS-IN]... writes a status line's payload.
func cmdPayload(ts *testscript.TestScript, _ bool, args []string) {
	var figures []testkit.Figure
	for rest := args[3:]; len(rest) > 0; rest = rest[3:] {
		used, err := strconv.ParseFloat(rest[1], 64)
		ts.Check(err)
		figures = append(figures, testkit.Figure{Key: rest[0], Used: used, ResetsAt: fromNow(ts, rest[2])})
	}
	cmdWrite(ts, false, []string{args[0], testkit.Payload(args[1], number(ts, args[2]), figures...)})
}

// write FILE [ROW...] makes a file, and its folder.
func cmdWrite(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	ts.Check(os.WriteFile(path, []byte(strings.Join(args[1:], "\n")+"\n"), 0o600))
}

func fromNow(ts *testscript.TestScript, duration string) time.Time {
	now, err := time.Parse(time.RFC3339, ts.Getenv("GLIDEPATH_NOW"))
	ts.Check(err)
	d, err := time.ParseDuration(duration)
	ts.Check(err)
	return now.Add(d)
}

func number(ts *testscript.TestScript, s string) int {
	n, err := strconv.Atoi(s)
	ts.Check(err)
	return n
}
