package line

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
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
	// A repository is outside input: its files can be pipes, or of any size.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, 4096))
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line), err
}
