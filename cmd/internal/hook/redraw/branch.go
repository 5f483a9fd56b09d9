package redraw

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/glidepath/glidepath/internal/host"
)

// branch returns the git branch checked out at dir, the short commit id if
// there is none, or "" outside a repository. Starting git would take longer
// than everything else together.
func branch(dir string) string {
	for filepath.IsAbs(dir) {
		git := filepath.Join(dir, ".git")
		head, err := firstLine(filepath.Join(git, "HEAD"))
		if errors.Is(err, syscall.ENOTDIR) || errors.Is(err, fs.ErrNotExist) {
			// In a worktree or a submodule, .git is a file that names the folder.
			link, _ := firstLine(git)
			if target, ok := strings.CutPrefix(link, "gitdir: "); ok {
				if !filepath.IsAbs(target) {
					target = filepath.Join(dir, target)
				}
				head, err = firstLine(filepath.Join(target, "HEAD"))
			}
		}
		if err == nil {
			return headName(head)
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return ""
}

func headName(head string) string {
	const shortID = 7
	ref, ok := strings.CutPrefix(head, "ref: ")
	switch {
	case !ok:
		return head[:min(len(head), shortID)]
	case ref == "refs/heads/.invalid": // the reftable format keeps the branch elsewhere
		return ""
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

func firstLine(path string) (string, error) {
	data, err := host.ReadFile(path, 4096)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line), err
}
