package redraw

import (
	"path/filepath"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestBranch(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Write("repo/.git/HEAD", "ref: refs/heads/feature/x\r\n")
	m.Write("repo/.git/worktrees/w/HEAD", "ref: refs/heads/side\n")
	m.Write("repo/.git/modules/m/HEAD", "0123456789abcdef0123456789abcdef01234567\n")
	m.Write("worktree/.git", "gitdir: "+filepath.Join(m.Home, "repo/.git/worktrees/w")+"\n")
	m.Write("repo/module/.git", "gitdir: ../.git/modules/m\n")
	m.Write("reftable/.git/HEAD", "ref: refs/heads/.invalid\n")
	for dir, want := range map[string]string{
		"repo": "feature/x", "repo/deep/down": "feature/x", "worktree/src": "side", "repo/module": "0123456", "reftable": "",
	} {
		if got := branch(filepath.Join(m.Home, dir)); got != want {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
}
