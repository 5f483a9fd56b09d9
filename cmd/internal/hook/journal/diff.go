package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/glidepath/glidepath/cmd/internal/journalfile"
)

// diff returns the changes between two states, in order of path.
func (r repo) diff(ctx context.Context, before, after treeState) ([]journalfile.Change, error) {
	changes, err := r.diffTrees(ctx, before.Tree, after.Tree)
	if err != nil {
		return nil, err
	}
	// For a file that was not copied, the trees hold another version or none.
	for _, path := range slices.Concat(slices.Collect(maps.Keys(before.Uncopied)), slices.Collect(maps.Keys(after.Uncopied))) {
		delete(changes, path)
		switch info, err := os.Lstat(filepath.Join(r.root, path)); {
		case err != nil:
			changes[path] = journalfile.Change{Path: path, Note: "deleted"}
		case stamp(info) == cmp.Or(before.Uncopied[path], before.Copied[path]):
		case before.Unreadable[path], after.Unreadable[path]:
			changes[path] = journalfile.Change{Path: path, Note: "unreadable"}
		default:
			changes[path] = journalfile.Change{Path: path, Note: "large"}
		}
	}
	return slices.SortedFunc(maps.Values(changes), func(a, b journalfile.Change) int { return cmp.Compare(a.Path, b.Path) }), nil
}

func (r repo) diffTrees(ctx context.Context, before, after string) (map[string]journalfile.Change, error) {
	// Git calls a file past the threshold binary, and prints none of its rows.
	cmd := r.command(ctx, "-c", fmt.Sprint("core.bigFileThreshold=", maxDiffed),
		"diff-tree", "-r", "-p", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv", before, after)
	patch, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	changes, err := readPatch(patch)
	_, _ = io.Copy(io.Discard, patch) // After an error, git would wait for the rest to be read.
	if err := errors.Join(err, cmd.Wait()); err != nil {
		return nil, fmt.Errorf("git diff-tree: %w", errors.Join(ctx.Err(), err))
	}
	return changes, nil
}

// maxDiffed is the size in bytes of the largest committed file whose rows are compared.
const maxDiffed = 8 << 20

// readPatch returns a patch's changes by path. The parser holds all that it is
// given in memory, and a change of branch can be huge, so it gets a file at a time.
func readPatch(patch io.Reader) (map[string]journalfile.Change, error) {
	changes := map[string]journalfile.Change{}
	var part bytes.Buffer
	for reader := bufio.NewReader(patch); ; {
		row, readErr := reader.ReadBytes('\n')
		if readErr != nil || bytes.HasPrefix(row, []byte("diff --git ")) {
			files, _, err := gitdiff.Parse(&part)
			if err != nil {
				return nil, err
			}
			for _, file := range files {
				c := changeOf(file)
				changes[c.Path] = c
			}
		}
		if errors.Is(readErr, io.EOF) {
			return changes, nil
		} else if readErr != nil {
			return nil, readErr
		}
		part.Write(row)
	}
}

func changeOf(file *gitdiff.File) journalfile.Change {
	c := journalfile.Change{Path: cmp.Or(file.NewName, file.OldName)}
	switch {
	case file.IsNew:
		c.Note = "new"
	case file.IsDelete:
		c.Note = "deleted"
	case file.IsBinary:
		c.Note = "binary"
	}
	for _, hunk := range file.TextFragments {
		c.Removed = appendRange(c.Removed, hunk.OldPosition, hunk.OldLines)
		c.Added = appendRange(c.Added, hunk.NewPosition, hunk.NewLines)
	}
	return c
}

func appendRange(ranges []journalfile.Range, first, count int64) []journalfile.Range {
	if count == 0 {
		return ranges
	}
	return append(ranges, journalfile.Range{int(first), int(first + count - 1)})
}
