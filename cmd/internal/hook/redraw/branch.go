package redraw

import (
	"strings"

	"github.com/glidepath/glidepath/internal/project"
)

// branch returns the git branch checked out at dir, the short commit id if
// there is none, or "" outside a repository. Starting git would take longer
// than everything else together.
func branch(dir string) string { return headName(project.Head(dir)) }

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
