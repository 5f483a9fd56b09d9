//go:build e2e

package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// timeout bounds every wait. It allows for a loaded machine, and only a failing test uses it up.
const timeout = 2 * time.Minute

// Token is the made-up access token of every lab.
const Token = "made-up-access-token"

// Lab is one user's machine: a Max 5x subscriber who has never run glidepath.
type Lab struct {
	API *API
	// Home is the user's home folder. Project, ~/api, is where commands run.
	Home, Project string
	// Bin is the folder on the PATH that holds glidepath's programs.
	Bin string
	// Columns and Rows are the size of the next terminal.
	Columns, Rows int
	// Timeout bounds each wait, and twice that each command.
	Timeout time.Duration

	t         *testing.T
	env       map[string]string
	terminals int
}

// New makes a lab that lasts as long as the test.
func New(t *testing.T) *Lab {
	t.Helper()
	run := os.Getenv(runVariable)
	if run == "" {
		t.Fatal("this package's TestMain does not call lab.Main")
	}
	// Main removes it, once no detached process can write there any more.
	home, err := os.MkdirTemp(run, "home") //nolint:usetesting // t.TempDir is closed to other users
	l := &Lab{
		API: newAPI(t), Home: home, Project: filepath.Join(home, "api"), Bin: filepath.Join(run, "bin"),
		Columns: 120, Rows: 50, Timeout: timeout, t: t,
	}
	l.check(err)
	l.own(home)
	tmp := filepath.Join(home, "tmp")
	l.mkdir(tmp)
	l.mkdir(l.Project)
	l.env = map[string]string{
		"HOME": home, "PATH": l.Bin + ":" + filepath.Join(run, "client") + ":/usr/bin:/bin",
		"SHELL": "/bin/bash", "LANG": "C.UTF-8", "TZ": "UTC",
		"TMPDIR": tmp, "TMUX_TMPDIR": tmp, "CLAUDE_CODE_TMPDIR": tmp, "XDG_RUNTIME_DIR": tmp,
		"ANTHROPIC_BASE_URL": l.API.url, "GLIDEPATH_USAGE_URL": l.API.url + usagePath,
		// The client's account requests ignore the base URL. As a proxy, the API refuses them.
		"HTTPS_PROXY": l.API.url, "NO_PROXY": "127.0.0.1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1",
	}
	l.Write(".claude/.credentials.json", `{"claudeAiOauth": {
		"accessToken": "`+Token+`", "refreshToken": "made-up-refresh-token", "expiresAt": 4102444800000,
		"scopes": ["user:inference", "user:profile"],
		"subscriptionType": "max", "rateLimitTier": "default_claude_max_5x"}}`)
	l.Write(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "hasSeenAutoDefaultNudge": true,
		"officialMarketplaceAutoInstallAttempted": true, "officialMarketplaceAutoInstalled": true,
		"projects": {%q: {"hasTrustDialogAccepted": true}},
		"oauthAccount": {"accountUuid": "11111111-1111-4111-8111-111111111111",
			"organizationUuid": "22222222-2222-4222-8222-222222222222", "emailAddress": "dev@example.com"}}`,
		l.Project))
	// The client's own default, auto mode, needs a check that only the real service can make.
	l.Write(".claude/settings.json", `{"permissions": {"defaultMode": "default"}}`+"\n")
	t.Cleanup(l.logState)
	return l
}

// logState logs the last requests, and what glidepath has stored, if the test has failed.
func (l *Lab) logState() {
	if l.t.Failed() {
		requests := l.API.Requests("")
		for _, request := range requests[max(0, len(requests)-20):] {
			l.t.Log(request)
		}
		l.t.Log(l.Try("", "sh", "-c", "cd ~/.local/state/glidepath && tail -n 5 accounts/*/*.jsonl faults.jsonl").Out)
	}
}

// Setenv sets a variable for the commands and terminals started from now on.
func (l *Lab) Setenv(name, value string) { l.env[name] = value }

// Getenv returns one of the lab's variables.
func (l *Lab) Getenv(name string) string { return l.env[name] }

// Path returns the full path of a file. Like Read and Write, it takes a relative path from Home.
func (l *Lab) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(l.Home, name)
}

// Write makes a file of the user's, and its folders. A script is made executable.
func (l *Lab) Write(name, content string) {
	l.t.Helper()
	path, mode := l.Path(name), os.FileMode(0o600)
	if strings.HasPrefix(content, "#!") {
		mode = 0o700
	}
	l.mkdir(filepath.Dir(path))
	// A process that another test forks meanwhile would keep a script open for writing, and so from running.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	l.check(os.WriteFile(path, []byte(content), mode))
	l.own(path)
}

// Read returns a file's contents, or "" if there is no such file yet.
func (l *Lab) Read(name string) string {
	l.t.Helper()
	data, err := os.ReadFile(l.Path(name))
	if !os.IsNotExist(err) {
		l.check(err)
	}
	return string(data)
}

// HideTier hides the plan's tier. An agent then counts as a whole point, and a few of them cross a line.
func (l *Lab) HideTier() {
	const file = ".claude/.credentials.json"
	l.Write(file, strings.ReplaceAll(l.Read(file), "default_claude_max_5x", "default"))
}

// Config writes glidepath's config file.
func (l *Lab) Config(toml string) { l.Write(".config/glidepath/config.toml", toml) }

// Eventually waits until done reports true.
func (l *Lab) Eventually(what string, done func() bool) {
	l.t.Helper()
	if !Within(l.Timeout, done) {
		l.t.Fatalf("waited in vain for %s", what)
	}
}

// Within reports whether done comes to report true in a given time. It asks
// ever less often, since asking can start a process and other tests need the CPU.
func Within(limit time.Duration, done func() bool) bool {
	for began := time.Now(); !done(); time.Sleep(min(50*time.Millisecond+time.Since(began)/10, 500*time.Millisecond)) {
		if time.Since(began) > limit {
			return false
		}
	}
	return true
}

func assignments(env map[string]string) (list []string) {
	for name, value := range env {
		list = append(list, name+"="+value)
	}
	return list
}

func (l *Lab) mkdir(path string) {
	l.t.Helper()
	if _, err := os.Stat(path); err != nil {
		l.mkdir(filepath.Dir(path))
		l.check(os.Mkdir(path, 0o700))
		l.own(path)
	}
}

func (l *Lab) own(path string) {
	l.t.Helper()
	if os.Getuid() == 0 {
		l.check(os.Chown(path, nobody, nobody))
	}
}

func (l *Lab) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}
