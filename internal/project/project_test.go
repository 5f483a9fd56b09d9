package project

import (
	"path/filepath"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestOf(t *testing.T) {
	m := testkit.NewMachine(t)
	at := func(path string) string { return filepath.Join(m.Home, path) }
	for path, content := range map[string]string{
		"api/.git/HEAD":                     "ref: refs/heads/main\n",
		"api/.git/worktrees/fix/commondir":  "../..\n",
		"api-fix/.git":                      "gitdir: " + filepath.ToSlash(at("api/.git/worktrees/fix")) + "\r\n",
		"api-relative/.git":                 "gitdir: ../api/.git/worktrees/fix\n",
		"api/.git/modules/lib/HEAD":         "ref: refs/heads/main\n",
		"api/lib/.git":                      "gitdir: ../.git/modules/lib\n",
		"web/.bare/worktrees/one/commondir": "../..\n",
		"web/one/.git":                      "gitdir: ../.bare/worktrees/one\n",
	} {
		m.Write(path, content)
	}
	for dir, want := range map[string]string{
		"api": "api", "api/db": "api/db", "notes": "notes", "api/lib": "api/lib",
		"api-fix": "api", "api-fix/db": "api/db", "api-relative": "api", "web/one": "web",
		"api/.claude/worktrees/removed": "api", "api/.claude/worktrees/x/db": "api/db",
		"api-fix/.claude/worktrees/x/.claude/worktrees/y": "api",
	} {
		if got := Of(at(dir)); got != at(want) {
			t.Errorf("%s: got %s, want %s", dir, got, at(want))
		}
	}
	if got := Of(`Q:\api\.claude\worktrees\x`); got != `Q:\api` {
		t.Errorf("a path from Windows: got %s", got)
	}
}

func TestName(t *testing.T) {
	for project, want := range map[string]string{"/srv/api": "api", `C:\dev\api\`: "api", "api": "api", "/": "/", "": ""} {
		if got := Name(project); got != want {
			t.Errorf("%q: got %q, want %q", project, got, want)
		}
	}
}
