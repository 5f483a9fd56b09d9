package redraw

import (
	"path/filepath"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/project"
)

// branch returns the git branch checked out at dir, the short commit id if
// there is none, or "" outside a repository. Starting git would take longer
// than everything else together.
func branch(dir string) string {
	_, gitDir := project.Checkout(dir)
	if gitDir == "" {
		return ""
	}
	data, _ := host.ReadFile(filepath.Join(gitDir, "HEAD"), 4096) // an unreadable one names no branch
	head, _, _ := strings.Cut(string(data), "\n")
	return headName(strings.TrimSpace(head))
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
